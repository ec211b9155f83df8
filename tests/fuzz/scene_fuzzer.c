// A scene is refused with a message that can be sent, or it loads, steps and can be saved.
#include "world_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    problem why;
    simulation *world =
        simulation_load(bytes, size, encoding_of(bytes, size), &(simulation_options){.limits = FUZZ_LIMITS}, &why);
    if (!world) {
        writer error = {.format = ENCODING_MESSAGEPACK};
        write_problem(&error, &why);
        require_readable(&error);
        return 0;
    }
    outcome result = {0};
    simulation_step(world, NULL, &result);
    describe_world(world, true);
    outcome_clear(&result);
    simulation_destroy(world);
    return 0;
}
