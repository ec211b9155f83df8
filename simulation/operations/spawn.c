// The operations `spawn` and `remove`.
#include "simulation/operations/operation_table.h"
#include "simulation/scene/shape_schema.h"
#include "simulation/state/capacity.h"
#include "simulation/state/notices.h"
#include "simulation/state/populate.h"

static bool has_surfaces(const Fragment *fragment)
{
    for (size_t i = 0; i < fragment->body_count; i++)
        if (shape_visit_surfaces(fragment->bodies[i].def.shape, NULL, NULL))
            return true;
    return fragment->meshes.count || fragment->soft_count;
}

// The core makes one thing whole or not at all. For a few more, a rehearsal costs less than a snapshot.
static bool spawn_needs_guard(const OperationItem *item, const Application *call)
{
    const Fragment *fragment = &item->spawn;
    double things = (double)fragment->joint_count;
    for (size_t i = 0; i < fragment->body_count; i++)
        things += body_copies(&fragment->bodies[i]);
    if (has_surfaces(fragment))
        return true;
    return things > 1 && (things > (double)call->world->entities.all.count ||
                          !populate_is_sure(call->world, fragment, (Population){call->sender, FROM_SPAWN}));
}

static bool apply_spawn(const OperationItem *item, Application *call)
{
    Simulation *simulation = call->world;
    const Fragment *fragment = &item->spawn;
    carom_id first = carom_world_definition(simulation->physics).next_id;
    MeshList unseen = {0};
    for (size_t i = 0; i < fragment->meshes.count; i++)
        if (!mesh_list_find(&simulation->library.meshes, fragment->meshes.items[i].name, NULL))
            mesh_list_add(&unseen, fragment->meshes.items[i]);

    bool spawned = check_capacity_for(simulation, fragment, true, call->error) &&
                   populate(simulation, fragment, (Population){call->sender, FROM_SPAWN}, call->error);
    if (spawned)
        enforce_cap(simulation, first, call->result);
    spawned =
        spawned && (!has_surfaces(fragment) || free_capacity(simulation, fragment, first, call->result, call->error));
    if (spawned) {
        notice_added(simulation, first, &unseen, call->result);
        write_array(write_key(call->reply, "ids"));
        for (carom_id id = first, end = carom_world_definition(simulation->physics).next_id; id < end; id++)
            write_integer(call->reply, id);
        write_end(call->reply);
    }
    mesh_list_free(&unseen);
    return spawned;
}

const OperationType spawn_operation = {
    {"spawn", "Adds meshes, bodies, joints and soft bodies.", KEYS(FRAGMENT_KEYS(OPERATION_AT(spawn)))},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_spawn,
    .needs_guard = spawn_needs_guard,
};

static bool apply_remove(const OperationItem *item, Application *call)
{
    carom_id id = 0;
    if (!resolve_subject(item, call, &id))
        return false;
    carom_world_remove(call->world->physics, id);
    forget_removed(call->world, call->result);
    return true;
}

const OperationType remove_operation = {
    {"remove", "Removes a body, a joint or a soft body.", KEYS(BODY_KEY, JOINT_KEY, SOFT_KEY)},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_remove,
    .check = check_one_subject,
};
