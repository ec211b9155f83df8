// Walkers: dynamic bodies that cannot turn and have no friction, whose velocity is set before each tick.
//
// Steps take no time. A walker is lifted before the tick in which it goes up one, and lowered after the tick in which
// the ground fell away.
#include "character/ground.h"

static Dvec3 center_of(const GroundState *around)
{
    return around->world->bodies.motions.items[around->body].center;
}

static float slop_of(const GroundState *around)
{
    const BodyTraits *traits = body_traits_of(&around->world->bodies, around->body);
    return pair_slop(traits, traits);
}

static void lift(const GroundState *around, float height)
{
    if (fabsf(height) < slop_of(around) / 2)
        return;
    Pose place = body_pose(&around->world->bodies, around->body);
    place.position.y += height;
    TickSettings tick = tick_settings_of(around->world);
    place_body(&around->world->graph, around->body, place, &tick);
}

static void set_ground_state(carom_world *world, uint32_t body, bool grounded, bool perched)
{
    uint32_t *flags = &world->bodies.traits.items[body].flags;
    *flags = (*flags & ~(BODY_GROUNDED | BODY_SNAPPED_TO_GROUND)) | (grounded ? BODY_GROUNDED : 0) |
             (perched ? BODY_SNAPPED_TO_GROUND : 0);
}

void update_ground_state(carom_world *world, uint32_t body)
{
    GroundState around;
    find_character_contacts(world, body, &around);
    uint32_t *flags = &world->bodies.traits.items[body].flags;
    *flags = (*flags & ~BODY_ON_SOFT_GROUND) | (soft_upholds(&world->soft, body) ? BODY_ON_SOFT_GROUND : 0);
    BodyMotion *motion = &world->bodies.motions.items[body];
    if (!body_has(&world->bodies, body, BODY_GROUNDED)) {
        const CharacterContact *ground = around.ground;
        bool lands =
            ground && vec3_dot(vec3_sub(motion->velocity, ground_velocity(&around, ground)), ground->normal) < 0.1f;
        set_ground_state(world, body, lands, false);
        return;
    }
    if (around.ground && !body_has(&world->bodies, body, BODY_SNAPPED_TO_GROUND))
        return;
    CharacterContact ground;
    float drop;
    bool stands = probe_ground(&around, motion->center, around.step_height + 4 * slop_of(&around), &ground, &drop);
    if (stands)
        lift(&around, -drop);
    else // walking off the top of a slope is no jump
        motion->velocity.y = minf(motion->velocity.y, 0);
    set_ground_state(world, body, stands, stands && (!around.ground || drop > 4 * slop_of(&around)));
}

static Vec3 away_from(const CharacterContact *hold)
{
    return vec3_unit_or((Vec3){hold->normal.x, 0, hold->normal.z}, (Vec3){0});
}

// Turns `walk` along whatever is too steep, but for loose things, which it pushes. Returns whether a step is in the
// way.
static bool meet_obstacles(const GroundState *around, bool takes_steps, Vec3 *walk)
{
    bool meets_step = false;
    float speed = vec3_length(*walk), duration = tick_duration(around->world);
    for (const CharacterContact *hold = around->holds; hold < around->holds + around->count; hold++) {
        float into = -vec3_dot(*walk, away_from(hold));
        if (hold->normal.y >= around->steepest_ground || into <= 0.01f * speed)
            continue;
        if (takes_steps && is_step(around, center_of(around), hold)) {
            // A foot that got less far onto the step than this would slip off again.
            float least = (hold->gap + 4 * slop_of(around)) / duration;
            *walk = vec3_add_scaled(*walk, away_from(hold), minf(into - least, 0));
            meets_step = true;
        } else if (!body_has(&around->world->bodies, hold->other, BODY_DYNAMIC) || hold->normal.y > 0.1f) {
            *walk = vec3_add_scaled(*walk, away_from(hold), maxf(into - hold->gap / duration, 0));
        }
    }
    return meets_step;
}

