// Setting up the blow between two bodies at their time of impact.
//
// Joints and inelastic contacts take part in it, so a ball rebounds from a crate on the floor as from the floor.
// Elastic contacts pass it on in blows of their own, one after another, as in Newton's cradle.
#include "dynamics/bodies/inertia.h"
#include "dynamics/ccd/impact_solve.h"
#include "world/world.h"

enum { MAX_IMPACT_JOINTS = MAX_IMPACT_ROWS };

typedef struct {
    carom_world *world;
    double time;
    ImpactSystem hit;
    uint32_t swept_bodies[MAX_IMPACT_BODIES]; // NONE for the world
    Quat rotations[MAX_IMPACT_BODIES];
    Dvec3 centers[MAX_IMPACT_BODIES];
    struct {
        uint32_t joint, first_row, end_row;
    } joints[MAX_IMPACT_JOINTS];
    uint32_t joint_count;
} ImpactScene;

static uint32_t body_of(const ImpactScene *scene, uint32_t index)
{
    return scene->swept_bodies[index] == NONE
               ? NONE
               : scene->world->impacts.swept_bodies.items[scene->swept_bodies[index]].body;
}

static void describe_swept_body(ImpactScene *scene, uint32_t index)
{
    const BodySet *bodies = &scene->world->bodies;
    const SweptBody *moving = &scene->world->impacts.swept_bodies.items[scene->swept_bodies[index]];
    Quat rotation = scene->rotations[index] = trajectory_rotation(&moving->path, scene->time);
    scene->centers[index] = trajectory_center(&moving->path, scene->time);
    scene->hit.bodies[index] = (ImpactBody){
        swept_body_velocity(moving, scene->time), swept_body_angular_velocity(scene->world, moving, rotation),
        body_inverse_mass(bodies, moving->body), body_inverse_inertia(bodies, moving->body, rotation)};
}

// The body's place in the blow, or NONE if there is no room for it.
static uint32_t enlist(ImpactScene *scene, uint32_t body)
{
    for (uint32_t index = 0; index < scene->hit.body_count; index++)
        if (body_of(scene, index) == body)
            return index;
    if (scene->hit.body_count == MAX_IMPACT_BODIES)
        return NONE;
    uint32_t index = scene->hit.body_count++;
    scene->swept_bodies[index] = body == NONE ? NONE : swept_body_for(scene->world, body);
    scene->rotations[index] = quat_identity();
    scene->hit.bodies[index] = (ImpactBody){0};
    if (body != NONE)
        describe_swept_body(scene, index);
    return index;
}

// Leaves the pair's patches in the stage's scratch, with the points that touch.
static ShapePair find_touch(ImpactScene *scene, uint32_t a, uint32_t b)
{
    carom_world *world = scene->world;
    uint32_t swept_a = swept_body_for(world, a), swept_b = swept_body_for(world, b);
    const SweptBody *swept_bodies = world->impacts.swept_bodies.items;
    ShapePair shapes = trajectories_at(&swept_bodies[swept_a].path, &swept_bodies[swept_b].path, scene->time);
    world->impacts.collide.local_manifolds.count = 0;
    collide_shapes(&shapes, 2 * pair_slop(body_traits_of(&world->bodies, a), body_traits_of(&world->bodies, b)), NULL,
                   &world->impacts.collide);
    return shapes;
}

static void add_touch(ImpactScene *scene, uint32_t a, uint32_t b)
{
    const BodySet *bodies = &scene->world->bodies;
    ShapePair shapes = find_touch(scene, a, b);
    const LocalManifoldArray *local_manifolds = &scene->world->impacts.collide.local_manifolds;
    uint32_t index_a = local_manifolds->count ? enlist(scene, a) : NONE,
             index_b = index_a != NONE ? enlist(scene, b) : NONE;
    for (uint32_t i = 0; i < local_manifolds->count && index_b != NONE; i++)
        impact_add_manifold(&scene->hit, index_a, index_b, narrow(shapes.offset), &local_manifolds->items[i],
                            pair_friction(body_traits_of(bodies, a), body_traits_of(bodies, b)));
}

// Whether a link to `other` was already met from that end, while the body at `index` was still to come.
static bool seen_from(const ImpactScene *scene, uint32_t other, uint32_t index)
{
    for (uint32_t earlier = 0; earlier < index; earlier++)
        if (body_of(scene, earlier) == other)
            return other != NONE && body_has(&scene->world->bodies, other, BODY_DYNAMIC);
    return false;
}

static void add_joints(ImpactScene *scene, uint32_t index)
{
    const JointSet *joints = &scene->world->joints;
    edges_each (at, &joints->edges, scene->world->bodies.adjacency.items[body_of(scene, index)].first_joint) {
        uint32_t other = joint_partner(joints, at),
                 partner = seen_from(scene, other, index) ? NONE : enlist(scene, other);
        if (partner == NONE || scene->joint_count == MAX_IMPACT_JOINTS)
            continue;
        uint32_t a = at % 2 ? partner : index, b = at % 2 ? index : partner, first_row = scene->hit.row_count;
        Dvec3 base = other == NONE ? joint_base(joints, &scene->world->bodies, at / 2) : scene->centers[b];
        impact_add_joint(&scene->hit, a, b, narrow(dvec3_sub(base, scene->centers[a])), &joints->records.items[at / 2],
                         scene->rotations[a], scene->rotations[b]);
        scene->joints[scene->joint_count].joint = at / 2;
        scene->joints[scene->joint_count].first_row = first_row;
        scene->joints[scene->joint_count++].end_row = scene->hit.row_count;
    }
}

