// Confines this process, so that a flaw in a decoder cannot be turned against the server or its machine.
#pragma once

#include "carom/types.h"

// From then on, the process can only compute, manage its memory, draw random bytes, send on `socket` and end. Any other
// system call fails. An allocation past `memory` bytes fails, and SIGXCPU ends the process after `seconds` of processor
// time.
bool sandbox_enter(int socket, size_t memory, unsigned seconds, carom_error *error);
