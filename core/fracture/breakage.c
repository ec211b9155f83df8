#include "fracture/breakage.h"

#include "dynamics/bodies/definition.h"

// An impact with the impulse J, the approach speed v and the restitution e dissipates J v (1 - e) / 2. This share of
// what lies beyond the breaking impulse drives the pieces apart.
#define SCATTER_SHARE 0.1

// Merges a pair's solver contact and TOI events in this tick: the place of the hardest, with the impulse of them all.
static carom_event impact_of(const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                             const TickSettings *tick, uint32_t index)
{
    carom_event hardest = {0};
    if (graph->contacts->pairs.items[index].first_manifold != NONE && bitset_has(&graph->contacts->awake, index))
        hardest = describe_contact(graph, island_set, tick, index);
    double impulse = hardest.impulse;
    array_each (const ToiEvent, impact, &ccd->toi_events) {
        if (impact->contact == index) {
            impulse += impact->event.impulse;
            hardest = impact->event.impulse > hardest.impulse ? impact->event : hardest;
        }
    }
    hardest.impulse = impulse;
    return hardest;
}

void find_breakages(BreakageArray *breakages, const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                    const TickSettings *tick)
{
    const BodySet *bodies = graph->bodies;
    breakages->count = 0;
    bitset_each (body, &bodies->breakable) {
        if (body_has(bodies, body, BODY_DYNAMIC) && !bitset_has(&bodies->awake, body))
            continue;
        double strength = bodies->settings.items[body].break_impulse, most = strength;
        Breakage worst = {.body = body};
        edges_each (at, &graph->contacts->edges, bodies->adjacency.items[body].first_contact) {
            carom_event impact = impact_of(graph, island_set, ccd, tick, at / 2);
            if (impact.impulse <= most)
                continue;
            most = impact.impulse;
            double approach = maxd(-dvec3_dot(impact.relative_velocity, impact.normal), 0);
            double restitution = pair_restitution(body_traits_of(bodies, body),
                                                  body_traits_of(bodies, contact_partner(graph->contacts, at)));
            worst =
                (Breakage){body, impact.point, SCATTER_SHARE * (most - strength) * approach * (1 - restitution) / 2};
        }
        if (most > strength)
            array_push(breakages, worst);
    }
}

// How the pieces move, in the body's centred frame.
typedef struct {
    MassProperties mass;   // of them all, at density 1
    Dvec3 turning;         // the angular velocity that gives them the body's angular momentum
    double expansion_rate; // 1/s: their outward speed over their distance from the centre
} PieceMotion;

// A uniform expansion about the centre of mass adds neither linear nor angular momentum. `specific_energy` is in J/kg.
static PieceMotion piece_motion_of(const ShardArray *shards, const carom_shape *whole, Dvec3 angular_velocity,
                                   double specific_energy)
{
    assert(shards->count >= 2);
    assert(specific_energy >= 0);
    PieceMotion pieces = {0};
    array_each (const Shard, piece, shards)
        pieces.mass =
            mass_combined(pieces.mass, mass_placed(piece->shape->mass, (Pose){piece->center, dquat_identity()}));
    Dvec3 momentum =
        dvec3_scale(dmat3_apply(whole->mass.inertia, angular_velocity), pieces.mass.volume / whole->mass.volume);
    pieces.turning = dmat3_apply(dmat3_inverse(pieces.mass.inertia), momentum);
    double spread = 0;
    array_each (const Shard, piece, shards)
        spread += dvec3_length_squared(dvec3_sub(piece->center, pieces.mass.center)) * piece->shape->mass.volume;
    pieces.expansion_rate = sqrt(2 * specific_energy * pieces.mass.volume / spread);
    return pieces;
}

void define_pieces(const carom_body_def *whole, Dvec3 center, const ShardArray *shards, double energy,
                   BodyDefArray *defs)
{
    Dquat rotation = whole->pose.rotation;
    double mass = mass_of(whole);
    PieceMotion pieces =
        piece_motion_of(shards, whole->shape, dquat_unrotate(rotation, whole->angular_velocity), energy / mass);
    carom_body_def def = *whole;
    def.id = 0;
    def.motion = CAROM_MOTION_DYNAMIC;
    def.path_count = 0;
    def.break_impulse = 0;
    def.angular_velocity = dquat_rotate(rotation, pieces.turning);
    defs->count = 0;
    array_each (const Shard, piece, shards) {
        double share = piece->shape->mass.volume / pieces.mass.volume;
        Dvec3 arm = dquat_rotate(rotation, dvec3_sub(piece->center, pieces.mass.center));
        def.shape = piece->shape;
        def.mass = maxd(mass * share, MIN_MASS);
        def.pose.position = dvec3_add(center, arm);
        def.velocity = dvec3_add_scaled(dvec3_add(whole->velocity, dvec3_cross(def.angular_velocity, arm)), arm,
                                        pieces.expansion_rate);
        def.force = dvec3_scale(whole->force, share);
        def.torque = dvec3_scale(whole->torque, share);
        array_push(defs, def);
    }
}
