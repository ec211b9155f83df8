#include "protocol/state/state.h"

#include "protocol/state/notices.h"

const char *kind_key(carom_kind kind)
{
    static const char *const keys[] = {
        [CAROM_KIND_BODY] = "body", [CAROM_KIND_JOINT] = "joint", [CAROM_KIND_SOFT] = "soft"};
    return keys[kind];
}

void simulation_set_limits(simulation *world, world_limits limits)
{
    world->limits = limits;
    carom_world_set_max_bodies(world->physics, (uint32_t)limits.bodies);
}

bool check_in_bounds(const simulation *world, carom_vector position, const char *key, problem *why)
{
    carom_world_def def = carom_world_definition(world->physics);
    carom_vector low = def.bounds[0], high = def.bounds[1];
    if (position.x >= low.x && position.y >= low.y && position.z >= low.z && position.x <= high.x &&
        position.y <= high.y && position.z <= high.z)
        return true;
    return refuse(why, PROBLEM_INVALID, key, "[%g, %g, %g] is outside the world's bounds, [%g, %g, %g] to [%g, %g, %g]",
                  position.x, position.y, position.z, low.x, low.y, low.z, high.x, high.y, high.z);
}

void forget_removed(simulation *world, outcome *result)
{
    id_list gone = {0};
    entities_sweep(&world->entities, world->physics, &gone);
    for (size_t i = world->holds.count; i-- > 0;)
        if (carom_world_kind(world->physics, world->holds.items[i].id) == CAROM_KIND_NONE)
            release_hold(world, world->holds.items[i].client);
    notice_removed(world, &gone, result);
    list_free(&gone);
}
