// Setting up the blow between two bodies at their time of impact.
//
// Joints and inelastic contacts take part in it, so a ball rebounds from a crate on the floor as from the floor.
// Elastic contacts pass it on in blows of their own, one after another, as in Newton's cradle.
#include "dynamics/bodies/inertia.h"
#include "dynamics/ccd/impact_solve.h"
#include "world/world.h"

enum { MAX_BLOW_JOINTS = MAX_BLOW_ROWS };

typedef struct {
    carom_world *world;
    double time;
    blow hit;
    uint32_t movers[MAX_BLOW_BODIES]; // NONE for the world
    quat rotations[MAX_BLOW_BODIES];
    dvec3 centers[MAX_BLOW_BODIES];
    struct {
        uint32_t joint, first_row, end_row;
    } joints[MAX_BLOW_JOINTS];
    uint32_t joint_count;
} blow_scene;

static uint32_t body_of(const blow_scene *scene, uint32_t index)
{
    return scene->movers[index] == NONE ? NONE : scene->world->impacts.movers.items[scene->movers[index]].body;
}

static void describe_mover(blow_scene *scene, uint32_t index)
{
    const body_set *bodies = &scene->world->bodies;
    const mover *moving = &scene->world->impacts.movers.items[scene->movers[index]];
    quat rotation = scene->rotations[index] = trajectory_rotation(&moving->path, scene->time);
    scene->centers[index] = trajectory_center(&moving->path, scene->time);
    scene->hit.bodies[index] =
        (blow_body){mover_velocity(moving, scene->time), mover_angular_velocity(scene->world, moving, rotation),
                    body_inverse_mass(bodies, moving->body), body_inverse_inertia(bodies, moving->body, rotation)};
}

// The body's place in the blow, or NONE if there is no room for it.
static uint32_t enlist(blow_scene *scene, uint32_t body)
{
    for (uint32_t index = 0; index < scene->hit.body_count; index++)
        if (body_of(scene, index) == body)
            return index;
    if (scene->hit.body_count == MAX_BLOW_BODIES)
        return NONE;
    uint32_t index = scene->hit.body_count++;
    scene->movers[index] = body == NONE ? NONE : mover_for(scene->world, body);
    scene->rotations[index] = quat_identity();
    scene->hit.bodies[index] = (blow_body){0};
    if (body != NONE)
        describe_mover(scene, index);
    return index;
}

// Leaves the pair's patches in the stage's scratch, with the points that touch.
static shape_pair find_touch(blow_scene *scene, uint32_t a, uint32_t b)
{
    carom_world *world = scene->world;
    uint32_t mover_a = mover_for(world, a), mover_b = mover_for(world, b);
    const mover *movers = world->impacts.movers.items;
    shape_pair shapes = trajectories_at(&movers[mover_a].path, &movers[mover_b].path, scene->time);
    world->impacts.collide.patches.count = 0;
    collide_shapes(&shapes, 2 * pair_slop(body_traits_of(&world->bodies, a), body_traits_of(&world->bodies, b)), NULL,
                   &world->impacts.collide);
    return shapes;
}

static void add_touch(blow_scene *scene, uint32_t a, uint32_t b)
{
    const body_set *bodies = &scene->world->bodies;
    shape_pair shapes = find_touch(scene, a, b);
    const patch_array *patches = &scene->world->impacts.collide.patches;
    uint32_t index_a = patches->count ? enlist(scene, a) : NONE, index_b = index_a != NONE ? enlist(scene, b) : NONE;
    for (uint32_t i = 0; i < patches->count && index_b != NONE; i++)
        blow_add_patch(&scene->hit, index_a, index_b, narrow(shapes.offset), &patches->items[i],
                       pair_friction(body_traits_of(bodies, a), body_traits_of(bodies, b)));
}

// Whether a link to `other` was already met from that end, while the body at `index` was still to come.
static bool seen_from(const blow_scene *scene, uint32_t other, uint32_t index)
{
    for (uint32_t earlier = 0; earlier < index; earlier++)
        if (body_of(scene, earlier) == other)
            return other != NONE && body_has(&scene->world->bodies, other, BODY_DYNAMIC);
    return false;
}

static void add_joints(blow_scene *scene, uint32_t index)
{
    const joint_set *joints = &scene->world->joints;
    edges_each (at, &joints->edges, scene->world->bodies.links.items[body_of(scene, index)].first_joint) {
        uint32_t other = joint_partner(joints, at),
                 partner = seen_from(scene, other, index) ? NONE : enlist(scene, other);
        if (partner == NONE || scene->joint_count == MAX_BLOW_JOINTS)
            continue;
        uint32_t a = at % 2 ? partner : index, b = at % 2 ? index : partner, first_row = scene->hit.row_count;
        dvec3 base = other == NONE ? joint_base(joints, &scene->world->bodies, at / 2) : scene->centers[b];
        blow_add_joint(&scene->hit, a, b, narrow(dvec3_sub(base, scene->centers[a])), &joints->links.items[at / 2],
                       scene->rotations[a], scene->rotations[b]);
        scene->joints[scene->joint_count].joint = at / 2;
        scene->joints[scene->joint_count].first_row = first_row;
        scene->joints[scene->joint_count++].end_row = scene->hit.row_count;
    }
}

