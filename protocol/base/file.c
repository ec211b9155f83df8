#include "protocol/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// In bytes. A pipe has no size to ask for, so the file is read a piece at a time.
enum { SIZE_LIMIT = 1 << 30, PIECE = 1 << 16 };

static bool read_stream(FILE *stream, Buffer *content, carom_error *error)
{
    struct stat status;
    bool too_large = fstat(fileno(stream), &status) == 0 && status.st_size > SIZE_LIMIT;
    while (!too_large && !feof(stream)) {
        array_reserve(content, content->count + PIECE);
        content->count += fread(content->items + content->count, 1, PIECE, stream);
        if (ferror(stream))
            return fail(error, CAROM_ERROR_NOT_FOUND, "", "cannot be read: %s", strerror(errno));
        too_large = content->count > SIZE_LIMIT;
    }
    return !too_large || fail(error, CAROM_ERROR_TOO_LARGE, "", "is over the limit of 1 GiB");
}

bool file_read(const char *path, Buffer *content, carom_error *error)
{
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, content, error);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return fail(error, CAROM_ERROR_NOT_FOUND, "", "cannot be opened: %s", strerror(errno));
    bool read = read_stream(stream, content, error);
    (void)fclose(stream);
    return read;
}
