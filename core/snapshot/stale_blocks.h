// Which blocks of a world's bodies, contacts and manifolds a restore must copy. They are nearly all of its state, and
// in a large world most are asleep.
//
// A block with an awake member is always copied, so a step may write to those freely. Every other write touches the
// block's stamp: waking and falling asleep, adding and removing, and edits. With assertions on, each restore checks
// that it has missed nothing.
#pragma once

#include "snapshot/world_state.h"

// What the items of an array belong to.
typedef enum {
    SLOTS_OF_BODIES,
    SLOTS_OF_CONTACTS,
    SLOTS_OF_MANIFOLDS,
    SLOT_KINDS,
    SLOTS_OF_NOTHING = SLOT_KINDS
} SlotKind;

// A snapshot's copy of a world's stamps.
typedef struct {
    BlockStamps of[SLOT_KINDS];
    uint32_t slots[SLOT_KINDS];
} StateStamps;

typedef struct {
    Bitset of[SLOT_KINDS]; // by block, for as many as the world or the snapshot has
} StaleBlocks;

void stamp_new_blocks(const WorldState *state);

// After work that was broken off. The next restore copies everything.
void forget_stamps(const WorldState *state);

// Taking cannot fail once memory is reserved.
void state_stamps_reserve(StateStamps *stamps, const WorldState *state);
void state_stamps_take(StateStamps *stamps, const WorldState *state);
void state_stamps_free(StateStamps *stamps);

// For a restore of the state that has those stamps. It also reserves the memory for `state_stamps_restore`.
void find_stale_blocks(StaleBlocks *stale, const WorldState *state, const StateStamps *wanted);
void state_stamps_restore(const StateStamps *stamps, const WorldState *state);

void stale_blocks_free(StaleBlocks *stale);
