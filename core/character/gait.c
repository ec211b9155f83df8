#include "character/gait.h"

#include "character/tuning.h"
#include "dynamics/bodies/definition.h"
#include "dynamics/bodies/inertia.h"

static Vec3 at_most(Vec3 vector, float length)
{
    float size = vec3_length(vector);
    return size > length ? vec3_scale(vector, length / size) : vector;
}

static float weight_of(const GroundState *state)
{
    return maxf(-state->scene->tick.gravity.y * body_traits_of(state->scene->graph.bodies, state->body)->gravity_scale,
                0);
}

// The part of a velocity that the walk can account for.
static Vec3 stride_within(Vec3 velocity, Vec3 walk)
{
    float squared = vec3_length_squared(walk);
    return vec3_scale(walk, squared > 0 ? clampf(vec3_dot(velocity, walk) / squared, 0, 1) : 0);
}

// On a slope with the normal n, gravity g gives the horizontal acceleration g n.y (n.x, n.z), and friction μ at most
// μ g n.y². So a character stands if the slope's tangent is under μ.
static Vec3 accelerate(const GroundState *state, const Footing *footing, Vec3 velocity, Vec3 walk)
{
    const BodySettings *settings = &state->scene->graph.bodies->settings.items[state->body];
    float duration = state->scene->tick.duration, most = (float)settings->acceleration * duration;
    if (!footing)
        return vec3_add(velocity, at_most(vec3_sub(walk, velocity), most * (float)settings->air_control));
    float pressing = weight_of(state) * footing->normal.y * duration;
    Vec3 downhill = vec3_scale(level(footing->normal), pressing);
    Vec3 wanted = vec3_sub(at_most(vec3_sub(walk, velocity), most), downhill);
    return vec3_add(vec3_add(velocity, downhill), at_most(wanted, footing->friction * pressing * footing->normal.y));
}

Pace choose_pace(const GroundState *state, const Footing *footing)
{
    const BodySet *bodies = state->scene->graph.bodies;
    const BodySettings *settings = &bodies->settings.items[state->body];
    const Gait *gait = &settings->gait;
    Vec3 walk = {(float)settings->walk[0], 0, (float)settings->walk[1]};
    Vec3 velocity = level(bodies->motions.items[state->body].velocity);
    Vec3 relative = vec3_sub(velocity, footing ? level(footing->velocity) : gait->carried);
    if (settings->acceleration > 0) {
        relative = accelerate(state, footing, relative, walk);
        Vec3 stride = stride_within(relative, walk);
        return (Pace){stride, vec3_sub(relative, stride)};
    }
    // With no limit to its acceleration, it follows every change of its ground's velocity too.
    Vec3 stride = gait->has_stride ? gait->stride : stride_within(relative, walk);
    Vec3 drift = vec3_sub(gait->has_stride ? vec3_sub(velocity, gait->carried) : relative, stride);
    if (footing)
        drift = vec3_sub(drift, at_most(drift, footing->friction * weight_of(state) * state->scene->tick.duration));
    return (Pace){footing || settings->air_control > 0 ? walk : stride, drift};
}

// From 0 for ground that floats or slides freely, to 1 for ground that lies on something with as much friction as the
// character's feet have on it. That one would slip no sooner than the feet do.
static float firmness(const GroundState *state, const CharacterContact *ground)
{
    const BodyGraph *graph = &state->scene->graph;
    float held = 0, feet = ground_friction(state, ground);
    edges_each (at, &graph->contacts->edges, graph->bodies->adjacency.items[ground->other].first_contact)
        manifolds_each (index, graph->contacts, &graph->contacts->pairs.items[at / 2]) {
            const Manifold *manifold = &graph->contacts->manifolds.items[index];
            if (manifold->impulse > 0 && (at % 2 ? manifold->normal.y : -manifold->normal.y) > WALL_NORMAL_Y)
                held = maxf(held, manifold->friction);
        }
    return held >= feet && held > 0 ? 1 : feet > 0 ? held / feet : 0;
}

