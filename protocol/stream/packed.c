#include "protocol/stream/packed.h"

#include <assert.h>

#include "carom/query.h"
#include "protocol/base/prefetch.h"
#include "protocol/stream/prediction.h"

// In metres: a body of this radius or more is served by a fineness of 0.
static const double COARSE_RADIUS = 0.1;

// What both ends know of one moving thing.
typedef struct {
    carom_id id;
    bool is_new; // it starts in this frame
    size_t axis_count;
    TrackAxis *axes;
} Track;

typedef ARRAY(Track) TrackList;

typedef struct {
    TrackList bodies, soft;
} TrackSet;

struct PackedStream {
    PackedLayout layout;
    TrackSet near, far;
    TrackList spare; // the next frame's list while it is being built
    BitModel model;
};

// A key frame's first number has these, and twice the fineness.
enum { KIND_VELOCITIES = 1, KIND_FAR = 16 };

unsigned packed_fineness_for(const carom_world *world)
{
    FrameState all = {0};
    frame_state_take_all(&all, world);
    size_t needing[MAX_FINENESS + 1] = {0}; // the bodies that need at least each fineness
    array_each (const carom_body_state, state, &all.bodies) {
        double radius = carom_body_radius(world, state->id);
        for (unsigned i = 1; i <= MAX_FINENESS && radius * (1U << (i - 1)) < COARSE_RADIUS; i++)
            needing[i]++;
    }
    unsigned fineness = MAX_FINENESS;
    while (fineness > 0 && 2 * needing[fineness] <= all.bodies.count)
        fineness--;
    frame_state_free(&all);
    return fineness;
}

static double units_per_metre(const PackedStream *stream)
{
    return UNITS_PER_METRE << stream->layout.fineness;
}

PackedStream *packed_create(PackedLayout layout)
{
    assert(layout.fineness <= MAX_FINENESS);
    PackedStream *stream = heap_new(PackedStream, 1);
    stream->layout = layout;
    bit_model_reset(&stream->model);
    return stream;
}

static void free_tracks(TrackList *tracks)
{
    array_each (Track, each, tracks) {
        free(each->axes);
    }
    array_free(tracks);
}

void packed_destroy(PackedStream *stream)
{
    if (!stream)
        return;
    free_tracks(&stream->near.bodies);
    free_tracks(&stream->near.soft);
    free_tracks(&stream->far.bodies);
    free_tracks(&stream->far.soft);
    array_free(&stream->spare);
    free(stream);
}

static void prefetch_tracks(const TrackList *tracks)
{
    enum { MOST = 16 };
    for (size_t i = 0; i < tracks->count && i < MOST; i++)
        prefetch_bytes(tracks->items[i].axes, tracks->items[i].axis_count * sizeof(TrackAxis));
}

void packed_prefetch(const PackedStream *stream, bool has_far)
{
    __builtin_prefetch(stream->spare.items);
    prefetch_tracks(&stream->near.bodies);
    if (has_far)
        prefetch_tracks(&stream->far.bodies);
    bit_model_prefetch(&stream->model);
}

// Hands the axes of each old track to the wanted track with the same id. Returns how many old tracks stop; they are
// the ones that still have their axes.
static size_t carry_over(TrackList *old, TrackList *wanted)
{
    size_t next = 0, stops = old->count;
    array_each (Track, each, wanted) {
        while (next < old->count && old->items[next].id < each->id)
            next++;
        Track *same = next < old->count ? &old->items[next] : NULL;
        each->is_new = !same || same->id != each->id || same->axis_count != each->axis_count;
        if (each->is_new) {
            each->axes = heap_new(TrackAxis, each->axis_count);
        } else {
            each->axes = same->axes;
            same->axes = NULL;
            stops--;
        }
    }
    return stops;
}

static void encode_starts(RangeEncoder *out, const TrackList *tracks, bool only_new, bool soft)
{
    size_t count = 0;
    array_each (const Track, each, tracks) {
        count += each->is_new || !only_new;
    }
    encode_count(out, count);
    carom_id previous = 0;
    array_each (const Track, each, tracks) {
        if (only_new && !each->is_new)
            continue;
        assert(each->id > previous);
        encode_count(out, each->id - previous);
        if (soft)
            encode_count(out, each->axis_count / POINT_AXES);
        previous = each->id;
    }
}

// Encodes which tracks stop and which start, replaces `tracks` with `wanted`, and leaves `wanted` empty.
static void encode_membership(RangeEncoder *out, TrackList *tracks, TrackList *wanted, bool soft)
{
    encode_count(out, carry_over(tracks, wanted));
    for (size_t i = 0, next = 0; i < tracks->count; i++) {
        if (!tracks->items[i].axes)
            continue;
        encode_count(out, i - next);
        free(tracks->items[i].axes);
        next = i + 1;
    }
    encode_starts(out, wanted, true, soft);
    TrackList old = *tracks;
    *tracks = *wanted;
    *wanted = old;
    wanted->count = 0;
}

