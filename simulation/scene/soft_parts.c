// The keys of a soft body's pins and springs. A pin may be a bare index, and a spring is a list of numbers.
#include "simulation/scene/soft_schema.h"

static bool is_anchored(const void *record)
{
    return ((const PinItem *)record)->def.anchored;
}

static bool finish_pin(SchemaReader *in, Value *map, void *record)
{
    (void)in;
    ((PinItem *)record)->def.anchored = value_get(map, "anchor");
    return true;
}

static const SchemaKey pin_keys[] = {
    {"point", &whole_key, offsetof(PinItem, def.point), "The point's index.", BITS, .required = true},
    {"body", &reference_key, offsetof(PinItem, body), .help = "The body that it follows and pulls on."},
    {"anchor", &real_key, offsetof(PinItem, def.anchor), "Where it is held, in the body's own frame.",
     VECTOR(DERIVED_POSITION_LIMIT), .is_written = is_anchored, .no_default = true},
    {0},
};

static const Schema pin_schema = {"pin", sizeof(PinItem), pin_keys, .finish = finish_pin};

static bool read_pin(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    if (value_is_number(item))
        return whole_key.read(in, &pin_keys[0], item, &((PinItem *)target)->def.point);
    return item->type == VALUE_MAP ? schema_read(in, &pin_schema, item, target)
                                   : fail_type(in, item, "a point's index, or {\"point\", \"body\"}");
}

static void write_pin(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const PinItem *pin = source;
    if (pin->body.id || pin->def.anchored)
        schema_write(to, &pin_schema, pin);
    else
        write_integer(to->out, pin->def.point);
}

static void describe_pin(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"if\": {\"type\": \"object\"}, \"else\": {\"type\": \"integer\", \"minimum\": 0}}");
    write_map(write_key(json_schema->out, "then"));
    describe_schema(json_schema, &pin_schema);
    write_end(json_schema->out);
}

const KeyType pin_key = {sizeof(PinItem), read_pin, write_pin, describe_pin};

static bool read_spring(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_ARRAY || item->count < 3 || item->count > 5)
        return fail_type(in, item, "[i, j, stiffness, damping]");
    double numbers[5] = {[4] = -1};
    for (uint32_t i = 0; i < item->count; i++)
        if (!read_number(in, &item->items[i], 0, i < 2 ? UINT32_MAX : FORCE_LIMIT, i < 2, &numbers[i]))
            return error_within(in->error, "[%u]", i);
    *(carom_spring *)target =
        (carom_spring){(uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2], numbers[3], numbers[4]};
    return true;
}

static void write_spring(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const carom_spring *spring = source;
    write_array(to->out);
    write_integer(to->out, spring->a);
    write_integer(to->out, spring->b);
    write_real(to->out, spring->stiffness);
    write_real(to->out, spring->damping);
    if (spring->length >= 0)
        write_real(to->out, spring->length);
    write_end(to->out);
}

static void describe_spring(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema,
                "{\"type\": \"array\", \"items\": {\"type\": \"number\", \"minimum\": 0}, \"minItems\": 3, "
                "\"maxItems\": 5}");
}

const KeyType spring_key = {sizeof(carom_spring), read_spring, write_spring, describe_spring};
