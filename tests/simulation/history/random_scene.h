// Seeded scenes that have every kind of shape, motion, joint and soft body, and operations to stir them with.
#pragma once

#include <stdint.h>

const char *random_scene(uint64_t *seed);

// It may be one that the world refuses.
const char *random_operation(uint64_t *seed);
