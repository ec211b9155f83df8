#include "snapshot/state_table.h"

#include "base/hash.h"

#define PART(part) (*((WorldState *)0)->part)

// clang-format off
#define WHOLE(part) {offsetof(WorldState, part), 0, sizeof PART(part), false, true, SLOTS_OF_NOTHING, 0}
#define WHOLE_ARRAY(part) {offsetof(WorldState, part), 0, sizeof *PART(part).items, true, true, SLOTS_OF_NOTHING, 0}
#define VALUE(part, name, hashed) \
    {offsetof(WorldState, part), offsetof(__typeof__(PART(part)), name), sizeof PART(part).name, false, hashed, \
     SLOTS_OF_NOTHING, 0}
#define ARRAY_ENTRY(part, name, ...) \
    {offsetof(WorldState, part), offsetof(__typeof__(PART(part)), name), sizeof *PART(part).name.items, true, \
     __VA_ARGS__}
#define ITEMS(part, name, hashed) ARRAY_ENTRY(part, name, hashed, SLOTS_OF_NOTHING, 0)
#define SLOTS(part, name, kind, items_a_slot) ARRAY_ENTRY(part, name, true, SLOTS_OF_##kind, items_a_slot)

const StateEntry state_table[] = {
    WHOLE(settings),
    ITEMS(ids, entries, true),
    VALUE(ids, removed, true),
    VALUE(ids, next_id, true),
    SLOTS(bodies, motions, BODIES, 1),
    SLOTS(bodies, traits, BODIES, 1),
    SLOTS(bodies, travels, BODIES, 1),
    SLOTS(bodies, settings, BODIES, 1),
    SLOTS(bodies, adjacency, BODIES, 1),
    ITEMS(bodies, free_slots, true),
    ITEMS(bodies, awake, true),
    ITEMS(bodies, unpaired, true),
    ITEMS(bodies, steered, true),
    ITEMS(bodies, breakable, true),
    ITEMS(bodies, forcing, true),
    SLOTS(contacts, pairs, CONTACTS, 1),
    SLOTS(contacts, hints, CONTACTS, 1),
    SLOTS(contacts, edges, CONTACTS, 2),
    SLOTS(contacts, manifolds, MANIFOLDS, 1),
    ITEMS(contacts, free_slots, true),
    ITEMS(contacts, free_manifolds, true),
    ITEMS(contacts, awake, true),
    ITEMS(contacts, active, true),
    ITEMS(joints, records, true),
    ITEMS(joints, settings, true),
    ITEMS(joints, edges, true),
    ITEMS(joints, free_slots, true),
    ITEMS(joints, awake, true),
    WHOLE_ARRAY(grabs),
    WHOLE_ARRAY(wheels),
    ITEMS(soft, records, true),
    ITEMS(soft, vectors, true),
    ITEMS(soft, rotations, true),
    ITEMS(soft, pins, true),
    ITEMS(soft, grabs, true),
    ITEMS(soft, sensed, true),
    ITEMS(bodies, changed, false),
    ITEMS(contacts, touching, false),
    VALUE(events, tracks_contacts, false),
};
// clang-format on

const size_t state_table_count = count_of(state_table);

static char *address_of(const WorldState *state, const StateEntry *entry)
{
    char *part;
    memcpy(&part, (const char *)state + entry->part, sizeof part);
    return part + entry->offset;
}

// Arrays differ in the type of their items, so they are read and written as bytes.
static AnyArray array_at(const WorldState *state, const StateEntry *entry)
{
    AnyArray array;
    memcpy(&array, address_of(state, entry), sizeof array);
    return array;
}

static void set_array_at(const WorldState *state, const StateEntry *entry, AnyArray array)
{
    memcpy(address_of(state, entry), &array, sizeof array);
}

ByteSpan state_bytes(const WorldState *state, const StateEntry *entry)
{
    if (!entry->is_array)
        return (ByteSpan){address_of(state, entry), entry->size};
    AnyArray array = array_at(state, entry);
    return (ByteSpan){array.items, array.count * entry->size};
}

void reserve_state(const WorldState *state, const StateEntry *entry, size_t size)
{
    if (!entry->is_array)
        return;
    AnyArray array = array_at(state, entry);
    if (size / entry->size > array.capacity)
        array.items = array_grow(array.items, array.count, &array.capacity, size / entry->size, entry->size);
    set_array_at(state, entry, array);
}

void set_state_bytes(const WorldState *state, const StateEntry *entry, ByteSpan span)
{
    assert(entry->is_array ? span.size / entry->size <= array_at(state, entry).capacity : span.size == entry->size);
    char *target = address_of(state, entry);
    if (entry->is_array) {
        AnyArray array = array_at(state, entry);
        array.count = (uint32_t)(span.size / entry->size);
        set_array_at(state, entry, array);
        target = array.items;
    }
    if (span.size)
        memcpy(target, span.bytes, span.size);
}

void update_state_bytes(const WorldState *state, const StateEntry *entry, ByteSpan span, const StaleBlocks *stale)
{
    if (entry->slots == SLOTS_OF_NOTHING) {
        set_state_bytes(state, entry, span);
        return;
    }
    AnyArray array = array_at(state, entry);
    assert(span.size / entry->size <= array.capacity);
    array.count = (uint32_t)(span.size / entry->size);
    set_array_at(state, entry, array);
    size_t block_size = entry->size * entry->items_a_slot * SLOTS_A_BLOCK;
    bitset_each (block, &stale->of[entry->slots]) {
        size_t start = block * block_size;
        if (start < span.size)
            memcpy(array.items + start, span.bytes + start,
                   span.size - start < block_size ? span.size - start : block_size);
    }
    assert(span.size == 0 || memcmp(array.items, span.bytes, span.size) == 0);
}

uint64_t hash_state(const WorldState *state)
{
    uint64_t hash = 0;
    for (const StateEntry *entry = state_table; entry < state_table + state_table_count; entry++)
        if (entry->hashed) {
            ByteSpan span = state_bytes(state, entry);
            hash = hash_of(hash, span.bytes, span.size);
        }
    return hash;
}

void free_state(const WorldState *state)
{
    array_each (const BodyAssets, assets, &state->bodies->assets)
        body_assets_release(*assets);
    array_free(&state->bodies->assets);
    array_free(&state->bodies->stamps.of_blocks);
    soft_models_free(&state->soft->models);
    for (const StateEntry *entry = state_table; entry < state_table + state_table_count; entry++)
        if (entry->is_array)
            memory_free(array_at(state, entry).items);
}
