// Making, reading and steering joints.
#include "base/error.h"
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

carom_status carom_joint_place(const carom_world *world, carom_joint_def *def, carom_vector anchor_a,
                               carom_vector anchor_b, carom_vector axis, carom_error *error)
{
    uint32_t a, b;
    carom_status status = find_ends(world, def, &a, &b, error);
    if (status != CAROM_OK)
        return status;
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
    joint_define(&world->joints, &world->bodies, index, def);
    wake_body(&world->graph, request->a);
    wake_body(&world->graph, request->b);
    const Bitset *awake = &world->bodies.awake;
    bitset_put(&world->joints.awake, index,
               bitset_has(awake, request->a) || (request->b != NONE && bitset_has(awake, request->b)));
    review_joined(&world->graph, request->a, request->b);
    return CAROM_OK;
}

carom_id carom_joint_create(carom_world *world, const carom_joint_def *def, carom_error *error)
{
    JointRequest request = {.world = world, .def = def, .error = error};
    if (find_ends(world, def, &request.a, &request.b, error) == CAROM_OK && check_joint(def, error))
        guarded(create_joint, &request, error);
    return request.id;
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
