#include "protocol/stream/frame.h"

static void open_frame(Writer *out, uint64_t tick, bool key)
{
    write_map(out);
    write_string(write_key(out, "type"), "frame");
    write_integer(write_key(out, "tick"), (int64_t)tick);
    write_boolean(write_key(out, "key"), key);
}

static void write_coordinates(Writer *out, carom_vector vector)
{
    write_real(out, vector.x);
    write_real(out, vector.y);
    write_real(out, vector.z);
}

static void write_body_row(Writer *out, const carom_body_state *state, bool velocities)
{
    carom_rotation rotation = state->pose.rotation;
    write_array(out);
    write_integer(out, state->id);
    write_coordinates(out, state->pose.position);
    write_coordinates(out, (carom_vector){rotation.x, rotation.y, rotation.z});
    write_real(out, rotation.w);
    if (velocities) {
        write_coordinates(out, state->velocity);
        write_coordinates(out, state->angular_velocity);
    }
    write_end(out);
}

static void write_soft_row(Writer *out, const carom_soft_state *state)
{
    write_array(out);
    write_integer(out, state->id);
    for (size_t i = 0; i < state->surface.vertex_count; i++)
        write_coordinates(out, state->surface.vertices[i]);
    write_end(out);
}

void frame_write_rows(Writer *out, uint64_t tick, FrameKind kind, const FrameState *frame, bool velocities)
{
    open_frame(out, tick, kind == FRAME_KEY);
    if (kind == FRAME_PARTIAL)
        write_boolean(write_key(out, "partial"), true);
    write_array(write_key(out, "bodies"));
    array_each (const carom_body_state, state, &frame->bodies) {
        write_body_row(out, state, velocities);
    }
    write_end(out);
    write_array(write_key(out, "soft"));
    array_each (const carom_soft_state, state, &frame->soft) {
        write_soft_row(out, state);
    }
    write_end(out);
    write_end(out);
}

void frame_write_packed(Writer *out, uint64_t tick, bool key, const Buffer *data)
{
    open_frame(out, tick, key);
    write_bytes(write_key(out, "data"), data->items, data->count);
    write_end(out);
}
