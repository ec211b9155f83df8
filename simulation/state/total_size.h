// A limit on the sizes of all a host's worlds together. Worlds on any thread may share one.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t limit;        // in bytes
    _Atomic uint64_t used; // starts at 0
} TotalSize;
