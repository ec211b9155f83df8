// Making, reading and steering joints.
#include "base/error.h"
#include "dynamics/joints/readings.h"
#include "math/screw.h"
#include "world/world.h"

static carom_status find_ends(const carom_world *world, const carom_joint_def *def, uint32_t *a, uint32_t *b,
                              carom_error *error)
{
    *a = find_body(world, def->a, "a", error);
    *b = def->b && *a != NONE ? find_body(world, def->b, "b", error) : NONE;
    if (*a == NONE || (def->b && *b == NONE))
        return CAROM_ERROR_NOT_FOUND;
    return *a == *b ? error_set(error, CAROM_ERROR_INVALID, "b", "must be another body than a") : CAROM_OK;
}

// Finds the body's side of the hinge that it turns on.
static bool find_hinge_frame(const carom_world *world, uint32_t body, const char *path, Pose *frame, carom_error *error)
{
    uint64_t first = UINT64_MAX;
    edges_each (at, &world->joints.edges, world->bodies.adjacency.items[body].first_joint) {
        const Joint *joint = &world->joints.records.items[at / 2];
        uint64_t rank = make_key(at % 2, joint->id);
        if (joint_type(joint) != CAROM_JOINT_HINGE || rank > first)
            continue;
        first = rank;
        *frame = at % 2 ? world->joints.settings.items[at / 2].frame_b : world->joints.settings.items[at / 2].frame_a;
    }
    return first != UINT64_MAX || fail(error, CAROM_ERROR_INVALID, path, "has no hinge; give it one before the gear");
}

carom_status carom_joint_place(const carom_world *world, carom_joint_def *def, carom_vector anchor_a,
                               carom_vector anchor_b, carom_vector axis, carom_error *error)
{
    uint32_t a, b;
    carom_status status = find_ends(world, def, &a, &b, error);
    if (status != CAROM_OK)
        return status;
    if (def->type == CAROM_JOINT_GEAR && b != NONE)
        return find_hinge_frame(world, a, "a", &def->frame_a, error) &&
                       find_hinge_frame(world, b, "b", &def->frame_b, error)
                   ? CAROM_OK
                   : CAROM_ERROR_INVALID;
    if (!check_vector(anchor_a, MAX_POSITION, "anchor", error) ||
        !check_vector(anchor_b, MAX_POSITION, "anchor_b", error) || !check_vector(axis, MAX_FORCE, "axis", error))
        return CAROM_ERROR_INVALID;
    if (dvec3_length_squared(axis) < 1e-24)
        return error_set(error, CAROM_ERROR_INVALID, "axis", "must not be zero");
    Dquat rotation = rotation_between(dvec3_axis(0), dvec3_unit(axis));
    def->frame_a = pose_relative(joint_end_pose(&world->bodies, a), (Pose){anchor_a, rotation});
    def->frame_b = pose_relative(joint_end_pose(&world->bodies, b), (Pose){anchor_b, rotation});
    return CAROM_OK;
}

carom_status carom_joint_place_cross(const carom_world *world, carom_joint_def *def, carom_vector anchor,
                                     carom_vector axis_a, carom_vector axis_b, carom_error *error)
{
    carom_joint_def placed = *def;
    carom_status status = carom_joint_place(world, &placed, anchor, anchor, axis_a, error);
    if (status != CAROM_OK || !check_vector(axis_b, MAX_FORCE, "axis_b", error))
        return status == CAROM_OK ? CAROM_ERROR_INVALID : status;
    Dvec3 seen = dquat_unrotate(rotation_between(dvec3_axis(0), dvec3_unit(axis_a)), axis_b);
    if (seen.y * seen.y + seen.z * seen.z <= 1e-12 * seen.x * seen.x)
        return error_set(error, CAROM_ERROR_INVALID, "axis_b", "must point across `axis`");
    Dquat turn = rotation_from_vector((Dvec3){arc_tangent(seen.z, seen.y), 0, 0});
    placed.frame_a.rotation = dquat_multiply(placed.frame_a.rotation, turn);
    placed.frame_b.rotation = dquat_multiply(placed.frame_b.rotation, turn);
    *def = placed;
    return CAROM_OK;
}

carom_status carom_joint_get(const carom_world *world, carom_id id, carom_joint_state *state, carom_error *error)
{
    uint32_t index = id_map_find(&world->ids, id, CAROM_KIND_JOINT);
    if (index == NONE)
        return error_set(error, CAROM_ERROR_NOT_FOUND, "joint", "there is no joint with the id %u", id);
    const Joint *joint = &world->joints.records.items[index];
    JointAxis axis = measure_joint_axis(&world->joints, &world->bodies, index, joint_type(joint));
    *state = (carom_joint_state){widen(joint->force), widen(joint->torque), axis.position, axis.speed};
    return CAROM_OK;
}

