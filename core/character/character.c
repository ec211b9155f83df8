#include "character/character.h"

#include "character/gait.h"
#include "character/tuning.h"
#include "dynamics/bodies/definition.h"

static Dvec3 center_of(const GroundState *state)
{
    return state->scene->graph.bodies->motions.items[state->body].center;
}

static float slop_of(const GroundState *state)
{
    const BodyTraits *traits = body_traits_of(state->scene->graph.bodies, state->body);
    return pair_slop(traits, traits);
}

static void lift(const GroundState *state, float height)
{
    if (fabsf(height) < slop_of(state) / 2)
        return;
    Pose pose = body_pose(state->scene->graph.bodies, state->body);
    pose.position.y += height;
    place_body(&state->scene->graph, state->body, pose, &state->scene->tick);
}

static void set_ground_state(const CharacterScene *scene, uint32_t body, bool grounded, bool snapped)
{
    uint32_t *flags = &scene->graph.bodies->traits.items[body].flags;
    *flags = (*flags & ~(BODY_GROUNDED | BODY_SNAPPED_TO_GROUND)) | (grounded ? BODY_GROUNDED : 0) |
             (snapped ? BODY_SNAPPED_TO_GROUND : 0);
}

// What it may be shoving along must not carry it that way, or each would speed the other up without end.
static void note_soft_ground(BodySet *bodies, uint32_t body, const SoftGround *ground)
{
    BodyTraits *traits = &bodies->traits.items[body];
    Gait *gait = &bodies->settings.items[body].gait;
    traits->flags = (traits->flags & ~BODY_ON_SOFT_GROUND) | (ground ? BODY_ON_SOFT_GROUND : 0);
    gait->soft_friction = ground ? ground->friction : 0;
    gait->soft_velocity = ground ? within_speed_limit(ground->velocity) : (Vec3){0};
    if (ground && ground->mass < CARRYING_MASS_RATIO * traits->mass) {
        Vec3 heading = vec3_unit_or(gait->stride, (Vec3){0});
        float gained = vec3_dot(vec3_sub(gait->soft_velocity, gait->carried), heading);
        gait->soft_velocity = within_speed_limit(vec3_add_scaled(gait->soft_velocity, heading, -maxf(gained, 0)));
    }
}

void update_ground_state(const CharacterScene *scene, uint32_t body, const SoftGround *soft_ground)
{
    GroundState state;
    find_character_contacts(scene, body, &state);
    note_soft_ground(scene->graph.bodies, body, soft_ground);
    BodyMotion *motion = &scene->graph.bodies->motions.items[body];
    absorb_collisions(&state);
    if (!body_has(scene->graph.bodies, body, BODY_GROUNDED)) {
        const CharacterContact *ground = state.ground;
        bool lands = ground && vec3_dot(vec3_sub(motion->velocity, ground_velocity(&state, ground)), ground->normal) <
                                   LANDING_SPEED;
        if (lands)
            absorb_landing(&state, ground);
        set_ground_state(scene, body, lands, false);
        return;
    }
    if (state.ground && !body_has(scene->graph.bodies, body, BODY_SNAPPED_TO_GROUND))
        return;
    CharacterContact ground;
    float drop;
    bool stands =
        probe_ground(&state, motion->center, state.step_height + GROUND_SLOPS * slop_of(&state), &ground, &drop);
    if (stands)
        lift(&state, -drop);
    else // walking off the top of a slope is no jump
        motion->velocity.y = minf(motion->velocity.y, 0);
    set_ground_state(scene, body, stands, stands && (!state.ground || drop > GROUND_SLOPS * slop_of(&state)));
}

// The horizontal direction away from an obstacle.
static Vec3 away_from(const CharacterContact *touch)
{
    return vec3_unit_or((Vec3){touch->normal.x, 0, touch->normal.z}, (Vec3){0});
}

// Removes from `walk` what goes into anything too steep to stand on, except the side of a dynamic body, which the
// character pushes. Returns whether a step is in the way.
static bool slide_along_obstacles(const GroundState *state, bool takes_steps, Vec3 *walk)
{
    bool meets_step = false;
    float speed = vec3_length(*walk), duration = state->scene->tick.duration;
    for (const CharacterContact *touch = state->contacts; touch < state->contacts + state->count; touch++) {
        float into = -vec3_dot(*walk, away_from(touch));
        if (touch->normal.y >= state->min_ground_normal_y || into <= OBSTACLE_SHARE * speed)
            continue;
        if (takes_steps && is_step(state, center_of(state), touch)) {
            // A foot that got less far onto the step than this would slip off again.
            float least = (touch->gap + GROUND_SLOPS * slop_of(state)) / duration;
            *walk = vec3_add_scaled(*walk, away_from(touch), minf(into - least, 0));
            meets_step = true;
        } else if (!body_has(state->scene->graph.bodies, touch->other, BODY_DYNAMIC) ||
                   touch->normal.y > WALL_NORMAL_Y) {
            *walk = vec3_add_scaled(*walk, away_from(touch), maxf(into - touch->gap / duration, 0));
        }
    }
    return meets_step;
}

