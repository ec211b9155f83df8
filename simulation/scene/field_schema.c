// The keys of an implicit surface's fields.
#include "simulation/scene/shape_schema.h"

#define AT(member) offsetof(carom_field, member)
#define RADIUS(help) ROW("radius", &real_key, AT(radius), help, LENGTH, .required = true)

static const SchemaKey combination[] = {
    {"of", &list_key, AT(of), "The fields to combine.", RANGE(1, 256), .required = true,
     LIST_OF(&map_key, .schema = &field_schema), .count_offset = AT(of_count)},
    {"blend", &real_key, AT(blend), "How far the seams are rounded, in metres.", RANGE(0, LENGTH_LIMIT)},
    {0},
};

static const SchemaVariant *const fields[] = {
    [CAROM_FIELD_SPHERE] = VARIANT("sphere", "A ball.", KEYS(RADIUS("In metres."))),
    [CAROM_FIELD_BOX] = &(const SchemaVariant){"box", "A box.",
                                               KEYS({"size", &real_key, AT(size), "Full extents.", .count = 3, LENGTH,
                                                     .required = true})},
    [CAROM_FIELD_CYLINDER] =
        VARIANT("cylinder", "A cylinder along y.",
                KEYS(RADIUS("In metres."), {"height", &real_key, AT(height), "In metres.", LENGTH, .required = true})),
    [CAROM_FIELD_TORUS] = VARIANT("torus", "A ring about y.",
                                  KEYS(RADIUS("From the axis to the middle of the tube."),
                                       {"tube", &real_key, AT(tube), "The tube's radius.", LENGTH, .required = true})),
    [CAROM_FIELD_JULIA] = &(
        const SchemaVariant){"julia", "The self-squaring quaternion fractal.",
                             KEYS({"c", &real_key, AT(c), "The quaternion that is added, real part first.", .count = 4,
                                   RANGE(-2, 2), .required = true},
                                  {"iterations", &whole_key, AT(iterations), "More give finer detail.", RANGE(1, 64)})},
    [CAROM_FIELD_UNION] = VARIANT("union", "What is in any of the fields.", combination),
    [CAROM_FIELD_SUBTRACT] = VARIANT("subtract", "The first field without the others.", combination),
    [CAROM_FIELD_INTERSECT] = VARIANT("intersect", "What is in all of the fields.", combination),
    NULL,
};

static void start_field(void *record, int variant)
{
    *(carom_field *)record = carom_field_defaults((carom_field_type)variant);
}

const Schema field_schema = {
    "field", sizeof(carom_field),  KEYS(POSE_KEYS(AT(pose), .always = false)), "type", AT(type),
    fields,  .start = start_field,
};
