#include "simulation/scene/shape_schema.h"

#include "simulation/scene/mesh_schema.h"

enum { MOST_RESOLUTION = 1025, MOST_HEIGHTS = MOST_RESOLUTION * MOST_RESOLUTION };

#define AT(member) offsetof(carom_shape_def, member)

static const SchemaKey ground_size = {.type = &real_key, .count = 2, LENGTH};

static bool read_ground_size(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    double size[2] = {0};
    bool read = real_key.read(in, &ground_size, item, size);
    *(carom_vector *)target = (carom_vector){size[0], 0, size[1]};
    return read;
}

static void write_ground_size(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const carom_vector *size = source;
    write_reals(to->out, (double[]){size->x, size->z}, 2);
}

static void describe_ground_size(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    real_key.describe(json_schema, &ground_size);
}

static const KeyType ground_size_key = {sizeof(carom_vector), read_ground_size, write_ground_size,
                                        describe_ground_size};

static bool read_heights(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    carom_shape_def *def = (carom_shape_def *)((char *)target - key->offset);
    if (!check_list(in, item, 2, MOST_HEIGHTS))
        return false;
    ListCursor cursor = {.list = item};
    const Value *first = list_next(&cursor);
    if (!check_list(in, first, 2, MOST_HEIGHTS))
        return error_within(in->error, "[0]");
    def->rows = item->count;
    def->columns = first->count;
    if (def->rows * def->columns > MOST_HEIGHTS)
        return fail(in->error, CAROM_ERROR_LIMIT, "", "has %zu samples, over the limit of %d", def->rows * def->columns,
                    MOST_HEIGHTS);
    double *heights = arena_new(in->memory, double, def->rows * def->columns);
    const SchemaKey row = {.type = &real_key, .count = (unsigned)def->columns, RANGE(-LENGTH_LIMIT, LENGTH_LIMIT)};
    cursor = (ListCursor){.list = item};
    for (uint32_t i = 0; i < item->count; i++)
        if (!real_key.read(in, &row, list_next(&cursor), heights + i * def->columns))
            return error_within(in->error, "[%u]", i);
    def->heights = heights;
    return true;
}

static void write_heights(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    const carom_shape_def *def = (const carom_shape_def *)((const char *)source - key->offset);
    write_array(to->out);
    for (size_t i = 0; i < def->rows; i++)
        write_reals(to->out, def->heights + i * def->columns, def->columns);
    write_end(to->out);
}

static void describe_heights(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema,
                "{\"type\": \"array\", \"items\": {\"type\": \"array\", \"items\": {\"type\": \"number\"}}}");
}

static const KeyType heights_key = {sizeof(double *), read_heights, write_heights, describe_heights};

static bool read_field(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    carom_field *field = arena_new(in->memory, carom_field, 1);
    *(carom_field **)target = field;
    return schema_read(in, key->schema, item, field);
}

static void write_field(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    schema_write(to, key->schema, *(const carom_field *const *)source);
}

static void describe_field(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    describe_schema(json_schema, key->schema);
}

static const KeyType field_key = {sizeof(carom_field *), read_field, write_field, describe_field};

static void start_noise(void *record, int variant)
{
    (void)variant;
    *(carom_noise *)record = carom_shape_defaults(CAROM_SHAPE_HEIGHTFIELD).noise;
}

#define NOISE(member) offsetof(carom_noise, member)

static const Schema noise_schema = {
    "noise",
    sizeof(carom_noise),
    KEYS({"seed", &whole_key, NOISE(seed), "Picks the terrain.", BITS, .always = true},
         {"amplitude", &real_key, NOISE(amplitude), "The most that it rises or falls, in metres.",
          RANGE(0, LENGTH_LIMIT)},
         {"wavelength", &real_key, NOISE(wavelength), "Of the first octave, in metres.", LENGTH},
         {"octaves", &whole_key, NOISE(octaves), "Layers of ever finer detail.", RANGE(1, 16)},
         {"resolution", &whole_key, NOISE(resolution), "Samples along each side.", RANGE(2, MOST_RESOLUTION)}),
    .start = start_noise,
};

static bool is_noisy(const void *record)
{
    return !((const carom_shape_def *)record)->heights;
}

static void start_part(void *record, int variant)
{
    (void)variant;
    ((carom_part *)record)->pose = NO_POSE;
}

// In the order of the CAROM_PART bits.
static const char *const own_keys[] = {"friction", "restitution", "density", "group", "mask", "sensor"};

static bool finish_part(SchemaReader *in, Value *map, void *record)
{
    (void)in;
    for (size_t i = 0; i < count_of(own_keys); i++)
        ((carom_part *)record)->own |= value_get(map, own_keys[i]) ? 1U << i : 0;
    return true;
}

#define OWNS(member, bit)                                                                                              \
    static bool owns_##member(const void *record)                                                                      \
    {                                                                                                                  \
        return ((const carom_part *)record)->own & (bit);                                                              \
    }

OWNS(friction, CAROM_PART_FRICTION)
OWNS(restitution, CAROM_PART_RESTITUTION)
OWNS(density, CAROM_PART_DENSITY)
OWNS(group, CAROM_PART_GROUP)
OWNS(mask, CAROM_PART_MASK)
OWNS(sensor, CAROM_PART_SENSOR)

