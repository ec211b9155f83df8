// Giving a body a new definition in place, and bringing all that holds or touches it up to date.
#include "base/error.h"
#include "dynamics/bodies/kinematic_path.h"
#include "fracture/blocks.h"
#include "world/soft.h"

// What a body was.
typedef struct {
    BodyAssets assets;
    BodyTraits traits;
    BodySettings settings;
    uint32_t group, mask;
} FormerBody;

// The forces that warm-start a contact bore the old weight, and would throw a body that has become lighter.
static void lighten_contact(ContactSet *contacts, const Contact *contact, float share)
{
    manifolds_each (at, contacts, contact) {
        Manifold *manifold = &contacts->manifolds.items[at];
        for (uint32_t i = 0; i < manifold->count; i++)
            manifold->forces[i] *= share;
        manifold->friction_force = vec3_scale(manifold->friction_force, share);
        manifold->rolling_torque = vec3_scale(manifold->rolling_torque, share);
        manifold->twist_torque *= share;
    }
}

// Starts a contact afresh, for other shapes or with its sides swapped. Events tell only of what then turns out to
// differ.
static void renew_contact(carom_world *world, uint32_t index)
{
    ContactSet *contacts = &world->contacts;
    Contact old = contacts->pairs.items[index];
    bool touching = bitset_has(&contacts->touching, index);
    contacts_remove(contacts, &world->bodies, index);
    index = add_contact(&world->graph, old.a, old.b);
    uint32_t swapped =
        (old.flags & CONTACT_INSIDE_A ? CONTACT_INSIDE_B : 0) | (old.flags & CONTACT_INSIDE_B ? CONTACT_INSIDE_A : 0);
    contacts->pairs.items[index].flags |=
        contacts->pairs.items[index].a == old.a ? old.flags & CONTACT_INSIDE : swapped;
    bitset_put(&contacts->touching, index, touching);
}

static void review_contact(carom_world *world, uint32_t index, uint32_t body, const FormerBody *former)
{
    BodySet *bodies = &world->bodies;
    Contact *contact = &world->contacts.pairs.items[index];
    uint32_t a = contact->a, b = contact->b;
    // If it is now another kind of contact, it ends as what it was, and the broad phase finds the pair again.
    if (!bodies_may_meet(bodies, a, b) || (contact->flags ^ contact_flags(bodies, a, b)) & CONTACT_SENSOR ||
        !overlaps_are_possible(bodies, contact)) {
        remove_contact(world, index);
        return;
    }
    if (body_shape(bodies, body) != former->assets.shape || !takes_side_b(bodies, b, a)) {
        renew_contact(world, index);
        return;
    }
    contact->flags = (uint16_t)((contact->flags & (CONTACT_INSIDE | CONTACT_JOINED)) | contact_flags(bodies, a, b));
    contact->motion_bound = 0;
    bitset_put(&world->contacts.awake, index, bitset_has(&bodies->awake, a) || bitset_has(&bodies->awake, b));
    float mass = body_traits_of(bodies, body)->mass;
    if (mass > 0 && mass < former->traits.mass)
        lighten_contact(&world->contacts, contact, mass / former->traits.mass);
}

// A contact that is renewed goes to the head of the list, so this does not meet it again.
static void review_contacts(carom_world *world, uint32_t body, const FormerBody *former)
{
    for (uint32_t at = world->bodies.adjacency.items[body].first_contact, next; at != NONE; at = next) {
        next = world->contacts.edges.items[at].next;
        review_contact(world, at / 2, body, former);
    }
}

// Joints, grabs and pins keep their anchors in the body's centred frame, which has moved by `shift`.
static void review_holds(carom_world *world, uint32_t body, const FormerBody *former)
{
    BodySet *bodies = &world->bodies;
    edges_each (at, &world->joints.edges, bodies->adjacency.items[body].first_joint) {
        carom_joint_def def = joint_definition(&world->joints, bodies, at / 2);
        refresh_joint(world, at / 2, &def);
    }
    Dvec3 shift = dvec3_sub(body_shape(bodies, body)->mass.center, former->assets.shape->mass.center);
    if (!body_has(bodies, body, BODY_DYNAMIC))
        drop_grabs(&world->grabs, bodies, body);
    array_each (Grab, grab, &world->grabs)
        if (grab->body == body)
            grab->anchor = vec3_sub(grab->anchor, narrow(shift));
    if (body_shape(bodies, body) != former->assets.shape)
        soft_anchor_again(&world->soft.state, bodies, body, shift);
}

