// The table of one instruction set's kernels.

#include "dynamics/solver/kernels/lanes.h"

// What one set does with a block.
typedef struct {
    BlockSize (*size)(ConstraintKind kind, const Topology *topology);
    void (*run)(const KernelData *data, SolverPass pass, uint32_t block);
    void (*iterate)(const KernelData *data, const Iteration *iteration, uint32_t block);
} BlockKernels;

static BlockSize own_block_size(ConstraintKind kind, const Topology *topology)
{
    return kind == CONSTRAINT_MECHANISM ? PER_SET(mechanism_block_size)(topology)
           : kind == CONSTRAINT_KNOT    ? PER_SET(knot_block_size)()
                                        : PER_SET(contact_block_size)(kind);
}

static void run_block(const KernelData *data, SolverPass pass, uint32_t block)
{
    if (data->blocks[block].kind == CONSTRAINT_MECHANISM)
        PER_SET(run_mechanisms)(data, pass, block);
    else if (data->blocks[block].kind == CONSTRAINT_KNOT)
        PER_SET(run_knots)(data, pass, block);
    else
        PER_SET(run_contacts)(data, pass, block);
}

static void iterate_block(const KernelData *data, const Iteration *iteration, uint32_t block)
{
    if (data->blocks[block].kind == CONSTRAINT_MECHANISM)
        PER_SET(iterate_mechanisms)(data, iteration, block);
    else if (data->blocks[block].kind == CONSTRAINT_KNOT)
        PER_SET(iterate_knots)(data, iteration, block);
    else
        PER_SET(iterate_contacts)(data, iteration, block);
}

extern const BlockKernels block_kernels_portable, block_kernels_avx2;
const BlockKernels PER_SET(block_kernels) = {own_block_size, run_block, iterate_block};

// Spare lanes cost memory, and are gathered and scattered like the rest. So a block takes the narrowest set that holds
// it.
static const BlockKernels *kernels_for(uint32_t count)
{
    enum { PORTABLE_LANES = 4, AVX2_LANES = 8 };
    if (count <= PORTABLE_LANES)
        return &block_kernels_portable;
#if LANES == 16
    if (count <= AVX2_LANES)
        return &block_kernels_avx2;
#endif
    return &PER_SET(block_kernels);
}

static BlockSize block_size(ConstraintKind kind, const Topology *topology, uint32_t count)
{
    return kernels_for(count)->size(kind, topology);
}

// A large solve does not fit the nearer caches, and a block is read in too odd an order for the hardware to foresee.
static void prefetch_block(const KernelData *data, const ConstraintBlock *block)
{
    const char *memory = data->memory + block->memory;
    for (size_t at = 0, size = block_size(block->kind, NULL, block->count).bytes; at < size; at += 64)
        __builtin_prefetch(memory + at, 1, 2);
}

static void run_constraints(const KernelData *data, SolverPass pass, uint32_t begin, uint32_t end)
{
    for (uint32_t block = begin; block < end; block++) {
        if (!data->is_cached && block + 1 < end && data->blocks[block + 1].kind != CONSTRAINT_MECHANISM)
            prefetch_block(data, &data->blocks[block + 1]);
        kernels_for(data->blocks[block].count)->run(data, pass, block);
    }
}

static void iterate_constraints(const KernelData *data, const Iteration *iteration, const uint32_t *blocks,
                                uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        kernels_for(data->blocks[blocks[i]].count)->iterate(data, iteration, blocks[i]);
}

const KernelSet PER_SET(kernels) = {
    .name = LANES == 16  ? "avx512"
            : LANES == 8 ? "avx2"
                         : "portable",
    .lanes = LANES,
    .block_size = block_size,
    .run_constraints = run_constraints,
    .iterate_constraints = iterate_constraints,
    .integrate_velocities = PER_SET(integrate_velocities),
    .integrate_positions = PER_SET(integrate_positions),
    .use_motion_bound = PER_SET(use_motion_bound),
    .collide_boxes = PER_SET(collide_boxes),
};
