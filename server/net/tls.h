// The certificate and key that new TLS connections are served with.
#pragma once

#include <openssl/ssl.h>

#include "base/error.h"

// Reads both PEM files, and checks that they belong together. Returns NULL on failure. `SSL_CTX_free` releases the
// result; each connection that was made from it keeps it alive.
SSL_CTX *tls_load(const char *certificate, const char *key, carom_error *error);
