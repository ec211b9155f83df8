// This build has no soft bodies, and says so.
#include "base/error.h"
#include "carom/soft.h"

carom_soft_def carom_soft_defaults(carom_soft_type type)
{
    return (carom_soft_def){.type = type};
}

carom_soft_model *carom_soft_prepare(const carom_soft_def *def, carom_error *error)
{
    (void)def;
    fail(error, CAROM_ERROR_INVALID, "type", "this build has no soft bodies");
    return NULL;
}

void carom_soft_model_release(carom_soft_model *model)
{
    (void)model;
}

carom_id carom_soft_create(carom_world *world, const carom_soft_def *def, carom_soft_model *model, carom_error *error)
{
    (void)world;
    (void)model;
    carom_soft_prepare(def, error);
    return 0;
}

carom_status carom_soft_definition(carom_world *world, carom_id id, carom_soft_def *def)
{
    (void)world;
    (void)id;
    (void)def;
    return CAROM_ERROR_NOT_FOUND;
}

carom_status carom_soft_get(const carom_world *world, carom_id id, carom_soft_state *state)
{
    (void)world;
    (void)id;
    (void)state;
    return CAROM_ERROR_NOT_FOUND;
}
