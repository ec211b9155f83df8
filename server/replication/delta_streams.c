#include "server/replication/delta_streams.h"

#include <assert.h>
#include <math.h>

#include "protocol/stream/frame.h"
#include "protocol/stream/packed.h"

static const double HEARTBEAT_PERIOD = 1; // s between frames while nothing moves

typedef struct DeltaStream {
    Channel channel;
    PackedStream *packed; // NULL for the formats that send plain rows
    IdList moved;         // since the last frame
    uint64_t sent_tick;
    double sent_at;
} DeltaStream;

static void close_stream(DeltaStreamSet *streams, unsigned index)
{
    DeltaStream *stream = streams->open[index];
    if (!stream)
        return;
    packed_destroy(stream->packed);
    array_free(&stream->moved);
    free(stream);
    streams->open[index] = NULL;
    assert(streams->open_count > 0);
    streams->open_count--;
}

static void open_stream(DeltaStreamSet *streams, unsigned index, uint64_t tick, double now)
{
    assert(!streams->open[index]);
    DeltaStream *stream = heap_new(DeltaStream, 1);
    *stream = (DeltaStream){.channel = channel_at(index), .sent_tick = tick, .sent_at = now};
    if (stream->channel.format == FORMAT_PACKED)
        stream->packed = packed_create(stream->channel.velocities);
    streams->open[index] = stream;
    streams->open_count++;
}

void delta_streams_clear(DeltaStreamSet *streams)
{
    for (unsigned i = 0; i < CHANNEL_COUNT; i++)
        close_stream(streams, i);
    frame_state_free(&streams->state);
    array_free(&streams->soft_awake);
}

void delta_streams_note_motion(DeltaStreamSet *streams, const carom_world *physics)
{
    if (streams->open_count == 0)
        return;
    frame_state_take_moved(&streams->state, physics, &streams->soft_awake);
    for (unsigned i = 0; i < CHANNEL_COUNT; i++) {
        if (streams->open[i])
            frame_state_merge_ids(&streams->state, &streams->open[i]->moved);
    }
}

static Packet *encode(DeltaStream *stream, uint64_t tick, bool key, const FrameState *state)
{
    Writer out = {.format = encoding_of(stream->channel.format)};
    if (stream->packed) {
        Buffer data = {0};
        if (key)
            packed_encode_key(stream->packed, state, &data);
        else
            packed_encode(stream->packed, state, &data);
        frame_write_packed(&out, tick, key, &data);
        array_free(&data);
    } else {
        frame_write_rows(&out, tick, key, state, stream->channel.velocities);
    }
    Packet *packet = NULL;
    packet_add(&packet, &out);
    return packet;
}

// When the stream's next frame is due. A running world's frames are a whole number of ticks apart, so that they are
// evenly spaced. A paused world changes only by operations, at any pace, so its frames are spaced by the clock.
static double due_at(const DeltaStream *stream, const SimulationStatus *status, double now)
{
    double rate = fmin(status->rate, tier_rates[stream->channel.tier]);
    double ticks = (double)(status->tick - stream->sent_tick);
    if (stream->moved.count == 0)
        return stream->sent_at + HEARTBEAT_PERIOD;
    if (status->paused)
        return ticks > 0 && stream->channel.tier == 0 ? now : stream->sent_at + 1 / rate;
    double ticks_left = ceil(status->rate / rate) - ticks;
    return ticks_left <= 0 ? now : now + (ticks_left + 1) / status->rate;
}

double delta_streams_publish(DeltaStreamSet *streams, const Simulation *simulation, OutputBatch *batch, double now)
{
    SimulationStatus status = simulation_get_status(simulation);
    double next_at = INFINITY;
    for (unsigned i = 0; i < CHANNEL_COUNT; i++) {
        if (!batch->channels[i].wanted)
            close_stream(streams, i);
        DeltaStream *stream = streams->open[i];
        if (!stream)
            continue;
        if (due_at(stream, &status, now) <= now) {
            frame_state_take(&streams->state, simulation_physics(simulation), &stream->moved);
            batch->channels[i].frame = encode(stream, status.tick, false, &streams->state);
            stream->moved.count = 0;
            stream->sent_tick = status.tick;
            stream->sent_at = now;
        }
        next_at = fmin(next_at, due_at(stream, &status, now));
    }
    return next_at;
}

void delta_streams_publish_keys(DeltaStreamSet *streams, const Simulation *simulation, OutputBatch *batch, double now)
{
    const carom_world *physics = simulation_physics(simulation);
    uint64_t tick = simulation_get_status(simulation).tick;
    // Motion is not tracked while no stream is open, so the first must learn which soft bodies are awake.
    if (streams->open_count == 0)
        frame_state_take_moved(&streams->state, physics, &streams->soft_awake);
    frame_state_take_all(&streams->state, physics);
    for (unsigned i = 0; i < CHANNEL_COUNT; i++) {
        if (!batch->channels[i].key_wanted)
            continue;
        if (!streams->open[i])
            open_stream(streams, i, tick, now);
        batch->channels[i].key = encode(streams->open[i], tick, true, &streams->state);
    }
}
