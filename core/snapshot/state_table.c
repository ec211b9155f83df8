#include "snapshot/state_table.h"

#include "base/random.h"
#include "world/world.h"

#define MEMBER(name) (((carom_world *)0)->name)
#define VALUE(name, hashed)                                                                                            \
    {                                                                                                                  \
        offsetof(carom_world, name), sizeof MEMBER(name), false, hashed                                                \
    }
#define ITEMS(name, hashed)                                                                                            \
    {                                                                                                                  \
        offsetof(carom_world, name), sizeof *MEMBER(name).items, true, hashed                                          \
    }

// clang-format off
const StateEntry state_table[] = {
    VALUE(settings, true),
    ITEMS(ids.entries, true),
    VALUE(ids.removed, true),
    VALUE(ids.next_id, true),
    ITEMS(bodies.motions, true),
    ITEMS(bodies.traits, true),
    ITEMS(bodies.travels, true),
    ITEMS(bodies.settings, true),
    ITEMS(bodies.adjacency, true),
    ITEMS(bodies.free_slots, true),
    ITEMS(bodies.awake, true),
    ITEMS(bodies.unpaired, true),
    ITEMS(bodies.steered, true),
    ITEMS(bodies.breakable, true),
    ITEMS(contacts.pairs, true),
    ITEMS(contacts.hints, true),
    ITEMS(contacts.edges, true),
    ITEMS(contacts.manifolds, true),
    ITEMS(contacts.free_slots, true),
    ITEMS(contacts.free_manifolds, true),
    ITEMS(contacts.awake, true),
    ITEMS(contacts.active, true),
    ITEMS(joints.records, true),
    ITEMS(joints.settings, true),
    ITEMS(joints.edges, true),
    ITEMS(joints.free_slots, true),
    ITEMS(joints.awake, true),
    ITEMS(grabs, true),
    ITEMS(soft.state.records, true),
    ITEMS(soft.state.vectors, true),
    ITEMS(soft.state.rotations, true),
    ITEMS(soft.state.pins, true),
    ITEMS(soft.state.grabs, true),
    ITEMS(changed, false),
    ITEMS(contacts.touching, false),
    VALUE(events.tracks_contacts, false),
};
// clang-format on

const size_t state_table_count = count_of(state_table);

// Arrays differ in the type of their items, so they are read and written as bytes.
static AnyArray array_at(const carom_world *world, const StateEntry *entry)
{
    AnyArray array;
    memcpy(&array, (const char *)world + entry->offset, sizeof array);
    return array;
}

static void set_array_at(carom_world *world, const StateEntry *entry, AnyArray array)
{
    memcpy((char *)world + entry->offset, &array, sizeof array);
}

ByteSpan state_bytes(const carom_world *world, const StateEntry *entry)
{
    if (!entry->is_array)
        return (ByteSpan){(const char *)world + entry->offset, entry->size};
    AnyArray array = array_at(world, entry);
    return (ByteSpan){array.items, array.count * entry->size};
}

void reserve_state(carom_world *world, const StateEntry *entry, size_t size)
{
    if (!entry->is_array)
        return;
    AnyArray array = array_at(world, entry);
    if (size / entry->size > array.capacity)
        array.items = array_grow(array.items, array.count, &array.capacity, size / entry->size, entry->size);
    set_array_at(world, entry, array);
}

void set_state_bytes(carom_world *world, const StateEntry *entry, ByteSpan span)
{
    char *target = (char *)world + entry->offset;
    if (entry->is_array) {
        AnyArray array = array_at(world, entry);
        array.count = (uint32_t)(span.size / entry->size);
        set_array_at(world, entry, array);
        target = array.items;
    }
    if (span.size)
        memcpy(target, span.bytes, span.size);
}

// Four independent streams keep the multiplier busy.
uint64_t hash_bytes(uint64_t seed, ByteSpan span)
{
    uint64_t streams[4] = {seed, seed + 1, seed + 2, seed + span.size}, words[4];
    for (size_t at = 0; at < span.size; at += sizeof words) {
        if (span.size - at >= sizeof words)
            memcpy(words, span.bytes + at, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), span.bytes + at, span.size - at);
        for (int i = 0; i < 4; i++) {
            streams[i] = (streams[i] ^ words[i]) * 0x9e3779b97f4a7c15;
            streams[i] ^= streams[i] >> 29;
        }
    }
    return mix_bits(mix_bits(mix_bits(mix_bits(streams[0]) + streams[1]) + streams[2]) + streams[3]);
}

uint64_t carom_world_hash(const carom_world *world)
{
    uint64_t hash = 0;
    for (const StateEntry *entry = state_table; entry < state_table + state_table_count; entry++)
        if (entry->hashed)
            hash = hash_bytes(hash, state_bytes(world, entry));
    return hash;
}

void free_state(carom_world *world)
{
    array_each (const BodyAssets, assets, &world->bodies.assets)
        body_assets_release(*assets);
    array_free(&world->bodies.assets);
    soft_models_free(&world->soft.state.models);
    for (const StateEntry *entry = state_table; entry < state_table + state_table_count; entry++)
        if (entry->is_array)
            memory_free(array_at(world, entry).items);
}
