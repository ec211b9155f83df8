#include "simulation/state/build.h"

#include "simulation/state/capacity.h"
#include "simulation/state/past.h"

void simulation_clear(Simulation *simulation)
{
    carom_world_destroy(simulation->physics);
    simulation->physics = NULL;
    past_drop(simulation);
    entities_free(&simulation->entities);
    array_free(&simulation->holds);
    players_free(&simulation->players);
    rules_replace(simulation, (Rules){0});
    simulation->tick_begun = false;
    library_set_meshes(&simulation->library, (MeshList){0});
    report_size(simulation);
}

static carom_id id_after(carom_id next, Label label)
{
    return label.id >= next ? label.id + 1 : next;
}

// Things that the scene gives no id get ids above the highest that it gives.
static carom_id first_free_id(const SceneItem *item)
{
    carom_id next = item->def.next_id;
    for (size_t i = 0; i < item->content.body_count; i++)
        next = id_after(next, item->content.bodies[i].label);
    for (size_t i = 0; i < item->content.joint_count; i++)
        next = id_after(next, item->content.joints[i].label);
    for (size_t i = 0; i < item->content.soft_count; i++)
        next = id_after(next, item->content.soft[i].label);
    return next;
}

bool simulation_build(Simulation *simulation, const SceneItem *item, FragmentSource source, carom_error *error)
{
    carom_world_def def = item->def;
    def.simd = simulation->simd;
    def.next_id = first_free_id(item);
    carom_world *physics = carom_world_create(&def, error);
    if (!physics)
        return false;
    Rules rules = rules_retain(item->rules);
    simulation_clear(simulation);
    simulation->physics = physics;
    rules_replace(simulation, rules);
    bool built = populate(simulation, &item->content, (Population){source, SCRIPT_ACTOR, ROLE_ADMIN}, error);
    report_size(simulation);
    return built;
}
