// Chooses a file's reader, by its signature if it has one, and otherwise by its extension.
#include "server/import/mesh_file.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/base/file.h"
#include "protocol/encoding/utf16.h"
#include "server/import/3mf/read.h"
#include "server/import/child.h"
#include "server/import/formats/formats.h"
#include "server/import/gltf/read.h"

enum {
    SHOWN_NAME = 80,     // bytes of a path in an error
    SNIFFED_BYTES = 134, // a binary STL's header and first triangle
};

typedef enum {
    FORMAT_OBJ,
    FORMAT_STL,
    FORMAT_PLY,
    FORMAT_OFF,
    FORMAT_GLTF,
    FORMAT_GLB,
    FORMAT_3MF,
    FORMAT_OTHER
} Format;

static const char *const extensions[FORMAT_OTHER] = {".obj", ".stl", ".ply", ".off", ".gltf", ".glb", ".3mf"};

static const char *extension_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

static Format format_of_name(const char *name)
{
    Format format = FORMAT_OBJ;
    while (format < FORMAT_OTHER && strcasecmp(extension_of(name), extensions[format]) != 0)
        format++;
    return format;
}

static bool starts_with(NamedBytes file, const char *signature)
{
    return file.size >= strlen(signature) && memcmp(file.bytes, signature, strlen(signature)) == 0;
}

static bool read_text(const char *name, const char *text, size_t size, Soup *soup)
{
    Scanner scanner = scanner_open(text, size, soup);
    Word first = scan_any_word(&scanner);
    scanner = scanner_open(text, size, soup);
    Format format = word_is(first, "ply")     ? FORMAT_PLY
                    : word_is(first, "solid") ? FORMAT_STL
                    : is_off_keyword(first)   ? FORMAT_OFF
                                              : format_of_name(name);
    return format == FORMAT_PLY   ? read_ply(&scanner)
           : format == FORMAT_STL ? read_text_stl(&scanner)
           : format == FORMAT_OFF ? read_off(&scanner)
                                  : read_obj(&scanner); // which has no signature
}

// The header of a binary STL is free text, and may start with "solid". But zero bytes soon follow, which text lacks.
static bool is_binary_stl(NamedBytes file, bool has_byte_order_mark)
{
    return fits_binary_stl(file.bytes, file.size) ||
           (format_of_name(file.name) == FORMAT_STL && !has_byte_order_mark && !starts_with(file, "ply") &&
            memchr(file.bytes, 0, file.size < SNIFFED_BYTES ? file.size : SNIFFED_BYTES));
}

// OBJ, STL, PLY or OFF.
static bool read_simple_format(NamedBytes file, Soup *soup)
{
    const char *encoding = wide_encoding_of(file.bytes, file.size);
    if (is_binary_stl(file, encoding != NULL))
        return read_binary_stl(file.bytes, file.size, soup);
    if (!encoding)
        return read_text(file.name, file.bytes, file.size, soup);
    Buffer utf8 = {0};
    bool ok = wide_to_utf8(encoding, file.bytes, file.size, &utf8)
                  ? read_text(file.name, (const char *)utf8.items, utf8.count, soup)
                  : soup_fail(soup, "the file is damaged %s text", encoding);
    array_free(&utf8);
    return ok;
}

static bool is_gltf(NamedBytes file)
{
    Format format = format_of_name(file.name);
    return format == FORMAT_GLTF || format == FORMAT_GLB || (starts_with(file, "glTF") && format != FORMAT_STL);
}

static bool needs_assimp(NamedBytes file)
{
    return format_of_name(file.name) == FORMAT_OTHER && !is_gltf(file) && assimp_reads(extension_of(file.name));
}

