// The table of one instruction set's kernels.

#include "dynamics/solver/kernels/lanes.h"

static size_t block_size(ConstraintKind kind)
{
    return kind < CONSTRAINT_ONE_POINT ? PER_SET(joint_block_size)(kind) : PER_SET(contact_block_size)(kind);
}

// A large solve does not fit the nearer caches, and a block is read in too odd an order for the hardware to foresee.
static void prefetch_block(const KernelData *data, const ConstraintBlock *block)
{
    const char *memory = data->memory + block->memory;
    for (size_t at = 0, size = block_size(block->kind); at < size; at += 64)
        __builtin_prefetch(memory + at, 1, 2);
}

static void run_constraints(const KernelData *data, SolverPass pass, uint32_t begin, uint32_t end)
{
    for (uint32_t block = begin; block < end; block++) {
        if (block + 1 < end)
            prefetch_block(data, &data->blocks[block + 1]);
        (data->blocks[block].kind < CONSTRAINT_ONE_POINT ? PER_SET(run_joints) : PER_SET(run_contacts))(data, pass,
                                                                                                        block);
    }
}

const KernelSet PER_SET(kernels) = {
    .name = LANES == 16  ? "avx512"
            : LANES == 8 ? "avx2"
                         : "portable",
    .lanes = LANES,
    .block_size = block_size,
    .run_constraints = run_constraints,
    .integrate_velocities = PER_SET(integrate_velocities),
    .integrate_positions = PER_SET(integrate_positions),
    .use_motion_bound = PER_SET(use_motion_bound),
};
