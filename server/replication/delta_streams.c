#include "server/replication/delta_streams.h"

#include <assert.h>
#include <math.h>

#include "protocol/base/id_set.h"
#include "protocol/stream/frame.h"
#include "protocol/stream/packed.h"
#include "server/base/clock.h"

static const double HEARTBEAT_PERIOD = 1; // s between frames while nothing moves

// Rows take far longer to write than packed frames, and viewers can ask for eight streams of them in each encoding. So
// while a world is behind its clock, each gets at most this share of the time, and sends fewer frames.
static const double ROWS_SHARE_WHEN_BEHIND = 1.0 / 32;

typedef struct DeltaStream {
    Channel channel;
    PackedStream *packed; // NULL for the formats that send plain rows
    unsigned fineness;
    IdList moved; // since the last frame
    uint64_t sent_tick;
    double sent_at;
    double seconds[2]; // that its last two frames took; the lesser counts, as a thread can be put off in one
} DeltaStream;

static void close_streams(DeltaStreamSet *set, uint64_t channels)
{
    each_channel (i, set->channels & channels) {
        packed_destroy(set->streams[i]->packed);
        array_free(&set->streams[i]->moved);
        free(set->streams[i]);
    }
    set->channels &= ~channels;
}

static void open_stream(DeltaStreamSet *set, unsigned index, const FrameSource *source)
{
    assert(!(set->channels & channel_bit(index)));
    DeltaStream *stream = set->streams[index] = heap_new(DeltaStream, 1);
    *stream = (DeltaStream){.channel = channel_at(index),
                            .fineness = source->fineness,
                            .sent_tick = source->status.tick,
                            .sent_at = source->now};
    if (stream->channel.format == FORMAT_PACKED)
        stream->packed = packed_create(stream->channel.velocities, stream->fineness);
    set->channels |= channel_bit(index);
}

void delta_streams_clear(DeltaStreamSet *set)
{
    close_streams(set, UINT64_MAX);
}

void delta_streams_note_motion(DeltaStreamSet *set, const IdList *moved)
{
    each_channel (i, set->channels)
        id_set_unite(&set->streams[i]->moved, moved);
}

void delta_streams_forget(DeltaStreamSet *set, const IdList *gone)
{
    each_channel (i, set->channels)
        id_set_subtract(&set->streams[i]->moved, gone);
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
static double due_at(const DeltaStream *stream, const SimulationStatus *status, bool behind, double now)
{
    double pace = status->rate * (status->paused ? 1 : status->speed),
           rate = fmin(pace, tier_rates[stream->channel.tier]);
    double ticks = (double)(status->tick - stream->sent_tick);
    if (stream->moved.count == 0)
        return stream->sent_at + HEARTBEAT_PERIOD;
    if (status->paused)
        return ticks > 0 && stream->channel.tier == 0 ? now : stream->sent_at + 1 / rate;
    double rested_at = stream->sent_at + fmin(stream->seconds[0], stream->seconds[1]) / ROWS_SHARE_WHEN_BEHIND;
    if (behind && now < rested_at)
        return rested_at;
    double ticks_left = ceil(pace / rate) - ticks;
    return ticks_left <= 0 ? now : now + (ticks_left + 1) / pace;
}

static void take_everything(const FrameSource *source, const IdList *known)
{
    if (known)
        frame_state_take_movable(source->scratch, source->physics, known);
    else
        frame_state_take_all(source->scratch, source->physics);
}

static Packet *encode_next(DeltaStream *stream, const FrameSource *source)
{
    frame_state_take(source->scratch, source->physics, &stream->moved);
    double start = stream->packed ? 0 : clock_now();
    Packet *frame = encode(stream, source->status.tick, false, source->scratch);
    stream->seconds[1] = stream->seconds[0];
    stream->seconds[0] = stream->packed ? 0 : clock_now() - start;
    stream->moved.count = 0;
    stream->sent_tick = source->status.tick;
    stream->sent_at = source->now;
    return frame;
}

double delta_streams_publish(DeltaStreamSet *set, const FrameSource *source, const IdList *known,
                             PerspectiveOutput *output)
{
    double next_at = INFINITY;
    close_streams(set, ~output->channels);
    each_channel (i, set->channels) {
        if (set->streams[i]->packed && set->streams[i]->fineness != source->fineness) {
            close_streams(set, channel_bit(i));
            open_stream(set, i, source);
            take_everything(source, known);
            output->frames[i] = encode(set->streams[i], source->status.tick, true, source->scratch);
        } else if (due_at(set->streams[i], &source->status, source->behind, source->now) <= source->now) {
            output->frames[i] = encode_next(set->streams[i], source);
        }
        next_at = fmin(next_at, due_at(set->streams[i], &source->status, source->behind, source->now));
    }
    return next_at;
}

void delta_streams_publish_keys(DeltaStreamSet *set, const FrameSource *source, const IdList *known,
                                PerspectiveOutput *output)
{
    take_everything(source, known);
    each_channel (i, output->keys_wanted) {
        if (!(set->channels & channel_bit(i)))
            open_stream(set, i, source);
        output->keys[i] = encode(set->streams[i], source->status.tick, true, source->scratch);
    }
}
