// The worlds that a server starts with.
#pragma once

#include "server/rooms/host.h"

// Resumes the stored worlds, then hosts the scene files, or without any the built-in demos. A stored world wins over a
// scene of the same name. Returns false with a message printed.
bool host_open_worlds(Host *host, WordList scene_files);
