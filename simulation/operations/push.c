// The operations that push and pull: `impulse`, `explode`, `grab`, `drag` and `release`.
#include "simulation/operations/operation_table.h"
#include "simulation/state/permission.h"

#define AT(member) OPERATION_AT(push.member)

static bool apply_impulse(const OperationItem *item, Application *application)
{
    carom_id id = 0;
    const carom_vector *point = item->given & GIVEN_POINT ? &item->push.point : NULL;
    return resolve_subject(item, application, &id) &&
           carom_body_push(application->simulation->physics, id, item->push.impulse, point, item->push.angular,
                           application->error) == CAROM_OK;
}

static bool impulse_cannot_fail(const OperationItem *item, const Application *application)
{
    carom_id id = 0;
    carom_body_state state;
    return !(item->given & GIVEN_POINT) && is_within(item->push.angular, 0) &&
           resolve_subject(item, application, &id) &&
           carom_body_get(application->simulation->physics, id, &state) == CAROM_OK && state.mass > 0 &&
           is_within(item->push.impulse, SAFE_SPEED * state.mass) && is_within(state.velocity, SAFE_SPEED) &&
           is_within(state.angular_velocity, SAFE_SPEED);
}

static bool check_impulse(SchemaReader *in, Value *map, OperationItem *item)
{
    (void)item;
    return value_get(map, "impulse") || value_get(map, "angular") ||
           fail(in->error, CAROM_ERROR_INVALID, "impulse", "is missing; give it in N·s, or \"angular\" in N·m·s");
}

const OperationType impulse_operation = {
    {"impulse", "Applies an impulse to a body.",
     KEYS({"body", &reference_key, OPERATION_AT(body), "A body's name or id.", .required = true},
          {"impulse", &real_key, AT(impulse), "In N·s.", VECTOR(FORCE_LIMIT)},
          {"angular", &real_key, AT(angular), "An angular impulse about world axes, in N·m·s.", VECTOR(FORCE_LIMIT)},
          {"point", &real_key, AT(point), "Where; by default, the centre of mass.", VECTOR(POSITION_LIMIT),
           .no_default = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_impulse,
    .cannot_fail = impulse_cannot_fail,
    .check = check_impulse,
};

// An explosion costs a unit of work for this many bodies within its reach.
enum { BLASTED_BODIES_PER_UNIT = 4 };

typedef struct {
    const Application *application;
    uint64_t reached;
} Blast;

// It goes by the sender's own role even in a replay, which must spare the same bodies.
static bool is_protected(void *context, carom_id id)
{
    Blast *blast = context;
    carom_error ignored;
    blast->reached++;
    return !check_may_change(blast->application->simulation, blast->application->sender, id, "", &ignored);
}

static bool apply_explode(const OperationItem *item, Application *application)
{
    Blast blast = {application, 0};
    carom_explosion explosion = item->explosion;
    explosion.spares = is_protected;
    explosion.context = &blast;
    bool exploded = carom_world_explode(application->simulation->physics, &explosion, application->error) == CAROM_OK;
    application->outcome->work += blast.reached / BLASTED_BODIES_PER_UNIT;
    return exploded;
}

const OperationType explode_operation = {
    {"explode", "Pushes the bodies near a point away from it.",
     KEYS({"position", &real_key, OPERATION_AT(explosion.position), "Its centre.", VECTOR(POSITION_LIMIT),
           .required = true},
          {"radius", &real_key, OPERATION_AT(explosion.radius), "How far it reaches, in metres.", LENGTH,
           .required = true},
          {"impulse", &real_key, OPERATION_AT(explosion.impulse),
           "In N·s on a body at the centre, falling to 0 at the radius.", RANGE(-FORCE_LIMIT, FORCE_LIMIT),
           .required = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_explode,
};

static bool check_grab(SchemaReader *in, Value *map, OperationItem *item)
{
    if (reference_is_given(item->soft) && !(item->given & GIVEN_POINT))
        return fail(in->error, CAROM_ERROR_INVALID, "point", "is missing; give where the soft body is held");
    return require_one_of(in, map, (const char *const[]){"body", "soft", NULL});
}

static bool apply_grab(const OperationItem *item, Application *application)
{
    Simulation *simulation = application->simulation;
    Hold hold = {application->sender.client, .target = item->push.point};
    if (!resolve_subject(item, application, &hold.id))
        return false;
    carom_body_state state;
    if (!(item->given & GIVEN_POINT) && carom_body_get(simulation->physics, hold.id, &state) == CAROM_OK)
        hold.target = state.pose.position;
    if (!check_in_bounds(simulation, hold.target, "point", application->error) ||
        carom_world_grab(simulation->physics, hold.client, hold.id, hold.target, application->error) != CAROM_OK)
        return false;
    Hold *slot = find_hold(simulation, hold.client);
    *(slot ? slot : array_add(&simulation->holds)) = hold;
    return true;
}

const OperationType grab_operation = {
    {"grab", "Takes hold of a body or a soft body, in place of any other.",
     KEYS(BODY_KEY, SOFT_KEY,
          {"point", &real_key, AT(point), "Where; by default, a body's position.", VECTOR(POSITION_LIMIT),
           .no_default = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_grab,
    .check = check_grab,
};

static bool apply_drag(const OperationItem *item, Application *application)
{
    Hold *hold = find_hold(application->simulation, application->sender.client);
    if (!check_in_bounds(application->simulation, item->push.point, "target", application->error))
        return false;
    if (!hold || carom_world_drag(application->simulation->physics, hold->client, item->push.point, NULL) != CAROM_OK)
        return fail(application->error, CAROM_ERROR_CONFLICT, "", "nothing is held; grab something first");
    hold->target = item->push.point;
    return true;
}

const OperationType drag_operation = {
    {"drag", "Pulls the held point towards a target.",
     KEYS({"target", &real_key, AT(point), "In world coordinates.", VECTOR(POSITION_LIMIT), .required = true})},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_drag,
};

static bool apply_release(const OperationItem *item, Application *application)
{
    (void)item;
    release_hold(application->simulation, application->sender.client);
    return true;
}

const OperationType release_operation = {
    {"release", "Lets go.", NULL},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_release,
};
