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
static SweptBody trace_body(const CcdPhase *ccd, uint32_t body)
{
    const BodySet *bodies = ccd->graph.bodies;
    const BodyMotion *before = motion_before(ccd->island_set, bodies, body), *after = &bodies->motions.items[body];
    SweptBody traced = {.body = body, .spin = after->angular_velocity, .spin_rotation = after->rotation};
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

uint32_t swept_body_for(CcdPhase *ccd, uint32_t body)
{
    assert(body_id(ccd->graph.bodies, body) && body < ccd->swept_body_of.count);
    uint32_t *index = &ccd->swept_body_of.items[body];
    if (*index >= ccd->swept_bodies.count || ccd->swept_bodies.items[*index].body != body) {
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

static void cover_path(CcdPhase *ccd, const SweptBody *moving)
{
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

void swept_body_deflect(CcdPhase *ccd, SweptBody *swept, double time, Vec3 velocity, Vec3 angular_velocity)
{
    assert(body_has(ccd->graph.bodies, swept->body, BODY_DYNAMIC));
    Trajectory *path = &swept->path;
    path->center = trajectory_center(path, time);
    path->rotation = swept->spin_rotation = trajectory_rotation(path, time);
    path->start = time;
    path->velocity = swept->stopped ? (Vec3){0} : velocity;
    path->angular_velocity = swept->stopped ? (Vec3){0} : angular_velocity;
    if (swept->stopped)
        path->acceleration = (Vec3){0};
    swept->surplus = vec3_sub(velocity, path->velocity);
    swept->spin = angular_velocity;
    swept->impact_count++;
    cover_path(ccd, swept);
}

// Returns the work that its own forces did on the way that it now does not go.
static float rewind_body(CcdPhase *ccd, uint32_t body)
{
    uint32_t index = swept_body_for(ccd, body);
    SweptBody *swept = &ccd->swept_bodies.items[index];
    if (swept->stopped)
        return 0;
    const BodySet *bodies = ccd->graph.bodies;
    const BodyMotion *after = &bodies->motions.items[body];
    swept->stopped = true;
    swept->stagger = (Vec3){0};
    swept_body_deflect(ccd, swept, 0, after->velocity, after->angular_velocity);
    swept->spin_rotation = after->rotation;
    array_push(&ccd->rewound, body);
    return body_traits_of(bodies, body)->mass *
           vec3_dot(body_acceleration(bodies, body, ccd->tick.gravity), bodies->travels.items[body].moved);
}

// The bodies keep the velocities that the solver gave them, as those hold the momentum of the impacts that it solved.
// They pay back only the energy of the fall that is undone.
void rewind_mechanism(CcdPhase *ccd, uint32_t body)
{
    const BodySet *bodies = ccd->graph.bodies;
    ccd->rewound.count = 0;
    float work = rewind_body(ccd, body), energy = 0;
    for (uint32_t i = 0; i < ccd->rewound.count; i++) {
        uint32_t member = ccd->rewound.items[i];
        energy +=
            body_traits_of(bodies, member)->mass * vec3_length_squared(bodies->motions.items[member].velocity) / 2;
        edges_each (at, &ccd->graph.joints->edges, bodies->adjacency.items[member].first_joint) {
            uint32_t partner = joint_partner(ccd->graph.joints, at);
            if (partner != NONE && body_has(bodies, partner, BODY_DYNAMIC))
                work += rewind_body(ccd, partner);
        }
    }
    float kept = work > 0 ? sqrtf(maxf(1 - work / (energy + FLT_MIN), 0)) : 1;
    array_each (const uint32_t, member, &ccd->rewound) {
        SweptBody *swept = &ccd->swept_bodies.items[ccd->swept_body_of.items[*member]];
        swept->surplus = vec3_scale(swept->surplus, kept);
    }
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