// Casts the shape up, across and down. If that ends on walkable ground, it lifts the character to that height.
static bool climb(const GroundState *state, Vec3 walk, CharacterContact *ground)
{
    Dvec3 center = center_of(state), across = dvec3_scale(widen(walk), state->scene->tick.duration);
    float slop = slop_of(state), clearance = state->step_height, drop;
    clearance = clearance * (float)cast_character(state, center, (Dvec3){0, clearance, 0}).time - slop;
    center.y += clearance;
    center = dvec3_add_scaled(center, across, cast_character(state, center, across).time);
    if (!probe_ground(state, center, clearance, ground, &drop) || clearance - drop < slop ||
        clearance - drop + ground->arm.y > state->feet + state->step_height)
        return false;
    lift(state, clearance - drop + slop);
    return true;
}

// What a grounded character stands on as the tick begins. Its `other` is NONE if that has gone.
static CharacterContact present_ground(const GroundState *state)
{
    CharacterContact ground;
    float drop;
    Dvec3 above = dvec3_add(center_of(state), (Dvec3){0, 2 * slop_of(state), 0});
    if (body_has(state->scene->graph.bodies, state->body, BODY_SNAPPED_TO_GROUND) &&
        probe_ground(state, above, 2 * GROUND_SLOPS * slop_of(state), &ground, &drop))
        return ground;
    return state->ground ? *state->ground : (CharacterContact){.other = NONE};
}

// Returns whether the character is snapped to its ground for this tick. It then moves level, with gravity cancelled.
static bool plan_move(const GroundState *state, Vec3 *walk, CharacterContact *ground)
{
    Vec3 onto_step = *walk;
    bool meets_step = slide_along_obstacles(state, true, &onto_step);
    bool snapped = body_has(state->scene->graph.bodies, state->body, BODY_SNAPPED_TO_GROUND);
    CharacterContact top;
    if ((meets_step || (snapped && vec3_length_squared(onto_step) > 0)) && climb(state, onto_step, &top)) {
        *ground = top;
        *walk = onto_step;
        return true;
    }
    slide_along_obstacles(state, false, walk);
    return ground->other != NONE && ground->normal.y < state->min_ground_normal_y;
}

// Returns whether it has one.
static bool find_footing(const GroundState *state, CharacterContact ground, Footing *footing)
{
    const BodySet *bodies = state->scene->graph.bodies;
    const BodySettings *settings = &bodies->settings.items[state->body];
    const Vec3 up = {0, 1, 0};
    if (ground.other != NONE)
        *footing = (Footing){ground_velocity(state, &ground),
                             ground.normal.y < state->min_ground_normal_y ? up : ground.normal,
                             ground_friction(state, &ground)};
    else
        *footing = (Footing){settings->gait.soft_velocity, up,
                             sqrtf((float)settings->friction * settings->gait.soft_friction)};
    return ground.other != NONE || body_has(bodies, state->body, BODY_ON_SOFT_GROUND);
}

void steer_character(const CharacterScene *scene, uint32_t body)
{
    BodySet *bodies = scene->graph.bodies;
    BodySettings *settings = &bodies->settings.items[body];
    BodyTraits *traits = &bodies->traits.items[body];
    Gait *gait = &settings->gait;
    GroundState state;
    find_character_contacts(scene, body, &state);
    float sleep_time = settings->walk[0] != 0 || settings->walk[1] != 0 ? 0 : traits->sleep_time;
    bool grounded = traits->flags & BODY_GROUNDED;
    CharacterContact ground = grounded ? present_ground(&state) : (CharacterContact){.other = NONE};
    Footing footing;
    bool stands = find_footing(&state, ground, &footing);
    Pace pace = choose_pace(&state, stands ? &footing : NULL);
    bool snapped = grounded && plan_move(&state, &pace.stride, &ground);
    if (ground.other == NONE)
        slide_along_obstacles(&state, false, &pace.stride);

    Vec3 velocity = vec3_add(pace.stride, pace.drift), holding_force = {0};
    if (ground.other != NONE) {
        Vec3 weight = vec3_scale(scene->tick.gravity, traits->gravity_scale * traits->mass);
        holding_force = vec3_sub(vec3_scale(ground.normal, snapped ? 0 : vec3_dot(weight, ground.normal)), weight);
        velocity.y = snapped ? 0 : -vec3_dot(velocity, ground.normal) / ground.normal.y;
        velocity = push_off(&state, &ground, vec3_add(velocity, ground_velocity(&state, &ground)), holding_force);
        gait->carried = vec3_sub(level(velocity), vec3_add(pace.stride, pace.drift));
    } else {
        gait->carried = stands ? level(footing.velocity) : gait->carried;
        velocity = vec3_add(velocity, gait->carried);
        velocity.y = bodies->motions.items[body].velocity.y;
    }
    set_ground_state(scene, body, grounded, snapped);
    settings->pull_force = holding_force;
    set_body_velocities(bodies, body, widen(within_speed_limit(velocity)), (Dvec3){0});
    gait->stride = pace.stride;
    gait->planned = bodies->motions.items[body].velocity;
    gait->has_stride = true;
    body_redirected(&scene->graph, body, &scene->tick);
    traits->sleep_time = sleep_time;
}