// Tries going up, across and down, and lifts the walker to the height at which that leaves it standing.
static bool climb(const GroundState *around, Vec3 walk, CharacterContact *ground)
{
    Dvec3 center = center_of(around), across = dvec3_scale(widen(walk), tick_duration(around->world));
    float slop = slop_of(around), clearance = around->step_height, drop;
    clearance =
        clearance * (float)sweep_body_from(around->world, around->body, center, (Dvec3){0, clearance, 0}).time - slop;
    center.y += clearance;
    center = dvec3_add_scaled(center, across, sweep_body_from(around->world, around->body, center, across).time);
    if (!probe_ground(around, center, clearance, ground, &drop) || clearance - drop < slop ||
        clearance - drop + ground->arm.y > around->feet + around->step_height)
        return false;
    lift(around, clearance - drop + slop);
    return true;
}

// Setting the velocity would undo the outward part of a slide down a steep slope, and the walker would cling to it.
static void keep_sliding(const GroundState *around, Vec3 *velocity)
{
    for (const CharacterContact *hold = around->holds; hold < around->holds + around->count; hold++) {
        float sinking = -vec3_dot(vec3_sub(*velocity, ground_velocity(around, hold)), hold->normal);
        float level = vec3_dot(hold->normal, away_from(hold));
        if (hold->normal.y > 0.1f && hold->normal.y < around->steepest_ground && sinking > 0)
            *velocity = vec3_add_scaled(*velocity, away_from(hold), sinking / level);
    }
}

// Returns whether the walker is perched for the tick: it then glides level, held up by nothing.
static bool plan_stride(const GroundState *around, Vec3 *walk, CharacterContact *ground)
{
    Vec3 onto_step = *walk;
    bool meets_step = meet_obstacles(around, true, &onto_step);
    bool perched = body_has(&around->world->bodies, around->body, BODY_SNAPPED_TO_GROUND);
    if ((meets_step || (perched && vec3_length_squared(onto_step) > 0)) && climb(around, onto_step, ground)) {
        *walk = onto_step;
        return true;
    }
    meet_obstacles(around, false, walk);
    float drop;
    Dvec3 above = dvec3_add(center_of(around), (Dvec3){0, 2 * slop_of(around), 0});
    if (perched && probe_ground(around, above, 8 * slop_of(around), ground, &drop))
        return ground->normal.y < around->steepest_ground;
    *ground = around->ground ? *around->ground : (CharacterContact){.other = NONE};
    return false;
}

void steer_character(carom_world *world, uint32_t body)
{
    BodySet *bodies = &world->bodies;
    BodySettings *settings = &bodies->settings.items[body];
    BodyTraits *traits = &bodies->traits.items[body];
    GroundState around;
    find_character_contacts(world, body, &around);
    Vec3 walk = {(float)settings->walk[0], 0, (float)settings->walk[1]};
    float sleep_time = vec3_length_squared(walk) > 0 ? 0 : traits->sleep_time;
    CharacterContact ground = {.other = NONE};
    bool grounded = traits->flags & BODY_GROUNDED, perched = grounded && plan_stride(&around, &walk, &ground);
    Vec3 gravity = vec3_scale(narrow(world->settings.gravity), traits->gravity_scale), held_up = {0};
    if (ground.other != NONE) {
        Vec3 carried = ground_velocity(&around, &ground);
        settings->carried[0] = carried.x;
        settings->carried[1] = carried.z;
        walk.y = perched ? 0 : -vec3_dot(walk, ground.normal) / ground.normal.y;
        walk = vec3_add(walk, carried);
        held_up = vec3_add_scaled(gravity, ground.normal, perched ? 0 : -vec3_dot(gravity, ground.normal));
    } else {
        meet_obstacles(&around, false, &walk);
        walk =
            vec3_add(walk, (Vec3){settings->carried[0], bodies->motions.items[body].velocity.y, settings->carried[1]});
        keep_sliding(&around, &walk);
    }
    set_ground_state(world, body, grounded, perched);
    settings->pull_force = vec3_scale(held_up, -traits->mass);
    set_body_velocities(bodies, body, widen(walk), (Dvec3){0});
    TickSettings tick = tick_settings_of(world);
    body_redirected(&world->graph, body, &tick);
    traits->sleep_time = sleep_time;
}
