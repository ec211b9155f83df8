#include "dynamics/joints/rows.h"

#include "dynamics/bodies/inertia.h"

// A row may bear a little more than breaks its joint, so that rounding cannot hide that it did.
#define BREAKING_EXCESS 1.001f

// A type's locked coordinates come first. The next is its axis, which limits act on. Motors and friction act on the
// `driven` coordinates from `first_driven` on.
static const struct {
    uint8_t locked, first_driven, driven, linear_coordinates;
} types[] = {
    [CAROM_JOINT_FIXED] = {6, 0, 0, 0x07},    [CAROM_JOINT_BALL] = {3, BALL_ROTATION, 3, 0x07},
    [CAROM_JOINT_HINGE] = {5, 5, 1, 0x07},    [CAROM_JOINT_SLIDER] = {5, 5, 1, 0x23},
    [CAROM_JOINT_DISTANCE] = {0, 0, 1, 0x01}, [CAROM_JOINT_UNIVERSAL] = {4, 4, 2, 0x07},
    [CAROM_JOINT_GEAR] = {1, 0, 0, 0x01},     [CAROM_JOINT_PULLEY] = {0, 0, 0, 0x01},
};

typedef struct {
    Joint *joint;
    const Joint *before;
    const JointSettings *settings;
    uint32_t inherited; // a bit for each old row whose force a new one has taken
} RowBuilder;

static void add_row(RowBuilder *builder, uint8_t coordinate, RowRole role, JointRow row)
{
    JointLayout *layout = &builder->joint->layout;
    assert(layout->row_count < MAX_JOINT_ROWS && coordinate < MAX_JOINT_COORDINATES);
    uint32_t index = layout->row_count++;
    layout->rows[index] = (RowLayout){coordinate, (uint8_t)role};
    bool is_force = row_is_linear(layout, index) && layout->type != CAROM_JOINT_GEAR;
    double strength = is_force ? builder->settings->break_force : builder->settings->break_torque;
    row.break_force = strength > 0 ? BREAKING_EXCESS * (float)strength : FLT_MAX;
    const JointLayout *old = &builder->before->layout;
    for (uint32_t i = 0; i < old->row_count && old->type == layout->type; i++)
        if (old->rows[i].coordinate == coordinate && old->rows[i].role == role && !(builder->inherited >> i & 1)) {
            row.force = builder->before->rows[i].force;
            builder->inherited |= 1U << i;
            break;
        }
    builder->joint->rows[index] = row;
}

static void add_range(RowBuilder *builder, uint8_t coordinate, float low, float high)
{
    add_row(builder, coordinate, low == high ? ROLE_LOCK : ROLE_LIMIT,
            (JointRow){.low = low, .high = high, .max_force = FLT_MAX});
}

static void add_drives(RowBuilder *builder, carom_joint_type type, JointRow row)
{
    for (uint8_t i = 0; i < types[type].driven && row.max_force > 0; i++)
        add_row(builder, types[type].first_driven + i, ROLE_DRIVE, row);
}

static JointRow motor_row(const carom_motor *motor)
{
    bool is_servo = motor->stiffness > 0 || motor->damping > 0;
    return (JointRow){.low = (float)motor->target,
                      .speed = (float)motor->speed,
                      .stiffness = (float)motor->stiffness,
                      .damping = is_servo ? (float)motor->damping : UNLIMITED,
                      .max_force = (float)motor->max_force};
}

