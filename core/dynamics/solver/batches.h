// Islands do not act on each other, so the solver deals them into batches and takes one batch through the whole tick
// before the next. A batch's data then stays in the cache, and batches run on different threads with no barrier between
// them. How the islands are dealt changes only the speed.
#pragma once

#include "base/sort.h"
#include "dynamics/islands/mechanisms.h"

typedef struct {
    uint32_t begin, end;
} Range;

typedef struct {
    uint8_t solve_class;
    bool is_shared;      // it is one island, and so large that all threads work on it
    bool has_landings;   // one of its islands is small enough to solve them as impacts
    uint32_t size;       // in contacts, or what takes as much memory and time
    uint32_t mechanisms; // that are solved whole

    // From plan_solve.
    Range steady, gyroscopic; // slots
    Range colors;             // those of its contacts, and then those of its mechanisms
    Range tracked, watched;   // in `tracked_blocks` and `watched_blocks`
    Range tracked_contacts;
    uint32_t first_bucket, contact_colors;
    size_t memory, bytes; // where its blocks' working data starts if all batches keep theirs, and how much it is
} Batch;

typedef struct {
    uint32_t size, mechanisms;
} IslandSize;

typedef struct {
    ARRAY(Batch) batches;
    KeyArray order; // the batches that are not shared, longest first, in the low halves
    ARRAY(IslandSize) sizes;
} BatchSet;

// Sets the `batch` of each island and of its bodies. `by_topology` lists the mechanisms, with like ones together.
void deal_batches(BatchSet *set, IslandSet *island_set, const MechanismSet *mechanism_set, const uint32_t *by_topology,
                  uint32_t lanes, uint32_t workers);
void batch_set_free(BatchSet *set);
