#include "protocol/base/digest.h"

#include <criterion/criterion.h>

// Stored worlds name their meshes by digest. The hash of "abc" is the first example in FIPS 180-2, appendix B.
Test(digest, is_the_first_half_of_the_sha256)
{
    Digest digest = digest_of_bytes("abc", 3);
    cr_assert_str_eq(digest.text, "ba7816bf8f01cfea414140de5dae2223");
}
