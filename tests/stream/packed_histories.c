// Makes a random history, with spawns, removals, teleports and sleep, for packed.test.mjs to decode.
// Usage: packed_histories SEED. For each tick it writes four MessagePack frames: what moved, in rows and packed; and
// everything, in rows and as a packed key frame. Every third seed has far things, and partial frames.
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "protocol/stream/frame.h"
#include "protocol/stream/packed.h"

enum { SLOTS = 60, TICKS = 200, MOST_POINTS = 12 };

typedef struct {
    bool exists, soft, far;
    carom_body_state state;
    carom_vector points[MOST_POINTS];
    size_t point_count;
    double jolt; // how roughly it moves, m/s a tick
} thing;

static bool probability(uint64_t *seed, double probability)
{
    return random_between(seed, 0, 1) < probability;
}

static carom_vector scatter(uint64_t *seed, carom_vector from, double reach)
{
    from.x += random_between(seed, -reach, reach);
    from.y += random_between(seed, -reach, reach);
    from.z += random_between(seed, -reach, reach);
    return from;
}

static carom_vector advance(carom_vector point, carom_vector velocity)
{
    return (carom_vector){point.x + velocity.x / 60, point.y + velocity.y / 60, point.z + velocity.z / 60};
}

static carom_rotation spin(carom_rotation q, carom_vector speed)
{
    carom_vector w = {speed.x / 120, speed.y / 120, speed.z / 120};
    q = (carom_rotation){q.x + w.x * q.w + w.y * q.z - w.z * q.y, q.y + w.y * q.w + w.z * q.x - w.x * q.z,
                         q.z + w.z * q.w + w.x * q.y - w.y * q.x, q.w - w.x * q.x - w.y * q.y - w.z * q.z};
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (carom_rotation){q.x / length, q.y / length, q.z / length, q.w / length};
}

static void teleport(uint64_t *seed, thing *it)
{
    static const carom_vector origin;
    it->state.pose.position = scatter(seed, origin, pow(10, random_between(seed, -2, 7)));
    it->state.pose.rotation = spin((carom_rotation){0, 0, 0, 1}, scatter(seed, origin, 500));
    if (probability(seed, 0.1))
        it->state.pose.rotation = (carom_rotation){0, -1, 0, 0};
    it->state.velocity = scatter(seed, origin, pow(10, random_between(seed, -3, 3)));
    it->state.angular_velocity = scatter(seed, origin, pow(10, random_between(seed, -3, 3)));
    for (size_t i = 0; i < it->point_count; i++)
        it->points[i] = scatter(seed, it->state.pose.position, 1);
}

// An id may come back as another kind of thing, as after a reset.
static void spawn(uint64_t *seed, thing *it, carom_id id)
{
    *it = (thing){.exists = true, .state.id = id};
    it->soft = probability(seed, 0.2);
    it->point_count = 1 + random_bits(seed) % MOST_POINTS;
    it->jolt = pow(10, random_between(seed, -4, 1));
    teleport(seed, it);
}

static void live(uint64_t *seed, thing *it, carom_id id)
{
    if (probability(seed, it->exists ? 0.01 : 0.2))
        spawn(seed, it, id);
    it->exists &= !probability(seed, 0.01);
    it->state.asleep ^= probability(seed, 0.03);
    if (!it->exists || it->state.asleep)
        return;
    if (probability(seed, 0.01))
        teleport(seed, it);
    carom_body_state *state = &it->state;
    state->velocity = scatter(seed, state->velocity, it->jolt);
    state->angular_velocity = scatter(seed, state->angular_velocity, it->jolt);
    state->pose.position = advance(state->pose.position, state->velocity);
    state->pose.rotation = spin(state->pose.rotation, state->angular_velocity);
    for (size_t i = 0; i < it->point_count; i++)
        it->points[i] = advance(it->points[i], scatter(seed, state->velocity, it->jolt));
}

static void show(FrameState *state, const thing *it)
{
    carom_surface points = {.vertices = it->points, .vertex_count = it->point_count};
    if (it->soft)
        array_push(&state->soft, (carom_soft_state){.id = it->state.id, .surface = points});
    else
        array_push(&state->bodies, it->state);
}

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    uint64_t seed = strtoull(words[1], NULL, 10);
    bool velocities = seed % 2, has_far = seed % 3 == 0;
    PackedStream *stream = packed_create((PackedLayout){velocities, .has_far = has_far});
    thing things[SLOTS] = {0};
    Writer out = {.format = ENCODING_MESSAGEPACK};
    Buffer data = {0};
    for (uint64_t tick = 0; tick < TICKS; tick++) {
        FrameState moved = {0}, near = {0}, far = {0}, everything = {0};
        bool partial = has_far && probability(&seed, 0.6);
        for (carom_id slot = 0; slot < SLOTS; slot++) {
            thing *it = &things[slot];
            live(&seed, it, slot + 1 == SLOTS ? UINT32_MAX : 1 + slot * slot);
            it->far ^= has_far && probability(&seed, 0.05);
            if (it->exists)
                show(&everything, it);
            if (it->exists && !it->state.asleep && !(it->far && partial)) {
                show(&moved, it);
                show(it->far ? &far : &near, it);
            }
        }
        frame_write_rows(&out, tick, partial ? FRAME_PARTIAL : FRAME_DELTA, &moved, velocities);
        packed_encode(stream, &near, has_far && !partial ? &far : NULL, &data);
        frame_write_packed(&out, tick, false, &data);
        frame_write_rows(&out, tick, FRAME_KEY, &everything, velocities);
        packed_encode_key(stream, &everything, &data);
        frame_write_packed(&out, tick, true, &data);
        frame_state_free(&moved);
        frame_state_free(&near);
        frame_state_free(&far);
        frame_state_free(&everything);
    }
    bool written = fwrite(out.bytes.items, 1, out.bytes.count, stdout) == out.bytes.count;
    array_free(&out.bytes);
    array_free(&data);
    packed_destroy(stream);
    return !written;
}
