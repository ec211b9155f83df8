// The operations that push and pull: `impulse`, `grab`, `drag` and `release`.
#include "simulation/operations/operation_table.h"

#define AT(member) OPERATION_AT(push.member)

static bool apply_impulse(const OperationItem *item, Application *call)
{
    carom_id id = 0;
    const carom_vector *point = item->given & GIVEN_POINT ? &item->push.point : NULL;
    return resolve_subject(item, call, &id) &&
           carom_body_impulse(call->world->physics, id, item->push.impulse, point, call->error) == CAROM_OK;
}

static bool impulse_is_sure(const OperationItem *item, const Application *call)
{
    carom_id id = 0;
    carom_body_state state;
    return !(item->given & GIVEN_POINT) && resolve_subject(item, call, &id) &&
           carom_body_get(call->world->physics, id, &state) == CAROM_OK && state.mass > 0 &&
           is_within(item->push.impulse, GENTLE_SPEED * state.mass) && is_within(state.velocity, GENTLE_SPEED) &&
           is_within(state.angular_velocity, GENTLE_SPEED);
}

const OperationType impulse_operation = {
    {"impulse", "Strikes a body.",
     KEYS({"body", &reference_key, OPERATION_AT(body), "A body's name or id.", .required = true},
          {"impulse", &real_key, AT(impulse), "In N·s.", VECTOR(STRONGEST), .required = true},
          {"point", &real_key, AT(point), "Where; by default, the centre of mass.", VECTOR(FARTHEST),
           .no_default = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_impulse,
    .is_sure = impulse_is_sure,
};

static bool check_grab(SchemaReader *in, Value *map, OperationItem *item)
{
    if (reference_is_given(item->soft) && !(item->given & GIVEN_POINT))
        return fail(in->error, CAROM_ERROR_INVALID, "point", "is missing; give where the soft body is held");
    return require_one_of(in, map, (const char *const[]){"body", "soft", NULL});
}

static bool apply_grab(const OperationItem *item, Application *call)
{
    Simulation *simulation = call->world;
    Hold hold = {call->sender.client, .target = item->push.point};
    if (!resolve_subject(item, call, &hold.id))
        return false;
    carom_body_state state;
    if (!(item->given & GIVEN_POINT) && carom_body_get(simulation->physics, hold.id, &state) == CAROM_OK)
        hold.target = state.pose.position;
    if (!check_in_bounds(simulation, hold.target, "point", call->error) ||
        carom_world_grab(simulation->physics, hold.client, hold.id, hold.target, call->error) != CAROM_OK)
        return false;
    Hold *slot = find_hold(simulation, hold.client);
    *(slot ? slot : array_add(&simulation->holds)) = hold;
    return true;
}

const OperationType grab_operation = {
    {"grab", "Takes hold of a body or a soft body, in place of any other.",
     KEYS(BODY_KEY, SOFT_KEY,
          {"point", &real_key, AT(point), "Where; by default, a body's position.", VECTOR(FARTHEST),
           .no_default = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_grab,
    .check = check_grab,
};

static bool apply_drag(const OperationItem *item, Application *call)
{
    Hold *hold = find_hold(call->world, call->sender.client);
    if (!check_in_bounds(call->world, item->push.point, "target", call->error))
        return false;
    if (!hold || carom_world_drag(call->world->physics, hold->client, item->push.point, NULL) != CAROM_OK)
        return fail(call->error, CAROM_ERROR_CONFLICT, "", "nothing is held; grab something first");
    hold->target = item->push.point;
    return true;
}

const OperationType drag_operation = {
    {"drag", "Pulls the held point towards a target.",
     KEYS({"target", &real_key, AT(point), "In world coordinates.", VECTOR(FARTHEST), .required = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_drag,
};

static bool apply_release(const OperationItem *item, Application *call)
{
    (void)item;
    release_hold(call->world, call->sender.client);
    return true;
}

const OperationType release_operation = {
    {"release", "Lets go.", NULL},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_release,
};
