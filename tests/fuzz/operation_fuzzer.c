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
    problem why;
    outcome result = {0};
    simulation *world =
        simulation_load(SCENE, sizeof SCENE - 1, ENCODING_JSON, &(simulation_options){.limits = FUZZ_LIMITS}, &why);
    history *past = history_create(world, 1 << 20);
    history_step(past, NULL, &result);
    uint64_t before = carom_world_hash(simulation_physics(world));

    operation *request = operation_read(bytes, size, encoding_of(bytes, size), (actor){1, ROLE_ADMIN});
    for (int ticks = 1; !history_apply(past, request, NULL, &result); ticks++)
        if (ticks == MOST_TICKS)
            history_interrupt(past);
    if (operation_problem(request)->code != PROBLEM_NONE && carom_world_hash(simulation_physics(world)) != before)
        abort();
    writer reply = {.format = ENCODING_JSON};
    operation_write_reply(request, &reply);
    require_readable(&reply);

    history_step(past, NULL, &result);
    history_leave(past, 1, &result);
    describe_world(world, true);
    operation_destroy(request);
    outcome_clear(&result);
    history_destroy(past);
    return 0;
}
