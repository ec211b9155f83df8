// The persistent contacts: one for each pair of bodies whose fat boxes overlap, with a manifold for each region where
// they touch or soon will.
//
// A contact has a motion bound: how far its bodies may move against each other before the narrow phase must update it.
// For a pair with no manifold that is its gap less half a margin. For a touching pair it is at most half a margin. It
// is 0 for a pair that is about to land, needs CCD or is a penalty contact. In between, the solver keeps the
// separations current.
#pragma once

#include "collision/contacts/tuning.h"
#include "collision/dispatch/collide.h"
#include "dynamics/bodies/bodies.h"
#include "dynamics/bodies/edges.h"

typedef struct {
    Vec3 offset;   // from b's centre, in world axes
    float present; // 1, or 0 past the last point
} ManifoldAnchor;

// A contact manifold, with the forces that warm-start it. The kernels read it as six rows of eight floats.
typedef struct {
    _Alignas(32) Vec3 normal; // from a to b
    float friction;
    Vec3 offset;      // from a's centre to b's
    float push_speed; // the fastest that overlap is undone

    Vec3 friction_force; // on b
    float twist_torque;
    Vec3 rolling_torque;
    float impulse; // along the normal, over the last tick

    float separations[MAX_MANIFOLD_POINTS]; // the solver keeps them current
    float forces[MAX_MANIFOLD_POINTS];

    ManifoldAnchor anchors[MAX_MANIFOLD_POINTS];

    float rolling_arm;        // the resisting torque for each unit of force
    float stiffness, damping; // of each point of a penalty contact; 0 for a rigid one
    uint32_t count;
    uint32_t next;         // of the same pair
    Vec3 surface_velocity; // of conveyors: b's less a's, which friction adds to their relative velocity
} Manifold;

enum {
    CONTACT_SENSOR = 1 << 0,    // it only senses, and never has manifolds
    CONTACT_SENSES = 1 << 1,    // one body may sense the other
    CONTACT_JOINED = 1 << 2,    // a joint turns collision off
    CONTACT_CONCAVE = 1 << 3,   // not just two convex solids
    CONTACT_COMPLIANT = 1 << 4, // its manifolds have stiffness, rolling resistance or a surface velocity
    CONTACT_MESH = 1 << 5,      // searches a mesh
    CONTACT_TRACKED = 1 << 6,   // the solver collides it again in each substep of this tick

    CONTACT_SECTIONED = 1 << 8, // a body's parts differ in material
    CONTACT_INSIDE_A = 1 << 9,  // b overlaps a's sensor
    CONTACT_INSIDE_B = 1 << 10,
    CONTACT_INSIDE = CONTACT_INSIDE_A | CONTACT_INSIDE_B,
};

typedef struct {
    uint32_t a, b;      // b is the smaller, unless only a can move
    float motion_bound; // m
    uint32_t first_manifold;
    uint16_t flags;
    uint16_t points; // of its only manifold, so that planning need not read it; 0 if it has none or several
    union {
        Vec3 axis;       // that last separated a convex pair; with no manifold, only motion along it counts
        uint32_t demand; // a mesh pair's bounding-volume tests, for sharing the budget
    };
} Contact;

typedef struct {
    ARRAY(Contact) pairs; // in whole words of the bitsets, which the kernels rely on
    ARRAY(SimplexCache) hints;
    EdgeArray edges;
    ARRAY(Manifold) manifolds;
    IndexArray free_slots, free_manifolds;
    Bitset awake;    // has an awake body
    Bitset active;   // has manifolds
    Bitset touching; // as last reported in events

    // Touched by every write to a contact that is not awake, and whenever a manifold is taken or freed.
    BlockStamps stamps, manifold_stamps;

    // From two bodies to their contact, by hashing with chains. It is derived from the pairs, and no part of the state.
    // It is not a HashTable because the pairs already hold the keys: 400,000 pairs take 3.7 MB here, and 16.8 MB there.
    IndexArray buckets; // a power of two, and no fewer than the pairs
    IndexArray chains;  // by pair: the next in its bucket
} ContactSet;

#define manifolds_each(at, contacts, pair)                                                                             \
    for (uint32_t at = (pair)->first_manifold; (at) != NONE; (at) = (contacts)->manifolds.items[at].next)

// How two bodies meet: their solid parts collide, or the sensors of one see the solid parts of the other. The last two
// are the flags that their contact has while they do.
typedef enum { MEET_SOLIDS = 0, MEET_SENSOR_A = CONTACT_INSIDE_A, MEET_SENSOR_B = CONTACT_INSIDE_B } Meeting;

// Whatever their filters.
bool bodies_meet_so(const BodySet *bodies, uint32_t a, uint32_t b, Meeting meeting);

