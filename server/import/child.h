// How a child process that reads a mesh file returns its result. A library that crashes on a damaged file, or takes
// all memory for it, then ends only the child.
#pragma once

#include <sys/types.h>

#include "carom/mesh.h"

// Sends the surface, or the error if the surface has no triangles, and ends the process.
_Noreturn void child_reply(int descriptor, carom_surface surface, const carom_error *error);

// Reads the reply, closes the descriptor and waits for the child, which it does not trust. On failure it returns
// NULL, and the error's message names the file.
carom_mesh *child_finish(pid_t child, int descriptor, const char *name, size_t triangle_limit, carom_error *error);

// Sends all the bytes to a socket. Returns false if the other end has closed.
bool child_send(int descriptor, const void *bytes, size_t size);

// The processor time of all the children that the calling thread has finished.
double child_seconds(void);
