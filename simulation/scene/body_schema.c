#include "simulation/scene/body_schema.h"

#include <assert.h>

#include "carom/world.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/reading.h"
#include "simulation/scene/shape_schema.h"
#include "simulation/scene/vehicle_schema.h"

static const char *const motion_names[] = {"dynamic", "static", "kinematic", "walker", NULL};
static const char *const axis_names[] = {"x", "y", "z", "rx", "ry", "rz", NULL};

static const Schema path_key_schema = {
    "path_key",
    sizeof(carom_path_key),
    .keys = KEYS({"time", &real_key, offsetof(carom_path_key, time), "Seconds on the world's clock.",
                  RANGE(0, TIME_LIMIT), .required = true},
                 {"position", &real_key, offsetof(carom_path_key, pose.position), "In metres.",
                  VECTOR(DERIVED_POSITION_LIMIT), .always = true, .no_default = true},
                 {"rotation", &rotation_key, offsetof(carom_path_key, pose.rotation), "A quaternion [x, y, z, w].",
                  .always = true, .no_default = true}),
};

static const Schema path_schema = {
    "path",
    sizeof(BodyPath),
    .keys =
        KEYS({"keys", &list_key, offsetof(BodyPath, keys), "Poses at rising times.", RANGE(1, 100000), .required = true,
              LIST_OF(&map_key, .schema = &path_key_schema), .count_offset = offsetof(BodyPath, count)},
             {"loop", &boolean_key, offsetof(BodyPath, loop), .help = "Start again after the last key."}),
};

static const Schema repeat_schema = {
    "repeat",
    sizeof(Repetition),
    .keys = KEYS({"count", &whole_key, offsetof(Repetition, count), "Copies along x, y and z.", .count = 3,
                  RANGE(1, 1000000), .required = true},
                 {"step", &real_key, offsetof(Repetition, step), "The distance between copies along x, y and z.",
                  VECTOR(LENGTH_LIMIT), .required = true}),
};

static void start_water(void *record, int variant)
{
    (void)variant;
    *(carom_water *)record = (carom_water){.density = 1000, .drag = 1};
}

static const Schema water_schema = {
    "water",
    sizeof(carom_water),
    KEYS({"density", &real_key, offsetof(carom_water, density), "In kg/m³.", RANGE(1e-6, 1e12)},
         {"drag", &real_key, offsetof(carom_water, drag), "Multiplies all drag: 1 is like water, and 0 none.",
          RANGE(0, 1e6)}),
    .start = start_water,
};

#define INERTIA_LIMIT 1e28 // kg·m²

static const SchemaKey inertia_row = {.type = &real_key, VECTOR(INERTIA_LIMIT)};
static const SchemaKey moments = {.type = &real_key, .count = 3, RANGE(0, INERTIA_LIMIT)};

static bool read_inertia(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    carom_vector *rows = target, diagonal;
    if (item->type != VALUE_ARRAY || item->count != 3)
        return fail_type(in, item, "three moments, or three rows of three");
    if (!value_is_list(item->items)) {
        if (!real_key.read(in, &moments, item, &diagonal))
            return false;
        rows[0] = (carom_vector){diagonal.x, 0, 0};
        rows[1] = (carom_vector){0, diagonal.y, 0};
        rows[2] = (carom_vector){0, 0, diagonal.z};
    }
    for (unsigned i = 0; i < 3 && value_is_list(item->items); i++)
        if (!real_key.read(in, &inertia_row, &item->items[i], &rows[i]))
            return error_within(in->error, "[%u]", i);
    return rows[0].x + rows[1].y + rows[2].z > 0 ||
           fail(in->error, CAROM_ERROR_INVALID, "", "must have a moment above zero; `lock` keeps a body from turning");
}

static void write_inertia(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const carom_vector *rows = source;
    carom_vector diagonal = {rows[0].x, rows[1].y, rows[2].z};
    bool is_plain = rows[0].y == 0 && rows[0].z == 0 && rows[1].x == 0 && rows[1].z == 0 && rows[2].x == 0 &&
                    rows[2].y == 0 && diagonal.x >= 0 && diagonal.y >= 0 && diagonal.z >= 0;
    if (is_plain) {
        write_vector(to->out, diagonal);
        return;
    }
    write_array(to->out);
    for (int i = 0; i < 3; i++)
        write_vector(to->out, rows[i]);
    write_end(to->out);
}

