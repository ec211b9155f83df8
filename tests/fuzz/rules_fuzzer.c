// Any source either is refused or runs: its hooks end within their limits, and the world still saves and loads.
#include "server/scripting/engine.h"
#include "world_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char KEYS[] = "{\"bodies\": [{\"name\": \"a\", \"shape\": {\"type\": \"sphere\", \"radius\": 1}}],"
                               "\"script\": [{\"time\": 0, \"op\": \"join\", \"player\": \"p\"},"
                               "{\"time\": 0, \"op\": \"input\", \"player\": \"p\", \"data\": [1]},"
                               "{\"time\": 0, \"op\": \"send\", \"player\": \"p\", \"data\": \"m\"}]}";
    Arena arena = {0};
    carom_error error;
    Value *scene = value_parse(&arena, KEYS, sizeof KEYS - 1, ENCODING_JSON, &error);
    const char *source = arena_copy(&arena, bytes, size);
    *value_put(&arena, scene, "rules") = (Value){VALUE_STRING, (uint32_t)strlen(source), .text = source};
    Writer text = {.format = ENCODING_MESSAGEPACK};
    write_value(&text, scene);
    Simulation *simulation = simulation_load(text.bytes.items, text.bytes.count, text.format,
                                             &(SimulationOptions){FUZZ_LIMITS, .rules_engine = &lua_engine}, &error);
    array_free(&text.bytes);
    arena_free(&arena);
    if (!simulation)
        return 0;

    Outcome outcome = {0};
    History *history = history_create(simulation, 1 << 20);
    for (int tick = 0; tick < 3; tick++)
        history_step(history, NULL, &outcome);
    describe_world(simulation, true);
    outcome_clear(&outcome);
    history_destroy(history);
    return 0;
}
