// Gives the libraries their SHA-256 in every test program, as main() does in the product.
#include <openssl/sha.h>

#include "protocol/base/digest.h"

__attribute__((constructor)) static void pass_in_sha256(void)
{
    digest_set_sha256(SHA256);
}
