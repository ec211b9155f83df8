// The name of a column of `run --csv`: it is looked up in a world, and written as a cell.
#include <string.h>

#include "server/cli/csv_cell.h"
#include "server/cli/readings.h"

#define JSON(...) #__VA_ARGS__

// clang-format off
static const char SCENE[] = JSON({
    "bodies": [{"name": "floor", "motion": "static", "shape": {"type": "plane"}, "data": {"a": [1, {"b": "=1"}, null]}},
               {"name": "b", "shape": {"type": "sphere", "radius": 1}, "position": [0, 1, 0],
                "repeat": {"count": [2, 1, 1], "step": [3, 0, 0]}}],
    "joints": [{"name": "j", "type": "hinge", "a": "b.0"}],
    "soft": [{"name": "s", "type": "rope", "from": [0, 5, 0], "to": [1, 5, 0]}]});
// clang-format on

static Simulation *load_world(void)
{
    Simulation *simulation =
        simulation_load(SCENE, strlen(SCENE), ENCODING_JSON, &(SimulationOptions){WIDEST_LIMITS, .single_use = true},
                        &(carom_error){0});
    Outcome outcome = {.silent = true};
    if (!simulation || !simulation_step(simulation, NULL, &outcome))
        abort();
    outcome_clear(&outcome);
    return simulation;
}

// It must be one cell, and no formula.
static void check_cell(const char *text)
{
    Buffer cell = {0};
    csv_write_text(&cell, text);
    bool quoted = false;
    array_each (const uint8_t, byte, &cell) {
        quoted ^= *byte == '"';
        if (!quoted && strchr(",;\t\r\n ", *byte))
            abort();
    }
    if (quoted || (cell.count && strchr("=+-@\t\r", cell.items[cell.items[0] == '"'])))
        abort();
    array_free(&cell);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Simulation *simulation;
    simulation = simulation ? simulation : load_world();
    Readings readings = {.simulation = simulation};
    const char *name = arena_copy(&readings.memory, bytes, size);
    carom_error error = {0};
    const Value *value = readings_find(&readings, name, &error);
    if (!value == !error.code || value_is_list(value))
        abort();
    check_cell(name);
    readings_free(&readings);
    return 0;
}
