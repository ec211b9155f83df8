// The worlds that a server starts with.
#pragma once

#include "server/host/host.h"

// Resumes the stored worlds, then hosts the scene files, or without any the built-in demos. A stored world wins over a
// scene of the same name. Returns false with a message printed.
bool host_open_worlds(host *site, word_list scene_files);