static bool read_any_format(const MeshInput *input, Soup *soup)
{
    NamedBytes file = input->file;
    if (file.size == 0)
        return soup_fail(soup, "the file is empty");
    if (starts_with(file, "version https://git-lfs"))
        return soup_fail(soup, "the file is a Git LFS pointer; fetch the mesh with git lfs pull");
    if (format_of_name(file.name) == FORMAT_3MF)
        return read_3mf(file.bytes, file.size, soup);
    if (needs_assimp(file))
        return input->on_disk ? read_with_assimp(file.name, soup)
                              : soup_fail(soup, "only the server's operator can load this format; save the model as "
                                                "GLB, glTF, 3MF, OBJ, STL, PLY or OFF");
    if (starts_with(file, "\x1f\x8b\x08") || starts_with(file, "PK\3\4"))
        return soup_fail(soup, "the file is compressed; unpack it first");
    return is_gltf(file) ? read_gltf(input, soup) : read_simple_format(file, soup);
}

// Writes "NAME:LINE: PLACE: CAUSE". A long path loses its start, so that the cause still fits.
static void report(const char *name, const carom_error *cause, carom_error *error)
{
    const char *shown = name + (strlen(name) > SHOWN_NAME ? strlen(name) - SHOWN_NAME : 0);
    while (shown > name && (*shown & 0xc0) == 0x80) // inside a UTF-8 sequence
        shown++;
    char line[16] = "";
    if (cause->line)
        (void)snprintf(line, sizeof line, ":%u", cause->line);
    carom_status code = cause->code == CAROM_ERROR_LIMIT || cause->code == CAROM_ERROR_TOO_LARGE ? CAROM_ERROR_LIMIT
                        : cause->code == CAROM_ERROR_NOT_FOUND                                   ? CAROM_ERROR_NOT_FOUND
                                                                                                 : CAROM_ERROR_INVALID;
    fail(error, code, "", "%s%s%s: %s%s%s", shown > name ? "…" : "", shown, line, cause->path,
         cause->path[0] ? ": " : "", cause->message);
}

static carom_mesh *read_mesh(const MeshInput *input, size_t triangle_limit, carom_error *error)
{
    assert(triangle_limit <= CAROM_MAX_MESH_TRIANGLES);
    Soup soup = {.triangle_limit = triangle_limit};
    carom_mesh *mesh = read_any_format(input, &soup) ? soup_to_mesh(&soup) : NULL;
    if (!mesh)
        report(input->file.name, &soup.error, error);
    soup_free(&soup);
    return mesh;
}

carom_mesh *mesh_file_parse(const NamedBytes *files, size_t count, size_t triangle_limit, carom_error *error)
{
    assert(count >= 1);
    return read_mesh(&(MeshInput){files[0], files + 1, count - 1, .on_disk = false}, triangle_limit, error);
}

// Assimp, and Draco in a glTF file, can crash on damaged data.
static carom_mesh *read_mesh_in_child(const MeshInput *input, carom_error *error)
{
    int ends[2] = {-1, -1};
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    int failure = errno;
    if (child == 0) {
        close(ends[0]);
        carom_error cause = {0};
        carom_mesh *mesh = read_mesh(input, CAROM_MAX_MESH_TRIANGLES, &cause);
        child_reply(ends[1], mesh ? carom_mesh_surface(mesh) : (carom_surface){0}, &cause);
    }
    close(ends[1]);
    if (child > 0)
        return child_finish(child, ends[0], input->file.name, CAROM_MAX_MESH_TRIANGLES, error);
    close(ends[0]);
    fail(error, CAROM_ERROR_UNAVAILABLE, "", "%s: cannot start a reader: %s", input->file.name, strerror(failure));
    return NULL;
}

carom_mesh *mesh_file_read(const char *path, carom_error *error)
{
    Buffer content = {0};
    carom_error cause;
    carom_mesh *mesh = NULL;
    if (file_read(path, &content, &cause)) {
        MeshInput input = {{path, content.items, content.count}, .on_disk = true};
        mesh = is_gltf(input.file) || needs_assimp(input.file) ? read_mesh_in_child(&input, error)
                                                               : read_mesh(&input, CAROM_MAX_MESH_TRIANGLES, error);
    } else {
        report(path, &cause, error);
    }
    array_free(&content);
    return mesh;
}