#define OWN(member, type, help, ...)                                                                                   \
    ROW(#member, &(type), offsetof(carom_part, member), help " By default, the body's.", .no_default = true,           \
        .is_written = owns_##member, __VA_ARGS__)

static const Schema part_schema = {
    "part",
    sizeof(carom_part),
    KEYS({"shape", &shape_key, offsetof(carom_part, shape), "The part's shape.", .required = true},
         POSE_KEYS(offsetof(carom_part, pose), .always = false),
         OWN(friction, real_key, "A pair uses the geometric mean.", RANGE(0, 1000)),
         OWN(restitution, real_key, "A pair uses the larger.", RANGE(0, 1)),
         OWN(density, real_key, "In kg/m³.", RANGE(0, 1e12)),
         OWN(group, whole_key, "The groups that it is in, as bits.", BITS),
         OWN(mask, whole_key, "The groups that it collides with, as bits.", BITS),
         OWN(sensor, boolean_key, "It reports `enter` and `exit`, and pushes nothing.", .count = 0)),
    .start = start_part,
    .finish = finish_part,
};

static const char *const collider_names[] = {"exact", "parts", "spheres", "voxels", "hull", NULL};

#define RADIUS ROW("radius", &real_key, AT(radius), "In metres.", LENGTH, .required = true)

static const SchemaVariant *const shapes[] = {
    [CAROM_SHAPE_SPHERE] = VARIANT("sphere", "A ball.", KEYS(RADIUS)),
    [CAROM_SHAPE_CAPSULE] = VARIANT("capsule", "A rod along y, with round ends.",
                                    KEYS(RADIUS, {"length", &real_key, AT(length), "Between the centres of the caps.",
                                                  RANGE(0, LENGTH_LIMIT), .required = true})),
    [CAROM_SHAPE_BOX] =
        VARIANT("box", "A box.",
                KEYS({"size", &real_key, AT(size), "Full extents [x, y, z].", .count = 3, LENGTH, .required = true})),
    [CAROM_SHAPE_HULL] =
        VARIANT("hull", "The convex hull of some points.",
                KEYS({"points", &list_key, AT(points), "Points that span a volume.", RANGE(0, 1000000),
                      .required = true, LIST_OF(&real_key, VECTOR(LENGTH_LIMIT)), .count_offset = AT(point_count)})),
    [CAROM_SHAPE_CYLINDER] =
        VARIANT("cylinder", "A cylinder along y, truly round.",
                KEYS(RADIUS, {"height", &real_key, AT(height), "In metres.", LENGTH, .required = true})),
    [CAROM_SHAPE_PLANE] = VARIANT("plane", "The half-space y <= 0 of its frame. Not dynamic.", NULL),
    [CAROM_SHAPE_COMPOUND] =
        VARIANT("compound", "Several shapes fixed together.",
                KEYS({"parts", &list_key, AT(parts), "Each a shape with a pose.", RANGE(1, 4096), .required = true,
                      LIST_OF(&map_key, .schema = &part_schema), .count_offset = AT(part_count)})),
    [CAROM_SHAPE_MESH] = VARIANT(
        "mesh", "Any triangle mesh.",
        KEYS({"mesh", &mesh_name_key, AT(mesh), "A name in `meshes`.", .required = true},
             {"scale", &real_key, AT(scale), "Multiplies its size.", RANGE(1e-9, 1e9)},
             {"collider", &choice_key, AT(collider), "What it collides as.", .choices = collider_names},
             {"thickness", &real_key, AT(thickness), "An open shell weighs as if it were this thick.", LENGTH})),
    [CAROM_SHAPE_HEIGHTFIELD] =
        VARIANT("heightfield", "Terrain. Not dynamic.",
                KEYS({"size", &ground_size_key, AT(size), "Full extents [x, z], centred.", .required = true},
                     {"heights", &heights_key, AT(heights), .help = "Rows along z of heights along x."},
                     {"noise", &map_key, AT(noise), "Fractal terrain, in place of `heights`.", .schema = &noise_schema,
                      .is_written = is_noisy})),
    [CAROM_SHAPE_IMPLICIT] = VARIANT("implicit", "The surface of a distance field.",
                                     KEYS({"field", &field_key, AT(field), "A field, or a combination of fields.",
                                           .required = true, .schema = &field_schema})),
    [CAROM_SHAPE_VOXELS] =
        VARIANT("voxels", "Cubes on a grid.",
                KEYS({"cell", &real_key, AT(cell), "The edge of a cube, in metres.", LENGTH, .required = true},
                     {"filled", &list_key, AT(filled), "Cells [i, j, k].", RANGE(1, 4000000), .required = true,
                      LIST_OF(&whole_key, VECTOR(100000)), .count_offset = AT(filled_count)})),
    NULL,
};

static void start_shape(void *record, int variant)
{
    *(carom_shape_def *)record = carom_shape_defaults((carom_shape_type)variant);
}

static bool finish_shape(SchemaReader *in, Value *map, void *record)
{
    return ((carom_shape_def *)record)->type != CAROM_SHAPE_HEIGHTFIELD ||
           require_one_of(in, map, (const char *const[]){"heights", "noise", NULL});
}

const Schema shape_schema = {
    "shape", sizeof(carom_shape_def), NULL, "type", AT(type), shapes, start_shape, finish_shape,
};
