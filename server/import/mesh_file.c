// Tells a file's format, by its content where that is plain and otherwise by its name.
#include "server/import/mesh_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "protocol/base/file.h"
#include "protocol/encoding/utf16.h"
#include "server/import/readers.h"

enum { SHOWN_NAME = 80, SNIFFED_BYTES = 134 }; // the latter are a binary STL's header and first triangle

static const struct {
    const char *extension;
    bool (*read)(Scanner *scanner);
} formats[] = {{".obj", read_obj}, {".stl", read_text_stl}, {".ply", read_ply}, {".off", read_off}};

static const char *extension_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

static bool read_text(const char *name, const char *bytes, size_t size, Soup *soup)
{
    Scanner scanner = scanner_open(bytes, size, soup);
    Word first = scan_any_word(&scanner);
    scanner = scanner_open(bytes, size, soup);
    const char *extension = word_is(first, "ply")     ? ".ply"
                            : word_is(first, "solid") ? ".stl"
                            : is_off_keyword(first)   ? ".off"
                                                      : extension_of(name);
    for (size_t i = 0; i < count_of(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return formats[i].read(&scanner);
    return read_obj(&scanner); // which has no signature
}

// Its header is free text, and may well start with "solid"; but it has zeros soon after, and text has none so early.
static bool is_binary_stl(const char *name, const char *bytes, size_t size, const char *wide)
{
    if (fits_binary_stl((const uint8_t *)bytes, size))
        return true;
    if (strcasecmp(extension_of(name), ".stl") != 0 || (size >= 3 && memcmp(bytes, "ply", 3) == 0))
        return false;
    size_t unit = !wide ? 1 : strstr(wide, "32") ? 4 : 2;
    for (size_t i = 0; i + unit <= size && i < SNIFFED_BYTES; i += unit)
        if (load_bits((const uint8_t *)bytes + i, unit, false) == 0)
            return true;
    return false;
}

static bool read_bytes(const char *name, const char *bytes, size_t size, Soup *soup)
{
    if (size == 0)
        return soup_fail(soup, "the file is empty");
    if (size >= 4 && (memcmp(bytes, "\x1f\x8b\x08", 3) == 0 || memcmp(bytes, "PK\3\4", 4) == 0))
        return soup_fail(soup, "the file is compressed; unpack it first");
    if (size >= 23 && memcmp(bytes, "version https://git-lfs", 23) == 0)
        return soup_fail(soup, "the file is a Git LFS pointer; fetch the mesh with git lfs pull");
    const char *wide = wide_encoding_of(bytes, size);
    if (is_binary_stl(name, bytes, size, wide))
        return read_binary_stl((const uint8_t *)bytes, size, soup);
    if (!wide)
        return read_text(name, bytes, size, soup);
    Buffer utf8 = {0};
    bool sound = wide_to_utf8(wide, bytes, size, &utf8) ? read_text(name, (const char *)utf8.items, utf8.count, soup)
                                                        : soup_fail(soup, "the file is damaged %s text", wide);
    array_free(&utf8);
    return sound;
}

// A long path gives up its start, so that the cause still fits.
static void report(const char *name, const carom_error *cause, carom_error *error)
{
    const char *shown = name + (strlen(name) > SHOWN_NAME ? strlen(name) - SHOWN_NAME : 0);
    while ((*shown & 0xc0) == 0x80)
        shown++;
    char line[16] = "";
    if (cause->line)
        (void)snprintf(line, sizeof line, ":%u", cause->line);
    *error = (carom_error){.code = cause->code == CAROM_ERROR_LIMIT || cause->code == CAROM_ERROR_TOO_LARGE
                                       ? CAROM_ERROR_LIMIT
                                   : cause->code == CAROM_ERROR_NOT_FOUND ? CAROM_ERROR_NOT_FOUND
                                                                          : CAROM_ERROR_INVALID};
    (void)snprintf(error->message, sizeof error->message, "%s%.80s%s: %.122s", shown > name ? "…" : "", shown, line,
                   cause->message);
}

static carom_mesh *finish(const char *name, bool sound, Soup *soup, carom_error *error)
{
    carom_mesh *mesh = sound ? soup_to_mesh(soup) : NULL;
    if (!mesh && error)
        report(name, &soup->error, error);
    soup_free(soup);
    return mesh;
}

carom_mesh *mesh_file_parse(const char *name, const void *bytes, size_t size, carom_error *error)
{
    Soup soup = {0};
    return finish(name, read_bytes(name, bytes, size, &soup), &soup, error);
}

static bool is_for_assimp(const char *extension)
{
    for (size_t i = 0; i < count_of(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return false;
    return assimp_reads(extension);
}

carom_mesh *mesh_file_read(const char *path, carom_error *error)
{
    Soup soup = {0};
    Buffer content = {0};
    bool sound = file_read(path, &content, &soup.error);
    if (sound && content.count && is_for_assimp(extension_of(path))) {
        array_free(&content);
        sound = read_with_assimp(path, &soup);
    } else if (sound) {
        sound = read_bytes(path, (const char *)content.items, content.count, &soup);
    }
    array_free(&content);
    return finish(path, sound, &soup, error);
}
