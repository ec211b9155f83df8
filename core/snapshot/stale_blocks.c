#include "snapshot/stale_blocks.h"

static BlockStamps *stamps_of(const WorldState *state, SlotKind kind)
{
    BlockStamps *const stamps[] = {&state->bodies->stamps, &state->contacts->stamps, &state->contacts->manifold_stamps};
    return stamps[kind];
}

static uint32_t slots_of(const WorldState *state, SlotKind kind)
{
    const uint32_t counts[] = {state->bodies->traits.count, state->contacts->pairs.count,
                               state->contacts->manifolds.count};
    return counts[kind];
}

void stamp_new_blocks(const WorldState *state)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++)
        block_stamps_cover(stamps_of(state, kind), slots_of(state, kind));
}

void forget_stamps(const WorldState *state)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++)
        stamps_of(state, kind)->of_blocks.count = 0;
}

void state_stamps_reserve(StateStamps *stamps, const WorldState *state)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++)
        array_reserve(&stamps->of[kind].of_blocks, stamps_of(state, kind)->of_blocks.count);
}

void state_stamps_take(StateStamps *stamps, const WorldState *state)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++) {
        block_stamps_assign(&stamps->of[kind], stamps_of(state, kind));
        stamps->slots[kind] = slots_of(state, kind);
    }
}

void state_stamps_free(StateStamps *stamps)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++)
        array_free(&stamps->of[kind].of_blocks);
}

static void add_awake_blocks(Bitset *stale, const Bitset *awake)
{
    for (uint32_t block = 0; (block = bitset_next_word(awake, block, awake->count)) < awake->count; block++)
        bitset_add(stale, block);
}

// A manifold is written in place while its contact is awake.
static void add_manifolds(StaleBlocks *stale, const ContactSet *contacts)
{
    bitset_each (block, &stale->of[SLOTS_OF_CONTACTS])
        bitset_each_in (index, &contacts->active, minu(block, contacts->active.count),
                        minu(block + 1, contacts->active.count))
            manifolds_each (at, contacts, &contacts->pairs.items[index])
                bitset_add(&stale->of[SLOTS_OF_MANIFOLDS], at / SLOTS_A_BLOCK);
}

void find_stale_blocks(StaleBlocks *stale, const WorldState *state, const StateStamps *wanted)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++) {
        BlockStamps *stamps = stamps_of(state, kind);
        array_reserve(&stamps->of_blocks, wanted->of[kind].of_blocks.count);
        uint32_t blocks = blocks_for(maxu(slots_of(state, kind), wanted->slots[kind]));
        stale->of[kind].count = 0;
        bitset_cover(&stale->of[kind], blocks);
        for (uint32_t block = 0; block < blocks; block++)
            if (blocks_may_differ(stamps, &wanted->of[kind], block))
                bitset_add(&stale->of[kind], block);
    }
    add_awake_blocks(&stale->of[SLOTS_OF_BODIES], &state->bodies->awake);
    add_awake_blocks(&stale->of[SLOTS_OF_CONTACTS], &state->contacts->awake);
    // With no stamps all are stale already, and the contacts may be in no state to be walked.
    if (state->contacts->manifold_stamps.of_blocks.count)
        add_manifolds(stale, state->contacts);
}

void state_stamps_restore(const StateStamps *stamps, const WorldState *state)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++)
        block_stamps_assign(stamps_of(state, kind), &stamps->of[kind]);
}

void stale_blocks_free(StaleBlocks *stale)
{
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++)
        array_free(&stale->of[kind]);
}
