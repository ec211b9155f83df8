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
    PackedLayout layout;
    IdList moved; // since the last frame
    uint64_t sent_tick;
    double sent_at;
    double seconds[2]; // that its last two frames took; the lesser counts, as a thread can be put off in one
} DeltaStream;

void frame_scratch_free(FrameScratch *scratch)
{
    frame_state_free(&scratch->near);
    frame_state_free(&scratch->far);
    array_free(&scratch->data);
    array_free(&scratch->message);
}

static void close_streams(DeltaStreamSet *set, uint64_t channels)
{
    each_channel (i, set->channels & channels) {
        packed_destroy(set->streams[i]->packed);
        array_free(&set->streams[i]->moved);
        free(set->streams[i]);
    }
    set->channels &= ~channels;
}

static void open_stream(DeltaStreamSet *set, unsigned index, const FrameSource *source, const Interest *interest)
{
    assert(!(set->channels & channel_bit(index)));
    DeltaStream *stream = set->streams[index] = heap_new(DeltaStream, 1);
    *stream = (DeltaStream){.channel = channel_at(index),
                            .layout = {channel_at(index).velocities, source->fineness, .has_far = interest},
                            .sent_tick = source->status.tick,
                            .sent_at = source->now};
    if (stream->channel.format == FORMAT_PACKED)
        stream->packed = packed_create(stream->layout);
    set->channels |= channel_bit(index);
}

void delta_streams_clear(DeltaStreamSet *set)
{
    close_streams(set, UINT64_MAX);
}

void delta_streams_prefetch(const DeltaStreamSet *set, bool has_far)
{
    each_channel (i, set->channels) {
        __builtin_prefetch(set->streams[i]->moved.items);
        if (set->streams[i]->packed)
            packed_prefetch(set->streams[i]->packed, has_far);
    }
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

// Encodes what is in the source's scratch.
static Packet *encode(DeltaStream *stream, FrameKind kind, const FrameSource *source)
{
    FrameScratch *scratch = source->scratch;
    Writer out = {encoding_of(stream->channel.format), .bytes = {scratch->message.items, 0, scratch->message.capacity}};
    if (stream->packed) {
        if (kind == FRAME_KEY)
            packed_encode_key(stream->packed, &scratch->near, &scratch->data);
        else
            packed_encode(stream->packed, &scratch->near,
                          kind == FRAME_DELTA && stream->layout.has_far ? &scratch->far : NULL, &scratch->data);
        frame_write_packed(&out, source->status.tick, kind == FRAME_KEY, &scratch->data);
    } else {
        frame_write_rows(&out, source->status.tick, kind, &scratch->near, stream->channel.velocities);
    }
    scratch->message = out.bytes;
    Packet *packet = NULL;
    packet_add_part(&packet, out.bytes.items, out.bytes.count, out.format, MESSAGE_WHOLE);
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

static void take_everything(const FrameSource *source, const Interest *interest)
{
    if (interest)
        frame_state_take_movable(&source->scratch->near, source->physics, &interest->known);
    else
        frame_state_take_all(&source->scratch->near, source->physics);
}

// Only a packed frame keeps far things apart, as each of its tracks must have frames at one pace.
static void take_moved(const DeltaStream *stream, const FrameSource *source, const IdList *far)
{
    FrameScratch *scratch = source->scratch;
    frame_state_clear(&scratch->near);
    frame_state_clear(&scratch->far);
    size_t next = 0;
    array_each (const carom_id, id, &stream->moved) {
        bool is_apart = stream->packed && far && id_set_walk_to(far, &next, *id);
        motion_log_add_state(source->log, source->physics, *id, is_apart ? &scratch->far : &scratch->near);
    }
}

static Packet *encode_next(DeltaStream *stream, FrameKind kind, const FrameSource *source, const Interest *interest)
{
    take_moved(stream, source, interest && kind == FRAME_DELTA ? &interest->far : NULL);
    double start = stream->packed ? 0 : clock_now();
    Packet *frame = encode(stream, kind, source);
    stream->moved.count = 0;
    stream->seconds[1] = stream->seconds[0];
    stream->seconds[0] = stream->packed ? 0 : clock_now() - start;
    stream->sent_tick = source->status.tick;
    stream->sent_at = source->now;
    return frame;
}

double delta_streams_publish(DeltaStreamSet *set, const FrameSource *source, const Interest *interest,
                             PerspectiveOutput *output)
{
    // If the world then falls asleep, the far things must still be sent.
    double next_at = set->is_partial ? source->now + 1 / (source->status.rate * source->status.speed) : INFINITY;
    close_streams(set, ~output->channels);
    each_channel (i, set->channels) {
        if (set->streams[i]->packed && set->streams[i]->layout.fineness != source->fineness) {
            close_streams(set, channel_bit(i));
            open_stream(set, i, source, interest);
            take_everything(source, interest);
            output->frames[i] = encode(set->streams[i], FRAME_KEY, source);
        } else if (due_at(set->streams[i], &source->status, source->behind, source->now) <= source->now) {
            output->frames[i] =
                encode_next(set->streams[i], set->is_partial ? FRAME_PARTIAL : FRAME_DELTA, source, interest);
        }
        next_at = fmin(next_at, due_at(set->streams[i], &source->status, source->behind, source->now));
    }
    return next_at;
}

void delta_streams_publish_keys(DeltaStreamSet *set, const FrameSource *source, const Interest *interest,
                                PerspectiveOutput *output)
{
    take_everything(source, interest);
    each_channel (i, output->keys_wanted) {
        if (!(set->channels & channel_bit(i)))
            open_stream(set, i, source, interest);
        output->keys[i] = encode(set->streams[i], FRAME_KEY, source);
    }
}
