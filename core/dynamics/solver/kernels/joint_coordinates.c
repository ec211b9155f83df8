// The coordinates of each type of joint: their values and Jacobians. They measure a against b.
#include "dynamics/solver/kernels/mechanism_block.h"

typedef struct {
    Wide3 arm_a, arm_b; // from each centre to its anchor
    Wide3 gap;          // from b's anchor to a's
    WideQuat frame_a, frame_b;
    const WidePose *poses[2];
} JointGeometry;

// A unit force on the coordinate is a force or a torque of `direction` on a, and its opposite on b.
typedef struct {
    Wide value;
    Wide3 direction;
} Coordinate;

KERNEL JointGeometry measure_joint(const MechanismJoint *joint, const WidePose *a, const WidePose *b)
{
    Wide3 arm_a = wide_quat_rotate(a->rotation, joint->anchors[0]),
          arm_b = wide_quat_rotate(b->rotation, joint->anchors[1]);
    Wide3 gap = wide3_sub(wide3_sub(wide3_sub(arm_a, arm_b), joint->offset), wide3_sub(b->moved, a->moved));
    return (JointGeometry){arm_a,
                           arm_b,
                           gap,
                           wide_quat_multiply(a->rotation, joint->frames[0]),
                           wide_quat_multiply(b->rotation, joint->frames[1]),
                           {a, b}};
}

KERNEL Coordinate gap_along(const JointGeometry *geometry, Wide3 direction)
{
    return (Coordinate){wide3_dot(geometry->gap, direction), direction};
}

KERNEL void point_coordinates(const JointGeometry *geometry, Coordinate *three)
{
    three[0] = (Coordinate){geometry->gap.x, wide3_axis(0)};
    three[1] = (Coordinate){geometry->gap.y, wide3_axis(1)};
    three[2] = (Coordinate){geometry->gap.z, wide3_axis(2)};
}

// a's frame in b's.
KERNEL WideQuat relative_rotation(const JointGeometry *geometry)
{
    return wide_quat_multiply(wide_quat_inverse(geometry->frame_b), geometry->frame_a);
}

KERNEL void rotation_coordinates(const JointGeometry *geometry, WideMat3 axes_b, Coordinate *three)
{
    WideQuat relative = relative_rotation(geometry);
    Wide3 error = wide3_scale(relative.vector, wide_flip(wide_splat(2), relative.w));
    three[0] = (Coordinate){error.x, axes_b.x};
    three[1] = (Coordinate){error.y, axes_b.y};
    three[2] = (Coordinate){error.z, axes_b.z};
}

KERNEL Coordinate right_angle(Wide3 of_a, Wide3 of_b)
{
    return (Coordinate){wide3_dot(of_a, of_b), wide3_cross(of_a, of_b)};
}

// The angle about the frames' x axes. Of the angles that differ by whole turns, it takes the one nearest `last`.
KERNEL Coordinate twist(const JointGeometry *geometry, Wide3 axis_a, Wide3 axis_b, Wide last)
{
    const float full_circle = 6.28318531f;
    WideQuat relative = relative_rotation(geometry);
    Wide within_turns = 2 * wide_arc_tangent(relative.vector.x, relative.w);
    Wide alignment = wide_max(1 + wide3_dot(axis_a, axis_b), wide_splat(MIN_TWIST_ALIGNMENT));
    return (Coordinate){within_turns + full_circle * wide_round((last - within_turns) * (1 / full_circle)),
                        wide3_scale(wide3_add(axis_a, axis_b), 1 / alignment)};
}

KERNEL Coordinate swing(Wide3 axis_a, Wide3 axis_b)
{
    Wide3 across = wide3_cross(axis_b, axis_a);
    return (Coordinate){wide_arc_tangent(wide3_length(across), wide3_dot(axis_a, axis_b)), wide3_unit(across)};
}

