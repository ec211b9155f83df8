#include "soft/contact/impacts.h"

#include "geometry/continuous.h"
#include "soft/contact/obstacles.h"
#include "soft/contact/tuning.h"

typedef struct {
    ImpactZones *zones; // NULL while impulses are tried
    bool acted;
} ImpactRound;

// A solid takes part only against cloth and rope, which are moved out of it. Hair may pass through hair, and springs
// through their own body.
static bool needs_ccd(const SoftBodyPair *body_pair)
{
    const carom_soft_model *a = body_pair->a->model, *b = body_pair->b->model;
    if (body_pair->a->unstable || body_pair->b->unstable)
        return false;
    if (soft_is_solid(a) || soft_is_solid(b))
        return a->kind == SOFT_CLOTH || b->kind == SOFT_CLOTH || a->def.type == CAROM_SOFT_ROPE ||
               b->def.type == CAROM_SOFT_ROPE;
    return a->def.type != b->def.type ||
           (a->def.type != CAROM_SOFT_HAIR && (body_pair->a != body_pair->b || a->kind != SOFT_SPRINGS));
}

static bool find_impact(const FeaturePair *pair, double thickness, FeatureImpact *impact)
{
    assert(pair->first.count + pair->second.count == 4);
    assert(thickness > 0);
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
    // Features that start within the thickness are tested again with half of their distance.
    SoftSurfacePoint surface_points[2];
    double distance =
        dvec3_length(nearest_surface_points(pair, pair->a->sweep.from, pair->b->sweep.from, surface_points));
    if (distance > TOUCHING_THICKNESS * thickness)
        return test(&motion, distance / 2, impact);
    pair->a->view.record->tangled = pair->b->view.record->tangled = true;
    return false;
}

// Applies an inelastic impulse, and moves the two so that they end the tick `gap` apart. Returns false if neither can
// move.
static bool apply_impact_impulse(const FeaturePair *pair, const FeatureImpact *impact, double gap)
{
    assert(gap > 0);
    SoftSurfacePoint surface_points[2] = {{pair->a, pair->first, {0}}, {pair->b, pair->second, {0}}};
    for (uint32_t k = 0; k < 4; k++)
        *(k < pair->first.count ? &surface_points[0].weights[k] : &surface_points[1].weights[k - pair->first.count]) =
            fabs(impact->weights[k]);
    double inverse_mass = 0;
    for (int side = 0; side < 2; side++)
        inverse_mass += soft_is_solid(surface_points[side].body->model)
                            ? 0
                            : surface_point_inverse_mass_bound(&surface_points[side]);
    if (inverse_mass <= 0)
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
        Dvec3 push = dvec3_scale(impact->normal, (side ? -1 : 1) / inverse_mass);
        surface_point_add(&surface_points[side], body->view.points, dvec3_scale(push, shortfall));
        surface_point_add(&surface_points[side], body->view.velocities, dvec3_scale(push, closing));
        for (uint32_t k = 0; k < surface_points[side].feature.count; k++)
            body->sweep.moved.items[surface_points[side].feature.points[k]] = true;
    }
    return true;
}

static bool resolve_pair(void *context, const FeaturePair *pair)
{
    ImpactRound *round = context;
    double gap = pair->a->model->soft_radius + pair->b->model->soft_radius;
    if (pair->a->model->kind == SOFT_STRANDS)
        gap = mind(gap, pair->a->model->spacing);
    FeatureImpact impact;
    if (pair_passes_through(pair) || !find_impact(pair, IMPACT_GAP * gap, &impact))
        return true;
    if (round->zones)
        round->acted |= zones_join(round->zones, pair);
    else if (apply_impact_impulse(pair, &impact, PARTED_GAP * gap))
        round->acted = true;
    else
        pair->a->view.record->tangled = pair->b->view.record->tangled = true;
    return true;
}

// Tests the features that have moved since the last round. Returns whether it changed anything.
static bool run_round(ImpactSolver *solver, uint32_t number, bool acted, const SoftTick *tick)
{
    assert(number < MAX_IMPACT_ROUNDS);
    bool zoning = number >= IMPULSE_ROUNDS;
    array_each (SoftBodyPair, body_pair, &solver->body_pairs) {
        SoftBody *a = body_pair->a, *b = body_pair->b;
        ImpactRound round = {zoning ? &solver->zones : NULL, false};
        if (zoning && (soft_is_solid(a->model) || soft_is_solid(b->model)))
            continue;
        bool whole = sweep_pairs(a, b, PAIRS_THAT_TOUCH, resolve_pair, &round);
        if (!whole || (round.acted && number >= IMPULSE_ROUNDS - 1))
            a->view.record->tangled = b->view.record->tangled = true;
        acted |= round.acted && whole;
    }
    if (zoning)
        zones_move(&solver->zones, solver->bodies.items, solver->bodies.count, tick);
    for (uint32_t i = 0; acted && i < solver->bodies.count; i++) {
        SoftBody *body = solver->bodies.items[i];
        if (!zoning)
            obstacles_project(body, tick->substep, body->sweep.moved.items);
        sweep_refit(body);
    }
    return acted;
}

void impacts_resolve(ImpactSolver *solver, const SoftBodyPair *body_pairs, uint32_t count, const NearPairArray *pairs,
                     const SoftTick *tick)
{
    solver->body_pairs.count = solver->bodies.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (needs_ccd(&body_pairs[i]))
            array_push(&solver->body_pairs, body_pairs[i]);
        body_pairs[i].a->first_point = body_pairs[i].b->first_point = NONE;
    }
    uint32_t point_count = 0;
    for (uint32_t i = 0; i < 2 * solver->body_pairs.count; i++) {
        SoftBody *body = i % 2 ? solver->body_pairs.items[i / 2].b : solver->body_pairs.items[i / 2].a;
        if (body->first_point != NONE)
            continue;
        body->first_point = point_count;
        point_count += body->model->point_count;
        array_push(&solver->bodies, body);
        sweep_fit(body, body->start.items, body->view.points, IMPACT_GAP * body->model->soft_radius);
        sweep_mark_strays(body, body->predicted.items, repulsion_leeway(body));
    }
    zones_reset(&solver->zones, point_count);
    ImpactRound first = {NULL, false};
    array_each (const NearPair, near_pair, pairs)
        if (near_pair->close && needs_ccd(&(SoftBodyPair){near_pair->pair.a, near_pair->pair.b}))
            resolve_pair(&first, &near_pair->pair);
    for (uint32_t number = 0;
         number < MAX_IMPACT_ROUNDS && run_round(solver, number, number == 0 && first.acted, tick);)
        number++;
}

void impact_solver_free(ImpactSolver *solver)
{
    array_free(&solver->body_pairs);
    array_free(&solver->bodies);
    zones_free(&solver->zones);
}
