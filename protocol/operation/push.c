// The operations that push and pull: `impulse`, `grab`, `drag` and `release`.
#include "protocol/operation/operation_form.h"

#define AT(member) OPERATION_AT(push.member)

static bool apply_impulse(const operation_item *item, application *call)
{
    carom_id id = 0;
    carom_error error;
    const carom_vector *point = item->given & GIVEN_POINT ? &item->push.point : NULL;
    return resolve_subject(item, call, &id) &&
           accepted(carom_body_impulse(call->world->physics, id, item->push.impulse, point, &error), &error, call);
}

static bool impulse_is_sure(const operation_item *item, const application *call)
{
    carom_id id = 0;
    carom_body_state state;
    return !(item->given & GIVEN_POINT) && resolve_subject(item, call, &id) &&
           carom_body_get(call->world->physics, id, &state) == CAROM_OK && state.mass > 0 &&
           is_within(item->push.impulse, GENTLE_SPEED * state.mass) && is_within(state.velocity, GENTLE_SPEED) &&
           is_within(state.angular_velocity, GENTLE_SPEED);
}

const operation_type impulse_operation = {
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

static bool check_grab(form_reader *in, value *map, operation_item *item)
{
    if (reference_is_given(item->soft) && !(item->given & GIVEN_POINT))
        return refuse(in->why, PROBLEM_INVALID, "point", "is missing; give where the soft body is held");
    return require_one_of(in, map, (const char *const[]){"body", "soft", NULL});
}

static bool apply_grab(const operation_item *item, application *call)
{
    simulation *world = call->world;
    hold grip = {call->sender.client, .target = item->push.point};
    if (!resolve_subject(item, call, &grip.id))
        return false;
    carom_body_state state;
    if (!(item->given & GIVEN_POINT) && carom_body_get(world->physics, grip.id, &state) == CAROM_OK)
        grip.target = state.pose.position;
    carom_error error;
    if (!check_in_bounds(world, grip.target, "point", call->why) ||
        !accepted(carom_world_grab(world->physics, grip.client, grip.id, grip.target, &error), &error, call))
        return false;
    hold *slot = find_hold(world, grip.client);
    *(slot ? slot : list_add(&world->holds)) = grip;
    return true;
}

const operation_type grab_operation = {
    {"grab", "Takes hold of a body or a soft body, in place of any other.",
     KEYS(BODY_KEY, SOFT_KEY,
          {"point", &real_key, AT(point), "Where; by default, a body's position.", VECTOR(FARTHEST),
           .no_default = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_grab,
    .check = check_grab,
};

static bool apply_drag(const operation_item *item, application *call)
{
    hold *grip = find_hold(call->world, call->sender.client);
    if (!check_in_bounds(call->world, item->push.point, "target", call->why))
        return false;
    if (!grip || carom_world_drag(call->world->physics, grip->client, item->push.point, NULL) != CAROM_OK)
        return refuse(call->why, PROBLEM_CONFLICT, "", "nothing is held; grab something first");
    grip->target = item->push.point;
    return true;
}

const operation_type drag_operation = {
    {"drag", "Pulls the held point towards a target.",
     KEYS({"target", &real_key, AT(point), "In world coordinates.", VECTOR(FARTHEST), .required = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_drag,
};

static bool apply_release(const operation_item *item, application *call)
{
    (void)item;
    release_hold(call->world, call->sender.client);
    return true;
}

const operation_type release_operation = {
    {"release", "Lets go.", NULL},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_release,
};
