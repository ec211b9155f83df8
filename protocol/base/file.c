#include "protocol/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { SIZE_LIMIT = 1 << 30, PIECE = 1 << 16 };

static bool read_stream(FILE *stream, buffer *content, problem *why)
{
    struct stat status;
    bool too_large = fstat(fileno(stream), &status) == 0 && status.st_size > SIZE_LIMIT;
    while (!too_large && !feof(stream)) {
        list_reserve(content, content->count + PIECE);
        content->count += fread(content->items + content->count, 1, PIECE, stream);
        if (ferror(stream))
            return refuse(why, PROBLEM_NOT_FOUND, "", "cannot be read: %s", strerror(errno));
        too_large = content->count > SIZE_LIMIT;
    }
    return !too_large || refuse(why, PROBLEM_TOO_LARGE, "", "is over the limit of 1 GiB");
}

bool file_read(const char *path, buffer *content, problem *why)
{
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, content, why);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return refuse(why, PROBLEM_NOT_FOUND, "", "cannot be opened: %s", strerror(errno));
    bool read = read_stream(stream, content, why);
    (void)fclose(stream);
    return read;
}
