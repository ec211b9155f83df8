// What the commands that step a world share: their threads and their instruction set.
#pragma once

#include "server/cli/command.h"

// clang-format off
#define THREADS_FLAG(offset)                                                                                           \
    {"threads", FLAG_INTEGER, offset, "T", .help = "Threads to step with; by default one per processor, up to 8",        \
     .low = 1, .high = 256}
// clang-format on

// Returns `asked`, or if that is 0, one thread for each processor, up to 8.
unsigned thread_count(uint64_t asked);

// Reads CAROM_SIMD: NULL if it is unset. Returns false, with a message printed, if it names no instruction set.
bool simd_from_environment(const char **simd);
