#include "simulation/scene/joint_schema.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "carom/world.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/reading.h"

#define ANGLE_LIMIT 1e7 // rad, as in the core
#define RATIO_LIMIT 1e4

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

// What a `target` with no `stiffness` gets: full force at this error, in rad or m, which it closes in about this time.
#define SERVO_BAND 0.1
#define SERVO_SECONDS 0.1

static const SchemaKey plain_target = {.type = &real_key, RANGE(-LENGTH_LIMIT, LENGTH_LIMIT)};
static const SchemaKey turned_target = {.type = &rotation_key};

// The key's member is the motor's `target` and the `rotation` that follows it.
typedef struct {
    double number;
    carom_rotation rotation;
} MotorTarget;

_Static_assert(offsetof(carom_motor, target) + sizeof(MotorTarget) == offsetof(carom_motor, stiffness),
               "they lie together");

static bool read_target(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    MotorTarget *read = target;
    return item->type == VALUE_ARRAY ? rotation_key.read(in, &turned_target, item, &read->rotation)
                                     : real_key.read(in, &plain_target, item, &read->number);
}

static void write_target(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const MotorTarget *target = source;
    const carom_rotation *rotation = &target->rotation;
    if (rotation->x != 0 || rotation->y != 0 || rotation->z != 0 || rotation->w != 0)
        rotation_key.write(to, &turned_target, rotation);
    else
        write_real(to->out, target->number);
}

static void describe_target(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(
        json_schema,
        "{\"type\": [\"number\", \"array\"], \"items\": {\"type\": \"number\"}, \"minItems\": 4, \"maxItems\": 4}");
}

static const KeyType target_key = {sizeof(MotorTarget), read_target, write_target, describe_target};

static bool finish_motor(SchemaReader *in, Value *map, void *record)
{
    carom_motor *motor = record;
    if (!value_get(map, "max_force"))
        return fail(in->error, CAROM_ERROR_INVALID, "max_force", "is missing; give the most that the motor may exert");
    if (value_get(map, "target") && !value_get(map, "stiffness")) {
        motor->stiffness = fmin(motor->max_force / SERVO_BAND, FORCE_LIMIT);
        motor->damping = value_get(map, "damping") ? motor->damping : motor->stiffness * SERVO_SECONDS;
    }
    return true;
}

static bool is_servo(const void *record)
{
    const carom_motor *motor = record;
    return motor->stiffness > 0 ||
           memcmp((const char *)&motor->target, (const char *)&(MotorTarget){0}, sizeof(MotorTarget)) != 0;
}