// The rotation vector from the target to a's frame, in b's axes. A spring on it pulls the shortest way.
KERNEL void target_coordinates(const JointGeometry *geometry, WideQuat target, WideMat3 axes_b, Coordinate *three)
{
    WideQuat error = wide_quat_multiply(geometry->frame_a, wide_quat_inverse(target));
    Wide angle = 2 * wide_arc_tangent(wide3_length(error.vector), wide_abs(error.w));
    Wide3 turn = wide3_scale(wide3_unit(error.vector), wide_flip(angle, error.w));
    three[0] = (Coordinate){wide3_dot(turn, axes_b.x), axes_b.x};
    three[1] = (Coordinate){wide3_dot(turn, axes_b.y), axes_b.y};
    three[2] = (Coordinate){wide3_dot(turn, axes_b.z), axes_b.z};
}

// From a pulley to its anchor.
KERNEL Wide3 rope_of(const MechanismJoint *joint, const JointGeometry *geometry, int side)
{
    return wide3_sub(wide3_add(geometry->poses[side]->moved, side ? geometry->arm_b : geometry->arm_a),
                     joint->pulleys[side]);
}

// Anchors that coincide have no direction between them, so they are parted along y.
KERNEL Coordinate distance(const JointGeometry *geometry)
{
    return gap_along(geometry, wide3_unit((Wide3){geometry->gap.x, geometry->gap.y + 1e-15f, geometry->gap.z}));
}

// The locked coordinates come first, and then the axis: see dynamics/joints/rows.c. `angle` counts whole turns, and is
// NULL if only the rows' coordinates are wanted.
static void find_coordinates(const JointLayout *layout, const MechanismJoint *joint, const JointGeometry *geometry,
                             Wide *angle, Coordinate *coordinates)
{
    Wide last_angle = joint->angle;
    WideMat3 axes_b = wide_quat_axes(geometry->frame_b);
    Wide3 axis_a = wide_quat_axes(geometry->frame_a).x;
    switch (layout->type) {
    case CAROM_JOINT_FIXED:
        point_coordinates(geometry, coordinates);
        rotation_coordinates(geometry, axes_b, coordinates + 3);
        break;
    case CAROM_JOINT_BALL:
        point_coordinates(geometry, coordinates);
        if (layout->row_count == 3)
            break;
        coordinates[BALL_TWIST] = twist(geometry, axis_a, axes_b.x, last_angle);
        coordinates[BALL_SWING] = swing(axis_a, axes_b.x);
        if (has_ball_drives(layout))
            target_coordinates(geometry, wide_quat_multiply(geometry->poses[1]->rotation, joint->target), axes_b,
                               coordinates + BALL_ROTATION);
        if (angle)
            *angle = coordinates[BALL_TWIST].value;
        break;
    case CAROM_JOINT_HINGE:
        point_coordinates(geometry, coordinates);
        coordinates[3] = right_angle(axis_a, axes_b.y);
        coordinates[4] = right_angle(axis_a, axes_b.z);
        if (angle || layout->row_count > 5)
            coordinates[5] = twist(geometry, axis_a, axes_b.x, last_angle);
        if (angle)
            *angle = coordinates[5].value;
        break;
    case CAROM_JOINT_SLIDER:
        coordinates[0] = gap_along(geometry, axes_b.y);
        coordinates[1] = gap_along(geometry, axes_b.z);
        rotation_coordinates(geometry, axes_b, coordinates + 2);
        coordinates[5] = gap_along(geometry, axes_b.x);
        break;
    case CAROM_JOINT_UNIVERSAL: // friction needs only the rates of its two angles
        point_coordinates(geometry, coordinates);
        coordinates[3] = right_angle(axis_a, axes_b.y);
        coordinates[4] = (Coordinate){.direction = axis_a};
        coordinates[5] = (Coordinate){.direction = axes_b.y};
        break;
    case CAROM_JOINT_GEAR: // it holds a rate, and has no position to return to
        coordinates[0] = (Coordinate){.direction = wide3_scale(axis_a, -joint->ratio)};
        break;
    case CAROM_JOINT_PULLEY: {
        Wide3 rope = rope_of(joint, geometry, 0);
        coordinates[0] = (Coordinate){wide3_length(rope) + joint->ratio * wide3_length(rope_of(joint, geometry, 1)),
                                      wide3_unit(rope)};
        break;
    }
    default:
        assert(layout->type == CAROM_JOINT_DISTANCE);
        coordinates[0] = distance(geometry);
    }
}

