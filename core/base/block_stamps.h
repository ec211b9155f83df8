// Tells which parts of two copies of an array may differ, with no look at their items. Each block of 64 slots has a
// stamp, which is copied with it, and replaced by one that no block ever had whenever the block is written.
#pragma once

#include "base/array.h"

// As many as a bitset's word has bits.
enum { SLOTS_A_BLOCK = 64 };

// A zeroed one has no stamps. A block that has none may differ from any other.
typedef struct {
    ARRAY(uint64_t) of_blocks;
    uint64_t next;
} BlockStamps;

static inline uint32_t blocks_for(uint32_t slots)
{
    return slots / SLOTS_A_BLOCK + (slots % SLOTS_A_BLOCK > 0);
}

// It needs no memory.
void block_stamps_touch(BlockStamps *stamps, uint32_t slot);

// Gives the blocks of that many slots stamps, where they have none.
void block_stamps_cover(BlockStamps *stamps, uint32_t slots);

// `to` must have the capacity.
void block_stamps_assign(BlockStamps *to, const BlockStamps *from);

static inline bool blocks_may_differ(const BlockStamps *one, const BlockStamps *other, uint32_t block)
{
    return block >= one->of_blocks.count || block >= other->of_blocks.count ||
           one->of_blocks.items[block] != other->of_blocks.items[block];
}
