#include "server/identity/guest.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#include "protocol/base/heap.h"
#include "server/identity/secret.h"

// A secret is the prefix, a nonce and its seal. These are counts of hexadecimal digits; a name's 80 bits put it out of
// reach to search for a secret that has the name of another guest.
#define PREFIX "guest."
enum { PREFIX_LENGTH = sizeof PREFIX - 1, NONCE_DIGITS = 32, SEAL_DIGITS = 32, NAME_DIGITS = 20 };

_Static_assert(GUEST_SECRET_SIZE == PREFIX_LENGTH + NONCE_DIGITS + SEAL_DIGITS + 1, "a secret fills its array");

static Guest guest_of_nonce(const char *nonce, const char *lock)
{
    uint8_t hash[SHA256_DIGEST_LENGTH];
    char seal[SEAL_DIGITS + 1], name[NAME_DIGITS + 1];
    if (!HMAC(EVP_sha256(), lock, (int)strlen(lock), (const uint8_t *)nonce, NONCE_DIGITS, hash, NULL))
        heap_exhausted();
    hex_of(hash, seal, SEAL_DIGITS);
    hex_of(SHA256((const uint8_t *)nonce, NONCE_DIGITS, hash), name, NAME_DIGITS);
    Guest guest = {0};
    (void)snprintf(guest.secret, sizeof guest.secret, PREFIX "%.*s%s", NONCE_DIGITS, nonce, seal);
    (void)snprintf(guest.identity.name, sizeof guest.identity.name, "guest-%s", name);
    return guest;
}

Guest guest_create(const char *lock)
{
    char nonce[NONCE_DIGITS + 1];
    random_hex(nonce, NONCE_DIGITS);
    return guest_of_nonce(nonce, lock);
}

bool guest_recognize(const char *secret, const char *lock, Guest *guest)
{
    if (strlen(secret) != GUEST_SECRET_SIZE - 1)
        return false;
    Guest expected = guest_of_nonce(secret + PREFIX_LENGTH, lock);
    if (CRYPTO_memcmp(expected.secret, secret, GUEST_SECRET_SIZE) != 0)
        return false;
    *guest = expected;
    return true;
}