static void add_supports(blow_scene *scene, uint32_t index, uint32_t striking_contact)
{
    const body_set *bodies = &scene->world->bodies;
    const contact_set *contacts = &scene->world->contacts;
    edges_each (at, &contacts->edges, bodies->links.items[body_of(scene, index)].first_contact) {
        const contact *pair = &contacts->pairs.items[at / 2];
        if (at / 2 != striking_contact && pair->first_manifold != NONE && scene->hit.row_count < MAX_BLOW_ROWS - 2 &&
            pair_restitution(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b)) == 0 &&
            contacts->manifolds.items[pair->first_manifold].stiffness == 0 &&
            !seen_from(scene, contact_partner(contacts, at), index))
            add_touch(scene, pair->a, pair->b);
    }
}

// Before the solve, so that the velocities are those of the approach.
static carom_event describe_strike(const blow_scene *scene)
{
    const blow *hit = &scene->hit;
    vec3 arm = {0}, normal = {0};
    uint32_t points = 0;
    array_each (const patch, touch, &scene->world->impacts.collide.patches)
        for (uint32_t i = 0; i < touch->count; i++, points++) {
            arm = vec3_add(arm, touch->points[i].position);
            normal = vec3_add(normal, touch->normal);
        }
    dvec3 point = dvec3_add(scene->centers[1], widen(vec3_scale(arm, 1 / (float)maxu(points, 1))));
    vec3 velocities[2];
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

static void record_blow(const blow_scene *scene, strike struck)
{
    carom_world *world = scene->world;
    for (uint32_t i = 0; i < scene->hit.striking_rows; i += 3)
        struck.event.impulse += scene->hit.rows[i].impulse;
    if (struck.event.impulse > 0)
        array_push(&world->impacts.strikes, struck);
    for (uint32_t i = 0; i < scene->joint_count; i++) {
        joint *link = &world->joints.links.items[scene->joints[i].joint];
        link->impulse =
            vec3_sub(link->impulse, blow_impulse(&scene->hit, scene->joints[i].first_row, scene->joints[i].end_row));
    }
}

static bool is_dynamic(const blow_scene *scene, uint32_t index)
{
    return scene->movers[index] != NONE && body_has(&scene->world->bodies, body_of(scene, index), BODY_DYNAMIC);
}

// The striking pair always takes new paths, even with no impulse: it is their old ones that would have overlapped.
static uint32_t deflect_all(const blow_scene *scene, const blow_body *before, uint32_t *deflected)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < scene->hit.body_count; index++) {
        const blow_body *after = &scene->hit.bodies[index];
        bool changed = vec3_distance(after->velocity, before[index].velocity) +
                           vec3_distance(after->angular_velocity, before[index].angular_velocity) >
                       0;
        if (!is_dynamic(scene, index) || (index > 1 && !changed))
            continue;
        deflect_mover(scene->world, &scene->world->impacts.movers.items[scene->movers[index]], scene->time,
                      after->velocity, after->angular_velocity);
        deflected[count++] = scene->movers[index];
    }
    return count;
}

uint32_t deal_blow(carom_world *world, const foreseen_impact *impact, uint32_t *deflected)
{
    blow_scene scene;
    scene.world = world;
    scene.time = impact->time;
    scene.hit.time_left = tick_duration(world) - (float)impact->time;
    scene.hit.body_count = scene.hit.row_count = scene.joint_count = 0;
    uint32_t a = world->impacts.movers.items[impact->a].body, b = world->impacts.movers.items[impact->b].body;
    uint32_t pair = contact_between(world, a, b);
    enlist(&scene, a);
    enlist(&scene, b);
    add_touch(&scene, a, b);
    scene.hit.striking_rows = scene.hit.row_count;
    strike struck = {pair, describe_strike(&scene)};

    float approach = blow_approach(&scene.hit);
    for (uint32_t index = 0; index < scene.hit.body_count && approach > 0; index++)
        if (is_dynamic(&scene, index)) {
            add_joints(&scene, index);
            add_supports(&scene, index, pair);
        }
    blow_body before[MAX_BLOW_BODIES];
    memcpy(before, scene.hit.bodies, scene.hit.body_count * sizeof *before);
    float restitution = pair_restitution(body_traits_of(&world->bodies, a), body_traits_of(&world->bodies, b));
    blow_solve(&scene.hit, approach > world->settings.bounce_threshold ? restitution : 0);
    record_blow(&scene, struck);
    return deflect_all(&scene, before, deflected);
}
