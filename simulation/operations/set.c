// The operation `set`.
#include "simulation/operations/operation_table.h"
#include "simulation/scene/footprint.h"
#include "simulation/state/capacity.h"
#include "simulation/state/notices.h"
#include "simulation/state/permission.h"

enum {
    POSE = CAROM_SET_POSITION | CAROM_SET_ROTATION,
    IN_FRAMES = POSE | CAROM_SET_VELOCITY | CAROM_SET_ANGULAR_VELOCITY,
    IN_PHYSICS = GIVEN_COLOR - 1,
    OF_LABELS = GIVEN_COLOR | GIVEN_DATA,
    OF_JOINTS = GIVEN_MOTOR | GIVEN_LIMITS,
};

#define AT(member) OPERATION_AT(set.member)

// Those that set something come first, in the order of their bits in `given`.
static const SchemaKey set_keys[] = {
    POSE_KEYS(AT(body.pose), .no_default = true),
    {"velocity", &real_key, AT(body.velocity), "Of the centre of mass, in m/s.", VECTOR(FASTEST), .no_default = true},
    {"angular_velocity", &real_key, AT(body.angular_velocity), "About world axes, in rad/s.", VECTOR(FASTEST),
     .no_default = true},
    {"walk", &real_key, AT(body.walk), "The velocity [vx, vz] that a walker tries for.", .count = 2, RANGE(-1000, 1000),
     .no_default = true},
    {"force", &real_key, AT(body.force), "A lasting force, in N.", VECTOR(STRONGEST), .no_default = true},
    {"torque", &real_key, AT(body.torque), "A lasting torque, in N·m.", VECTOR(STRONGEST), .no_default = true},
    {"color", &color_key, AT(color), .help = "As \"#rrggbb\"."},
    {"data", &data_key, AT(data), .help = "Any small value; null removes it."},
    {"motor", &motor_key, AT(motor), .help = "A joint's motor; what is left out stays, and null turns it off."},
    {"limits", &limits_key, AT(limits), .help = "A joint's [low, high]; null frees it."},
    BODY_KEY,
    JOINT_KEY,
    SOFT_KEY,
    {0},
};

static void start_set(OperationItem *item)
{
    item->set.body = carom_body_defaults();
}

static bool check_set(SchemaReader *in, Value *map, OperationItem *item)
{
    if (!check_one_subject(in, map, item))
        return false;
    uint32_t allowed =
        OF_LABELS | (value_get(map, "body") ? IN_PHYSICS : 0) | (value_get(map, "joint") ? OF_JOINTS : 0);
    for (unsigned i = 0; 1U << i <= GIVEN_LIMITS; i++)
        if (item->given & ~allowed & 1U << i)
            return fail(in->error, CAROM_ERROR_INVALID, set_keys[i].name, "can be set only with \"%s\"",
                        1U << i & OF_JOINTS ? "joint" : "body");
    return true;
}

static bool suits_body(const OperationItem *item, const Application *call, carom_id id)
{
    carom_body_def def;
    carom_body_definition(call->world->physics, id, &def);
    if (item->given & CAROM_SET_WALK && def.motion != CAROM_MOTION_WALKER)
        return fail(call->error, CAROM_ERROR_INVALID, "walk", "can be set only on a walker");
    if (item->given & POSE && !check_may_uproot(call->world, rights_of(call), id, "body", call->error))
        return false;
    return !(item->given & CAROM_SET_POSITION) ||
           check_in_bounds(call->world, item->set.body.pose.position, "position", call->error);
}

static bool suits_joint(const OperationItem *item, const Application *call, carom_id id)
{
    carom_joint_def def;
    carom_joint_definition(call->world->physics, id, &def);
    return def.type == CAROM_JOINT_HINGE || def.type == CAROM_JOINT_SLIDER ||
           fail(call->error, CAROM_ERROR_INVALID, item->given & GIVEN_MOTOR ? "motor" : "limits",
                "can be set only on a hinge or a slider");
}

// The ranges of the keys lie within the core's, so it refuses nothing that passes here.
static bool find_subject(const OperationItem *item, const Application *call, carom_id *id)
{
    return resolve_subject(item, call, id) && (!(item->given & IN_PHYSICS) || suits_body(item, call, *id)) &&
           (!(item->given & OF_JOINTS) || suits_joint(item, call, *id));
}

static bool set_is_sure(const OperationItem *item, const Application *call)
{
    return find_subject(item, call, &(carom_id){0}) && is_within(item->set.body.velocity, GENTLE_SPEED) &&
           item->set.data.size <= FREE_TEXT;
}