// What it has learnt of its surroundings holds on, if it moves as it did and stays where it is.
static void keep_passing_state(BodySet *bodies, uint32_t body, const FormerBody *former)
{
    BodySettings *settings = &bodies->settings.items[body];
    if (settings->motion != former->settings.motion)
        return;
    bodies->traits.items[body].flags |= former->traits.flags & (BODY_CONSTRAINED | BODY_GROUND_STATE);
    settings->gait = former->settings.gait;
    settings->move = settings->move_force > 0 ? former->settings.move : (Vec3){0};
}

static bool is_same_pose(Pose a, Pose b)
{
    return memcmp((const char *)&a, (const char *)&b, sizeof a) == 0;
}

// A pose is not stored as it is given, so one that stays is left alone, to the bit.
static void place_redefined(carom_world *world, uint32_t body, const carom_body_def *def, Pose before,
                            const FormerBody *former)
{
    BodySet *bodies = &world->bodies;
    const KinematicPath *path = bodies->assets.items[body].path;
    Pose pose = path ? path_pose(path, def->path_loop, world_time(world)) : def->pose;
    bool moves = !is_same_pose(pose, before);
    if (moves)
        bodies->traits.items[body].flags &= ~BODY_GROUND_STATE;
    if (moves || body_shape(bodies, body) != former->assets.shape)
        set_body_pose(bodies, body, pose);
    if (moves || def->motion != former->settings.motion)
        bodies->travels.items[body] = (BodyTravel){0};
}

// Whether it may now meet bodies whose boxes have overlapped its own all along.
static bool has_new_partners(const BodySet *bodies, uint32_t body, const FormerBody *former)
{
    const BodyAdjacency *adjacency = &bodies->adjacency.items[body];
    return adjacency->group != former->group || adjacency->mask != former->mask ||
           body_shape(bodies, body) != former->assets.shape ||
           (body_traits_of(bodies, body)->flags ^ former->traits.flags) &
               (BODY_DYNAMIC | BODY_KINEMATIC | BODY_SENSOR | BODY_SENSES);
}

// Wakes all that it holds up or senses.
static void release_neighbours(carom_world *world, uint32_t body)
{
    const BodyAdjacency *adjacency = &world->bodies.adjacency.items[body];
    wake_body(&world->graph, body);
    wake_neighbours(&world->graph, body);
    edges_each (at, &world->contacts.edges, adjacency->first_contact)
        wake_body(&world->graph, contact_partner(&world->contacts, at));
}

typedef struct {
    carom_world *world;
    uint32_t body;
    const carom_body_def *def;
} Redefinition;

static carom_status redefine_body(void *context)
{
    const Redefinition *request = context;
    carom_world *world = request->world;
    const carom_body_def *def = request->def;
    BodySet *bodies = &world->bodies;
    uint32_t body = request->body;
    if (def->break_impulse > 0)
        blocks_prepare(def->shape);
    reserve_wheels(&world->vehicles.wheels, def);
    BodyAssets assets = assets_of(def, bodies->assets.items[body].shape);

    release_neighbours(world, body);
    BodyAdjacency *adjacency = &bodies->adjacency.items[body];
    FormerBody former = {bodies->assets.items[body], bodies->traits.items[body], bodies->settings.items[body],
                         adjacency->group, adjacency->mask};
    Pose before = body_pose(bodies, body);
    broad_phase_remove(&world->broad_phase, bodies, body);
    define_body(bodies, body, def, assets);
    keep_passing_state(bodies, body, &former);
    place_redefined(world, body, def, before, &former);
    if (has_new_partners(bodies, body, &former)) {
        adjacency->box = adjacency->paired_box = aabb_empty();
        fit_box(bodies, body);
        bitset_add(&bodies->unpaired, body);
    }
    broad_phase_add(&world->broad_phase, bodies, body);
    review_contacts(world, body, &former);
    review_holds(world, body, &former);
    bodies->settings.items[body].gait.has_stride &=
        dvec3_distance(def->velocity, widen(bodies->motions.items[body].velocity)) == 0;
    change_velocities(world, body, def->velocity, def->angular_velocity);
    fit_wheels(&world->vehicles.wheels, bodies, body);
    body_assets_release(former.assets);
    return CAROM_OK;
}

carom_status carom_body_redefine(carom_world *world, const carom_body_def *def, carom_error *error)
{
    uint32_t body = find_body_to_edit(world, def->id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!check_body(def, error))
        return CAROM_ERROR_INVALID;
    if (def->shape->def.type == CAROM_SHAPE_PLANE && has_hair(&world->soft.state, body))
        return error_set(error, CAROM_ERROR_INVALID, "shape", "cannot be a plane, as hair grows on the body");
    return guarded(redefine_body, &(Redefinition){world, body, def}, error);
}