KERNEL Wide trace_of_square(WideSymmetric m)
{
    return m.xx * m.xx + m.yy * m.yy + m.zz * m.zz + 2 * (m.xy * m.xy + m.yz * m.yz + m.zx * m.zx);
}

// |r| times the mean inverse moment of inertia about the two axes across r.
KERNEL Wide lever_of(const MechanismBody *body, Wide3 arm)
{
    Wide3 along = wide_symmetric_apply(body->inverse_root, arm);
    Wide length = wide3_length(arm);
    return wide_positive(trace_of_square(body->inverse_root) * length -
                         wide3_dot(along, along) * wide_inverse(length)) /
           2;
}

// What a unit impulse on a row does to one body.
typedef struct {
    Wide3 force, torque; // about its centre
} Wrench;

KERNEL Wrench force_at(Wide3 arm, Wide3 force)
{
    return (Wrench){force, wide3_cross(arm, force)};
}

// The teeth put equal and opposite wrenches on the gears, so the row takes no notice of how their mount moves. Of those
// that give Ċ = ω_b - ratio ω_a, this is the least: the torque α n_a + β n_b about a's anchor, and a force along u, the
// velocity of that anchor as b turns about n_b. Gears on one line have no such wrench, and bear on the world instead.
static void mesh_gears(const MechanismJoint *joint, const JointGeometry *geometry, Wrench wrenches[2])
{
    Wide3 axis_a = wide_quat_axes(geometry->frame_a).x, axis_b = wide_quat_axes(geometry->frame_b).x;
    Wide3 sweep = wide3_scale(wide3_cross(axis_b, geometry->gap), 1 / joint->size);
    Wide cosine = wide3_dot(axis_a, axis_b), skew = 1 - cosine * cosine + wide3_dot(sweep, sweep);
    WideMask meshes = skew > MIN_GEAR_SKEW;
    Wide beta = (1 - joint->ratio * cosine) / wide_max(skew, wide_splat(MIN_GEAR_SKEW));
    Wide3 torque = wide3_add_scaled(wide3_scale(axis_a, joint->ratio - beta * cosine), axis_b, beta);
    Wide3 force = wide3_scale(sweep, wide_if(meshes, beta / joint->size));
    wrenches[0] = force_at(geometry->arm_a, wide3_negate(force));
    wrenches[1] = force_at(wide3_add(geometry->arm_b, geometry->gap), force);
    wrenches[0].torque = wide3_sub(wrenches[0].torque, wide3_select(meshes, torque, wide3_scale(axis_a, joint->ratio)));
    wrenches[1].torque = wide3_add(wrenches[1].torque, wide3_select(meshes, torque, axis_b));
}

