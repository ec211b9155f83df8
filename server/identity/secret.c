#include "server/identity/secret.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "protocol/base/file.h"
#include "server/base/log.h"
#include "server/storage/data_folder.h"

enum { MAX_DIGITS = 64 };

void hex_of(const uint8_t *bytes, char *text, size_t digits)
{
    assert(digits % 2 == 0 && digits <= MAX_DIGITS);
    for (size_t i = 0; i < digits; i++)
        text[i] = "0123456789abcdef"[i % 2 ? bytes[i / 2] % 16 : bytes[i / 2] / 16];
    text[digits] = '\0';
}

void random_bytes(void *bytes, size_t size)
{
    if (uv_random(NULL, NULL, bytes, size, 0, NULL) != 0) {
        log_line(LOG_ERROR, "the system gives no random numbers, so no secret would be safe");
        abort();
    }
}

void random_hex(char *text, size_t digits)
{
    uint8_t bytes[MAX_DIGITS / 2];
    random_bytes(bytes, sizeof bytes);
    hex_of(bytes, text, digits);
}

static char *path_of(const TicketSecret *secret)
{
    return path_format("%s/ticket-secret", secret->folder);
}

// A file that a crash left incomplete has signed no ticket, so it is written anew.
bool ticket_secret_open(TicketSecret *secret, const char *given, const char *folder, carom_error *error)
{
    *secret = (TicketSecret){given, folder, .is_kept = given || !folder};
    random_hex(secret->made_up, MADE_UP_SECRET_DIGITS);
    if (secret->is_kept)
        return true;
    char *path = path_of(secret);
    Buffer text = {0};
    carom_error cause = {0};
    bool read = !file_has_content(path) || file_read(path, &text, &cause) ||
                fail(error, CAROM_ERROR_STORAGE, "", "%s: %s", path, cause.message);
    secret->is_kept = text.count == MADE_UP_SECRET_DIGITS && !memchr(text.items, '\0', text.count);
    if (secret->is_kept)
        memcpy(secret->made_up, text.items, text.count);
    array_free(&text);
    free(path);
    return read;
}

const char *ticket_secret_text(const TicketSecret *secret)
{
    return secret->given ? secret->given : secret->made_up;
}

bool ticket_secret_keep(TicketSecret *secret, carom_error *error)
{
    if (secret->is_kept)
        return true;
    char *path = path_of(secret);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool written =
        file >= 0 && write(file, secret->made_up, MADE_UP_SECRET_DIGITS) == MADE_UP_SECRET_DIGITS && fsync(file) == 0;
    if (!written)
        fail(error, CAROM_ERROR_STORAGE, "", "cannot store the secret for tickets: %s", strerror(errno));
    if (file >= 0)
        (void)close(file);
    secret->is_kept = written && sync_parent_folder(path, error);
    free(path);
    return secret->is_kept;
}
