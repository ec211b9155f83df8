#include "character/character.h"

#include "character/ground.h"
#include "character/tuning.h"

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

void update_ground_state(const CharacterScene *scene, uint32_t body, bool on_soft_ground)
{
    GroundState state;
    find_character_contacts(scene, body, &state);
    uint32_t *flags = &scene->graph.bodies->traits.items[body].flags;
    *flags = (*flags & ~BODY_ON_SOFT_GROUND) | (on_soft_ground ? BODY_ON_SOFT_GROUND : 0);
    BodyMotion *motion = &scene->graph.bodies->motions.items[body];
    if (!body_has(scene->graph.bodies, body, BODY_GROUNDED)) {
        const CharacterContact *ground = state.ground;
        bool lands = ground && vec3_dot(vec3_sub(motion->velocity, ground_velocity(&state, ground)), ground->normal) <
                                   LANDING_SPEED;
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

// Setting the velocity would undo the outward part of a slide down a steep slope, and the character would cling to it.
static void keep_sliding(const GroundState *state, Vec3 *velocity)
{
    for (const CharacterContact *touch = state->contacts; touch < state->contacts + state->count; touch++) {
        float sinking = -vec3_dot(vec3_sub(*velocity, ground_velocity(state, touch)), touch->normal);
        float level = vec3_dot(touch->normal, away_from(touch));
        if (touch->normal.y > WALL_NORMAL_Y && touch->normal.y < state->min_ground_normal_y && sinking > 0)
            *velocity = vec3_add_scaled(*velocity, away_from(touch), sinking / level);
    }
}

// Returns whether the character is snapped to its ground for this tick. It then moves level, with gravity cancelled.
static bool plan_move(const GroundState *state, Vec3 *walk, CharacterContact *ground)
{
    Vec3 onto_step = *walk;
    bool meets_step = slide_along_obstacles(state, true, &onto_step);
    bool snapped = body_has(state->scene->graph.bodies, state->body, BODY_SNAPPED_TO_GROUND);
    if ((meets_step || (snapped && vec3_length_squared(onto_step) > 0)) && climb(state, onto_step, ground)) {
        *walk = onto_step;
        return true;
    }
    slide_along_obstacles(state, false, walk);
    float drop;
    Dvec3 above = dvec3_add(center_of(state), (Dvec3){0, 2 * slop_of(state), 0});
    if (snapped && probe_ground(state, above, 2 * GROUND_SLOPS * slop_of(state), ground, &drop))
        return ground->normal.y < state->min_ground_normal_y;
    *ground = state->ground ? *state->ground : (CharacterContact){.other = NONE};
    return false;
}

void steer_character(const CharacterScene *scene, uint32_t body)
{
    BodySet *bodies = scene->graph.bodies;
    BodySettings *settings = &bodies->settings.items[body];
    BodyTraits *traits = &bodies->traits.items[body];
    GroundState state;
    find_character_contacts(scene, body, &state);
    Vec3 walk = {(float)settings->walk[0], 0, (float)settings->walk[1]};
    float sleep_time = vec3_length_squared(walk) > 0 ? 0 : traits->sleep_time;
    CharacterContact ground = {.other = NONE};
    bool grounded = traits->flags & BODY_GROUNDED, snapped = grounded && plan_move(&state, &walk, &ground);
    Vec3 gravity = vec3_scale(scene->tick.gravity, traits->gravity_scale), cancelled_gravity = {0};
    if (ground.other != NONE) {
        Vec3 carried = ground_velocity(&state, &ground);
        settings->carried[0] = carried.x;
        settings->carried[1] = carried.z;
        walk.y = snapped ? 0 : -vec3_dot(walk, ground.normal) / ground.normal.y;
        walk = vec3_add(walk, carried);
        cancelled_gravity = vec3_add_scaled(gravity, ground.normal, snapped ? 0 : -vec3_dot(gravity, ground.normal));
    } else {
        slide_along_obstacles(&state, false, &walk);
        walk =
            vec3_add(walk, (Vec3){settings->carried[0], bodies->motions.items[body].velocity.y, settings->carried[1]});
        keep_sliding(&state, &walk);
    }
    set_ground_state(scene, body, grounded, snapped);
    settings->pull_force = vec3_scale(cancelled_gravity, -traits->mass);
    set_body_velocities(bodies, body, widen(walk), (Dvec3){0});
    body_redirected(&scene->graph, body, &scene->tick);
    traits->sleep_time = sleep_time;
}