Vec3 push_off(const GroundState *state, const CharacterContact *ground, Vec3 wanted, Vec3 holding_force)
{
    const BodyGraph *graph = &state->scene->graph;
    if (!body_has(graph->bodies, ground->other, BODY_DYNAMIC))
        return wanted;
    const BodyMotion *motion = &graph->bodies->motions.items[state->body];
    BodyMotion under = graph->bodies->motions.items[ground->other];
    float loose = 1 - firmness(state, ground), mass = body_traits_of(graph->bodies, state->body)->mass;
    Vec3 change = level(vec3_sub(wanted, motion->velocity));
    if (loose == 0 || (vec3_length_squared(change) == 0 && vec3_length_squared(holding_force) == 0))
        return wanted;

    // As in ground_velocity, the ground only slides and turns about the vertical.
    Vec3 arm = level(narrow(dvec3_sub(motion->center, under.center))), direction = vec3_unit_or(change, (Vec3){0});
    Vec3 inverse_mass = body_inverse_mass(graph->bodies, ground->other);
    float inverse_inertia = body_inverse_inertia(graph->bodies, ground->other, under.rotation).y.y;
    float lever = vec3_cross(arm, direction).y;
    float mobility = vec3_dot(direction, vec3_multiply(inverse_mass, direction)) + lever * lever * inverse_inertia;
    float greatest = vec3_largest(inverse_mass) + vec3_length_squared(arm) * inverse_inertia;
    float share = loose * minf(1, LIGHTEST_GROUND_RATIO / (mass * greatest + FLT_MIN));
    Vec3 gained = vec3_scale(change, 1 / (1 + share * mass * mobility));
    Vec3 impulse = vec3_scale(
        vec3_add_scaled(vec3_scale(gained, mass), level(holding_force), state->scene->tick.duration), -share);

    under.angular_velocity.y += inverse_inertia * vec3_cross(arm, impulse).y;
    set_body_velocities(graph->bodies, ground->other,
                        widen(within_speed_limit(vec3_add(under.velocity, vec3_multiply(inverse_mass, impulse)))),
                        widen(within_speed_limit(under.angular_velocity)));
    float sleep_time = body_traits_of(graph->bodies, ground->other)->sleep_time;
    body_redirected(graph, ground->other, &state->scene->tick);
    graph->bodies->traits.items[ground->other].sleep_time = sleep_time;
    return vec3_add(wanted, vec3_sub(gained, change));
}

void absorb_collisions(const GroundState *state)
{
    BodySet *bodies = state->scene->graph.bodies;
    Gait *gait = &bodies->settings.items[state->body].gait;
    Vec3 *velocity = &bodies->motions.items[state->body].velocity;
    Vec3 change = level(vec3_sub(*velocity, gait->planned)), away = vec3_unit_or(change, (Vec3){0});
    float blocked = clampf(-vec3_dot(gait->stride, away), 0, vec3_length(change));
    gait->stride = vec3_add_scaled(gait->stride, away, blocked);

    // A stride is renewed in every tick at no cost, so what a steep face turned upwards of it would add up to a climb.
    float rise = 0;
    bool on_slope = false;
    for (const CharacterContact *touch = state->contacts; touch < state->contacts + state->count; touch++) {
        float facing = vec3_dot(touch->normal, away);
        on_slope |= touch->normal.y > WALL_NORMAL_Y && facing > 0 && touch->pushes;
        if (touch->normal.y < state->min_ground_normal_y && facing > 0 && touch->pushes)
            rise = maxf(rise, blocked * facing * touch->normal.y / vec3_length_squared(level(touch->normal)));
    }
    if (on_slope && !body_has(bodies, state->body, BODY_GROUNDED))
        gait->slide = within_speed_limit(vec3_add_scaled(gait->slide, away, vec3_length(change) - blocked));
    velocity->y -= minf(rise, maxf(velocity->y - gait->planned.y + weight_of(state) * state->scene->tick.duration, 0));
}

void absorb_landing(const GroundState *state, const CharacterContact *ground)
{
    BodySet *bodies = state->scene->graph.bodies;
    Gait *gait = &bodies->settings.items[state->body].gait;
    Vec3 *velocity = &bodies->motions.items[state->body].velocity;
    Vec3 drift = vec3_sub(vec3_sub(level(*velocity), gait->carried), gait->stride);
    Vec3 slide = stride_within(drift, gait->slide);
    gait->slide = (Vec3){0};
    *velocity = vec3_sub(*velocity, slide);
    // What matches the new ground's velocity is no drift.
    Vec3 faster = vec3_sub(level(ground_velocity(state, ground)), gait->carried);
    gait->carried = vec3_add(gait->carried, stride_within(vec3_sub(drift, slide), faster));
}
