#include "server/net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <unistd.h>

#include "protocol/base/heap.h"

static bool is_readable(const char *path, carom_error *error)
{
    return access(path, R_OK) == 0 || fail(error, CAROM_ERROR_NOT_FOUND, "", "%s: %s", path, strerror(errno));
}

static bool use_files(SSL_CTX *context, const char *certificate, const char *key, carom_error *error)
{
    // Without a password to try, OpenSSL would prompt for that of an encrypted key.
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    if (SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1)
        return fail(error, CAROM_ERROR_INVALID, "", "%s must be the unencrypted private key of a PEM certificate", key);
    if (SSL_CTX_use_certificate_chain_file(context, certificate) != 1)
        return fail(error, CAROM_ERROR_INVALID, "", "%s is not a usable PEM certificate chain: %s", certificate,
                    ERR_reason_error_string(ERR_peek_error()));
    return SSL_CTX_check_private_key(context) == 1 ||
           fail(error, CAROM_ERROR_INVALID, "", "the key %s does not belong to the first certificate in %s", key,
                certificate);
}

SSL_CTX *tls_load(const char *certificate, const char *key, carom_error *error)
{
    if (!is_readable(certificate, error) || !is_readable(key, error))
        return NULL;
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context)
        heap_exhausted();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // HTTP and WebSocket messages carry their own lengths, so a missing close_notify cannot hide a truncation.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    // Each read then handles one record, so a client that sends only handshake records cannot hold the loop.
    SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
    ERR_clear_error();
    if (use_files(context, certificate, key, error))
        return context;
    SSL_CTX_free(context);
    return NULL;
}
