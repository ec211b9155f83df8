#include "simulation/history/motion_hash.h"

#include "base/hash.h"
#include "carom/soft.h"
#include "simulation/state/state.h"

typedef uint64_t HashFunction(uint64_t seed, const void *bytes, size_t size);

// The hash in the journals of release 0.1.0, which wrote it as a positive number. It is only read now.
static uint64_t first_release_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

// A sum of one hash for each thing that moved, since they come in no set order.
static uint64_t sum_motion(const Simulation *simulation, MotionScratch *moved, HashFunction *hash)
{
    size_t count = 0;
    while ((count = carom_body_states(simulation->physics, CAROM_SELECT_MOVED, moved->items, moved->capacity)) >
           moved->capacity)
        array_reserve(moved, count);
    moved->count = (uint32_t)count;
    uint64_t sum = 0;
    array_each (const carom_body_state, state, moved) {
        uint64_t velocity = hash(0, &state->velocity, sizeof state->velocity);
        sum += hash(state->id, &state->pose, sizeof state->pose) ^
               hash(velocity, &state->angular_velocity, sizeof state->angular_velocity);
    }
    carom_soft_state soft;
    for (size_t i = 0; simulation->entities.counts[CAROM_KIND_SOFT] && i < simulation->entities.all.count; i++) {
        const Entity *entity = &simulation->entities.all.items[i];
        if (entity->kind == CAROM_KIND_SOFT &&
            carom_soft_get(simulation->physics, entity->label.id, &soft) == CAROM_OK && !soft.asleep)
            sum += hash(soft.id, soft.surface.vertices, soft.surface.vertex_count * sizeof(carom_vector));
    }
    return sum;
}

int32_t motion_hash(const Simulation *simulation, MotionScratch *scratch)
{
    uint64_t sum = sum_motion(simulation, scratch, hash_of);
    return sum ? -1 - (int32_t)(sum & INT32_MAX) : 0;
}

bool motion_matches(const Simulation *simulation, MotionScratch *scratch, int64_t recorded)
{
    if (recorded > 0)
        return (uint32_t)sum_motion(simulation, scratch, first_release_hash) == recorded;
    return motion_hash(simulation, scratch) == recorded;
}
