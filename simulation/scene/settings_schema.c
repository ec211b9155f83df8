#include "simulation/scene/settings_schema.h"

const char *const rigid_integrators[] = {"euler", "forward_euler", "midpoint", "rk4", NULL};

static const SchemaKey corner = {.type = &real_key, VECTOR(POSITION_LIMIT)};

static bool read_bounds(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    carom_vector *bounds = target;
    if (item->type != VALUE_ARRAY || item->count != 2)
        return fail_type(in, item, "two corners, as [[x, y, z], [x, y, z]]");
    for (unsigned i = 0; i < 2; i++)
        if (!real_key.read(in, &corner, &item->items[i], &bounds[i]))
            return error_within(in->error, "[%u]", i);
    return (bounds[0].x < bounds[1].x && bounds[0].y < bounds[1].y && bounds[0].z < bounds[1].z) ||
           fail(in->error, CAROM_ERROR_INVALID, "", "must have its first corner below its second on every axis");
}

static void write_bounds(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_array(to->out);
    write_vector(to->out, ((const carom_vector *)source)[0]);
    write_vector(to->out, ((const carom_vector *)source)[1]);
    write_end(to->out);
}

static void describe_bounds(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    list_key.describe(json_schema, &(SchemaKey){key->name, RANGE(2, 2), .item = &corner});
}

const KeyType bounds_key = {2 * sizeof(carom_vector), read_bounds, write_bounds, describe_bounds};

static void start_settings(void *record, int variant)
{
    (void)variant;
    ((SceneItem *)record)->def = carom_world_defaults();
}

const Schema settings_schema = {"world", sizeof(SceneItem), KEYS(SETTINGS_KEYS), .start = start_settings};
