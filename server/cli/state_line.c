#include "server/cli/state_line.h"

#include <inttypes.h>
#include <stdio.h>

#include "carom/body.h"
#include "carom/soft.h"

enum { PIECE = 1 << 16 };

// JSON needs nothing patched later, so a long line goes out in pieces.
static void spill(writer *line)
{
    (void)fwrite(line->bytes.items, 1, line->bytes.count, stdout);
    line->bytes.count = 0;
}

static void begin_entry(writer *line, const simulation *world, carom_id id)
{
    const char *name = simulation_name_of(world, id);
    write_map(line);
    write_integer(write_key(line, "id"), id);
    if (name)
        write_string(write_key(line, "name"), name);
}

static void write_body(writer *line, const simulation *world, carom_id id)
{
    carom_body_def def;
    carom_body_state state;
    carom_body_definition(simulation_physics(world), id, &def);
    if (def.motion == CAROM_MOTION_STATIC)
        return;
    carom_body_get(simulation_physics(world), id, &state);
    begin_entry(line, world, id);
    write_real(write_key(line, "mass"), state.mass);
    write_vector(write_key(line, "position"), state.pose.position);
    write_rotation(write_key(line, "rotation"), state.pose.rotation);
    write_vector(write_key(line, "velocity"), state.velocity);
    write_vector(write_key(line, "angular_velocity"), state.angular_velocity);
    write_boolean(write_key(line, "asleep"), state.asleep);
    if (def.motion == CAROM_MOTION_WALKER)
        write_boolean(write_key(line, "grounded"), state.grounded);
    write_end(line);
}

static void write_soft(writer *line, const simulation *world, carom_id id)
{
    carom_soft_state state;
    carom_soft_get(simulation_physics(world), id, &state);
    begin_entry(line, world, id);
    write_array(write_key(line, "points"));
    for (size_t i = 0; i < state.surface.vertex_count; i++)
        write_vector(line, state.surface.vertices[i]);
    write_end(line);
    write_boolean(write_key(line, "asleep"), state.asleep);
    write_end(line);
}

static void write_all(writer *line, const simulation *world, carom_kind kind)
{
    size_t count = carom_world_ids(simulation_physics(world), kind, NULL, 0);
    carom_id *ids = heap_new(carom_id, count);
    carom_world_ids(simulation_physics(world), kind, ids, count);
    write_array(line);
    for (size_t i = 0; i < count; i++) {
        (kind == CAROM_KIND_BODY ? write_body : write_soft)(line, world, ids[i]);
        if (line->bytes.count > PIECE)
            spill(line);
    }
    write_end(line);
    free(ids);
}

void state_line_begin(writer *line, const simulation *world, const outcome *since, bool with_events)
{
    simulation_status status = simulation_get_status(world);
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, carom_world_hash(simulation_physics(world)));
    *line = (writer){.format = ENCODING_JSON};
    write_map(line);
    write_integer(write_key(line, "tick"), (int64_t)status.tick);
    write_real(write_key(line, "time"), (double)status.tick / status.rate);
    write_string(write_key(line, "hash"), hash);
    write_all(write_key(line, "bodies"), world, CAROM_KIND_BODY);
    write_all(write_key(line, "soft"), world, CAROM_KIND_SOFT);
    if (with_events)
        outcome_write_events(since, EVERY_EVENT, write_key(line, "events"));
    write_array(write_key(line, "replies"));
    list_each (const buffer, reply, &since->script_replies)
        write_encoded(line, reply->items, reply->count);
    write_end(line);
}

bool state_line_print(writer *line)
{
    write_end(line);
    list_push(&line->bytes, '\n');
    spill(line);
    list_free(&line->bytes);
    return fflush(stdout) == 0 && !ferror(stdout);
}
