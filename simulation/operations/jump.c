// The operation `jump`.
#include "carom/input.h"
#include "simulation/operations/operation_table.h"

static bool apply_jump(const OperationItem *item, Application *application)
{
    carom_id id = 0;
    if (!resolve_subject(item, application, &id))
        return false;
    return carom_body_jump(application->simulation->physics, id, item->jump_speed, application->error) == CAROM_OK;
}

const OperationType jump_operation = {
    {"jump", "Sends a body up from what it stands on; in the air it does nothing.",
     KEYS({"body", &reference_key, OPERATION_AT(body), "A body's name or id.", .required = true},
          {"speed", &real_key, OPERATION_AT(jump_speed), "In m/s.", RANGE(0, WALK_LIMIT), .required = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_jump,
};
