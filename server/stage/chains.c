#include "server/stage/chains.h"

#include <math.h>

#include "protocol/stream/frame.h"
#include "protocol/stream/packed.h"

static const double HEARTBEAT = 1; // s between frames while nothing moves

typedef struct chain {
    channel kind;
    packed_chain *packed; // NULL for rows
    id_list moved;        // since the last frame
    uint64_t sent_tick;
    double sent_at;
} chain;

static void close_chain(chain_set *chains, unsigned index)
{
    chain *closing = chains->open[index];
    if (!closing)
        return;
    packed_destroy(closing->packed);
    list_free(&closing->moved);
    free(closing);
    chains->open[index] = NULL;
    chains->open_count--;
}

static void open_chain(chain_set *chains, unsigned index, uint64_t tick, double now)
{
    chain *fresh = heap_new(chain, 1);
    *fresh = (chain){.kind = channel_at(index), .sent_tick = tick, .sent_at = now};
    if (fresh->kind.format == FORMAT_PACKED)
        fresh->packed = packed_create(fresh->kind.velocities);
    chains->open[index] = fresh;
    chains->open_count++;
}

void chains_clear(chain_set *chains)
{
    for (unsigned i = 0; i < CHANNEL_COUNT; i++)
        close_chain(chains, i);
    picture_free(&chains->shown);
    list_free(&chains->soft_awake);
}

void chains_note_motion(chain_set *chains, const carom_world *physics)
{
    if (chains->open_count == 0)
        return;
    picture_take_moved(&chains->shown, physics, &chains->soft_awake);
    for (unsigned i = 0; i < CHANNEL_COUNT; i++) {
        if (chains->open[i])
            picture_merge_ids(&chains->shown, &chains->open[i]->moved);
    }
}

static packet *encode(chain *source, uint64_t tick, bool key, const picture *shown)
{
    writer out = {.format = encoding_of(source->kind.format)};
    if (source->packed) {
        buffer data = {0};
        if (key)
            packed_encode_key(source->packed, shown, &data);
        else
            packed_encode(source->packed, shown, &data);
        frame_write_packed(&out, tick, key, &data);
        list_free(&data);
    } else {
        frame_write_rows(&out, tick, key, shown, source->kind.velocities);
    }
    packet *frame = NULL;
    packet_add(&frame, &out);
    return frame;
}

// A running world's frames go by ticks, so that they are evenly spaced. A paused one changes only by operations, at
// any pace, so its frames go by the clock.
static double due_at(const chain *source, const simulation_status *status, double now)
{
    double rate = fmin(status->rate, tier_rates[source->kind.tier]);
    double ticks = (double)(status->tick - source->sent_tick);
    if (source->moved.count == 0)
        return source->sent_at + HEARTBEAT;
    if (status->paused)
        return ticks > 0 && source->kind.tier == 0 ? now : source->sent_at + 1 / rate;
    double ticks_left = ceil(status->rate / rate) - ticks;
    return ticks_left <= 0 ? now : now + (ticks_left + 1) / status->rate;
}

double chains_publish(chain_set *chains, const simulation *world, bulletin *news, double now)
{
    simulation_status status = simulation_get_status(world);
    double next_at = INFINITY;
    for (unsigned i = 0; i < CHANNEL_COUNT; i++) {
        if (!news->channels[i].wanted)
            close_chain(chains, i);
        chain *source = chains->open[i];
        if (!source)
            continue;
        if (due_at(source, &status, now) <= now) {
            picture_take(&chains->shown, simulation_physics(world), &source->moved);
            news->channels[i].frame = encode(source, status.tick, false, &chains->shown);
            source->moved.count = 0;
            source->sent_tick = status.tick;
            source->sent_at = now;
        }
        next_at = fmin(next_at, due_at(source, &status, now));
    }
    return next_at;
}

void chains_publish_keys(chain_set *chains, const simulation *world, bulletin *news, double now)
{
    const carom_world *physics = simulation_physics(world);
    uint64_t tick = simulation_get_status(world).tick;
    if (chains->open_count == 0)
        picture_take_moved(&chains->shown, physics, &chains->soft_awake); // to learn which are awake
    picture_take_all(&chains->shown, physics);
    for (unsigned i = 0; i < CHANNEL_COUNT; i++) {
        if (!news->channels[i].key_wanted)
            continue;
        if (!chains->open[i])
            open_chain(chains, i, tick, now);
        news->channels[i].key = encode(chains->open[i], tick, true, &chains->shown);
    }
}
