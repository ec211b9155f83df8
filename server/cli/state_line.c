#include "server/cli/state_line.h"

#include <inttypes.h>
#include <stdio.h>

#include "carom/body.h"
#include "carom/soft.h"

enum { FLUSH_SIZE = 64 << 10 }; // bytes

// The JSON writer never goes back to bytes that it has written, so a long line can be printed in pieces.
static void flush_line(Writer *writer)
{
    (void)fwrite(writer->bytes.items, 1, writer->bytes.count, stdout);
    writer->bytes.count = 0;
}

static void begin_entry(Writer *writer, const Simulation *simulation, carom_id id)
{
    const char *name = simulation_name_of(simulation, id);
    write_map(writer);
    write_integer(write_key(writer, "id"), id);
    if (name)
        write_string(write_key(writer, "name"), name);
}

static void write_body(Writer *writer, const Simulation *simulation, carom_id id)
{
    carom_body_def def;
    carom_body_state state;
    carom_body_definition(simulation_physics(simulation), id, &def);
    if (def.motion == CAROM_MOTION_STATIC)
        return;
    carom_body_get(simulation_physics(simulation), id, &state);
    begin_entry(writer, simulation, id);
    write_real(write_key(writer, "mass"), state.mass);
    write_vector(write_key(writer, "position"), state.pose.position);
    write_rotation(write_key(writer, "rotation"), state.pose.rotation);
    write_vector(write_key(writer, "velocity"), state.velocity);
    write_vector(write_key(writer, "angular_velocity"), state.angular_velocity);
    write_boolean(write_key(writer, "asleep"), state.asleep);
    if (def.motion == CAROM_MOTION_WALKER)
        write_boolean(write_key(writer, "grounded"), state.grounded);
    write_end(writer);
}

static void write_soft(Writer *writer, const Simulation *simulation, carom_id id)
{
    carom_soft_state state;
    carom_soft_get(simulation_physics(simulation), id, &state);
    begin_entry(writer, simulation, id);
    write_array(write_key(writer, "points"));
    for (size_t i = 0; i < state.surface.vertex_count; i++)
        write_vector(writer, state.surface.vertices[i]);
    write_end(writer);
    write_boolean(write_key(writer, "asleep"), state.asleep);
    write_end(writer);
}

static void write_all(Writer *writer, const Simulation *simulation, carom_kind kind)
{
    size_t count = carom_world_ids(simulation_physics(simulation), kind, NULL, 0);
    carom_id *ids = heap_new(carom_id, count);
    carom_world_ids(simulation_physics(simulation), kind, ids, count);
    write_array(writer);
    for (size_t i = 0; i < count; i++) {
        (kind == CAROM_KIND_BODY ? write_body : write_soft)(writer, simulation, ids[i]);
        if (writer->bytes.count > FLUSH_SIZE)
            flush_line(writer);
    }
    write_end(writer);
    free(ids);
}

void state_line_begin(Writer *writer, const Simulation *simulation, const Outcome *outcome, bool with_events)
{
    SimulationStatus status = simulation_get_status(simulation);
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, carom_world_hash(simulation_physics(simulation)));
    *writer = (Writer){.format = ENCODING_JSON};
    write_map(writer);
    write_integer(write_key(writer, "tick"), (int64_t)status.tick);
    write_real(write_key(writer, "time"), status.time);
    write_string(write_key(writer, "hash"), hash);
    write_real(write_key(writer, "energy"), carom_world_energy(simulation_physics(simulation)));
    write_all(write_key(writer, "bodies"), simulation, CAROM_KIND_BODY);
    write_all(write_key(writer, "soft"), simulation, CAROM_KIND_SOFT);
    if (with_events)
        outcome_write_events(outcome, EVERY_EVENT, write_key(writer, "events"));
    if (has_rules(simulation))
        simulation_write_rules_state(simulation, write_key(writer, "state"));
    write_array(write_key(writer, "replies"));
    array_each (const Buffer, reply, &outcome->script_replies)
        write_encoded(writer, reply->items, reply->count);
    write_end(writer);
}

bool state_line_print(Writer *writer)
{
    write_end(writer);
    array_push(&writer->bytes, '\n');
    flush_line(writer);
    array_free(&writer->bytes);
    return fflush(stdout) == 0 && !ferror(stdout);
}
