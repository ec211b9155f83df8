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

// The keys that set something come first, and key i has bit i of OperationItem.given.
static const SchemaKey set_keys[] = {
    POSE_KEYS(AT(body.pose), .no_default = true),
    {"velocity", &real_key, AT(body.velocity), "Of the centre of mass, in m/s.", VECTOR(SPEED_LIMIT),
     .no_default = true},
    {"angular_velocity", &real_key, AT(body.angular_velocity), "About world axes, in rad/s.", VECTOR(SPEED_LIMIT),
     .no_default = true},
    {"walk", &real_key, AT(body.walk), "The velocity [vx, vz] that a walker tries for.", .count = 2,
     RANGE(-WALK_LIMIT, WALK_LIMIT), .no_default = true},
    {"force", &real_key, AT(body.force), "A lasting force, in N.", VECTOR(FORCE_LIMIT), .no_default = true},
    {"torque", &real_key, AT(body.torque), "A lasting torque, in N·m.", VECTOR(FORCE_LIMIT), .no_default = true},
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

static bool check_body_keys(const OperationItem *item, const Application *application, carom_id id)
{
    carom_body_def def;
    carom_body_definition(application->simulation->physics, id, &def);
    if (item->given & CAROM_SET_WALK && def.motion != CAROM_MOTION_WALKER)
        return fail(application->error, CAROM_ERROR_INVALID, "walk", "can be set only on a walker");
    if (item->given & POSE &&
        !check_may_uproot(application->simulation, rights_of(application), id, "body", application->error))
        return false;
    return !(item->given & CAROM_SET_POSITION) ||
           check_in_bounds(application->simulation, item->set.body.pose.position, "position", application->error);
}

static bool check_joint_keys(const OperationItem *item, const Application *application, carom_id id)
{
    carom_joint_def def;
    carom_joint_definition(application->simulation->physics, id, &def);
    return def.type == CAROM_JOINT_HINGE || def.type == CAROM_JOINT_SLIDER ||
           fail(application->error, CAROM_ERROR_INVALID, item->given & GIVEN_MOTOR ? "motor" : "limits",
                "can be set only on a hinge or a slider");
}

// Makes every check of a set but that of its data. The keys' ranges lie within the core's, so the core accepts the
// rest.
static bool find_subject(const OperationItem *item, const Application *application, carom_id *id)
{
    return resolve_subject(item, application, id) &&
           (!(item->given & IN_PHYSICS) || check_body_keys(item, application, *id)) &&
           (!(item->given & OF_JOINTS) || check_joint_keys(item, application, *id));
}

static bool set_cannot_fail(const OperationItem *item, const Application *application)
{
    return find_subject(item, application, &(carom_id){0}) && is_within(item->set.body.velocity, SAFE_SPEED) &&
           item->set.data.size <= FREE_TEXT;
}

// Data of up to FREE_TEXT bytes is part of a thing's fixed footprint, so a full world still takes it.
static bool check_data_fits(const Application *application, const Entity *entity, SharedAsset *data)
{
    if (!data || data->data.size <= FREE_TEXT)
        return true;
    Simulation *simulation = application->simulation;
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
        return fail_over_limit(simulation, RESOURCE_REPEATS, repeats, "data", application->error);
    if (bytes <= bytes_before)
        return true;
    return bytes <= resource_limit(simulation, RESOURCE_BYTES)
               ? claim_size(application, bytes - bytes_before, "data")
               : fail_over_limit(simulation, RESOURCE_BYTES, bytes, "data", application->error);
}

static void set_data(Simulation *simulation, Entity *entity, SharedAsset *data)
{
    simulation->released_bytes += entity->data && entity->data != data ? entity->data->data.size : 0;
    entities_set_data(&simulation->entities, entity, data);
}

// Frames leave static bodies out, so the new pose of one goes into the `changed` notice.
static bool set_body(OperationItem *item, Application *application, carom_id id, uint32_t *to_notify)
{
    carom_world *physics = application->simulation->physics;
    if (carom_body_set(physics, id, item->given & IN_PHYSICS, &item->set.body, application->error) != CAROM_OK)
        return false;
    carom_body_def def;
    carom_body_definition(physics, id, &def);
    item->set.body.pose = def.pose;
    *to_notify |= def.motion == CAROM_MOTION_STATIC ? item->given & POSE : 0;
    return true;
}

static bool set_joint(OperationItem *item, Application *application, carom_id id)
{
    carom_joint_def def;
    carom_joint_definition(application->simulation->physics, id, &def);
    carom_motor *motor = &item->set.motor;
    motor->speed = isnan(motor->speed) ? def.motor.speed : motor->speed;
    motor->max_force = isnan(motor->max_force) ? def.motor.max_force : motor->max_force;
    bool drives = item->given & GIVEN_MOTOR, limits = item->given & GIVEN_LIMITS;
    return carom_joint_set(application->simulation->physics, id, drives ? motor : NULL,
                           limits ? &item->set.limits : NULL, application->error) == CAROM_OK;
}

static void notify_changes(const OperationItem *item, Application *application, carom_id id, uint32_t to_notify)
{
    Writer out;
    notice_begin(application->simulation, NOTICE_CHANGED, &out);
    write_integer(write_key(&out, "id"), id);
    for (unsigned i = 0; 1U << i <= GIVEN_LIMITS; i++) {
        const SchemaKey *key = &set_keys[i];
        if (to_notify & 1U << i)
            key->type->write(&(SchemaWriter){.out = write_key(&out, key->name)}, key, (const char *)item + key->offset);
    }
    notice_end(NOTICE_CHANGED, &(IdList){&id, 1, 1}, &out, application->outcome);
}

static bool apply_set(const OperationItem *given, Application *application)
{
    OperationItem item = *given; // is completed with the values that were really set, for the notice
    carom_id id = 0;
    uint32_t to_notify = item.given & ~(uint32_t)IN_FRAMES;
    if (!find_subject(&item, application, &id))
        return false;
    Simulation *simulation = application->simulation;
    Entity *entity = entities_find(&simulation->entities, id);
    SharedAsset *data = asset_of_data(tally_asset_source(&simulation->entities.tally), item.set.data);
    bool applied = check_data_fits(application, entity, data) &&
                   (!(item.given & IN_PHYSICS) || set_body(&item, application, id, &to_notify)) &&
                   (!(item.given & OF_JOINTS) || set_joint(&item, application, id));
    if (applied && item.given & GIVEN_COLOR)
        entity->label.color = item.set.color;
    if (applied && item.given & GIVEN_DATA)
        set_data(simulation, entity, data);
    if (applied && to_notify) {
        notify_changes(&item, application, id, to_notify);
        application->outcome->output += BODY_TEXT + item.set.data.size;
    }
    asset_release(data);
    return applied;
}

const OperationType set_operation = {
    {"set", "Changes a body, a joint or a soft body.", set_keys},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_set,
    .cannot_fail = set_cannot_fail,
    .start = start_set,
    .check = check_set,
};
