#include "simulation/scene/joint_schema.h"

#include <assert.h>
#include <math.h>

#include "carom/world.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/reading.h"

#define ANGLE_LIMIT 1e7 // rad, as in the core

static void start_frame(void *record, int variant)
{
    (void)variant;
    *(carom_pose *)record = NO_POSE;
}

static const Schema frame_schema = {
    "frame",
    sizeof(carom_pose),
    KEYS({"position", &real_key, offsetof(carom_pose, position), "In metres.", VECTOR(DERIVED_POSITION_LIMIT),
          .always = true},
         {"rotation", &rotation_key, offsetof(carom_pose, rotation), "A quaternion [x, y, z, w].", .always = true}),
    .start = start_frame,
};

static const SchemaKey interval = {.type = &real_key, .count = 2, RANGE(-LENGTH_LIMIT, LENGTH_LIMIT)};

static bool read_limits(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    double ends[2] = {0};
    bool enabled = item->type != VALUE_NULL;
    if (enabled && !real_key.read(in, &interval, item, ends))
        return false;
    *(carom_limits *)target = (carom_limits){enabled, ends[0], ends[1]};
    return ends[0] <= ends[1] ||
           fail(in->error, CAROM_ERROR_INVALID, "", "is [%g, %g], but the low end must come first", ends[0], ends[1]);
}

static void write_limits(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const carom_limits *limits = source;
    if (limits->enabled)
        write_reals(to->out, (double[]){limits->low, limits->high}, 2);
    else
        write_null(to->out);
}

static void describe_limits(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": [\"array\", \"null\"], \"items\": {\"type\": \"number\"}, \"minItems\": 2, "
                             "\"maxItems\": 2}");
}

const KeyType limits_key = {sizeof(carom_limits), read_limits, write_limits, describe_limits};

static void start_motor(void *record, int variant)
{
    (void)variant;
    *(carom_motor *)record = (carom_motor){NAN, NAN};
}

static const Schema motor_schema = {
    "motor",
    sizeof(carom_motor),
    KEYS({"speed", &real_key, offsetof(carom_motor, speed), "Of a against b, in rad/s or m/s.",
          RANGE(-SPEED_LIMIT, SPEED_LIMIT)},
         {"max_force", &real_key, offsetof(carom_motor, max_force), "In N; on a hinge, a torque in N·m.",
          RANGE(0, FORCE_LIMIT)}),
    .start = start_motor,
};

static bool read_motor(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    *(carom_motor *)target = (carom_motor){0};
    return item->type == VALUE_NULL || schema_read(in, &motor_schema, item, target);
}

static void write_motor(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    schema_write(to, &motor_schema, source);
}

static void describe_motor(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_schema(json_schema, &motor_schema);
}

const KeyType motor_key = {sizeof(carom_motor), read_motor, write_motor, describe_motor};

static bool is_limited(const void *record)
{
    return ((const JointItem *)record)->def.limits.enabled;
}

#define AT(member) offsetof(JointItem, member)
#define LIMITS(name, help) ROW(name, &limits_key, AT(def.limits), help, .is_written = is_limited)
#define MOTOR ROW("motor", &motor_key, AT(def.motor), .help = "Drives a against b.")

