// Checks of the sets and lists that tie a state's arrays together.
#pragma once

#include "base/bitset.h"
#include "dynamics/bodies/edges.h"

// Whether the set has just the words for that many slots, and no member past them.
bool set_fits(const Bitset *set, uint32_t slots);

// Adds an index to those seen, unless it is out of range or was seen before.
bool mark_once(Bitset *seen, uint32_t slots, uint32_t index);

// Whether the list names each vacant slot once, and no other.
bool lists_vacancies(const IndexArray *list, uint32_t slots, bool (*is_vacant)(const void *set, uint32_t slot),
                     const void *set);

// Follows a body's edges, and adds them to `count`. Each must be in range, point back to the one before, and be an end
// at which `body_at` finds this body.
bool edges_hold(const EdgeArray *edges, uint32_t first, uint32_t body,
                uint32_t (*body_at)(const void *set, uint32_t at), const void *set, size_t *count);