static void describe_inertia(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"array\", \"minItems\": 3, \"maxItems\": 3, \"items\": {\"type\": "
                             "[\"number\", \"array\"], \"items\": {\"type\": \"number\"}}}");
}

static const KeyType inertia_key = {3 * sizeof(carom_vector), read_inertia, write_inertia, describe_inertia};

static bool has_center_of_mass(const void *record)
{
    return ((const BodyItem *)record)->def.has_center_of_mass;
}

static bool can_move(const void *record)
{
    return ((const BodyItem *)record)->def.motion != CAROM_MOTION_STATIC;
}

static bool has_path(const void *record)
{
    return ((const BodyItem *)record)->path.count > 0;
}

static bool is_vehicle(const void *record)
{
    return ((const BodyItem *)record)->def.vehicle.wheel_count > 0;
}

#define AT(member) offsetof(BodyItem, member)

static const SchemaKey body_keys[] = {
    LABEL_KEYS,
    {"controller", &text_key, AT(label.controller), "The player whose `input` drives it.", .high = NAME_LIMIT},
    {"visible_to", &name_set_key, AT(label.visible_to),
     .help = "Only these players and teams, and admins, know of it."},
    {"private_data", &data_key, AT(label.private_data), .help = "As `data`, for its controller, the rules and admins."},
    {"motion", &choice_key, AT(def.motion), "What moves it.", .always = true, .choices = motion_names},
    {"shape", &shape_key, AT(def.shape), "Its shape, such as {\"type\": \"sphere\", \"radius\": 0.5}.",
     .required = true},
    POSE_KEYS(AT(def.pose), .always = true),
    {"velocity", &real_key, AT(def.velocity), "Of the centre of mass, in m/s.", VECTOR(SPEED_LIMIT),
     .is_written = can_move},
    {"angular_velocity", &real_key, AT(def.angular_velocity), "About world axes, in rad/s.", VECTOR(SPEED_LIMIT),
     .is_written = can_move},
    {"density", &real_key, AT(def.density), "In kg/m³.", RANGE(1e-6, 1e12)},
    {"mass", &real_key, AT(def.mass), "In kg, in place of `density`.", RANGE(1e-15, FORCE_LIMIT)},
    {"inertia", &inertia_key, AT(def.inertia),
     .help = "About the centre of mass, in its own axes, in kg·m²: three moments, or three rows. It needs `mass`."},
    {"center_of_mass", &real_key, AT(def.center_of_mass), "In its own frame; by default, the shape's.",
     VECTOR(LENGTH_LIMIT), .no_default = true, .is_written = has_center_of_mass},
    {"friction", &real_key, AT(def.friction), "A pair uses the geometric mean.", RANGE(0, 1000)},
    {"restitution", &real_key, AT(def.restitution), "Bounciness. A pair uses the larger.", RANGE(0, 1)},
    {"rolling_resistance", &real_key, AT(def.rolling_resistance), "Torque over normal force and radius.",
     RANGE(0, 100)},
    {"linear_damping", &real_key, AT(def.linear_damping), "Per second.", RANGE(0, 1e6)},
    {"angular_damping", &real_key, AT(def.angular_damping), "Per second.", RANGE(0, 1e6)},
    {"gravity_scale", &real_key, AT(def.gravity_scale), "Multiplies gravity.", RANGE(-1e4, 1e4)},
    {"force", &real_key, AT(def.force), "A lasting force, in N.", VECTOR(FORCE_LIMIT)},
    {"torque", &real_key, AT(def.torque), "A lasting torque, in N·m.", VECTOR(FORCE_LIMIT)},
    {"local_force", &real_key, AT(def.local_force), "A lasting force that turns with it, in N.", VECTOR(FORCE_LIMIT)},
    {"local_torque", &real_key, AT(def.local_torque), "A lasting torque that turns with it, in N·m.",
     VECTOR(FORCE_LIMIT)},
    {"surface_velocity", &real_key, AT(def.surface_velocity),
     "In its own frame, in m/s: friction acts as if its surface slid so. In water, the current.", VECTOR(SPEED_LIMIT)},
    {"lock", &choices_key, AT(def.lock), "Frozen axes.", .choices = axis_names},
    {"group", &whole_key, AT(def.group), "The groups that it is in, as bits.", BITS},
    {"mask", &whole_key, AT(def.mask), "The groups that it collides with, as bits.", BITS},
    {"stiffness", &real_key, AT(def.stiffness), "Makes its contacts springs, in N/m.", RANGE(1e-9, FORCE_LIMIT)},
    {"sensor", &boolean_key, AT(def.sensor), .help = "It reports `enter` and `exit`, and pushes nothing."},
    {"water", &map_key, AT(def.water), "It pushes nothing, and buoys up what is inside its shape.",
     .schema = &water_schema},
    {"path", &map_key, AT(path), "The poses that a kinematic body moves through.", .is_written = has_path,
     .schema = &path_schema},
    {"walk", &real_key, AT(def.walk), "The velocity [vx, vz] that a walker tries for.", .count = 2,
     RANGE(-WALK_LIMIT, WALK_LIMIT)},
    {"step_height", &real_key, AT(def.step_height), "The highest step that a walker climbs.", RANGE(0, 1000)},
    {"max_slope", &real_key, AT(def.max_slope), "The steepest slope that a walker climbs, in radians.",
     RANGE(0, HALF_TURN / 2)},
    {"acceleration", &real_key, AT(def.acceleration), "A walker's, in m/s², within the ground's friction.",
     RANGE(1e-9, 1e9)},
    {"air_control", &real_key, AT(def.air_control), "The share of its `acceleration` that a walker has in the air.",
     RANGE(0, 1)},
    {"speed", &real_key, AT(def.speed), "What a full input gives, in m/s.", RANGE(0, WALK_LIMIT)},
    {"jump_speed", &real_key, AT(def.jump_speed), "Of an input's jump, in m/s: 4.5 for a walker, else 0.",
     RANGE(0, WALK_LIMIT)},
    {"move_force", &real_key, AT(def.move_force), "With which a full input pushes a dynamic body, in N.",
     RANGE(0, FORCE_LIMIT)},
    {"vehicle", &map_key, AT(def.vehicle), "Wheels, and what drives them. It goes along its own +z.",
     .is_written = is_vehicle, .schema = &vehicle_schema},
    {"throttle", &real_key, AT(def.throttle), "A vehicle's; a negative one stops it and then reverses.", RANGE(-1, 1)},
    {"steer", &real_key, AT(def.steer), "A vehicle's; a positive one turns right.", RANGE(-1, 1)},
    {"brake", &real_key, AT(def.brake), "A vehicle's.", RANGE(0, 1)},
    {"break_impulse", &real_key, AT(def.break_impulse), "A contact impulse over this shatters it, in N·s.",
     RANGE(1e-9, FORCE_LIMIT)},
    {"pieces", &whole_key, AT(def.pieces), "How many pieces it shatters into.", RANGE(2, 256)},
    {"repeat", &map_key, AT(repeat), "A grid of copies, named NAME.0, NAME.1…", .schema = &repeat_schema,
     .is_fixed = true},
    {0},
};

