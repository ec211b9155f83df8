// The operation `get`.
#include "protocol/operation/operation_form.h"
#include "protocol/state/describe.h"

static bool apply_get(const operation_item *item, application *call)
{
    carom_id id = 0;
    if (!resolve_subject(item, call, &id))
        return false;
    simulation *world = call->world;
    const entity *thing = entities_find(&world->entities, id);
    scene_writing writing = {.purpose = FOR_STORING, .named = &world->shared.meshes};
    write_map(write_key(call->reply, kind_key(thing->kind)));
    write_entity_keys(world, thing, &(form_writer){call->reply, &writing});
    scene_writing_free(&writing);

    carom_body_def def;
    carom_body_state state;
    if (carom_body_get(world->physics, id, &state) == CAROM_OK) {
        carom_body_definition(world->physics, id, &def);
        if (def.mass == 0)
            write_real(write_key(call->reply, "mass"), state.mass);
        write_boolean(write_key(call->reply, "asleep"), state.asleep);
        if (def.motion == CAROM_MOTION_WALKER)
            write_boolean(write_key(call->reply, "grounded"), state.grounded);
    }
    write_end(call->reply);
    return true;
}

const operation_type get_operation = {
    {"get", "Describes a body, a joint or a soft body as it stands.", KEYS(BODY_KEY, JOINT_KEY, SOFT_KEY)},
    ROLE_VIEW,
    .apply = apply_get,
    .check = check_one_subject,
};
