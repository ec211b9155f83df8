// Holds back bodies that can have no more TOI events, until the solver takes their impact in the next tick. A jointed
// body cannot change its path alone, or its joints would open, so all of its mechanism keeps the pose in which it began
// the tick.
//
// In flight, those that meet become one impact zone (after Provot, 1997), which moves on as its centre of mass did.
// They lose only their motion against each other. A zone that leans on something immovable stays where it is.
#include "dynamics/bodies/inertia.h"
#include "dynamics/ccd/ccd.h"

bool is_held_with_others(const CcdPhase *ccd, uint32_t body)
{
    const SweptBody *swept = swept_body_find(ccd, body);
    return (swept && swept->next_held != NONE) || body_is_jointed(ccd->graph.bodies, body);
}

static SweptBody *member_at(CcdPhase *ccd, uint32_t index)
{
    return &ccd->swept_bodies.items[ccd->zone.items[index]];
}

static void enlist(CcdPhase *ccd, uint32_t index)
{
    if (ccd->swept_bodies.items[index].is_listed)
        return;
    ccd->swept_bodies.items[index].is_listed = true;
    array_push(&ccd->zone, index);
}

static void list_zone(CcdPhase *ccd, uint32_t a, uint32_t b)
{
    const BodySet *bodies = ccd->graph.bodies;
    ccd->zone.count = 0;
    enlist(ccd, a);
    enlist(ccd, b);
    for (uint32_t i = 0; i < ccd->zone.count; i++) {
        if (member_at(ccd, i)->next_held != NONE)
            enlist(ccd, member_at(ccd, i)->next_held);
        edges_each (at, &ccd->graph.joints->edges, bodies->adjacency.items[member_at(ccd, i)->body].first_joint) {
            uint32_t partner = joint_partner(ccd->graph.joints, at);
            if (partner != NONE && body_has(bodies, partner, BODY_DYNAMIC))
                enlist(ccd, swept_body_for(ccd, partner));
        }
    }
    for (uint32_t i = 0; i < ccd->zone.count; i++)
        member_at(ccd, i)->is_listed = false;
}

static bool is_in_flight(const CcdPhase *ccd, const SweptBody *swept)
{
    uint32_t end = ccd->island_set->ends.items[swept->body];
    if (swept->stopped || end & IMMOVABLE || body_lock(ccd->graph.bodies, swept->body))
        return false;
    const SolverBody *solver_body = &ccd->island_set->solver_bodies.items[end];
    return !solver_body->is_grounded && !ccd->island_set->islands.items[solver_body->island].supported;
}

// When the listed bodies are to be held: at `time`, unless a mechanism among them must go back.
static double start_of_hold(CcdPhase *ccd, double time)
{
    for (uint32_t i = 0; i < ccd->zone.count; i++) {
        const SweptBody *swept = member_at(ccd, i);
        if (swept->next_held == NONE && body_is_jointed(ccd->graph.bodies, swept->body))
            return 0;
        time = maxd(time, swept->path.start);
    }
    return time;
}

// At rest, in its pose of that time.
static Trajectory pose_at(const CcdPhase *ccd, const SweptBody *swept, double time)
{
    const BodyMotion *before = motion_before(ccd->island_set, ccd->graph.bodies, swept->body);
    return (Trajectory){.shape = swept->path.shape,
                        .center = time > 0 ? trajectory_center(&swept->path, time) : before->center,
                        .rotation = time > 0 ? trajectory_rotation(&swept->path, time) : before->rotation,
                        .start = time};
}

static Vec3 way_left(const CcdPhase *ccd, const SweptBody *swept, double time)
{
    return narrow(dvec3_sub(trajectory_center(&swept->path, ccd->tick.duration), pose_at(ccd, swept, time).center));
}

// Returns the work that its own forces did on the way that it now does not go.
static float restart_path(CcdPhase *ccd, SweptBody *swept, double time, Vec3 drift)
{
    const BodySet *bodies = ccd->graph.bodies;
    Vec3 undone = vec3_add_scaled(way_left(ccd, swept, time), drift, (float)(time - ccd->tick.duration));
    swept->surplus = vec3_sub(vec3_add(swept_body_velocity(swept, ccd->tick.duration), swept->stagger), drift);
    swept->stagger = (Vec3){0};
    swept->path = pose_at(ccd, swept, time);
    swept->path.velocity = drift;
    swept_body_note_change(ccd, swept);
    return body_traits_of(bodies, swept->body)->mass *
           vec3_dot(body_acceleration(bodies, swept->body, ccd->tick.gravity), undone);
}

// The bodies keep the velocities that they have, as those hold the momentum of the impacts that were solved. They pay
// back only the energy of the fall that is undone.
static void hold_listed(CcdPhase *ccd, double time, Vec3 drift, bool stops)
{
    float work = 0, energy = 0;
    for (uint32_t i = 0; i < ccd->zone.count; i++) {
        SweptBody *swept = member_at(ccd, i);
        work += restart_path(ccd, swept, time, drift);
        energy += body_traits_of(ccd->graph.bodies, swept->body)->mass * vec3_length_squared(swept->surplus) / 2;
        swept->stopped = stops;
        swept->next_held = ccd->zone.items[(i + 1) % ccd->zone.count];
    }
    float kept = work > 0 ? sqrtf(maxf(1 - work / (energy + FLT_MIN), 0)) : 1;
    for (uint32_t i = 0; i < ccd->zone.count; i++)
        member_at(ccd, i)->surplus = vec3_scale(member_at(ccd, i)->surplus, kept);
}

bool hold_together(CcdPhase *ccd, uint32_t a, uint32_t b, double time)
{
    if (!is_in_flight(ccd, &ccd->swept_bodies.items[a]) || !is_in_flight(ccd, &ccd->swept_bodies.items[b]))
        return false;
    list_zone(ccd, a, b);
    time = start_of_hold(ccd, time);
    Vec3 moment = {0};
    float mass = 0;
    for (uint32_t i = 0; i < ccd->zone.count; i++) {
        const SweptBody *swept = member_at(ccd, i);
        if (!is_in_flight(ccd, swept))
            return false;
        moment =
            vec3_add_scaled(moment, way_left(ccd, swept, time), body_traits_of(ccd->graph.bodies, swept->body)->mass);
        mass += body_traits_of(ccd->graph.bodies, swept->body)->mass;
    }
    float span = (float)(ccd->tick.duration - time);
    hold_listed(ccd, time, vec3_scale(moment, span > 0 ? 1 / (mass * span) : 0), false);
    array_push(&ccd->couplings, make_key(member_at(ccd, 0)->body, member_at(ccd, 1)->body));
    return true;
}

void hold_still(CcdPhase *ccd, uint32_t swept, double time)
{
    list_zone(ccd, swept, swept);
    hold_listed(ccd, start_of_hold(ccd, time), (Vec3){0}, true);
}
