// A scene is refused with a message that can be sent, or it loads, steps and can be saved.
#include "world_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    carom_error error;
    Simulation *simulation =
        simulation_load(bytes, size, encoding_of(bytes, size), &(SimulationOptions){.limits = FUZZ_LIMITS}, &error);
    if (!simulation) {
        Writer reply = {.format = ENCODING_MESSAGEPACK};
        write_bare_error(&reply, &error);
        require_readable(&reply);
        return 0;
    }
    Outcome outcome = {0};
    simulation_step(simulation, NULL, &outcome);
    describe_world(simulation, true);
    outcome_clear(&outcome);
    simulation_destroy(simulation);
    return 0;
}
