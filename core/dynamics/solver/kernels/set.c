// The table of one instruction set's kernels.

#include "dynamics/solver/kernels/lanes.h"

// A mechanism's block is large, and often has lanes to spare. One of so few takes the narrowest set, for its memory.
enum { PORTABLE_LANES = 4 };

BlockSize mechanism_block_size_portable(const Topology *topology);
void run_mechanisms_portable(const KernelData *data, SolverPass pass, uint32_t index);
void iterate_mechanisms_portable(const KernelData *data, const Iteration *iteration, uint32_t index);

static BlockSize mechanism_block_size(const Topology *topology, uint32_t count)
{
    if (count <= PORTABLE_LANES)
        return mechanism_block_size_portable(topology);
    return PER_SET(mechanism_block_size)(topology);
}

static void run_mechanism_block(const KernelData *data, SolverPass pass, uint32_t block)
{
    if (data->blocks[block].count <= PORTABLE_LANES) {
        run_mechanisms_portable(data, pass, block);
        return;
    }
    PER_SET(run_mechanisms)(data, pass, block);
}

static void iterate_mechanism_block(const KernelData *data, const Iteration *iteration, uint32_t block)
{
    if (data->blocks[block].count <= PORTABLE_LANES) {
        iterate_mechanisms_portable(data, iteration, block);
        return;
    }
    PER_SET(iterate_mechanisms)(data, iteration, block);
}

static BlockSize pair_block_size(ConstraintKind kind)
{
    return kind == CONSTRAINT_KNOT ? PER_SET(knot_block_size)() : PER_SET(contact_block_size)(kind);
}

// A large solve does not fit the nearer caches, and a block is read in too odd an order for the hardware to foresee.
static void prefetch_block(const KernelData *data, const ConstraintBlock *block)
{
    const char *memory = data->memory + block->memory;
    for (size_t at = 0, size = pair_block_size(block->kind).bytes; at < size; at += 64)
        __builtin_prefetch(memory + at, 1, 2);
}

static void run_constraints(const KernelData *data, SolverPass pass, uint32_t begin, uint32_t end)
{
    for (uint32_t block = begin; block < end; block++) {
        if (!data->is_cached && block + 1 < end && data->blocks[block + 1].kind != CONSTRAINT_MECHANISM)
            prefetch_block(data, &data->blocks[block + 1]);
        if (data->blocks[block].kind == CONSTRAINT_MECHANISM)
            run_mechanism_block(data, pass, block);
        else if (data->blocks[block].kind == CONSTRAINT_KNOT)
            PER_SET(run_knots)(data, pass, block);
        else
            PER_SET(run_contacts)(data, pass, block);
    }
}

static void iterate_constraints(const KernelData *data, const Iteration *iteration, const uint32_t *blocks,
                                uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (data->blocks[blocks[i]].kind == CONSTRAINT_MECHANISM)
            iterate_mechanism_block(data, iteration, blocks[i]);
        else if (data->blocks[blocks[i]].kind == CONSTRAINT_KNOT)
            PER_SET(iterate_knots)(data, iteration, blocks[i]);
        else
            PER_SET(iterate_contacts)(data, iteration, blocks[i]);
}

const KernelSet PER_SET(kernels) = {
    .name = LANES == 16  ? "avx512"
            : LANES == 8 ? "avx2"
                         : "portable",
    .lanes = LANES,
    .pair_block_size = pair_block_size,
    .mechanism_block_size = mechanism_block_size,
    .run_constraints = run_constraints,
    .iterate_constraints = iterate_constraints,
    .integrate_velocities = PER_SET(integrate_velocities),
    .integrate_positions = PER_SET(integrate_positions),
    .use_motion_bound = PER_SET(use_motion_bound),
    .collide_boxes = PER_SET(collide_boxes),
};
