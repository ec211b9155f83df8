#include "fracture/breakage.h"

#include "dynamics/bodies/definition.h"

// An impact with the impulse J, the approach speed v and the restitution e dissipates J v (1 - e) / 2. This share of
// what lies beyond the breaking impulse drives the pieces apart. A body that is held takes only the breaking impulse,
// and its pieces get this share of that.
#define SCATTER_SHARE 0.1

// m/s. A pair that closes slower is pressing, and not striking.
#define STRIKING_SPEED 0.2

carom_event impact_of(const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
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

double strength_against(const BodySet *bodies, uint32_t body, uint32_t other)
{
    const BodySettings *settings = &bodies->settings.items[body];
    return settings->break_impulse -
           (settings->striker == body_id(bodies, other) ? clampd(settings->struck, 0, settings->break_impulse) : 0);
}

void put_off_breakage(BodySet *bodies, const Breakage *breakage)
{
    const BodyMotion *motion = &bodies->motions.items[breakage->body];
    BodySettings *settings = &bodies->settings.items[breakage->body];
    if (settings->crack_energy > 0)
        return;
    block_stamps_touch(&bodies->stamps, breakage->body);
    settings->crack = quat_unrotate(motion->rotation, narrow(dvec3_sub(breakage->point, motion->center)));
    settings->crack_energy = (float)clampd(breakage->energy, FLT_MIN, FLT_MAX);
}

static Breakage waiting_breakage(const BodySet *bodies, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    const BodySettings *settings = &bodies->settings.items[body];
    return (Breakage){body, dvec3_add(motion->center, widen(quat_rotate(motion->rotation, settings->crack))),
                      settings->crack_energy, is_held(bodies, body)};
}

void find_breakages(BreakageArray *breakages, const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                    const TickSettings *tick)
{
    BodySet *bodies = graph->bodies;
    breakages->count = 0;
    bitset_each (body, &bodies->breakable) {
        BodySettings *settings = &bodies->settings.items[body];
        if (settings->crack_energy > 0) {
            array_push(breakages, waiting_breakage(bodies, body));
            continue;
        }
        if (body_has(bodies, body, BODY_DYNAMIC) && !bitset_has(&bodies->awake, body))
            continue;
        double most = 0, hardest = 0;
        carom_id striker = 0;
        Breakage worst = {.body = body};
        edges_each (at, &graph->contacts->edges, bodies->adjacency.items[body].first_contact) {
            carom_event impact = impact_of(graph, island_set, ccd, tick, at / 2);
            uint32_t other = contact_partner(graph->contacts, at);
            double approach = maxd(-dvec3_dot(impact.relative_velocity, impact.normal), 0);
            double excess = impact.impulse - strength_against(bodies, body, other);
            if (approach > STRIKING_SPEED && impact.impulse > hardest) {
                hardest = impact.impulse;
                striker = body_id(bodies, other);
            }
            if (excess <= most)
                continue;
            most = excess;
            double restitution = pair_restitution(body_traits_of(bodies, body), body_traits_of(bodies, other));
            double spent = is_held(bodies, body) ? settings->break_impulse : excess;
            worst = (Breakage){body, impact.point, SCATTER_SHARE * spent * approach * (1 - restitution) / 2,
                               is_held(bodies, body)};
        }
        if (most > 0) {
            array_push(breakages, worst);
            continue;
        }
        // What goes on from the last tick is a push by now.
        if (striker || settings->striker)
            block_stamps_touch(&bodies->stamps, body);
        settings->struck = striker && striker != settings->striker ? (float)hardest : 0;
        settings->striker = striker;
    }
}

// How the pieces move, in the body's centred frame.
typedef struct {
    MassProperties mass;   // of them all, at density 1
    Dvec3 turning;         // the angular velocity that gives them the body's angular momentum
    double expansion_rate; // 1/s: their outward speed over their distance from the centre
} PieceMotion;

// A uniform expansion about the centre of mass adds neither linear nor angular momentum. `specific_energy` is in J/kg.
static PieceMotion piece_motion_of(const ShardArray *shards, MassProperties whole, bool is_uniform,
                                   Dvec3 angular_velocity, double specific_energy)
{
    assert(shards->count >= 2);
    assert(specific_energy >= 0);
    PieceMotion pieces = {0};
    array_each (const Shard, piece, shards)
        pieces.mass =
            mass_combined(pieces.mass, mass_placed(piece->shape->mass, (Pose){piece->center, dquat_identity()}));
    Dvec3 momentum = dvec3_scale(dmat3_apply(whole.inertia, angular_velocity), pieces.mass.volume / whole.volume);
    pieces.turning = dmat3_apply(dmat3_inverse(pieces.mass.inertia), momentum);
    double before = dvec3_dot(momentum, angular_velocity), after = dvec3_dot(momentum, pieces.turning);
    if (!is_uniform && after > before)
        pieces.turning = dvec3_scale(pieces.turning, sqrt(maxd(before, 0) / after));
    double spread = 0;
    array_each (const Shard, piece, shards)
        spread += dvec3_length_squared(dvec3_sub(piece->center, pieces.mass.center)) * piece->shape->mass.volume;
    pieces.expansion_rate = sqrt(2 * specific_energy * pieces.mass.volume / spread);
    return pieces;
}

void define_pieces(const carom_body_def *whole, MassProperties balance, const ShardArray *shards, double energy,
                   BodyDefArray *defs)
{
    Dquat rotation = whole->pose.rotation;
    double mass = mass_of(whole);
    Dvec3 center = pose_apply(whole->pose, whole->shape->mass.center);
    PieceMotion pieces =
        piece_motion_of(shards, balance, shape_is_balanced_for(whole->shape, whole) && !whole->shape->section_count,
                        dquat_unrotate(rotation, whole->angular_velocity), energy / mass);
    carom_body_def def = *whole;
    def.id = 0;
    def.motion = CAROM_MOTION_DYNAMIC;
    def.path_count = def.vehicle.wheel_count = 0;
    def.throttle = def.steer = def.brake = def.move_force = 0;
    def.break_impulse = 0;
    def.has_center_of_mass = false;
    memset(def.inertia, 0, sizeof def.inertia);
    def.surface_velocity = def.local_force = def.local_torque = (Dvec3){0};
    def.water.density = 0;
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
