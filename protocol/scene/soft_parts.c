// The pins and springs of soft bodies, each of which has a short way to be written.
#include "protocol/scene/soft_form.h"

static bool is_anchored(const void *record)
{
    return ((const pin_item *)record)->def.anchored;
}

static bool finish_pin(form_reader *in, value *map, void *record)
{
    (void)in;
    ((pin_item *)record)->def.anchored = value_get(map, "anchor");
    return true;
}

static const form_key pin_keys[] = {
    {"point", &whole_key, offsetof(pin_item, def.point), "The point's index.", BITS, .required = true},
    {"body", &reference_key, offsetof(pin_item, body), .help = "The body that it follows and pulls on."},
    {"anchor", &real_key, offsetof(pin_item, def.anchor), "Where it is held, in the body's own frame.",
     VECTOR(FARTHEST), .is_written = is_anchored, .no_default = true},
    {0},
};

static const form pin_form = {"pin", sizeof(pin_item), pin_keys, .finish = finish_pin};

static bool read_pin(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    if (value_is_number(item))
        return whole_key.read(in, &pin_keys[0], item, &((pin_item *)target)->def.point);
    return item->type == VALUE_MAP ? form_read(in, &pin_form, item, target)
                                   : refuse_type(in, item, "a point's index, or {\"point\", \"body\"}");
}

static void write_pin(form_writer *to, const form_key *key, const void *source)
{
    (void)key;
    const pin_item *pin = source;
    if (pin->body.id || pin->def.anchored)
        form_write(to, &pin_form, pin);
    else
        write_integer(to->out, pin->def.point);
}

static void describe_pin(form_schema *schema, const form_key *key)
{
    (void)key;
    describe_as(schema, "{\"if\": {\"type\": \"object\"}, \"else\": {\"type\": \"integer\", \"minimum\": 0}}");
    write_map(write_key(schema->out, "then"));
    describe_form(schema, &pin_form);
    write_end(schema->out);
}

const key_type pin_key = {sizeof(pin_item), read_pin, write_pin, describe_pin};

static bool read_spring(form_reader *in, const form_key *key, value *item, void *target)
{
    (void)key;
    if (item->type != VALUE_ARRAY || item->count < 3 || item->count > 5)
        return refuse_type(in, item, "[i, j, stiffness, damping]");
    double numbers[5] = {[4] = -1};
    for (uint32_t i = 0; i < item->count; i++)
        if (!read_number(in, &item->items[i], 0, i < 2 ? UINT32_MAX : STRONGEST, i < 2, &numbers[i]))
            return refuse_within(in->why, "[%u]", i);
    *(carom_spring *)target =
        (carom_spring){(uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2], numbers[3], numbers[4]};
    return true;
}

static void write_spring(form_writer *to, const form_key *key, const void *source)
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

static void describe_spring(form_schema *schema, const form_key *key)
{
    (void)key;
    describe_as(schema, "{\"type\": \"array\", \"items\": {\"type\": \"number\", \"minimum\": 0}, \"minItems\": 3, "
                        "\"maxItems\": 5}");
}

const key_type spring_key = {sizeof(carom_spring), read_spring, write_spring, describe_spring};