KERNEL void fill_row(MechanismRow *row, const TopologyJoint *joint, const MechanismBody *bodies,
                     const Wrench wrenches[2], bool is_linear)
{
    Wide inverse_mass = {0}, unlocked = {0};
    unrolled_for (int side = 0; side < 2; side++) {
        const MechanismBody *body = &bodies[joint->bodies[side]];
        Wide3 direction = wrenches[side].force, spin = wide_symmetric_apply(body->inverse_root, wrenches[side].torque);
        row->jacobians[side].spin = spin;
        if (is_linear)
            row->jacobians[side].linear = direction;
        if (!joint->is_movable[side])
            continue;
        inverse_mass += wide3_dot(spin, spin);
        if (is_linear) {
            inverse_mass += wide3_dot(wide3_multiply(body->inverse_mass, direction), direction);
            unlocked += LOCKED_LINEAR_EPSILON * (body->inverse_mass.x + body->inverse_mass.y + body->inverse_mass.z);
        } else {
            Wide trace = body->inverse_root.xx + body->inverse_root.yy + body->inverse_root.zz;
            unlocked += LOCKED_ANGULAR_EPSILON * trace * trace;
        }
    }
    row->inverse_mass = wide_if(inverse_mass > unlocked, inverse_mass);
}

void PER_SET(linearize_joints)(const MechanismBlock *block)
{
    joints_each (joint, block) {
        MechanismJoint *data = data_of(block, joint);
        const MechanismBody *a = &block->bodies[joint->bodies[0]], *b = &block->bodies[joint->bodies[1]];
        JointGeometry geometry = measure_joint(data, &a->pose, &b->pose);
        Coordinate coordinates[MAX_JOINT_COORDINATES];
        find_coordinates(&joint->layout, data, &geometry, &data->angle, coordinates);
        // A slider's axes turn with b, so b feels its forces at a's anchor.
        Wide3 arms[2] = {geometry.arm_a, joint->layout.type == CAROM_JOINT_SLIDER
                                             ? wide3_add(geometry.arm_b, geometry.gap)
                                             : geometry.arm_b};
        for (uint32_t i = 0; i < joint->layout.row_count; i++) {
            MechanismRow *row = &block->rows[joint->first_row + i];
            const Coordinate *coordinate = &coordinates[joint->layout.rows[i].coordinate];
            Wide3 on_a = row->direction = coordinate->direction, on_b = wide3_negate(on_a);
            row->value = coordinate->value;
            if (!row_is_linear(&joint->layout, i)) {
                fill_row(row, joint, block->bodies, (Wrench[]){{.torque = on_a}, {.torque = on_b}}, false);
                continue;
            }
            if (joint->layout.type == CAROM_JOINT_PULLEY)
                on_b = wide3_scale(wide3_unit(rope_of(data, &geometry, 1)), data->ratio);
            Wrench wrenches[2] = {force_at(arms[0], on_a), force_at(arms[1], on_b)};
            if (joint->layout.type == CAROM_JOINT_GEAR)
                mesh_gears(data, &geometry, wrenches);
            fill_row(row, joint, block->bodies, wrenches, true);
        }
        for (MechanismRow *row = block->rows + joint->first_row;
             row < block->rows + joint->first_row + joint->equations; row++) {
            row->is_active = row->inverse_mass > 0;
            row->softness = wide_select(row->is_active, softness_of(block, ROLE_LOCK, row), wide_splat(INACTIVE));
        }
        if (block->topology->is_split)
            continue;
        data->levers[0] = lever_of(a, arms[0]);
        data->levers[1] = lever_of(b, arms[1]);
        data->inverse_span = joint->layout.type == CAROM_JOINT_DISTANCE
                                 ? 1 / wide_max(coordinates[0].value, data->size / 16)
                                 : (Wide){0};
    }
    block->header->assembled_rows = 0;
}

void PER_SET(predict_joints)(const MechanismBlock *block)
{
    joints_each (joint, block) {
        const MechanismJoint *data = data_of(block, joint);
        JointGeometry geometry =
            measure_joint(data, &block->bodies[joint->bodies[0]].predicted, &block->bodies[joint->bodies[1]].predicted);
        Coordinate coordinates[MAX_JOINT_COORDINATES];
        find_coordinates(&joint->layout, data, &geometry, NULL, coordinates);
        for (uint32_t i = 0; i < joint->layout.row_count; i++)
            block->rows[joint->first_row + i].step = coordinates[joint->layout.rows[i].coordinate].value;
    }
}
