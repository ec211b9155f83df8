// The operation `get`.
#include "simulation/operations/operation_table.h"
#include "simulation/state/describe.h"

static bool apply_get(const OperationItem *item, Application *application)
{
    carom_id id = 0;
    if (!resolve_subject(item, application, &id))
        return false;
    Simulation *simulation = application->simulation;
    const Entity *entity = entities_find(&simulation->entities, id);
    SceneWriting writing = {.purpose = FOR_REPLYING, .named = &simulation->library.meshes};
    write_map(write_key(application->reply, kind_key(entity->kind)));
    write_entity_keys(simulation, entity, &(SchemaWriter){application->reply, &writing});
    scene_writing_free(&writing);

    carom_body_def def;
    carom_body_state state;
    if (carom_body_get(simulation->physics, id, &state) == CAROM_OK) {
        carom_body_definition(simulation->physics, id, &def);
        if (def.mass == 0)
            write_real(write_key(application->reply, "mass"), state.mass);
        write_boolean(write_key(application->reply, "asleep"), state.asleep);
        if (def.motion == CAROM_MOTION_WALKER)
            write_boolean(write_key(application->reply, "grounded"), state.grounded);
    }
    write_end(application->reply);
    return true;
}

const OperationType get_operation = {
    {"get", "Describes a body, a joint or a soft body as it stands.", KEYS(BODY_KEY, JOINT_KEY, SOFT_KEY)},
    ROLE_VIEW,
    .apply = apply_get,
    .check = check_one_subject,
};
