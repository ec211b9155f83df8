// A TOI event: gathers the bodies and constraints that take part in one impact, solves it, and deflects their paths.
//
// Inelastic contacts take part, so a ball rebounds from a crate on the floor as it would from the floor.
// Elastic contacts do not: they pass the impact on in later TOI events, one after another, as in Newton's cradle.
// Jointed bodies have no TOI events: the solver takes their impacts.
#include "dynamics/bodies/inertia.h"
#include "dynamics/ccd/ccd.h"
#include "dynamics/ccd/impact_solve.h"

typedef struct {
    CcdPhase *ccd;
    double time;
    ImpactSystem system;
    uint32_t swept_bodies[MAX_IMPACT_BODIES]; // NONE for the world
    Quat rotations[MAX_IMPACT_BODIES];
    Dvec3 centers[MAX_IMPACT_BODIES];
} ImpactScene;

static uint32_t body_of(const ImpactScene *scene, uint32_t index)
{
    return scene->swept_bodies[index] == NONE ? NONE : scene->ccd->swept_bodies.items[scene->swept_bodies[index]].body;
}

static void describe_swept_body(ImpactScene *scene, uint32_t index)
{
    const BodySet *bodies = scene->ccd->graph.bodies;
    const SweptBody *swept = &scene->ccd->swept_bodies.items[scene->swept_bodies[index]];
    Quat rotation = scene->rotations[index] = trajectory_rotation(&swept->path, scene->time);
    scene->centers[index] = trajectory_center(&swept->path, scene->time);
    scene->system.bodies[index] =
        (ImpactBody){swept_body_velocity(swept, scene->time), swept_body_angular_velocity(scene->ccd, swept, rotation),
                     body_inverse_mass(bodies, swept->body), body_inverse_inertia(bodies, swept->body, rotation)};
}

// Returns the body's index in the impact, or NONE if the impact is full.
static uint32_t add_impact_body(ImpactScene *scene, uint32_t body)
{
    for (uint32_t index = 0; index < scene->system.body_count; index++)
        if (body_of(scene, index) == body)
            return index;
    if (scene->system.body_count == MAX_IMPACT_BODIES)
        return NONE;
    uint32_t index = scene->system.body_count++;
    scene->swept_bodies[index] = body == NONE ? NONE : swept_body_for(scene->ccd, body);
    scene->rotations[index] = quat_identity();
    scene->system.bodies[index] = (ImpactBody){0};
    if (body != NONE)
        describe_swept_body(scene, index);
    return index;
}

// Leaves the pair's manifolds at the time of impact in ccd->collide.
static ShapePair collide_at_impact(ImpactScene *scene, uint32_t a, uint32_t b)
{
    CcdPhase *ccd = scene->ccd;
    uint32_t swept_a = swept_body_for(ccd, a), swept_b = swept_body_for(ccd, b);
    const SweptBody *swept_bodies = ccd->swept_bodies.items;
    ShapePair shapes = trajectories_at(&swept_bodies[swept_a].path, &swept_bodies[swept_b].path, scene->time);
    ccd->collide.local_manifolds.count = 0;
    collide_bodies((BodyPair){ccd->graph.bodies, a, b}, &shapes,
                   2 * pair_slop(body_traits_of(ccd->graph.bodies, a), body_traits_of(ccd->graph.bodies, b)), NULL,
                   &ccd->collide);
    return shapes;
}

// Returns the largest restitution where they touch.
static float add_contact_points(ImpactScene *scene, uint32_t a, uint32_t b)
{
    const BodySet *bodies = scene->ccd->graph.bodies;
    ShapePair shapes = collide_at_impact(scene, a, b);
    const LocalManifoldArray *local_manifolds = &scene->ccd->collide.local_manifolds;
    uint32_t index_a = local_manifolds->count ? add_impact_body(scene, a) : NONE,
             index_b = index_a != NONE ? add_impact_body(scene, b) : NONE;
    Vec3 belt = vec3_sub(body_surface_velocity(bodies, b), body_surface_velocity(bodies, a));
    float restitution = 0;
    for (uint32_t i = 0; i < local_manifolds->count && index_b != NONE; i++) {
        PairMaterial material = manifold_material((BodyPair){bodies, a, b}, &local_manifolds->items[i]);
        impact_add_manifold(&scene->system, index_a, index_b, narrow(shapes.offset), &local_manifolds->items[i],
                            material.friction, belt);
        restitution = maxf(restitution, material.restitution);
    }
    return restitution;
}

// Whether the constraints of `other` were added before those of the body at `index`, so that the one between them is in
// already.
static bool seen_from(const ImpactScene *scene, uint32_t other, uint32_t index)
{
    for (uint32_t earlier = 0; earlier < index; earlier++)
        if (body_of(scene, earlier) == other)
            return other != NONE && body_has(scene->ccd->graph.bodies, other, BODY_DYNAMIC);
    return false;
}

static void add_supports(ImpactScene *scene, uint32_t index, uint32_t impact_contact)
{
    const BodySet *bodies = scene->ccd->graph.bodies;
    const ContactSet *contacts = scene->ccd->graph.contacts;
    if (body_traits_of(bodies, body_of(scene, index))->restitution > 0)
        return;
    edges_each (at, &contacts->edges, bodies->adjacency.items[body_of(scene, index)].first_contact) {
        const Contact *contact = &contacts->pairs.items[at / 2];
        if (at / 2 != impact_contact && contact->first_manifold != NONE &&
            scene->system.point_count < MAX_IMPACT_POINTS &&
            pair_restitution(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b)) == 0 &&
            contacts->manifolds.items[contact->first_manifold].stiffness == 0 &&
            !is_held_with_others(scene->ccd, contact_partner(contacts, at)) &&
            !seen_from(scene, contact_partner(contacts, at), index))
            add_contact_points(scene, contact->a, contact->b);
    }
}