static const SchemaVariant *const joints[] = {
    [CAROM_JOINT_FIXED] = VARIANT("fixed", "Welds the bodies together.", NULL),
    [CAROM_JOINT_BALL] =
        VARIANT("ball", "Turns freely about the anchor.",
                KEYS({"cone", &real_key, AT(def.cone), "The greatest swing from the axis.", RANGE(0, HALF_TURN)},
                     LIMITS("twist", "The turn [low, high] about the axis."))),
    [CAROM_JOINT_HINGE] =
        VARIANT("hinge", "Turns about the axis.",
                KEYS(LIMITS("limits", "The angle [low, high] of a against b."), MOTOR,
                     {"angle", &real_key, AT(def.angle), "Where it stands, whole turns included, in a saved scene.",
                      RANGE(-ANGLE_LIMIT, ANGLE_LIMIT)})),
    [CAROM_JOINT_SLIDER] = VARIANT("slider", "Slides along the axis.",
                                   KEYS(LIMITS("limits", "The travel [low, high] of a against b."), MOTOR)),
    [CAROM_JOINT_DISTANCE] = VARIANT(
        "distance", "A bar of fixed length, or a spring.",
        KEYS({"anchor_b", &real_key, AT(anchor_b), "The end on b, in world coordinates.", VECTOR(POSITION_LIMIT),
              .no_default = true},
             {"length", &real_key, AT(def.length), "At rest; by default, the distance of the anchors.",
              RANGE(0, DERIVED_POSITION_LIMIT)},
             {"stiffness", &real_key, AT(def.stiffness), "Makes it a spring, in N/m.", RANGE(1e-9, FORCE_LIMIT)},
             {"damping", &real_key, AT(def.damping), "In N·s/m.", RANGE(0, FORCE_LIMIT)})),
    NULL,
};

static const SchemaKey joint_keys[] = {
    LABEL_KEYS,
    {"a", &reference_key, AT(a), "A body's name or id.", .required = true},
    {"b", &reference_key, AT(b), .help = "Another body; by default, the world."},
    {"anchor", &real_key, AT(anchor), "In world coordinates; by default, the position of a.", VECTOR(POSITION_LIMIT),
     .no_default = true},
    {"axis", &direction_key, AT(axis), .help = "In world coordinates; by default, [0, 1, 0]."},
    {"frame_a", &map_key, AT(def.frame_a), "The joint's pose in a's own frame, in place of `anchor` and `axis`.",
     .always = true, .schema = &frame_schema},
    {"frame_b", &map_key, AT(def.frame_b), "The joint's pose in b's own frame. The joint's axis is x.", .always = true,
     .schema = &frame_schema},
    {"collide", &boolean_key, AT(def.collide), .help = "The two bodies still collide."},
    {"break_force", &real_key, AT(def.break_force), "A greater force breaks it, in N.", RANGE(1e-9, FORCE_LIMIT)},
    {0},
};

static void start_joint(void *record, int variant)
{
    JointItem *joint = record;
    joint->label = NO_LABEL;
    joint->def = carom_joint_defaults((carom_joint_type)variant);
    joint->axis.y = 1;
}

static bool finish_joint(SchemaReader *in, Value *map, void *record)
{
    static const char *const in_world[] = {"anchor", "anchor_b", "axis"};
    JointItem *joint = record;
    joint->has_frames = value_get(map, "frame_a") || value_get(map, "frame_b");
    joint->has_anchor = value_get(map, "anchor");
    joint->has_anchor_b = value_get(map, "anchor_b");
    for (size_t i = 0; joint->has_frames && i < count_of(in_world); i++)
        if (value_get(map, in_world[i]))
            return fail(in->error, CAROM_ERROR_INVALID, in_world[i], "cannot go with \"frame_a\" and \"frame_b\"");
    if (joint->def.type == CAROM_JOINT_DISTANCE && !joint->has_frames && !joint->has_anchor_b &&
        !reference_is_given(joint->b))
        return fail(in->error, CAROM_ERROR_INVALID, "anchor_b",
                    "is missing; give the point in the world, or a body as b");
    if (isnan(joint->def.motor.speed))
        joint->def.motor.speed = 0;
    if (!spend_bytes(in, JOINT_BYTES))
        return false;
    return !isnan(joint->def.motor.max_force) || fail(in->error, CAROM_ERROR_INVALID, "motor.max_force",
                                                      "is missing; give the most that the motor may exert");
}

const Schema joint_schema = {
    "joint", sizeof(JointItem), joint_keys, "type", AT(def.type), joints, start_joint, finish_joint,
};

JointItem joint_item_of(const carom_world *physics, Label label)
{
    assert(carom_world_kind(physics, label.id) == CAROM_KIND_JOINT);
    JointItem joint = {.label = label, .axis.y = 1};
    carom_joint_definition(physics, label.id, &joint.def);
    joint.a.id = joint.def.a;
    joint.b.id = joint.def.b;
    return joint;
}
