#include "character/steering.h"

#include "character/ground.h"
#include "dynamics/bodies/definition.h"
#include "dynamics/bodies/inertia.h"

void push_by_move(const CharacterScene *scene, uint32_t body)
{
    BodySet *bodies = scene->graph.bodies;
    BodySettings *settings = &bodies->settings.items[body];
    const Vec3 velocity = bodies->motions.items[body].velocity;
    float amount = vec3_length(settings->move);
    settings->pull_force = (Vec3){0};
    if (amount == 0)
        return;
    Vec3 direction = vec3_scale(settings->move, 1 / amount);
    float shortfall = amount * (float)settings->speed - vec3_dot(velocity, direction);
    float enough = body_traits_of(bodies, body)->mass * shortfall / scene->tick.duration;
    settings->pull_force = vec3_scale(direction, clampf(enough, 0, amount * (float)settings->move_force));
    body_redirected(&scene->graph, body, &scene->tick);
}

bool find_springboard(const CharacterScene *scene, uint32_t body, Springboard *board)
{
    const BodySet *bodies = scene->graph.bodies;
    GroundState state;
    find_character_contacts(scene, body, &state);
    bool is_character = body_has(bodies, body, BODY_CHARACTER);
    if (is_character ? !body_has(bodies, body, BODY_GROUNDED | BODY_ON_SOFT_GROUND) : !state.ground)
        return false;
    const Gait *gait = &bodies->settings.items[body].gait;
    if (!state.ground) { // it is on a soft body, or snapped onto a step
        bool soft = !body_has(bodies, body, BODY_GROUNDED);
        *board = (Springboard){NONE, .velocity = soft ? gait->soft_velocity : (Vec3){0, gait->planned.y, 0}};
        return true;
    }
    *board = (Springboard){state.ground->other, state.ground->arm, ground_velocity(&state, state.ground)};
    // Its contacts are those of the last tick, so one that has jumped since still has them.
    Vec3 leaving = vec3_sub(bodies->motions.items[body].velocity, board->velocity);
    return is_character || (state.ground->pushes && vec3_dot(leaving, state.ground->normal) < 1);
}

// Ground that is lighter than the jumper goes down no faster than the jumper goes up, as it must be resting on more.
static void recoil(const CharacterScene *scene, uint32_t body, const Springboard *board, float change)
{
    BodySet *bodies = scene->graph.bodies;
    const BodyMotion *under = &bodies->motions.items[board->other];
    Vec3 arm = vec3_add(board->arm, narrow(dvec3_sub(bodies->motions.items[body].center, under->center)));
    Vec3 lever = vec3_cross(arm, (Vec3){0, 1, 0});
    Vec3 turning = mat3_apply(body_inverse_inertia(bodies, board->other, under->rotation), lever);
    Vec3 moving = {0, body_inverse_mass(bodies, board->other).y, 0};
    float impulse = change / maxf(body_traits_of(bodies, body)->inverse_mass, moving.y + vec3_dot(lever, turning));
    set_body_velocities(bodies, board->other,
                        widen(within_speed_limit(vec3_add_scaled(under->velocity, moving, -impulse))),
                        widen(within_speed_limit(vec3_add_scaled(under->angular_velocity, turning, -impulse))));
    body_redirected(&scene->graph, board->other, &scene->tick);
}

void jump_from(const CharacterScene *scene, uint32_t body, const Springboard *board, float speed)
{
    BodySet *bodies = scene->graph.bodies;
    const BodyMotion *motion = &bodies->motions.items[body];
    Vec3 velocity = motion->velocity;
    float change = board->velocity.y + speed - velocity.y;
    if (change <= 0)
        return;
    if (board->other != NONE && body_has(bodies, board->other, BODY_DYNAMIC))
        recoil(scene, body, board, change);
    velocity.y += change;
    bodies->traits.items[body].flags &= ~BODY_GROUND_STATE;
    set_body_velocities(bodies, body, widen(within_speed_limit(velocity)), widen(motion->angular_velocity));
    body_redirected(&scene->graph, body, &scene->tick);
}