carom_status carom_joint_anchors(const carom_world *world, carom_id id, carom_vector *anchor_a, carom_vector *anchor_b,
                                 carom_vector *axis, carom_error *error)
{
    carom_joint_def def;
    uint32_t a, b;
    if (carom_joint_definition(world, id, &def) != CAROM_OK || find_ends(world, &def, &a, &b, NULL) != CAROM_OK)
        return error_set(error, CAROM_ERROR_NOT_FOUND, "joint", "there is no joint with the id %u", id);
    Pose frame = pose_multiply(joint_end_pose(&world->bodies, a), def.frame_a);
    *anchor_a = frame.position;
    *anchor_b = pose_apply(joint_end_pose(&world->bodies, b), def.frame_b.position);
    *axis = dquat_rotate(dquat_unit(frame.rotation), dvec3_axis(0));
    return CAROM_OK;
}

void refresh_joint(carom_world *world, uint32_t index, const carom_joint_def *def)
{
    uint32_t a = world->joints.records.items[index].a, b = world->joints.records.items[index].b;
    joint_define(&world->joints, &world->bodies, index, def);
    wake_body(&world->graph, a);
    wake_body(&world->graph, b);
    const Bitset *awake = &world->bodies.awake;
    bitset_put(&world->joints.awake, index, bitset_has(awake, a) || (b != NONE && bitset_has(awake, b)));
    review_joined(&world->graph, a, b);
}

typedef struct {
    carom_world *world;
    const carom_joint_def *def;
    uint32_t a, b;
    carom_error *error;
    carom_id id;
} JointRequest;

static carom_status create_joint(void *context)
{
    JointRequest *request = context;
    carom_world *world = request->world;
    const carom_joint_def *def = request->def;
    carom_status status = id_map_reserve(&world->ids, def->id, request->error);
    if (status != CAROM_OK)
        return status;
    uint32_t index = joints_add(&world->joints, &world->bodies, request->a, request->b);
    world->joints.records.items[index].id = request->id = id_map_add(&world->ids, def->id, CAROM_KIND_JOINT, index);
    refresh_joint(world, index, def);
    return CAROM_OK;
}

carom_id carom_joint_create(carom_world *world, const carom_joint_def *def, carom_error *error)
{
    JointRequest request = {.world = world, .def = def, .error = error};
    if (find_ends(world, def, &request.a, &request.b, error) == CAROM_OK && check_joint(def, error))
        guarded(create_joint, &request, error);
    return request.id;
}

// A joint of another type or between other bodies starts afresh. It gets its slot back, which is the last one freed.
static carom_status redefine_joint(void *context)
{
    const JointRequest *request = context;
    carom_world *world = request->world;
    uint32_t index = id_map_find(&world->ids, request->def->id, CAROM_KIND_JOINT);
    Joint old = world->joints.records.items[index];
    if (old.a != request->a || old.b != request->b || joint_type(&old) != request->def->type) {
        wake_body(&world->graph, old.a);
        wake_body(&world->graph, old.b);
        joints_remove(&world->joints, &world->bodies, index);
        review_joined(&world->graph, old.a, old.b);
        uint32_t again = joints_add(&world->joints, &world->bodies, request->a, request->b);
        assert(again == index);
        world->joints.records.items[again].id = old.id;
    }
    refresh_joint(world, index, request->def);
    return CAROM_OK;
}

carom_status carom_joint_redefine(carom_world *world, const carom_joint_def *def, carom_error *error)
{
    if (id_map_find(&world->ids, def->id, CAROM_KIND_JOINT) == NONE)
        return error_set(error, CAROM_ERROR_NOT_FOUND, "joint", "there is no joint with the id %u", def->id);
    JointRequest request = {.world = world, .def = def, .error = error};
    carom_status status = find_ends(world, def, &request.a, &request.b, error);
    if (status != CAROM_OK)
        return status;
    return check_joint(def, error) ? guarded(redefine_joint, &request, error) : CAROM_ERROR_INVALID;
}

carom_status carom_joint_definition(const carom_world *world, carom_id id, carom_joint_def *def)
{
    uint32_t index = id_map_find(&world->ids, id, CAROM_KIND_JOINT);
    if (index == NONE)
        return CAROM_ERROR_NOT_FOUND;
    *def = joint_definition(&world->joints, &world->bodies, index);
    return CAROM_OK;
}

typedef struct {
    carom_world *world;
    uint32_t index;
    const carom_motor *motor;
    const carom_limits *limits;
} JointChange;

static carom_status change_joint(void *context)
{
    const JointChange *change = context;
    carom_world *world = change->world;
    joint_set_drive(&world->joints, change->index, change->motor, change->limits);
    wake_body(&world->graph, world->joints.records.items[change->index].a);
    wake_body(&world->graph, world->joints.records.items[change->index].b);
    return CAROM_OK;
}

carom_status carom_joint_set(carom_world *world, carom_id id, const carom_motor *motor, const carom_limits *limits,
                             carom_error *error)
{
    uint32_t index = id_map_find(&world->ids, id, CAROM_KIND_JOINT);
    if (index == NONE)
        return error_set(error, CAROM_ERROR_NOT_FOUND, "joint", "there is no joint with the id %u", id);
    if (!check_drive(joint_type(&world->joints.records.items[index]), motor, limits, error))
        return CAROM_ERROR_INVALID;
    return guarded(change_joint, &(JointChange){world, index, motor, limits}, error);
}
