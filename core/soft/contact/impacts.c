#include "soft/contact/impacts.h"

#include "geometry/continuous.h"
#include "soft/contact/obstacles.h"

enum { IMPULSE_ROUNDS = 6, MOST_ROUNDS = 40 };
static const double impact_share = 0.02, parted_share = 0.15; // of the gap that two features like to keep

typedef struct {
    ImpactZones *zones; // NULL while impulses are tried
    bool acted;
} ImpactRound;

// Solids take part only as what others must keep out of. Strands of hair, and springs, may slip past their own kind.
static bool is_guarded(const SoftMeeting *meeting)
{
    const carom_soft_model *a = meeting->a->model, *b = meeting->b->model;
    if (meeting->a->unstable || meeting->b->unstable)
        return false;
    if (soft_is_solid(a) || soft_is_solid(b))
        return a->kind == SOFT_SHEET || b->kind == SOFT_SHEET || a->def.type == CAROM_SOFT_ROPE ||
               b->def.type == CAROM_SOFT_ROPE;
    return a->def.type != b->def.type ||
           (a->def.type != CAROM_SOFT_HAIR && (meeting->a != meeting->b || a->kind != SOFT_SPRINGS));
}

static bool find_impact(const FeaturePair *pair, double thickness, FeatureImpact *impact)
{
    MovingPoints motion;
    for (uint32_t k = 0; k < 4; k++) {
        bool first = k < pair->first.count;
        const SoftSweep *sweep = first ? &pair->a->sweep : &pair->b->sweep;
        uint32_t point = first ? pair->first.points[k] : pair->second.points[k - pair->first.count];
        motion.start[k] = sweep->from[point];
        motion.end[k] = sweep->to[point];
    }
    bool (*test)(const MovingPoints *, double, FeatureImpact *) =
        pair->first.count == 1 ? point_face_impact : edge_edge_impact;
    if (!test(&motion, thickness, impact))
        return false;
    if (impact->time > 0)
        return true;
    // Two that begin this near may still come half as near.
    SoftSurfacePoint surface_points[2];
    double distance =
        dvec3_length(nearest_surface_points(pair, pair->a->sweep.from, pair->b->sweep.from, surface_points));
    if (distance > 1e-5 * thickness)
        return test(&motion, distance / 2, impact);
    pair->a->view.record->tangled = pair->b->view.record->tangled = true;
    return false;
}

// An inelastic impulse, and a move that leaves the two a little apart at the end of the tick.
static bool stop_short(const FeaturePair *pair, const FeatureImpact *impact, double gap)
{
    SoftSurfacePoint surface_points[2] = {{pair->a, pair->first, {0}}, {pair->b, pair->second, {0}}};
    for (uint32_t k = 0; k < 4; k++)
        *(k < pair->first.count ? &surface_points[0].weights[k] : &surface_points[1].weights[k - pair->first.count]) =
            fabs(impact->weights[k]);
    double mobility = 0;
    for (int side = 0; side < 2; side++)
        mobility +=
            soft_is_solid(surface_points[side].body->model) ? 0 : surface_point_mobility_bound(&surface_points[side]);
    if (mobility <= 0)
        return false;
    Dvec3 between = dvec3_sub(surface_point_blend(&surface_points[0], pair->a->view.points),
                              surface_point_blend(&surface_points[1], pair->b->view.points));
    double shortfall = maxd(gap - dvec3_dot(between, impact->normal), gap);
    double closing = maxd(
        dvec3_dot(dvec3_sub(surface_point_velocity(&surface_points[1]), surface_point_velocity(&surface_points[0])),
                  impact->normal),
        0);
    for (int side = 0; side < 2; side++) {
        SoftBody *body = surface_points[side].body;
        if (soft_is_solid(body->model))
            continue;
        Dvec3 push = dvec3_scale(impact->normal, (side ? -1 : 1) / mobility);
        surface_point_add(&surface_points[side], body->view.points, dvec3_scale(push, shortfall));
        surface_point_add(&surface_points[side], body->view.velocities, dvec3_scale(push, closing));
        for (uint32_t k = 0; k < surface_points[side].part.count; k++)
            body->sweep.moved.items[surface_points[side].part.points[k]] = true;
    }
    return true;
}

static bool meet_pair(void *context, const FeaturePair *pair)
{
    ImpactRound *round = context;
    double gap = pair->a->model->soft_radius + pair->b->model->soft_radius;
    if (pair->a->model->kind == SOFT_STRANDS)
        gap = mind(gap, pair->a->model->spacing);
    FeatureImpact impact;
    if (pair_is_loose(pair) || !find_impact(pair, impact_share * gap, &impact))
        return true;
    if (round->zones)
        round->acted |= zones_join(round->zones, pair);
    else if (stop_short(pair, &impact, parted_share * gap))
        round->acted = true;
    else
        pair->a->view.record->tangled = pair->b->view.record->tangled = true;
    return true;
}

// Returns whether anything had to be done.
static bool run_round(ImpactSolver *solver, uint32_t number, bool acted, const SoftClock *clock)
{
    bool zoning = number >= IMPULSE_ROUNDS;
    array_each (SoftMeeting, meeting, &solver->meetings) {
        SoftBody *a = meeting->a, *b = meeting->b;
        ImpactRound round = {zoning ? &solver->zones : NULL, false};
        if (zoning && (soft_is_solid(a->model) || soft_is_solid(b->model)))
            continue;
        bool whole = sweep_pairs(a, b, PAIRS_THAT_TOUCH, meet_pair, &round);
        if (!whole || (round.acted && number >= IMPULSE_ROUNDS - 1))
            a->view.record->tangled = b->view.record->tangled = true;
        acted |= round.acted && whole;
    }
    if (zoning)
        zones_move(&solver->zones, solver->bodies.items, solver->bodies.count, clock);
    for (uint32_t i = 0; acted && i < solver->bodies.count; i++) {
        SoftBody *body = solver->bodies.items[i];
        if (!zoning)
            obstacles_mend(body, clock->substep, body->sweep.moved.items);
        sweep_refit(body);
    }
    return acted;
}

void impacts_resolve(ImpactSolver *solver, const SoftMeeting *meetings, uint32_t count, const NearPairArray *pairs,
                     const SoftClock *clock)
{
    solver->meetings.count = solver->bodies.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_guarded(&meetings[i]))
            array_push(&solver->meetings, meetings[i]);
        meetings[i].a->first_point = meetings[i].b->first_point = NONE;
    }
    uint32_t point_count = 0;
    for (uint32_t i = 0; i < 2 * solver->meetings.count; i++) {
        SoftBody *body = i % 2 ? solver->meetings.items[i / 2].b : solver->meetings.items[i / 2].a;
        if (body->first_point != NONE)
            continue;
        body->first_point = point_count;
        point_count += body->model->point_count;
        array_push(&solver->bodies, body);
        sweep_fit(body, body->start.items, body->view.points, impact_share * body->model->soft_radius);
        sweep_mark_strays(body, body->ahead.items, repulsion_leeway(body));
    }
    zones_reset(&solver->zones, point_count);
    ImpactRound first = {NULL, false};
    array_each (const NearPair, near, pairs)
        if (near->close && is_guarded(&(SoftMeeting){near->pair.a, near->pair.b}))
            meet_pair(&first, &near->pair);
    for (uint32_t number = 0; number < MOST_ROUNDS && run_round(solver, number, number == 0 && first.acted, clock);)
        number++;
}

void impact_solver_free(ImpactSolver *solver)
{
    array_free(&solver->meetings);
    array_free(&solver->bodies);
    zones_free(&solver->zones);
}