// Whether the filters and motions of two bodies let them collide, or one sense the other.
bool bodies_may_meet(const BodySet *bodies, uint32_t a, uint32_t b);

// Whether `body` would be b in a contact with `other`.
bool takes_side_b(const BodySet *bodies, uint32_t body, uint32_t other);

// The CONTACT_ flags that follow from the two bodies alone.
uint32_t contact_flags(const BodySet *bodies, uint32_t a, uint32_t b);

// Whether each of its CONTACT_INSIDE flags stands for a sensor that can see the other body.
static inline bool overlaps_are_possible(const BodySet *bodies, const Contact *contact)
{
    return (!(contact->flags & CONTACT_INSIDE_A) || bodies_meet_so(bodies, contact->a, contact->b, MEET_SENSOR_A)) &&
           (!(contact->flags & CONTACT_INSIDE_B) || bodies_meet_so(bodies, contact->a, contact->b, MEET_SENSOR_B));
}

// NONE if they have no contact.
uint32_t contacts_find(const ContactSet *contacts, uint32_t one, uint32_t other);

void contacts_rebuild_table(ContactSet *contacts);

// Each takes the contacts of a block out of the table or puts them in, for when they are replaced in between.
void contacts_unlist_block(ContactSet *contacts, uint32_t block);
void contacts_list_block(ContactSet *contacts, uint32_t block);

// Call it before writing to a body that may not be awake, or to its contacts.
void touch_body(BodySet *bodies, ContactSet *contacts, uint32_t body);

// Whether most of a large set's slots are vacant.
bool contacts_are_sparse(const ContactSet *contacts);

// Moves the contacts, in order, into new arrays that just hold them. Their slots change.
void contacts_compact(ContactSet *contacts, BodySet *bodies);
void contacts_free(ContactSet *contacts);

// Returns a vacant slot, for the caller to fill.
uint32_t contacts_take_slot(ContactSet *contacts);

uint32_t contacts_add(ContactSet *contacts, BodySet *bodies, uint32_t one, uint32_t other, bool joined);
void contacts_remove(ContactSet *contacts, BodySet *bodies, uint32_t index);
void contacts_set_manifolds(ContactSet *contacts, uint32_t index, const Manifold *manifolds, uint32_t count);

// The body at the other end of an edge.
static inline uint32_t contact_partner(const ContactSet *contacts, uint32_t at)
{
    assert(at / 2 < contacts->pairs.count);
    const Contact *contact = &contacts->pairs.items[at / 2];
    return at % 2 ? contact->a : contact->b;
}

static inline ShapePair shapes_of(const BodySet *bodies, uint32_t a, uint32_t b)
{
    const BodyMotion *of_a = &bodies->motions.items[a], *of_b = &bodies->motions.items[b];
    return (ShapePair){body_shape(bodies, a), body_shape(bodies, b), of_a->rotation, of_b->rotation,
                       .offset = dvec3_sub(of_b->center, of_a->center)};
}

static inline float motion_bound_used_by(const Contact *pair, Vec3 motion, float turning)
{
    bool along_axis = pair->first_manifold == NONE && !(pair->flags & (CONTACT_CONCAVE | CONTACT_SENSOR));
    float length = vec3_length(motion);
    return (along_axis ? maxf(-vec3_dot(pair->axis, motion), PARTING_SHARE * length) : length) + turning;
}

// How much of its motion bound a contact used in the last tick, and will use in the next.
typedef struct {
    float past, ahead;
} MotionBoundUse;

// The kernels' `use_motion_bound` does the same in lanes, to the bit.
static inline MotionBoundUse motion_bound_used(const Contact *contact, const BodyTravel *travels)
{
    const BodyTravel *a = &travels[contact->a], *b = &travels[contact->b];
    return (MotionBoundUse){
        motion_bound_used_by(contact, vec3_sub(b->moved, a->moved), a->angular_moved + b->angular_moved),
        motion_bound_used_by(contact, vec3_sub(b->ahead, a->ahead), a->angular_ahead + b->angular_ahead)};
}

// Within this distance a pair keeps its manifold.
static inline float pair_margin(const BodyTraits *a, const BodyTraits *b)
{
    return minf(a->margin, b->margin);
}

// Within this distance a pair counts as touching: 1 mm for everyday bodies.
static inline float pair_slop(const BodyTraits *a, const BodyTraits *b)
{
    return SLOP_MARGINS * pair_margin(a, b);
}

static inline float pair_restitution(const BodyTraits *a, const BodyTraits *b)
{
    return maxf(a->restitution, b->restitution);
}

static inline float pair_friction(const BodyTraits *a, const BodyTraits *b)
{
    return sqrtf(a->friction * b->friction);
}