static void encode_bodies(RangeEncoder *out, PackedStream *stream, TrackList *tracks, const FrameState *frame)
{
    size_t axis_count = POSE_AXES + (stream->layout.velocities ? 2 * POINT_AXES : 0);
    array_each (const carom_body_state, state, &frame->bodies) {
        array_push(&stream->spare, (Track){.id = state->id, .axis_count = axis_count});
    }
    encode_membership(out, tracks, &stream->spare, false);
    assert(tracks->count == frame->bodies.count);
    for (size_t i = 0; i < frame->bodies.count; i++) {
        const carom_body_state *state = &frame->bodies.items[i];
        Track *body = &tracks->items[i];
        if (body->is_new && i > 0)
            start_from(body->axes, body[-1].axes);
        encode_pose(out, body->axes, body->is_new, state->pose, units_per_metre(stream));
        if (stream->layout.velocities) {
            TrackAxis *linear = body->axes + POSE_AXES;
            encode_point(out, linear, body->is_new, state->velocity, UNITS_PER_VELOCITY);
            encode_point(out, linear + POINT_AXES, body->is_new, state->angular_velocity, UNITS_PER_VELOCITY);
        }
    }
}

static void encode_soft(RangeEncoder *out, PackedStream *stream, TrackList *tracks, const FrameState *frame)
{
    array_each (const carom_soft_state, state, &frame->soft) {
        array_push(&stream->spare, (Track){.id = state->id, .axis_count = POINT_AXES * state->surface.vertex_count});
    }
    encode_membership(out, tracks, &stream->spare, true);
    for (size_t i = 0; i < frame->soft.count; i++) {
        const carom_surface *surface = &frame->soft.items[i].surface;
        Track *body = &tracks->items[i];
        for (size_t point = 0; point < surface->vertex_count; point++) {
            TrackAxis *axes = body->axes + POINT_AXES * point;
            if (body->is_new && point > 0)
                start_from(axes, axes - POINT_AXES);
            encode_point(out, axes, body->is_new, surface->vertices[point], units_per_metre(stream));
        }
    }
}

static void encode_update(RangeEncoder *out, PackedStream *stream, TrackSet *tracks, const FrameState *frame)
{
    encode_bodies(out, stream, &tracks->bodies, frame);
    encode_soft(out, stream, &tracks->soft, frame);
}

void packed_encode(PackedStream *stream, const FrameState *near, const FrameState *far, Buffer *data)
{
    assert(!far || stream->layout.has_far);
    RangeEncoder out = encoder_begin(&stream->model, data);
    encode_update(&out, stream, &stream->near, near);
    if (stream->layout.has_far)
        encode_raw(&out, far != NULL, 1);
    if (far)
        encode_update(&out, stream, &stream->far, far);
    encoder_end(&out);
}

static void encode_tracks(RangeEncoder *out, const TrackList *tracks, bool soft)
{
    encode_starts(out, tracks, false, soft);
    array_each (const Track, each, tracks) {
        for (const TrackAxis *axis = each->axes; axis < each->axes + each->axis_count; axis++) {
            encode_plain(out, PLAIN_VALUE, axis->value);
            encode_plain(out, PLAIN_SPEED, axis->speed);
            encode_plain(out, PLAIN_LAST, axis->last);
            encode_plain(out, PLAIN_CALM, axis->calm);
        }
    }
}

static void encode_model(RangeEncoder *out, const BitModel *model)
{
    size_t count = 0;
    for (size_t i = 0; i < MODEL_LENGTH; i++)
        count += model->probabilities[i] != EVEN_PROBABILITY;
    encode_count(out, count);
    for (size_t i = 0, next = 0; i < MODEL_LENGTH; i++) {
        if (model->probabilities[i] == EVEN_PROBABILITY)
            continue;
        encode_count(out, i - next);
        encode_raw(out, model->probabilities[i], PROBABILITY_BITS);
        next = i + 1;
    }
}

void packed_encode_key(const PackedStream *stream, const FrameState *everything, Buffer *data)
{
    PackedLayout layout = stream->layout;
    PackedStream *fresh = packed_create(layout);
    RangeEncoder out = encoder_begin(&fresh->model, data);
    encode_count(&out, KIND_VELOCITIES * layout.velocities + 2 * layout.fineness + KIND_FAR * layout.has_far);
    encode_update(&out, fresh, &fresh->near, everything);
    encode_tracks(&out, &stream->near.bodies, false);
    encode_tracks(&out, &stream->near.soft, true);
    if (layout.has_far) {
        encode_tracks(&out, &stream->far.bodies, false);
        encode_tracks(&out, &stream->far.soft, true);
    }
    encode_model(&out, &stream->model);
    encoder_end(&out);
    packed_destroy(fresh);
}
