#include "protocol/state/build.h"

#include "protocol/state/populate.h"

void simulation_clear(simulation *world)
{
    carom_world_destroy(world->physics);
    entities_free(&world->entities);
    list_free(&world->holds);
    library_set_meshes(&world->shared, (mesh_list){0});
}

static carom_id id_after(carom_id next, label tag)
{
    return tag.id >= next ? tag.id + 1 : next;
}

// Those without an id of their own count on from the highest that is given.
static carom_id first_free_id(const scene_item *item)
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

bool simulation_build(simulation *world, const scene_item *item, bool restoring, problem *why)
{
    carom_world_def def = item->def;
    def.simd = world->simd;
    def.next_id = first_free_id(item);
    carom_error error;
    carom_world *physics = carom_world_create(&def, &error);
    if (!physics)
        return refuse_as_core(why, &error);
    simulation_clear(world);
    world->physics = physics;
    population how = {{0, ROLE_ADMIN}, restoring ? FROM_CHECKPOINT : FROM_SCENE};
    return populate(world, &item->content, how, why);
}
