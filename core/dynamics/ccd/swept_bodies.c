// The paths of bodies through a tick, as the solver left them and as impacts change them.
#include "dynamics/bodies/inertia.h"
#include "dynamics/ccd/ccd.h"
#include "dynamics/ccd/tuning.h"

static Vec3 mean_angular_velocity(const BodyMotion *before, const BodyMotion *after, float duration)
{
    if (vec3_length(after->angular_velocity) * duration > MAX_INTERPOLATED_ROTATION)
        return after->angular_velocity;
    Quat turn = quat_multiply(after->rotation, quat_inverse(before->rotation));
    return vec3_scale(narrow(rotation_to_vector(widen_rotation(turn))), 1 / duration);
}

// A free body's path is the parabola through its two positions, which gives its true velocity at every instant; that of
// semi-implicit Euler is half a substep off. A constrained body's path is a straight line, and its velocity is the one
// that it ended the tick with.
SweptBody trace_body(const CcdPhase *ccd, uint32_t body)
{
    const BodySet *bodies = ccd->graph.bodies;
    const BodyMotion *before = motion_before(ccd->island_set, bodies, body), *after = &bodies->motions.items[body];
    SweptBody traced = {
        .body = body, .next_held = NONE, .spin = after->angular_velocity, .spin_rotation = after->rotation};
    traced.path =
        (Trajectory){.shape = body_shape(bodies, body), .center = before->center, .rotation = before->rotation};
    if (before == after)
        return traced;
    float duration = ccd->tick.duration;
    bool free = (body_traits_of(bodies, body)->flags & (BODY_DYNAMIC | BODY_CONSTRAINED)) == BODY_DYNAMIC;
    if (free)
        traced.path.acceleration = body_acceleration(bodies, body, ccd->tick.gravity);
    traced.path.velocity = vec3_add_scaled(vec3_scale(bodies->travels.items[body].moved, 1 / duration),
                                           traced.path.acceleration, -duration / 2);
    traced.path.angular_velocity = mean_angular_velocity(before, after, duration);
    *(free ? &traced.stagger : &traced.surplus) =
        vec3_sub(after->velocity, trajectory_velocity(&traced.path, duration));
    return traced;
}

const SweptBody *swept_body_find(const CcdPhase *ccd, uint32_t body)
{
    assert(body_id(ccd->graph.bodies, body) && body < ccd->swept_body_of.count);
    uint32_t index = ccd->swept_body_of.items[body];
    bool is_current = index < ccd->swept_bodies.count && ccd->swept_bodies.items[index].body == body;
    return is_current ? &ccd->swept_bodies.items[index] : NULL;
}

uint32_t swept_body_for(CcdPhase *ccd, uint32_t body)
{
    uint32_t *index = &ccd->swept_body_of.items[body];
    if (!swept_body_find(ccd, body)) {
        *index = ccd->swept_bodies.count;
        array_push(&ccd->swept_bodies, trace_body(ccd, body));
    }
    return *index;
}

Vec3 swept_body_velocity(const SweptBody *swept, double time)
{
    return vec3_add(trajectory_velocity(&swept->path, time), swept->surplus);
}

// At another rotation, a gyroscopic body keeps the direction of its angular momentum, and its energy.
Vec3 swept_body_angular_velocity(const CcdPhase *ccd, const SweptBody *swept, Quat rotation)
{
    const BodySet *bodies = ccd->graph.bodies;
    if (!body_has(bodies, swept->body, BODY_GYROSCOPIC))
        return swept->spin;
    Vec3 momentum = body_angular_momentum(bodies, swept->body, swept->spin_rotation, swept->spin);
    Vec3 turned = mat3_apply(body_inverse_inertia(bodies, swept->body, rotation), momentum);
    float energy = vec3_dot(turned, momentum);
    return energy > 0 ? vec3_scale(turned, sqrtf(maxf(vec3_dot(swept->spin, momentum), 0) / energy)) : swept->spin;
}

void swept_body_note_change(CcdPhase *ccd, SweptBody *moving)
{
    moving->impact_count++;
    const BodyTraits *traits = body_traits_of(ccd->graph.bodies, moving->body);
    Aabb sphere = aabb_around((Vec3){0}, vec3_splat(traits->radius + traits->margin));
    Aabb swept = aabb_union(box_in_world(moving->path.center, sphere),
                            box_in_world(trajectory_center(&moving->path, ccd->tick.duration), sphere));
    Aabb *box = &ccd->graph.bodies->adjacency.items[moving->body].box;
    if (aabb_contains(*box, swept))
        return;
    *box = swept;
    broad_phase_move(ccd->graph.broad_phase, ccd->graph.bodies, moving->body);
}

void swept_body_deflect(CcdPhase *ccd, SweptBody *swept, double time, Vec3 velocity, Vec3 angular_velocity,
                        Vec3 surplus)
{
    assert(body_has(ccd->graph.bodies, swept->body, BODY_DYNAMIC));
    Trajectory *path = &swept->path;
    path->center = trajectory_center(path, time);
    path->rotation = swept->spin_rotation = trajectory_rotation(path, time);
    path->start = time;
    path->velocity = swept->stopped ? (Vec3){0} : vec3_sub(velocity, surplus);
    path->angular_velocity = swept->stopped ? (Vec3){0} : angular_velocity;
    if (swept->stopped)
        path->acceleration = (Vec3){0};
    swept->surplus = vec3_sub(velocity, path->velocity);
    swept->spin = angular_velocity;
    swept_body_note_change(ccd, swept);
}

void swept_body_finish(CcdPhase *ccd, const SweptBody *swept)
{
    assert(swept->impact_count > 0);
    float duration = ccd->tick.duration;
    Quat rotation = trajectory_rotation(&swept->path, duration);
    ccd->graph.bodies->motions.items[swept->body] =
        (BodyMotion){trajectory_center(&swept->path, duration), rotation,
                     vec3_add(swept_body_velocity(swept, duration), swept->stagger),
                     swept_body_angular_velocity(ccd, swept, rotation)};
    ccd->graph.bodies->travels.items[swept->body] = (BodyTravel){0};
    edges_each (at, &ccd->graph.contacts->edges, ccd->graph.bodies->adjacency.items[swept->body].first_contact)
        ccd->graph.contacts->pairs.items[at / 2].motion_bound = 0;
    body_redirected(&ccd->graph, swept->body, &ccd->tick);
}
