#define _DEFAULT_SOURCE // for wait4
#include "server/import/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "protocol/base/buffer.h"

// The vertices and then the triangles follow.
typedef struct {
    size_t vertex_count, triangle_count;
    int code;
    char message[sizeof((carom_error *)0)->message];
} ReplyHeader;

static _Thread_local double seconds_of_children;

double child_seconds(void)
{
    return seconds_of_children;
}

bool child_send(int descriptor, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t count = send(descriptor, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool receive(int descriptor, void *bytes, size_t size)
{
    for (size_t received = 0; received < size;) {
        ssize_t count = read(descriptor, (char *)bytes + received, size - received);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        received += count > 0 ? (size_t)count : 0;
    }
    return true;
}

void child_reply(int descriptor, carom_surface surface, const carom_error *error)
{
    ReplyHeader header = {.vertex_count = surface.vertex_count, .triangle_count = surface.triangle_count};
    if (!surface.triangle_count) {
        header.code = (int)error->code;
        memcpy(header.message, error->message, sizeof header.message);
    }
    bool sent = child_send(descriptor, &header, sizeof header) &&
                child_send(descriptor, surface.vertices, surface.vertex_count * sizeof(carom_vector)) &&
                child_send(descriptor, surface.triangles, surface.triangle_count * sizeof(carom_triangle));
    _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

// Leaves the error as it is if the reply is cut short or impossible.
static carom_mesh *receive_mesh(int descriptor, const char *name, size_t triangle_limit, carom_error *error)
{
    ReplyHeader header;
    if (!receive(descriptor, &header, sizeof header) || header.triangle_count > triangle_limit ||
        header.vertex_count > 3 * header.triangle_count)
        return NULL;
    if (!header.triangle_count) {
        bool is_known = header.code == CAROM_ERROR_LIMIT || header.code == CAROM_ERROR_UNAVAILABLE;
        fail(error, is_known ? (carom_status)header.code : CAROM_ERROR_INVALID, "", "%.*s", (int)sizeof header.message,
             header.message);
        return NULL;
    }
    carom_vector *vertices = heap_new(carom_vector, header.vertex_count);
    carom_triangle *triangles = heap_new(carom_triangle, header.triangle_count);
    carom_surface surface = {vertices, header.vertex_count, triangles, header.triangle_count};
    carom_mesh *mesh = NULL;
    carom_error cause;
    if (receive(descriptor, vertices, header.vertex_count * sizeof *vertices) &&
        receive(descriptor, triangles, header.triangle_count * sizeof *triangles) &&
        !(mesh = carom_mesh_create(&surface, &cause)))
        fail(error, CAROM_ERROR_INVALID, "", "%s: the mesh %s", name, cause.message);
    free(vertices);
    free(triangles);
    return mesh;
}

carom_mesh *child_finish(pid_t child, int descriptor, const char *name, size_t triangle_limit, carom_error *error)
{
    carom_error cause = {0};
    carom_mesh *mesh = receive_mesh(descriptor, name, triangle_limit, &cause);
    close(descriptor); // a child that is still sending then ends
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    seconds_of_children += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    if (mesh || !error)
        return mesh;
    if (cause.code)
        *error = cause;
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        fail(error, CAROM_ERROR_LIMIT, "", "%s: reading the file takes more than the limit on processor time", name);
    else if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE) // as from heap_exhausted
        fail(error, CAROM_ERROR_LIMIT, "", "%s: reading the file takes more than the limit on memory", name);
    else
        fail(error, CAROM_ERROR_INVALID, "", "%s: the file is too damaged to read", name);
    return NULL;
}
