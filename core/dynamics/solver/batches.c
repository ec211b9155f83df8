#include "dynamics/solver/batches.h"

// Sizes are in contacts, which take about 300 bytes each.
enum {
    JOINT_SIZE = 6,
    CACHED_SIZE = 1024, // fits the second-level cache
    LEAST_SIZE = 192,   // a smaller batch would leave most lanes of its colours empty
    SHARED_SIZE = 4096, // a smaller island's colours are too short to be worth a barrier each
    BATCHES_A_WORKER = 3,
};

typedef struct {
    BatchSet *set;
    IslandSet *island_set;
    uint32_t lanes, workers;
    uint64_t work;                // of all islands
    uint32_t open[SOLVE_CLASSES]; // the batch that takes a class's next island, plus 1
} Dealer;

static uint64_t work_of(uint32_t size, int solve_class)
{
    return (uint64_t)size * substep_multiplier(solve_class);
}

static uint64_t measure_islands(BatchSet *set, const IslandSet *island_set, const MechanismSet *mechanism_set)
{
    array_resize(&set->sizes, island_set->islands.count);
    array_zero(&set->sizes);
    array_each (const Mechanism, mechanism, &mechanism_set->mechanisms) {
        const Topology *topology = &mechanism_set->topologies.items[mechanism->topology];
        set->sizes.items[mechanism->island].size += JOINT_SIZE * topology->joint_count;
        set->sizes.items[mechanism->island].mechanisms += !topology->is_split;
    }
    uint64_t work = 0;
    for (uint32_t i = 0; i < island_set->islands.count; i++) {
        Island *island = &island_set->islands.items[i];
        island->batch = NONE;
        set->sizes.items[i].size += island->constraints + island->bodies / 2 + 1;
        work += work_of(set->sizes.items[i].size, island->solve_class);
    }
    return work;
}

// A block of mechanisms costs the same however many of its lanes are used, so a batch waits until few are spare.
static bool is_full(const Dealer *dealer, const Batch *batch)
{
    bool is_a_share = dealer->workers > 1 && batch->size >= LEAST_SIZE &&
                      work_of(batch->size, batch->solve_class) * BATCHES_A_WORKER * dealer->workers >= dealer->work;
    uint32_t spare_lanes = -batch->mechanisms % dealer->lanes;
    return (batch->size >= CACHED_SIZE || is_a_share) && spare_lanes * dealer->lanes <= batch->mechanisms;
}

static void deal(Dealer *dealer, uint32_t index)
{
    Island *island = &dealer->island_set->islands.items[index];
    if (island->batch != NONE)
        return;
    BatchSet *set = dealer->set;
    IslandSize size = set->sizes.items[index];
    bool is_shared = dealer->workers > 1 && size.size >= SHARED_SIZE &&
                     work_of(size.size, island->solve_class) * dealer->workers > dealer->work;
    uint32_t alone = 0, *open = is_shared || size.size >= CACHED_SIZE ? &alone : &dealer->open[island->solve_class];
    if (*open == 0) {
        array_push(&set->batches, (Batch){.solve_class = island->solve_class, .is_shared = is_shared});
        *open = set->batches.count;
    }
    island->batch = *open - 1;
    Batch *batch = &set->batches.items[island->batch];
    batch->has_landings |= island->least_impact < FLT_MAX;
    batch->size += size.size;
    batch->mechanisms += size.mechanisms;
    if (is_full(dealer, batch))
        *open = 0;
}

static void order_batches(BatchSet *set)
{
    set->order.count = 0;
    for (uint32_t i = 0; i < set->batches.count; i++) {
        const Batch *batch = &set->batches.items[i];
        if (!batch->is_shared)
            array_push(&set->order, make_key(~(uint32_t)work_of(batch->size, batch->solve_class), i));
    }
    sort_keys(set->order.items, set->order.count);
}

void deal_batches(BatchSet *set, IslandSet *island_set, const MechanismSet *mechanism_set, const uint32_t *by_topology,
                  uint32_t lanes, uint32_t workers)
{
    set->batches.count = 0;
    Dealer dealer = {set, island_set, lanes, workers, .work = measure_islands(set, island_set, mechanism_set)};
    for (uint32_t i = 0; i < mechanism_set->mechanisms.count; i++)
        deal(&dealer, mechanism_set->mechanisms.items[by_topology[i]].island);
    for (uint32_t i = 0; i < island_set->islands.count; i++)
        deal(&dealer, i);
    array_each (SolverBody, solver_body, &island_set->solver_bodies)
        solver_body->batch = solver_body->is_proxy ? NONE : island_set->islands.items[solver_body->island].batch;
    order_batches(set);
}

void batch_set_free(BatchSet *set)
{
    array_free(&set->batches);
    array_free(&set->order);
    array_free(&set->sizes);
}
