#include "simulation/state/state.h"

#include <assert.h>

const char *kind_key(carom_kind kind)
{
    assert(kind >= CAROM_KIND_BODY && kind <= CAROM_KIND_SOFT);
    static const char *const keys[] = {
        [CAROM_KIND_BODY] = "body", [CAROM_KIND_JOINT] = "joint", [CAROM_KIND_SOFT] = "soft"};
    return keys[kind];
}

const char *kind_noun(carom_kind kind)
{
    return kind == CAROM_KIND_SOFT ? "soft body" : kind_key(kind);
}

void simulation_set_limits(Simulation *simulation, WorldLimits limits)
{
    assert(simulation->physics && limits.bodies <= UINT32_MAX);
    simulation->limits = limits;
    carom_world_set_max_bodies(simulation->physics, (uint32_t)limits.bodies);
}

bool check_in_bounds(const Simulation *simulation, carom_vector position, const char *key, carom_error *error)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    carom_vector low = def.bounds[0], high = def.bounds[1];
    if (position.x >= low.x && position.y >= low.y && position.z >= low.z && position.x <= high.x &&
        position.y <= high.y && position.z <= high.z)
        return true;
    return fail(error, CAROM_ERROR_INVALID, key,
                "[%g, %g, %g] is outside the world's bounds, [%g, %g, %g] to [%g, %g, %g]", position.x, position.y,
                position.z, low.x, low.y, low.z, high.x, high.y, high.z);
}