// Data of up to FREE_TEXT bytes is part of a thing's fixed footprint, so a full world still takes it.
static bool check_data_fits(const Application *call, const Entity *entity, SharedAsset *data)
{
    if (!data || data->data.size <= FREE_TEXT)
        return true;
    Simulation *simulation = call->world;
    Tally *tally = &simulation->entities.tally;
    uint64_t repeats_before = resource_usage(simulation, RESOURCE_REPEATS);
    uint64_t bytes_before = resource_usage(simulation, RESOURCE_BYTES);
    Entity changed = *entity;
    changed.data = data;
    tally_add(tally, &changed);
    tally_remove(tally, entity);
    uint64_t repeats = resource_usage(simulation, RESOURCE_REPEATS), bytes = resource_usage(simulation, RESOURCE_BYTES);
    tally_add(tally, entity);
    tally_remove(tally, &changed);

    if (repeats > repeats_before && repeats > resource_limit(simulation, RESOURCE_REPEATS))
        return fail_over_limit(simulation, RESOURCE_REPEATS, repeats, "data", call->error);
    if (bytes <= bytes_before)
        return true;
    return bytes <= resource_limit(simulation, RESOURCE_BYTES)
               ? claim_size(call, bytes - bytes_before, "data")
               : fail_over_limit(simulation, RESOURCE_BYTES, bytes, "data", call->error);
}

static void set_data(Simulation *simulation, Entity *entity, SharedAsset *data)
{
    simulation->released_bytes += entity->data && entity->data != data ? entity->data->data.size : 0;
    entities_set_data(&simulation->entities, entity, data);
}

// Frames leave static bodies out, so their poses are told.
static bool set_body(OperationItem *item, Application *call, carom_id id, uint32_t *to_tell)
{
    carom_world *physics = call->world->physics;
    if (carom_body_set(physics, id, item->given & IN_PHYSICS, &item->set.body, call->error) != CAROM_OK)
        return false;
    carom_body_def def;
    carom_body_definition(physics, id, &def);
    item->set.body.pose = def.pose;
    *to_tell |= def.motion == CAROM_MOTION_STATIC ? item->given & POSE : 0;
    return true;
}

static bool set_joint(OperationItem *item, Application *call, carom_id id)
{
    carom_joint_def def;
    carom_joint_definition(call->world->physics, id, &def);
    carom_motor *motor = &item->set.motor;
    motor->speed = isnan(motor->speed) ? def.motor.speed : motor->speed;
    motor->max_force = isnan(motor->max_force) ? def.motor.max_force : motor->max_force;
    bool drives = item->given & GIVEN_MOTOR, limits = item->given & GIVEN_LIMITS;
    return carom_joint_set(call->world->physics, id, drives ? motor : NULL, limits ? &item->set.limits : NULL,
                           call->error) == CAROM_OK;
}

static void tell_changes(const OperationItem *item, Application *call, carom_id id, uint32_t to_tell)
{
    Writer out;
    notice_begin(call->world, NOTICE_CHANGED, &out);
    write_integer(write_key(&out, "id"), id);
    for (unsigned i = 0; 1U << i <= GIVEN_LIMITS; i++) {
        const SchemaKey *key = &set_keys[i];
        if (to_tell & 1U << i)
            key->type->write(&(SchemaWriter){.out = write_key(&out, key->name)}, key, (const char *)item + key->offset);
    }
    notice_end(NOTICE_CHANGED, &(IdList){&id, 1, 1}, &out, call->result);
}

static bool apply_set(const OperationItem *asked, Application *call)
{
    OperationItem item = *asked; // becomes what was set in the end
    carom_id id = 0;
    uint32_t to_tell = item.given & ~(uint32_t)IN_FRAMES;
    if (!find_subject(&item, call, &id))
        return false;
    Simulation *simulation = call->world;
    Entity *entity = entities_find(&simulation->entities, id);
    SharedAsset *data = asset_of_data(tally_asset_source(&simulation->entities.tally), item.set.data);
    bool applied = check_data_fits(call, entity, data) &&
                   (!(item.given & IN_PHYSICS) || set_body(&item, call, id, &to_tell)) &&
                   (!(item.given & OF_JOINTS) || set_joint(&item, call, id));
    if (applied && item.given & GIVEN_COLOR)
        entity->label.color = item.set.color;
    if (applied && item.given & GIVEN_DATA)
        set_data(simulation, entity, data);
    if (applied && to_tell) {
        tell_changes(&item, call, id, to_tell);
        call->result->output += BODY_TEXT + item.set.data.size;
    }
    asset_release(data);
    return applied;
}

const OperationType set_operation = {
    {"set", "Changes a body, a joint or a soft body.", set_keys},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_set,
    .is_sure = set_is_sure,
    .start = start_set,
    .check = check_set,
};
