#include "protocol/stream/packed.h"

#include "protocol/stream/prediction.h"

typedef struct {
    carom_id id;
    bool is_new;
    size_t axis_count;
    track_axis *axes;
} track;

typedef LIST(track) track_list;

struct packed_chain {
    bool velocities;
    bit_model model;
    track_list bodies, soft;
    track_list spare; // the next list, while one is made
};

packed_chain *packed_create(bool velocities)
{
    packed_chain *chain = heap_new(packed_chain, 1);
    chain->velocities = velocities;
    bit_model_reset(&chain->model);
    return chain;
}

static void free_tracks(track_list *tracks)
{
    list_each (track, each, tracks) {
        free(each->axes);
    }
    list_free(tracks);
}

void packed_destroy(packed_chain *chain)
{
    if (!chain)
        return;
    free_tracks(&chain->bodies);
    free_tracks(&chain->soft);
    list_free(&chain->spare);
    free(chain);
}

// Moves the axes of each old track that goes on into the wanted one, and returns how many did not.
static size_t carry_over(track_list *old, track_list *wanted)
{
    size_t next = 0, stops = old->count;
    list_each (track, each, wanted) {
        while (next < old->count && old->items[next].id < each->id)
            next++;
        track *same = next < old->count ? &old->items[next] : NULL;
        each->is_new = !same || same->id != each->id || same->axis_count != each->axis_count;
        if (each->is_new) {
            each->axes = heap_new(track_axis, each->axis_count);
        } else {
            each->axes = same->axes;
            same->axes = NULL;
            stops--;
        }
    }
    return stops;
}

static void encode_starts(range_encoder *out, const track_list *tracks, bool only_new, bool soft)
{
    size_t count = 0;
    list_each (const track, each, tracks) {
        count += each->is_new || !only_new;
    }
    encode_count(out, count);
    carom_id previous = 0;
    list_each (const track, each, tracks) {
        if (only_new && !each->is_new)
            continue;
        encode_count(out, each->id - previous);
        if (soft)
            encode_count(out, each->axis_count / POINT_AXES);
        previous = each->id;
    }
}

// Turns `tracks` into the list that `wanted` names, tells the decoder how, and leaves `wanted` empty.
static void encode_membership(range_encoder *out, track_list *tracks, track_list *wanted, bool soft)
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
    track_list old = *tracks;
    *tracks = *wanted;
    *wanted = old;
    wanted->count = 0;
}

static void encode_bodies(range_encoder *out, packed_chain *chain, const picture *shown)
{
    size_t axis_count = POSE_AXES + (chain->velocities ? 2 * POINT_AXES : 0);
    list_each (const carom_body_state, state, &shown->bodies) {
        list_push(&chain->spare, (track){.id = state->id, .axis_count = axis_count});
    }
    encode_membership(out, &chain->bodies, &chain->spare, false);
    for (size_t i = 0; i < shown->bodies.count; i++) {
        const carom_body_state *state = &shown->bodies.items[i];
        track *body = &chain->bodies.items[i];
        if (body->is_new && i > 0)
            start_from(body->axes, body[-1].axes);
        encode_pose(out, body->axes, body->is_new, state->pose);
        if (chain->velocities) {
            track_axis *linear = body->axes + POSE_AXES;
            encode_point(out, linear, body->is_new, state->velocity, UNITS_A_SPEED);
            encode_point(out, linear + POINT_AXES, body->is_new, state->angular_velocity, UNITS_A_SPEED);
        }
    }
}

static void encode_soft(range_encoder *out, packed_chain *chain, const picture *shown)
{
    list_each (const carom_soft_state, state, &shown->soft) {
        list_push(&chain->spare, (track){.id = state->id, .axis_count = POINT_AXES * state->surface.vertex_count});
    }
    encode_membership(out, &chain->soft, &chain->spare, true);
    for (size_t i = 0; i < shown->soft.count; i++) {
        const carom_surface *surface = &shown->soft.items[i].surface;
        track *body = &chain->soft.items[i];
        for (size_t point = 0; point < surface->vertex_count; point++) {
            track_axis *axes = body->axes + POINT_AXES * point;
            if (body->is_new && point > 0)
                start_from(axes, axes - POINT_AXES);
            encode_point(out, axes, body->is_new, surface->vertices[point], UNITS_A_METRE);
        }
    }
}

void packed_encode(packed_chain *chain, const picture *moved, buffer *data)
{
    range_encoder out = encoder_begin(&chain->model, data);
    encode_bodies(&out, chain, moved);
    encode_soft(&out, chain, moved);
    encoder_end(&out);
}

static void encode_tracks(range_encoder *out, const track_list *tracks, bool soft)
{
    encode_starts(out, tracks, false, soft);
    list_each (const track, each, tracks) {
        for (const track_axis *axis = each->axes; axis < each->axes + each->axis_count; axis++) {
            encode_plain(out, PLAIN_VALUE, axis->value);
            encode_plain(out, PLAIN_SPEED, axis->speed);
            encode_plain(out, PLAIN_LAST, axis->last);
            encode_plain(out, PLAIN_CALM, axis->calm);
        }
    }
}

static void encode_model(range_encoder *out, const bit_model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < MODEL_LENGTH; i++)
        count += model->chances[i] != EVEN_CHANCE;
    encode_count(out, count);
    for (size_t i = 0, next = 0; i < MODEL_LENGTH; i++) {
        if (model->chances[i] == EVEN_CHANCE)
            continue;
        encode_count(out, i - next);
        encode_raw(out, model->chances[i], CHANCE_BITS);
        next = i + 1;
    }
}

void packed_encode_key(const packed_chain *chain, const picture *everything, buffer *data)
{
    packed_chain *fresh = packed_create(chain->velocities);
    range_encoder out = encoder_begin(&fresh->model, data);
    encode_count(&out, chain->velocities);
    encode_bodies(&out, fresh, everything);
    encode_soft(&out, fresh, everything);
    encode_tracks(&out, &chain->bodies, false);
    encode_tracks(&out, &chain->soft, true);
    encode_model(&out, &chain->model);
    encoder_end(&out);
    packed_destroy(fresh);
}