static const Schema motor_schema = {
    "motor",
    sizeof(carom_motor),
    KEYS({"speed", &real_key, offsetof(carom_motor, speed), "Of a against b, in rad/s or m/s.",
          RANGE(-SPEED_LIMIT, SPEED_LIMIT), .always = true},
         {"max_force", &real_key, offsetof(carom_motor, max_force), "In N; on a hinge or a ball, a torque in N·m.",
          RANGE(0, FORCE_LIMIT), .always = true, .no_default = true},
         {"target", &target_key, offsetof(carom_motor, target),
          "Makes it a servo: an angle, a travel, or a ball's rotation.", .no_default = true},
         {"stiffness", &real_key, offsetof(carom_motor, stiffness), "Of a servo, in N/m or N·m/rad.",
          RANGE(0, FORCE_LIMIT), .no_default = true, .is_written = is_servo},
         {"damping", &real_key, offsetof(carom_motor, damping), "Of a servo, in N·s/m or N·m·s/rad.",
          RANGE(0, FORCE_LIMIT), .no_default = true}),
    .finish = finish_motor,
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
#define FRICTION                                                                                                       \
    ROW("friction", &real_key, AT(def.friction), "What it takes to move it, in N·m, or N along a line.",               \
        RANGE(0, FORCE_LIMIT))
#define ANCHOR_B                                                                                                       \
    ROW("anchor_b", &real_key, AT(anchor_b), "The end on b, in world coordinates.", VECTOR(POSITION_LIMIT),            \
        .no_default = true)
#define PULLEY(end)                                                                                                    \
    ROW("pulley_" #end, &real_key, AT(def.pulley_##end),                                                               \
        "Where the rope from " #end " runs to, in world coordinates.", VECTOR(POSITION_LIMIT), .required = true)
#define MOTOR ROW("motor", &motor_key, AT(def.motor), .help = "Drives a against b.")

static const SchemaVariant *const joints[] = {
    [CAROM_JOINT_FIXED] = VARIANT("fixed", "Welds the bodies together.", NULL),
    [CAROM_JOINT_BALL] =
        VARIANT("ball", "Turns freely about the anchor.",
                KEYS({"cone", &real_key, AT(def.cone), "The greatest swing from the axis.", RANGE(0, HALF_TURN)},
                     LIMITS("twist", "The turn [low, high] about the axis."), MOTOR, FRICTION)),
    [CAROM_JOINT_HINGE] =
        VARIANT("hinge", "Turns about the axis.",
                KEYS(LIMITS("limits", "The angle [low, high] of a against b."), MOTOR, FRICTION,
                     {"angle", &real_key, AT(def.angle), "Where it stands, whole turns included, in a saved scene.",
                      RANGE(-ANGLE_LIMIT, ANGLE_LIMIT)})),
    [CAROM_JOINT_SLIDER] = VARIANT("slider", "Slides along the axis.",
                                   KEYS(LIMITS("limits", "The travel [low, high] of a against b."), MOTOR, FRICTION)),
    [CAROM_JOINT_DISTANCE] = VARIANT(
        "distance", "A bar of fixed length, a rope or a spring.",
        KEYS(ANCHOR_B, LIMITS("limits", "The length [low, high]; [0, L] is a rope."), FRICTION,
             {"length", &real_key, AT(def.length), "At rest; by default, the distance of the anchors.",
              RANGE(0, DERIVED_POSITION_LIMIT)},
             {"stiffness", &real_key, AT(def.stiffness), "Makes it a spring, in N/m.", RANGE(1e-9, FORCE_LIMIT)},
             {"damping", &real_key, AT(def.damping), "In N·s/m.", RANGE(0, FORCE_LIMIT)})),
    [CAROM_JOINT_UNIVERSAL] = VARIANT("universal", "Turns about an axis on each body.",
                                      KEYS({"axis_b", &direction_key, AT(axis_b),
                                            "The axis on b, across `axis`, in world coordinates.", .no_default = true},
                                           FRICTION)),
    [CAROM_JOINT_GEAR] =
        VARIANT("gear", "Ties the turning of two hinged bodies.",
                KEYS({"ratio", &real_key, AT(def.ratio), "b's rate over a's, each about its own hinge.",
                      RANGE(-RATIO_LIMIT, RATIO_LIMIT)})),
    [CAROM_JOINT_PULLEY] =
        VARIANT("pulley", "A rope from a to b over two fixed points.",
                KEYS(ANCHOR_B, PULLEY(a), PULLEY(b),
                     {"length", &real_key, AT(def.length), "Of the rope; by default, it is just taut.",
                      RANGE(0, DERIVED_POSITION_LIMIT)},
                     {"ratio", &real_key, AT(def.ratio), "How many times b's side of the rope counts.",
                      RANGE(1 / RATIO_LIMIT, RATIO_LIMIT)})),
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
    {"break_torque", &real_key, AT(def.break_torque), "A greater torque breaks it, in N·m.", RANGE(1e-9, FORCE_LIMIT)},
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
    static const char *const in_world[] = {"anchor", "anchor_b", "axis", "axis_b"};
    JointItem *joint = record;
    joint->has_frames = value_get(map, "frame_a") || value_get(map, "frame_b");
    joint->has_anchor = value_get(map, "anchor");
    joint->has_axis_b = value_get(map, "axis_b");
    joint->has_anchor_b = value_get(map, "anchor_b");
    for (size_t i = 0; joint->has_frames && i < count_of(in_world); i++)
        if (value_get(map, in_world[i]))
            return fail(in->error, CAROM_ERROR_INVALID, in_world[i], "cannot go with \"frame_a\" and \"frame_b\"");
    if (joint->def.type == CAROM_JOINT_DISTANCE && !joint->has_frames && !joint->has_anchor_b &&
        !reference_is_given(joint->b))
        return fail(in->error, CAROM_ERROR_INVALID, "anchor_b",
                    "is missing; give the point in the world, or a body as b");
    return spend_bytes(in, JOINT_BYTES);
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