// Before the solve, so that the velocities are those of the approach.
static carom_event describe_toi_event(const ImpactScene *scene)
{
    const ImpactSystem *system = &scene->system;
    Vec3 arm = {0}, normal = {0};
    uint32_t points = 0;
    array_each (const LocalManifold, manifold, &scene->ccd->collide.local_manifolds)
        for (uint32_t i = 0; i < manifold->count; i++, points++) {
            arm = vec3_add(arm, manifold->points[i].position);
            normal = vec3_add(normal, manifold->normal);
        }
    Dvec3 point = dvec3_add(scene->centers[1], widen(vec3_scale(arm, 1 / (float)maxu(points, 1))));
    Vec3 velocities[2];
    for (int i = 0; i < 2; i++)
        velocities[i] = vec3_add(system->bodies[i].velocity, vec3_cross(system->bodies[i].angular_velocity,
                                                                        narrow(dvec3_sub(point, scene->centers[i]))));
    return (carom_event){.type = CAROM_EVENT_CONTACT,
                         .a = body_id(scene->ccd->graph.bodies, body_of(scene, 0)),
                         .b = body_id(scene->ccd->graph.bodies, body_of(scene, 1)),
                         .point = point,
                         .normal = widen(vec3_unit(normal)),
                         .relative_velocity = widen(vec3_sub(velocities[1], velocities[0]))};
}

static bool is_dynamic(const ImpactScene *scene, uint32_t index)
{
    return scene->swept_bodies[index] != NONE &&
           body_has(scene->ccd->graph.bodies, body_of(scene, index), BODY_DYNAMIC);
}

static void record_impact(const ImpactScene *scene, ToiEvent impacted)
{
    CcdPhase *ccd = scene->ccd;
    for (uint32_t i = 0; i < scene->system.pair_points; i++)
        impacted.event.impulse += scene->system.points[i].impulse[0];
    if (impacted.event.impulse > 0)
        array_push(&ccd->toi_events, impacted);
    for (uint32_t index = 0; index < scene->system.body_count; index++)
        array_push(&ccd->couplings, make_key(body_of(scene, is_dynamic(scene, 0) ? 0 : 1), body_of(scene, index)));
}

// The colliding pair takes new paths even if it got no impulse, since the old ones would overlap.
static bool is_deflected(const ImpactScene *scene, const ImpactBody *before, uint32_t index)
{
    const ImpactBody *after = &scene->system.bodies[index];
    float change = vec3_distance(after->velocity, before[index].velocity) +
                   vec3_distance(after->angular_velocity, before[index].angular_velocity);
    return is_dynamic(scene, index) && (index <= 1 || change > 0);
}

// The bodies must part as their new velocities say, so they can keep no surpluses that differ. They all take the mean,
// and their centre of mass goes on as the solver moved it. Beside something immovable they take none.
static Vec3 shared_surplus(const ImpactScene *scene, const ImpactBody *before)
{
    Vec3 sum = {0};
    float mass = 0;
    for (uint32_t index = 0; index < scene->system.body_count; index++) {
        if (!is_dynamic(scene, index))
            return (Vec3){0};
        const SweptBody *swept = &scene->ccd->swept_bodies.items[scene->swept_bodies[index]];
        const BodySet *bodies = scene->ccd->graph.bodies;
        if (swept->stopped || bodies->settings.items[swept->body].lock)
            return (Vec3){0};
        float weight = is_deflected(scene, before, index) ? body_traits_of(bodies, swept->body)->mass : 0;
        sum = vec3_add_scaled(sum, swept->surplus, weight);
        mass += weight;
    }
    return vec3_scale(sum, 1 / mass);
}

static uint32_t deflect_all(const ImpactScene *scene, const ImpactBody *before, uint32_t *deflected)
{
    uint32_t count = 0;
    Vec3 surplus = shared_surplus(scene, before);
    for (uint32_t index = 0; index < scene->system.body_count; index++) {
        if (!is_deflected(scene, before, index))
            continue;
        const ImpactBody *after = &scene->system.bodies[index];
        swept_body_deflect(scene->ccd, &scene->ccd->swept_bodies.items[scene->swept_bodies[index]], scene->time,
                           after->velocity, after->angular_velocity, surplus);
        deflected[count++] = scene->swept_bodies[index];
    }
    return count;
}

uint32_t solve_toi_event(CcdPhase *ccd, const PredictedImpact *impact, uint32_t *deflected)
{
    ImpactScene scene;
    scene.ccd = ccd;
    scene.time = impact->time;
    scene.system.body_count = scene.system.point_count = 0;
    uint32_t a = ccd->swept_bodies.items[impact->a].body, b = ccd->swept_bodies.items[impact->b].body;
    uint32_t pair = contact_between(&ccd->graph, a, b);
    add_impact_body(&scene, a);
    add_impact_body(&scene, b);
    assert(scene.system.body_count == 2);
    float restitution = add_contact_points(&scene, a, b);
    scene.system.pair_points = scene.system.point_count;
    ToiEvent impacted = {pair, describe_toi_event(&scene)};

    float approach = impact_approach_speed(&scene.system);
    for (uint32_t index = 0; index < scene.system.body_count && approach > 0; index++)
        if (is_dynamic(&scene, index))
            add_supports(&scene, index, pair);
    ImpactBody before[MAX_IMPACT_BODIES];
    memcpy(before, scene.system.bodies, scene.system.body_count * sizeof *before);
    impact_solve(&scene.system, approach > ccd->tick.bounce_threshold ? restitution : 0);
    record_impact(&scene, impacted);
    return deflect_all(&scene, before, deflected);
}
