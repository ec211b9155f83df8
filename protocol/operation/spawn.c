// The operations `spawn` and `remove`.
#include "protocol/operation/operation_form.h"
#include "protocol/scene/shape_form.h"
#include "protocol/state/capacity.h"
#include "protocol/state/notices.h"
#include "protocol/state/populate.h"

static bool has_surfaces(const fragment *content)
{
    for (size_t i = 0; i < content->body_count; i++)
        if (shape_visit_surfaces(content->bodies[i].def.shape, NULL, NULL))
            return true;
    return content->meshes.count || content->soft_count;
}

// The core makes one thing whole or not at all. For a few more, a rehearsal costs less than a snapshot.
static bool spawn_needs_guard(const operation_item *item, const application *call)
{
    const fragment *content = &item->spawn;
    double things = (double)content->joint_count;
    for (size_t i = 0; i < content->body_count; i++)
        things += body_copies(&content->bodies[i]);
    if (has_surfaces(content))
        return true;
    return things > 1 && (things > (double)call->world->entities.all.count ||
                          !populate_is_sure(call->world, content, (population){call->sender, FROM_SPAWN}));
}

static bool apply_spawn(const operation_item *item, application *call)
{
    simulation *world = call->world;
    const fragment *content = &item->spawn;
    carom_id first = carom_world_definition(world->physics).next_id;
    mesh_list unseen = {0};
    for (size_t i = 0; i < content->meshes.count; i++)
        if (!mesh_list_find(&world->shared.meshes, content->meshes.items[i].name, NULL))
            mesh_list_add(&unseen, content->meshes.items[i]);

    bool spawned = check_room_for(world, content, true, call->why) &&
                   populate(world, content, (population){call->sender, FROM_SPAWN}, call->why);
    if (spawned)
        enforce_cap(world, first, call->result);
    spawned = spawned && (!has_surfaces(content) || make_room(world, content, first, call->result, call->why));
    if (spawned) {
        notice_added(world, first, &unseen, call->result);
        write_array(write_key(call->reply, "ids"));
        for (carom_id id = first, end = carom_world_definition(world->physics).next_id; id < end; id++)
            write_integer(call->reply, id);
        write_end(call->reply);
    }
    mesh_list_free(&unseen);
    return spawned;
}

const operation_type spawn_operation = {
    {"spawn", "Adds meshes, bodies, joints and soft bodies.", KEYS(FRAGMENT_KEYS(OPERATION_AT(spawn)))},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_spawn,
    .needs_guard = spawn_needs_guard,
};

static bool apply_remove(const operation_item *item, application *call)
{
    carom_id id = 0;
    if (!resolve_subject(item, call, &id))
        return false;
    carom_world_remove(call->world->physics, id);
    forget_removed(call->world, call->result);
    return true;
}

const operation_type remove_operation = {
    {"remove", "Removes a body, a joint or a soft body.", KEYS(BODY_KEY, JOINT_KEY, SOFT_KEY)},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_remove,
    .check = check_one_subject,
};
