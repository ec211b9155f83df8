#include "server/cli/state_line.h"

#include <inttypes.h>
#include <stdio.h>

#include "carom/body.h"
#include "carom/soft.h"

enum { PIECE = 1 << 16 };

// JSON needs nothing patched later, so a long line goes out in pieces.
static void spill(Writer *line)
{
    (void)fwrite(line->bytes.items, 1, line->bytes.count, stdout);
    line->bytes.count = 0;
}

static void begin_entry(Writer *line, const Simulation *simulation, carom_id id)
{
    const char *name = simulation_name_of(simulation, id);
    write_map(line);
    write_integer(write_key(line, "id"), id);
    if (name)
        write_string(write_key(line, "name"), name);
}

static void write_body(Writer *line, const Simulation *simulation, carom_id id)
{
    carom_body_def def;
    carom_body_state state;
    carom_body_definition(simulation_physics(simulation), id, &def);
    if (def.motion == CAROM_MOTION_STATIC)
        return;
    carom_body_get(simulation_physics(simulation), id, &state);
    begin_entry(line, simulation, id);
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

static void write_soft(Writer *line, const Simulation *simulation, carom_id id)
{
    carom_soft_state state;
    carom_soft_get(simulation_physics(simulation), id, &state);
    begin_entry(line, simulation, id);
    write_array(write_key(line, "points"));
    for (size_t i = 0; i < state.surface.vertex_count; i++)
        write_vector(line, state.surface.vertices[i]);
    write_end(line);
    write_boolean(write_key(line, "asleep"), state.asleep);
    write_end(line);
}

static void write_all(Writer *line, const Simulation *simulation, carom_kind kind)
{
    size_t count = carom_world_ids(simulation_physics(simulation), kind, NULL, 0);
    carom_id *ids = heap_new(carom_id, count);
    carom_world_ids(simulation_physics(simulation), kind, ids, count);
    write_array(line);
    for (size_t i = 0; i < count; i++) {
        (kind == CAROM_KIND_BODY ? write_body : write_soft)(line, simulation, ids[i]);
        if (line->bytes.count > PIECE)
            spill(line);
    }
    write_end(line);
    free(ids);
}

void state_line_begin(Writer *line, const Simulation *simulation, const Outcome *since, bool with_events)
{
    SimulationStatus status = simulation_get_status(simulation);
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, carom_world_hash(simulation_physics(simulation)));
    *line = (Writer){.format = ENCODING_JSON};
    write_map(line);
    write_integer(write_key(line, "tick"), (int64_t)status.tick);
    write_real(write_key(line, "time"), (double)status.tick / status.rate);
    write_string(write_key(line, "hash"), hash);
    write_all(write_key(line, "bodies"), simulation, CAROM_KIND_BODY);
    write_all(write_key(line, "soft"), simulation, CAROM_KIND_SOFT);
    if (with_events)
        outcome_write_events(since, EVERY_EVENT, write_key(line, "events"));
    write_array(write_key(line, "replies"));
    array_each (const Buffer, reply, &since->script_replies)
        write_encoded(line, reply->items, reply->count);
    write_end(line);
}

bool state_line_print(Writer *line)
{
    write_end(line);
    array_push(&line->bytes, '\n');
    spill(line);
    array_free(&line->bytes);
    return fflush(stdout) == 0 && !ferror(stdout);
}