static void add_supports(ImpactScene *scene, uint32_t index, uint32_t striking_contact)
{
    const BodySet *bodies = &scene->world->bodies;
    const ContactSet *contacts = &scene->world->contacts;
    edges_each (at, &contacts->edges, bodies->adjacency.items[body_of(scene, index)].first_contact) {
        const Contact *pair = &contacts->pairs.items[at / 2];
        if (at / 2 != striking_contact && pair->first_manifold != NONE && scene->hit.row_count < MAX_IMPACT_ROWS - 2 &&
            pair_restitution(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b)) == 0 &&
            contacts->manifolds.items[pair->first_manifold].stiffness == 0 &&
            !seen_from(scene, contact_partner(contacts, at), index))
            add_touch(scene, pair->a, pair->b);
    }
}

// Before the solve, so that the velocities are those of the approach.
static carom_event describe_toi_event(const ImpactScene *scene)
{
    const ImpactSystem *hit = &scene->hit;
    Vec3 arm = {0}, normal = {0};
    uint32_t points = 0;
    array_each (const LocalManifold, contact_manifold, &scene->world->impacts.collide.local_manifolds)
        for (uint32_t i = 0; i < contact_manifold->count; i++, points++) {
            arm = vec3_add(arm, contact_manifold->points[i].position);
            normal = vec3_add(normal, contact_manifold->normal);
        }
    Dvec3 point = dvec3_add(scene->centers[1], widen(vec3_scale(arm, 1 / (float)maxu(points, 1))));
    Vec3 velocities[2];
    for (int i = 0; i < 2; i++)
        velocities[i] = vec3_add(hit->bodies[i].velocity, vec3_cross(hit->bodies[i].angular_velocity,
                                                                     narrow(dvec3_sub(point, scene->centers[i]))));
    return (carom_event){.type = CAROM_EVENT_CONTACT,
                         .a = body_id(scene->world, body_of(scene, 0)),
                         .b = body_id(scene->world, body_of(scene, 1)),
                         .point = point,
                         .normal = widen(vec3_unit(normal)),
                         .relative_velocity = widen(vec3_sub(velocities[1], velocities[0]))};
}

static void record_impact(const ImpactScene *scene, ToiEvent impacted)
{
    carom_world *world = scene->world;
    for (uint32_t i = 0; i < scene->hit.impact_pair_rows; i += 3)
        impacted.event.impulse += scene->hit.rows[i].impulse;
    if (impacted.event.impulse > 0)
        array_push(&world->impacts.toi_events, impacted);
    for (uint32_t i = 0; i < scene->joint_count; i++) {
        Joint *constraint = &world->joints.records.items[scene->joints[i].joint];
        constraint->impulse = vec3_sub(
            constraint->impulse, impact_impulse(&scene->hit, scene->joints[i].first_row, scene->joints[i].end_row));
    }
}

static bool is_dynamic(const ImpactScene *scene, uint32_t index)
{
    return scene->swept_bodies[index] != NONE && body_has(&scene->world->bodies, body_of(scene, index), BODY_DYNAMIC);
}

// The striking pair always takes new paths, even with no impulse: it is their old ones that would have overlapped.
static uint32_t deflect_all(const ImpactScene *scene, const ImpactBody *before, uint32_t *deflected)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < scene->hit.body_count; index++) {
        const ImpactBody *after = &scene->hit.bodies[index];
        bool changed = vec3_distance(after->velocity, before[index].velocity) +
                           vec3_distance(after->angular_velocity, before[index].angular_velocity) >
                       0;
        if (!is_dynamic(scene, index) || (index > 1 && !changed))
            continue;
        swept_body_deflect(scene->world, &scene->world->impacts.swept_bodies.items[scene->swept_bodies[index]],
                           scene->time, after->velocity, after->angular_velocity);
        deflected[count++] = scene->swept_bodies[index];
    }
    return count;
}

uint32_t solve_toi_event(carom_world *world, const PredictedImpact *impact, uint32_t *deflected)
{
    ImpactScene scene;
    scene.world = world;
    scene.time = impact->time;
    scene.hit.time_left = tick_duration(world) - (float)impact->time;
    scene.hit.body_count = scene.hit.row_count = scene.joint_count = 0;
    uint32_t a = world->impacts.swept_bodies.items[impact->a].body,
             b = world->impacts.swept_bodies.items[impact->b].body;
    uint32_t pair = contact_between(world, a, b);
    enlist(&scene, a);
    enlist(&scene, b);
    add_touch(&scene, a, b);
    scene.hit.impact_pair_rows = scene.hit.row_count;
    ToiEvent impacted = {pair, describe_toi_event(&scene)};

    float approach = impact_approach_speed(&scene.hit);
    for (uint32_t index = 0; index < scene.hit.body_count && approach > 0; index++)
        if (is_dynamic(&scene, index)) {
            add_joints(&scene, index);
            add_supports(&scene, index, pair);
        }
    ImpactBody before[MAX_IMPACT_BODIES];
    memcpy(before, scene.hit.bodies, scene.hit.body_count * sizeof *before);
    float restitution = pair_restitution(body_traits_of(&world->bodies, a), body_traits_of(&world->bodies, b));
    impact_solve(&scene.hit, approach > world->settings.bounce_threshold ? restitution : 0);
    record_impact(&scene, impacted);
    return deflect_all(&scene, before, deflected);
}
