// Every message gets a reply, and one that is refused leaves the world as it was.
#include "world_checks.h"

enum { MOST_TICKS = 3 };

static const char SCENE[] =
    "{\"max_spawned\": 9, \"bodies\": [{\"name\": \"floor\", \"motion\": \"static\", \"shape\": {\"type\": \"plane\"}},"
    "{\"name\": \"a\", \"shape\": {\"type\": \"sphere\", \"radius\": 1}}],"
    "\"joints\": [{\"name\": \"j\", \"type\": \"hinge\", \"a\": \"a\"}],"
    "\"script\": [{\"time\": 0, \"op\": \"configure\", \"paused\": true}]}";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    carom_error error;
    Outcome outcome = {0};
    Simulation *simulation =
        simulation_load(SCENE, sizeof SCENE - 1, ENCODING_JSON, &(SimulationOptions){.limits = FUZZ_LIMITS}, &error);
    History *history = history_create(simulation, 1 << 20);
    history_step(history, NULL, &outcome);
    uint64_t before = carom_world_hash(simulation_physics(simulation));

    Operation *operation = operation_read(bytes, size, encoding_of(bytes, size), (Actor){1, ROLE_ADMIN});
    for (int ticks = 1; !history_apply(history, operation, NULL, &outcome); ticks++)
        if (ticks == MOST_TICKS)
            history_interrupt(history);
    if (operation_error(operation)->code != CAROM_OK && carom_world_hash(simulation_physics(simulation)) != before)
        abort();
    Writer reply = {.format = ENCODING_JSON};
    operation_write_reply(operation, &reply);
    require_readable(&reply);

    history_step(history, NULL, &outcome);
    history_leave(history, 1, &outcome);
    describe_world(simulation, true);
    operation_destroy(operation);
    outcome_clear(&outcome);
    history_destroy(history);
    return 0;
}
