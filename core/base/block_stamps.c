#include "base/block_stamps.h"

#include <stdatomic.h>

// Stamps are drawn from the process's supply in runs of this many, so that worlds on other threads seldom meet there.
enum { RUN_LENGTH = 1 << 16 };

static uint64_t new_stamp(BlockStamps *stamps)
{
    static _Atomic uint64_t supply;
    if (stamps->next % RUN_LENGTH == 0)
        stamps->next = atomic_fetch_add_explicit(&supply, RUN_LENGTH, memory_order_relaxed);
    return stamps->next++;
}

void block_stamps_touch(BlockStamps *stamps, uint32_t slot)
{
    if (slot / SLOTS_A_BLOCK < stamps->of_blocks.count)
        stamps->of_blocks.items[slot / SLOTS_A_BLOCK] = new_stamp(stamps);
}

void block_stamps_cover(BlockStamps *stamps, uint32_t slots)
{
    while (stamps->of_blocks.count < blocks_for(slots)) {
        uint64_t stamp = new_stamp(stamps);
        array_push(&stamps->of_blocks, stamp);
    }
}

void block_stamps_assign(BlockStamps *to, const BlockStamps *from)
{
    assert(to->of_blocks.capacity >= from->of_blocks.count);
    to->of_blocks.count = from->of_blocks.count;
    for (uint32_t block = 0; block < from->of_blocks.count; block++)
        to->of_blocks.items[block] = from->of_blocks.items[block];
}