static void start_body(void *record, int variant)
{
    (void)variant;
    BodyItem *body = record;
    body->label = NO_LABEL;
    body->def = carom_body_defaults();
}

// A key with no position or rotation takes that of the key before it. The first key takes the body's own.
static bool finish_path(SchemaReader *in, const Value *keys, BodyItem *body)
{
    carom_path_key *path = (carom_path_key *)body->path.keys;
    for (size_t i = 0; i < body->path.count; i++) {
        carom_pose before = i ? path[i - 1].pose : body->def.pose;
        if (!value_get(&keys->items[i], "position"))
            path[i].pose.position = before.position;
        if (!value_get(&keys->items[i], "rotation"))
            path[i].pose.rotation = before.rotation;
        if (i && path[i].time <= path[i - 1].time) {
            fail(in->error, CAROM_ERROR_INVALID, "time", "is %g, but must be later than the %g of the key before",
                 path[i].time, path[i - 1].time);
            return error_within(in->error, "path.keys[%zu]", i);
        }
    }
    body->def.path = path;
    body->def.path_count = body->path.count;
    body->def.path_loop = body->path.loop;
    return true;
}

static bool finish_body(SchemaReader *in, Value *map, void *record)
{
    static const struct {
        const char *key;
        carom_motion motion;
    } special[] = {{"path", CAROM_MOTION_KINEMATIC},     {"walk", CAROM_MOTION_WALKER},
                   {"step_height", CAROM_MOTION_WALKER}, {"acceleration", CAROM_MOTION_WALKER},
                   {"air_control", CAROM_MOTION_WALKER}, {"max_slope", CAROM_MOTION_WALKER}};
    BodyItem *body = record;
    carom_motion motion = body->def.motion;
    for (size_t i = 0; i < count_of(special); i++)
        if (motion != special[i].motion && value_get(map, special[i].key))
            return fail(in->error, CAROM_ERROR_INVALID, special[i].key, "needs \"motion\": \"%s\"",
                        motion_names[special[i].motion]);
    const char *control = body->def.throttle ? "throttle"
                          : body->def.steer  ? "steer"
                          : body->def.brake  ? "brake"
                                             : NULL;
    if (control && !is_vehicle(body))
        return fail(in->error, CAROM_ERROR_INVALID, control, "needs a \"vehicle\"");
    if (body->def.mass > 0 && !require_one_of(in, map, (const char *const[]){"density", "mass", NULL}))
        return false;
    if (value_get(map, "inertia") && !value_get(map, "mass"))
        return fail(in->error, CAROM_ERROR_INVALID, "inertia", "needs \"mass\"");
    if (value_get(map, "water") && (motion == CAROM_MOTION_DYNAMIC || motion == CAROM_MOTION_WALKER))
        return fail(in->error, CAROM_ERROR_INVALID, "water", "needs \"motion\": \"static\" or \"kinematic\"");
    body->def.has_center_of_mass = value_get(map, "center_of_mass");
    carom_shape_type type = carom_shape_definition(body->def.shape)->type;
    if ((type == CAROM_SHAPE_PLANE || type == CAROM_SHAPE_HEIGHTFIELD) &&
        (motion == CAROM_MOTION_DYNAMIC || motion == CAROM_MOTION_WALKER))
        return fail(in->error, CAROM_ERROR_INVALID, "motion", "is %s, but a %s must be \"static\" or \"kinematic\"",
                    motion_names[motion], shape_schema.variants[type]->name);
    if (body->label.id && body->repeat.count[0])
        return fail(in->error, CAROM_ERROR_INVALID, "id", "cannot go with \"repeat\", whose copies each get their own");
    return spend_bytes(in, BODY_BYTES - PRIMITIVE_MEMORY + path_footprint(body->path.count) +
                               vehicle_footprint(body->def.vehicle.wheel_count)) &&
           (!body->path.count || finish_path(in, value_get(value_get(map, "path"), "keys"), body));
}

const Schema body_schema = {"body", sizeof(BodyItem), body_keys, .start = start_body, .finish = finish_body};

double body_copies(const BodyItem *body)
{
    const uint32_t *count = body->repeat.count;
    return count[0] ? (double)count[0] * count[1] * count[2] : 1;
}

BodyItem body_item_of(const carom_world *physics, Label label)
{
    assert(carom_world_kind(physics, label.id) == CAROM_KIND_BODY);
    BodyItem body = {.label = label};
    carom_body_definition(physics, label.id, &body.def);
    if (body.def.mass > 0)
        body.def.density = carom_body_defaults().density;
    body.def.pose.position = within_range(body.def.pose.position, POSITION_LIMIT);
    body.def.velocity = within_range(body.def.velocity, SPEED_LIMIT);
    body.def.angular_velocity = within_range(body.def.angular_velocity, SPEED_LIMIT);
    body.path = (BodyPath){body.def.path, body.def.path_count, body.def.path_loop};
    return body;
}
