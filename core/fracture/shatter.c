// Bodies that are struck harder than they can bear, and the pieces that take their place.
#include "base/random.h"
#include "fracture/voronoi.h"
#include "world/world.h"

// The share of the energy that the blow used up, past what the body could bear, that drives the pieces apart.
static const double scatter = 0.1;

// The pair's touch and blows in this tick as one: where the hardest was, with the impulse of all.
static carom_event impact_of(const carom_world *world, uint32_t index)
{
    carom_event hardest = {0};
    if (world->contacts.pairs.items[index].first_manifold != NONE && bitset_has(&world->contacts.awake, index))
        hardest = describe_contact(world, index);
    double impulse = hardest.impulse;
    array_each (const ToiEvent, impact, &world->impacts.toi_events) {
        if (impact->contact == index) {
            impulse += impact->event.impulse;
            hardest = impact->event.impulse > hardest.impulse ? impact->event : hardest;
        }
    }
    hardest.impulse = impulse;
    return hardest;
}

// Before anything is removed, since that ends the contacts of other bodies too.
static void list_breakages(carom_world *world)
{
    const BodySet *bodies = &world->bodies;
    world->breakages.count = 0;
    bitset_each (body, &bodies->breakable) {
        if (body_has(bodies, body, BODY_DYNAMIC) && !bitset_has(&bodies->awake, body))
            continue;
        double strength = bodies->settings.items[body].break_impulse, most = strength;
        Breakage worst = {.body = body};
        edges_each (at, &world->contacts.edges, bodies->adjacency.items[body].first_contact) {
            carom_event impact = impact_of(world, at / 2);
            if (impact.impulse <= most)
                continue;
            most = impact.impulse;
            double approach = maxd(-dvec3_dot(impact.relative_velocity, impact.normal), 0);
            double restitution = pair_restitution(body_traits_of(bodies, body),
                                                  body_traits_of(bodies, contact_partner(&world->contacts, at)));
            worst = (Breakage){body, impact.point, scatter * (most - strength) * approach * (1 - restitution) / 2};
        }
        if (most > strength)
            array_push(&world->breakages, worst);
    }
}

// How the pieces move, in the body's centred frame.
typedef struct {
    MassProperties mass; // of them all, at density 1
    Dvec3 turning;       // the angular velocity that gives them the body's angular momentum
    double swelling;     // their speed apart, for each metre from the centre
} Cloud;

// Moving straight out from the centre adds no momentum of either kind.
static Cloud cloud_of(const ShardArray *shards, const carom_shape *whole, Dvec3 angular_velocity,
                      double energy_a_kilogram)
{
    Cloud pieces = {0};
    array_each (const Shard, piece, shards)
        pieces.mass =
            mass_combined(pieces.mass, mass_placed(piece->shape->mass, (Pose){piece->center, dquat_identity()}));
    Dvec3 momentum =
        dvec3_scale(dmat3_apply(whole->mass.inertia, angular_velocity), pieces.mass.volume / whole->mass.volume);
    pieces.turning = dmat3_apply(dmat3_inverse(pieces.mass.inertia), momentum);
    double spread = 0;
    array_each (const Shard, piece, shards)
        spread += dvec3_length_squared(dvec3_sub(piece->center, pieces.mass.center)) * piece->shape->mass.volume;
    pieces.swelling = sqrt(2 * energy_a_kilogram * pieces.mass.volume / spread);
    return pieces;
}

static void add_pieces(carom_world *world, const carom_body_def *whole, Dvec3 center, const ShardArray *shards,
                       double energy)
{
    Dquat rotation = whole->pose.rotation;
    double mass = mass_of(whole);
    Cloud pieces = cloud_of(shards, whole->shape, dquat_unrotate(rotation, whole->angular_velocity), energy / mass);
    carom_body_def def = *whole;
    def.id = 0;
    def.motion = CAROM_MOTION_DYNAMIC;
    def.path_count = 0;
    def.break_impulse = 0;
    def.angular_velocity = dquat_rotate(rotation, pieces.turning);
    array_each (const Shard, piece, shards) {
        double share = piece->shape->mass.volume / pieces.mass.volume;
        Dvec3 arm = dquat_rotate(rotation, dvec3_sub(piece->center, pieces.mass.center));
        def.shape = piece->shape;
        def.mass = maxd(mass * share, MIN_MASS);
        def.pose.position = dvec3_add(center, arm);
        def.velocity =
            dvec3_add_scaled(dvec3_add(whole->velocity, dvec3_cross(def.angular_velocity, arm)), arm, pieces.swelling);
        def.force = dvec3_scale(whole->force, share);
        def.torque = dvec3_scale(whole->torque, share);
        if (id_map_reserve(&world->ids, 0, NULL) != CAROM_OK)
            memory_exhausted();
        uint32_t added = add_body(world, &def);
        array_push(&world->events.pieces, body_id(world, added));
    }
}

static uint32_t capacity_for_pieces(const carom_world *world)
{
    uint32_t limit = world->settings.max_bodies, others = body_count(&world->bodies) - 1;
    uint32_t ids_left = UINT32_MAX - 1 - minu(world->ids.next_id, UINT32_MAX - 1);
    return minu(limit ? limit - minu(others, limit) : UINT32_MAX, ids_left);
}

static void shatter(carom_world *world, const Breakage *broken)
{
    carom_body_def whole;
    carom_body_definition(world, body_id(world, broken->body), &whole);
    uint32_t count = minu(whole.pieces, capacity_for_pieces(world));
    if (count < 2)
        return;
    Dvec3 center = world->bodies.motions.items[broken->body].center;
    Dvec3 impact = pose_unapply((Pose){center, whole.pose.rotation}, broken->point);
    ShardArray shards = shape_fracture(whole.shape, impact, count, mix_bits(world->settings.tick << 32 ^ whole.id));
    if (shards.count >= 2) {
        add_event(world, (carom_event){.type = CAROM_EVENT_BREAK, .a = whole.id, .id_count = shards.count});
        carom_shape_retain(whole.shape);
        remove_body(world, broken->body, true);
        add_pieces(world, &whole, center, &shards, broken->energy);
        carom_shape_release(whole.shape);
    }
    array_each (Shard, piece, &shards)
        carom_shape_release(piece->shape);
    array_free(&shards);
}

void shatter_bodies(carom_world *world)
{
    list_breakages(world);
    world->events.pieces.count = 0;
    array_each (const Breakage, broken, &world->breakages)
        shatter(world, broken);
    // Only now have the ids stopped moving in memory.
    for (uint32_t i = 0, used = 0; used < world->events.pieces.count; i++) {
        carom_event *event = &world->events.list.items[i];
        event->ids = event->id_count ? world->events.pieces.items + used : NULL;
        used += (uint32_t)event->id_count;
    }
}