void set_joint_rows(Joint *joint, carom_joint_type type, const JointSettings *settings)
{
    assert(type < count_of(types));
    Joint before = *joint;
    RowBuilder builder = {joint, &before, settings, 0};
    memset(joint->rows, 0, sizeof joint->rows);
    joint->layout = (JointLayout){.type = (uint8_t)type,
                                  .linear_coordinates = types[type].linear_coordinates,
                                  .is_breakable = settings->break_force > 0 || settings->break_torque > 0};
    uint8_t axis = types[type].locked;
    for (uint8_t coordinate = 0; coordinate < axis; coordinate++)
        add_range(&builder, coordinate, 0, 0);
    bool is_distance = type == CAROM_JOINT_DISTANCE;
    float length = (float)settings->length;
    if (settings->is_limited)
        add_range(&builder, axis, is_distance && settings->low == 0 ? -UNLIMITED : (float)settings->low,
                  (float)settings->high);
    if (type == CAROM_JOINT_BALL && settings->cone >= 0)
        add_range(&builder, BALL_SWING, -UNLIMITED, (float)settings->cone);
    if (type == CAROM_JOINT_PULLEY)
        add_range(&builder, axis, -UNLIMITED, length);
    if (is_distance && settings->stiffness > 0)
        add_drives(&builder, type,
                   (JointRow){.low = length,
                              .stiffness = (float)settings->stiffness,
                              .damping = (float)settings->damping,
                              .max_force = FLT_MAX});
    else if (is_distance && !settings->is_limited)
        add_range(&builder, axis, length, length);
    add_drives(&builder, type, motor_row(&settings->motor));
    add_drives(&builder, type, (JointRow){.damping = UNLIMITED, .max_force = (float)settings->friction});
    joint->ratio = (float)settings->ratio;
    joint->target = narrow_rotation(ball_target(settings));
}

Dquat ball_target(const JointSettings *settings)
{
    Dquat turn = settings->motor.rotation;
    return dquat_unit(dquat_dot(turn, turn) > 0 ? dquat_multiply(turn, settings->frame_b.rotation)
                                                : settings->frame_b.rotation);
}

// An upper bound on how fast a unit force or torque at the anchor speeds one end up.
static float inverse_mass_of_end(const BodySet *bodies, uint32_t body, const JointFrame *frame, bool is_linear)
{
    if (body == NONE)
        return 0;
    const BodyTraits *traits = body_traits_of(bodies, body);
    Quat to_principal = body_shape(bodies, body)->principal_rotation;
    Vec3 axis = quat_unrotate(to_principal, quat_rotate(frame->rotation, (Vec3){1, 0, 0}));
    if (!is_linear)
        return vec3_length_squared(vec3_multiply(traits->inverse_root_inertia, axis));
    Vec3 arm = quat_unrotate(to_principal, frame->anchor), root = traits->inverse_root_inertia;
    Vec3 squares = vec3_multiply(arm, arm);
    return traits->inverse_mass + root.x * root.x * (squares.y + squares.z) +
           root.y * root.y * (squares.z + squares.x) + root.z * root.z * (squares.x + squares.y);
}

JointDrive joint_drive(const Joint *joint, const BodySet *bodies, float duration)
{
    JointDrive drive = {0};
    for (uint32_t i = 0; i < joint->layout.row_count; i++) {
        if (joint->layout.rows[i].role != ROLE_DRIVE)
            continue;
        const JointRow *row = &joint->rows[i];
        bool is_linear = row_is_linear(&joint->layout, i);
        float inverse_mass = inverse_mass_of_end(bodies, joint->a, &joint->frame_a, is_linear) +
                             inverse_mass_of_end(bodies, joint->b, &joint->frame_b, is_linear);
        float reached = minf(fabsf(row->speed), row->max_force * duration * inverse_mass);
        // Whatever the mass, a spring k with a damper c swings no faster than k / c.
        drive.frequency = maxf(drive.frequency,
                               minf(sqrtf(row->stiffness * inverse_mass), row->stiffness / (row->damping + FLT_MIN)));
        drive.frequency = maxf(drive.frequency, is_linear ? reached / joint->frame_a.size : reached);
        drive.force = maxf(drive.force, fabsf(row->force) / (is_linear ? 1 : joint->frame_a.size));
        drive.is_running |= row->speed != 0;
    }
    return drive;
}
