// The child is a new run of this program and not a fork, so it holds none of the server's tokens, keys or worlds. Its
// standard input is a socket, on which it gets [triangle limit, fit, name, bytes, name, bytes…] in MessagePack.
#define _GNU_SOURCE // for posix_spawn_file_actions_addclosefrom_np
#include "server/import/upload.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/base/file.h"
#include "protocol/encoding/writer.h"
#include "server/import/child.h"
#include "server/import/mesh_file.h"
#include "server/import/sandbox.h"

enum {
    // A message of the default largest size holds about this many as vertices and triangles, so compression gives a
    // client no larger mesh than it could send anyway.
    TRIANGLE_LIMIT = 1000000,
    SECONDS_LIMIT = 20,         // of processor time; the largest mesh takes a few
    MEMORY_ALLOWANCE = 1 << 30, // bytes, for the largest mesh and the program's libraries
    MEMORY_PER_BYTE = 4,        // and more for the copies of the upload itself
};

enum { AT_TRIANGLE_LIMIT, AT_FIT, AT_FILES }; // in the request

// Returns 0 or an errno. Of the environment the child gets only what it needs to find its libraries.
static int start_reader(int socket, pid_t *child)
{
    char *arguments[] = {"carom", UPLOAD_READER_ARGUMENT, NULL}, *environment[2] = {NULL};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0)
            environment[0] = *variable;
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) || posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO) ||
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1))
        heap_exhausted();
    int failure = posix_spawn(child, "/proc/self/exe", &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

// If the child ends before it has read all this, `child_finish` says why.
static void send_request(int socket, const MeshUpload *upload, size_t triangle_limit)
{
    Writer writer = {0};
    write_array(&writer);
    write_integer(&writer, (int64_t)triangle_limit);
    write_real(&writer, upload->fit);
    for (size_t i = 0; i < upload->file_count; i++) {
        write_string(&writer, upload->files[i].name);
        write_bytes(&writer, upload->files[i].bytes, upload->files[i].size);
    }
    write_end(&writer);
    child_send(socket, writer.bytes.items, writer.bytes.count);
    shutdown(socket, SHUT_WR);
    array_free(&writer.bytes);
}

carom_mesh *upload_read(const MeshUpload *upload, carom_error *error)
{
    const char *name = upload->files[0].name;
    int ends[2] = {-1, -1};
    pid_t child = 0;
    int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? errno : start_reader(ends[1], &child);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        fail(error, CAROM_ERROR_UNAVAILABLE, "", "%s: cannot start a reader: %s", name, strerror(failure));
        return NULL;
    }
    size_t triangle_limit = upload->triangle_limit < TRIANGLE_LIMIT ? upload->triangle_limit : TRIANGLE_LIMIT;
    send_request(ends[0], upload, triangle_limit);
    return child_finish(child, ends[0], name, triangle_limit, error);
}

// The new vertices are never freed, as the process is about to end.
static carom_surface fit_surface(const carom_mesh *mesh, double size)
{
    carom_mesh_measures measures = carom_mesh_measure(mesh, 1);
    carom_vector low = measures.bounds[0], high = measures.bounds[1];
    double scale = size / fmax(high.x - low.x, fmax(high.y - low.y, high.z - low.z));
    carom_surface surface = carom_mesh_surface(mesh);
    carom_vector *vertices = heap_new(carom_vector, surface.vertex_count);
    for (size_t i = 0; i < surface.vertex_count; i++) {
        carom_vector vertex = surface.vertices[i];
        vertices[i] =
            (carom_vector){scale * (vertex.x - (low.x + high.x) / 2), scale * (vertex.y - (low.y + high.y) / 2),
                           scale * (vertex.z - (low.z + high.z) / 2)};
    }
    surface.vertices = vertices;
    return surface;
}

// The C library loads a converter from a file when it is first opened, which the sandbox would forbid.
static void load_text_converters(void)
{
    static const char *const encodings[] = {"UTF-16", "UTF-32"};
    for (size_t i = 0; i < count_of(encodings); i++)
        (void)iconv_open("UTF-8", encodings[i]);
}

static void answer_request(void *context)
{
    const Value *request = context, *items = request->items;
    size_t file_count = (request->count - AT_FILES) / 2, size = 0;
    NamedBytes *files = heap_new(NamedBytes, file_count);
    for (size_t i = 0; i < file_count; i++) {
        const Value *name = &items[AT_FILES + 2 * i], *content = name + 1;
        files[i] = (NamedBytes){name->text, content->text, content->count};
        size += content->count;
    }
    load_text_converters();
    carom_error error = {0};
    carom_mesh *mesh = NULL;
    if (sandbox_enter(STDIN_FILENO, MEMORY_ALLOWANCE + MEMORY_PER_BYTE * size, SECONDS_LIMIT, &error))
        mesh = mesh_file_parse(files, file_count, (size_t)items[AT_TRIANGLE_LIMIT].integer, &error);
    double fit = value_number(&items[AT_FIT]);
    child_reply(STDIN_FILENO,
                !mesh     ? (carom_surface){0}
                : fit > 0 ? fit_surface(mesh, fit)
                          : carom_mesh_surface(mesh),
                &error);
}

void upload_reader_main(void)
{
    Buffer input = {0};
    Arena arena = {0};
    carom_error error;
    Value *request = file_read("-", &input, &error)
                         ? value_parse(&arena, input.items, input.count, ENCODING_MESSAGEPACK, &error)
                         : NULL;
    if (request && request->type == VALUE_ARRAY && request->count >= AT_FILES + 2)
        memory_guard(answer_request, request);
    _exit(EXIT_FAILURE);
}
