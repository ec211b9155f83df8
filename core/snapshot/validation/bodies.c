// Checks of the rigid bodies. What was set must pass as a definition, and what follows from that must be as it follows.
#include "dynamics/bodies/definition.h"
#include "snapshot/validation/lists.h"
#include "snapshot/validation/numbers.h"
#include "snapshot/validation/validation.h"

static bool is_vacant(const void *bodies, uint32_t body)
{
    return !is_live_body(bodies, body);
}

static bool arrays_agree(const WorldState *state)
{
    const BodySet *bodies = state->bodies;
    uint32_t slots = bodies->traits.count;
    if (bodies->motions.count != slots || bodies->travels.count != slots || bodies->settings.count != slots ||
        bodies->adjacency.count != slots || state->bodies->changed.count < bodies->awake.count)
        return false;
    bitset_each (body, &state->bodies->changed)
        if (!is_live_body(bodies, body))
            return false;
    return set_fits(&bodies->awake, slots) && set_fits(&bodies->unpaired, slots) && set_fits(&bodies->steered, slots) &&
           set_fits(&bodies->breakable, slots) && set_fits(&bodies->forcing, slots) &&
           lists_vacancies(&bodies->free_slots, slots, is_vacant, bodies);
}

static bool vacancy_is_clear(const BodySet *bodies, uint32_t body)
{
    return is_zeroed(&bodies->traits.items[body], sizeof(BodyTraits)) &&
           is_zeroed(&bodies->motions.items[body], sizeof(BodyMotion)) &&
           is_zeroed(&bodies->travels.items[body], sizeof(BodyTravel)) && !bitset_has(&bodies->awake, body) &&
           !bitset_has(&bodies->unpaired, body) && !bitset_has(&bodies->steered, body) &&
           !bitset_has(&bodies->breakable, body) && !bitset_has(&bodies->forcing, body);
}

static bool gait_is_valid(const Gait *gait)
{
    return is_within_reach(widen(gait->carried), MAX_STATE_SPEED) &&
           is_within_reach(widen(gait->stride), MAX_STATE_SPEED) &&
           is_within_reach(widen(gait->planned), MAX_STATE_SPEED) &&
           is_within_reach(widen(gait->slide), MAX_STATE_SPEED) &&
           is_within_reach(widen(gait->soft_velocity), MAX_STATE_SPEED) && gait->soft_friction >= 0 &&
           gait->soft_friction <= 1e6f;
}

static bool numbers_are_valid(const BodySet *bodies, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    const BodyTravel *travel = &bodies->travels.items[body];
    const BodyTraits *traits = &bodies->traits.items[body];
    const BodySettings *settings = &bodies->settings.items[body];
    const BodyAdjacency *adjacency = &bodies->adjacency.items[body];
    return is_within_reach(motion->center, MAX_STATE_POSITION) &&
           is_unit(quat_dot(motion->rotation, motion->rotation)) &&
           is_within_reach(widen(motion->velocity), MAX_STATE_SPEED) &&
           is_within_reach(widen(motion->angular_velocity), MAX_STATE_SPEED) && are_finite(travel, sizeof *travel) &&
           is_within_reach(widen(travel->moved), MAX_STATE_POSITION) &&
           is_within_reach(widen(travel->ahead), MAX_STATE_POSITION) && travel->angular_moved >= 0 &&
           travel->angular_ahead >= 0 && isfinite(traits->sleep_time) &&
           are_finite(&settings->pull_force, sizeof(Vec3)) && are_finite(&settings->pull_torque, sizeof(Vec3)) &&
           gait_is_valid(&settings->gait) && isfinite(settings->struck) &&
           is_within_reach(widen(settings->crack), MAX_POSITION) && settings->crack_energy >= 0 &&
           isfinite(settings->crack_energy) && is_within_reach(widen(settings->move), 1) &&
           is_within_reach(widen(adjacency->box.low), 2 * MAX_STATE_POSITION) &&
           is_within_reach(widen(adjacency->box.high), 2 * MAX_STATE_POSITION) &&
           vec3_smallest(vec3_sub(adjacency->box.high, adjacency->box.low)) >= 0 &&
           are_finite(&adjacency->paired_box, sizeof(Aabb));
}

static bool traits_follow(const BodyTraits *traits, const carom_body_def *def, const carom_shape *shape)
{
    const uint32_t passing = BODY_HAS_EXTRAS | BODY_CONSTRAINED | BODY_GROUND_STATE;
    BodyTraits fixed = traits_of(def, shape);
    fixed.id = traits->id;
    fixed.flags |= fixed.flags & BODY_DYNAMIC ? traits->flags & passing : 0;
    fixed.sleep_time = traits->sleep_time;
    fixed.next_asleep = traits->next_asleep;
    return memcmp((const char *)&fixed, (const char *)traits, sizeof fixed) == 0;
}

static bool body_is_valid(const WorldState *state, uint32_t body)
{
    const BodySet *bodies = state->bodies;
    if (!numbers_are_valid(bodies, body))
        return false;
    carom_body_def def = body_definition(bodies, body);
    def.pose = pose_identity();
    def.velocity = def.angular_velocity = (Dvec3){0};
    return check_body(&def, NULL) && shape_is_balanced_for(body_shape(bodies, body), &def) &&
           traits_follow(body_traits_of(bodies, body), &def, body_shape(bodies, body)) &&
           has_filter_of(&bodies->adjacency.items[body], &def) &&
           bitset_has(&bodies->forcing, body) == is_forcing(&def) &&
           bitset_has(&bodies->steered, body) == is_steered(&def) &&
           bitset_has(&bodies->breakable, body) == (def.break_impulse > 0) &&
           !(def.motion == CAROM_MOTION_STATIC && bitset_has(&bodies->awake, body));
}

static bool is_sleeper(const BodySet *bodies, uint32_t body)
{
    return is_live_body(bodies, body) && body_has(bodies, body, BODY_DYNAMIC | BODY_KINEMATIC) &&
           !bitset_has(&bodies->awake, body);
}

// They do if each leads to a sleeper that no other leads to.
static bool sleepers_form_rings(const BodySet *bodies)
{
    Bitset followed = {0};
    bool sound = true;
    for (uint32_t body = 0; sound && body < bodies->traits.count; body++) {
        uint32_t next = body_traits_of(bodies, body)->next_asleep;
        sound =
            !is_sleeper(bodies, body) || (is_sleeper(bodies, next) && mark_once(&followed, bodies->traits.count, next));
    }
    array_free(&followed);
    return sound;
}

bool bodies_are_valid(const WorldState *state)
{
    const BodySet *bodies = state->bodies;
    if (!arrays_agree(state))
        return false;
    for (uint32_t body = 0; body < bodies->traits.count; body++)
        if (!(is_live_body(bodies, body) ? body_is_valid(state, body) : vacancy_is_clear(bodies, body)))
            return false;
    return sleepers_form_rings(bodies);
}
