// Chooses how much work an island gets. A substep must be short against its fastest motion: a turn, a spring's swing,
// or that of the contacts, which are springs as stiff as their load needs.
#include "dynamics/islands/islands.h"

// 1 in a small island, and falling as 1/n in a large one, all of which would pay for what its worst place needs.
static float strictness_of(const Island *island)
{
    return minf(1, SMALL_ISLAND / (float)island->bodies);
}

// The strain that is let stand at an island's worst place. All of the island pays to mend that, and a joint costs most.
static float worst_strain_allowed(const Island *island)
{
    float size = maxf(1, (float)(island->bodies + BODIES_A_JOINT * island->joints) / SMALL_ISLAND);
    return minf(SMALL_ISLAND_STRAIN * size * size, CRUSHING_STRAIN);
}

// How many times stiffer the contacts must be: for a typical body to bear a column of the pile, and for the lightest
// and thinnest to bear that and the heaviest. Weights bound the load, since in a wedged body the contacts' forces grow
// with the stiffness without end. The forces bound it too, since the heaviest body may rest on something else, or hang.
static float stiffness_for_contacts(const Island *island, float squeeze, float jolt, const TickSettings *tick)
{
    const IslandLoad *load = &island->load;
    if (load->frailty == 0)
        return 0;
    float bodies = (float)island->bodies;
    float layers = minf(bodies, 1 + (load->top - load->bottom) * bodies / load->total_thickness);
    float column = (load->total_weight - load->jointed_weight) *
                   minf((layers - 1) / bodies, 1 / maxf((float)load->supported_bodies, 1));
    float typical = column * bodies * bodies / (load->total_mass * load->total_thickness);
    float worst = maxf(minf((load->greatest_weight + column) * load->frailty,
                            island->is_fresh ? FLT_MAX : SQUEEZE_GROWTH * maxf(squeeze, jolt)),
                       minf(load->jointed_weight * load->frailty, squeeze));
    // A column of n bodies buckles when the strain at its foot nears 1/n² (after Greenhill, 1881).
    float stoutness = bodies / (layers * layers);
    float typical_allowed = minf(LARGE_ISLAND_STRAIN, BUCKLING_SAFETY * stoutness * stoutness);
    return maxf(typical / typical_allowed, worst / worst_strain_allowed(island)) *
           base_compliance(tick, CONTACT_OMEGA_H);
}

// Halving the substep makes a soft constraint four times as stiff.
static uint8_t substep_level(const Island *island, const TickSettings *tick)
{
    float radians = island->frequency * strictness_of(island) * tick->duration / (float)tick->substeps;
    float for_joints = island->load.joint_strain / (float)maxu(island->split_joints, 1) / MEAN_JOINT_STRAIN;
    float for_contacts = stiffness_for_contacts(island, island->load.squeeze, island->load.jolt, tick);
    float multiplier = maxf(radians / MAX_TURN, sqrtf(maxf(for_contacts, for_joints)));
    uint64_t work = (uint64_t)(island->constraints + island->bodies) * tick->substeps;
    uint8_t level = 0;
    while (level + 1 < SUBSTEP_LEVELS && (float)(1 << level) < multiplier && work << (level + 1) <= MAX_ISLAND_WORK)
        level++;
    return level;
}

// The passes that an impact solve may take, were the island to have the world's substeps. One that moves as a whole
// lands as a whole, and only once, so it can afford to pass that on through its length.
static float affordable_iterations(const Island *island, bool is_coherent)
{
    float constraints = (float)maxu(island->constraints, 1);
    float usual = minf(IMPACT_WORK / constraints, MAX_IMPACT_ITERATIONS);
    return is_coherent
               ? maxf(usual, minf(LANDING_WORK / constraints, LANDING_ITERATIONS_A_BODY * (float)island->bodies))
               : usual;
}

static void choose_effort(Island *island, const TickSettings *tick)
{
    assert(island->bodies >= 1);
    // Shorter substeps have more impact solves, and need each less.
    uint8_t level = substep_level(island, tick);
    float spread = vec3_largest(vec3_sub(island->velocities.high, island->velocities.low));
    float affordable = affordable_iterations(island, spread < COHERENT_SPREAD_SHARE * island->speed);
    float iterations = affordable / (float)(1 << 2 * level);
    float tolerance =
        RESIDUAL_MARGINS * island->margin + RESIDUAL_SHARE * island->speed + RESIDUAL_SPREAD_SHARE * spread;
    island->max_iterations = (uint16_t)maxf(iterations, minf(affordable, MIN_IMPACT_ITERATIONS));
    island->tolerance = tolerance * tolerance;
    // An impact on a large island dies out in it, and a slight one is lost in the motion that an island has already.
    island->least_impact = affordable >= MIN_IMPACT_ITERATIONS ? IMPACT_SPREAD_SHARE * spread : FLT_MAX;
    bool is_watched = island->constraints > 0 && iterations >= MIN_IMPACT_ITERATIONS &&
                      island->speed > WATCHED_SPEED_MARGINS * island->margin;
    SolvePasses passes = island->is_jointed   ? PASSES_JOINTED
                         : island->is_tracked ? PASSES_TRACKED
                         : is_watched         ? PASSES_WATCHED
                                              : PASSES_SINGLE;
    island->solve_class = (uint8_t)(passes * SUBSTEP_LEVELS + level);
}

// Reading the manifolds takes time, so it skips the islands and the bodies that no force could do any harm.
static void measure_squeezes(IslandSet *island_set, const ContactSet *contacts, const TickSettings *tick)
{
    const SolverBody *solver_bodies = island_set->solver_bodies.items;
    float harmless = SMALL_ISLAND_STRAIN / base_compliance(tick, CONTACT_OMEGA_H);
    bool any = false;
    array_each (Island, island, &island_set->islands)
        any |= island->load.may_crush = stiffness_for_contacts(island, INFINITY, INFINITY, tick) > 1;
    if (!any)
        return;
    array_each (const IslandConstraint, constraint, &island_set->constraints) {
        const SolverBody *one = &solver_bodies[minu(constraint->a, constraint->b)];
        IslandLoad *load = &island_set->islands.items[one->island].load;
        uint32_t other = maxu(constraint->a, constraint->b);
        float frailty = other & IMMOVABLE ? one->frailty : maxf(one->frailty, solver_bodies[other].frailty);
        if (!load->may_crush || constraint->bucket == CONSTRAINT_KNOT || load->total_weight * frailty <= harmless)
            continue;
        const Manifold *manifold = &contacts->manifolds.items[constraint->source];
        const float *forces = manifold->forces;
        load->squeeze = maxf(load->squeeze, frailty * (forces[0] + forces[1] + forces[2] + forces[3]));
        load->jolt = maxf(load->jolt, frailty * manifold->impulse / tick->duration);
    }
}

void choose_efforts(IslandSet *island_set, const ContactSet *contacts, const TickSettings *tick)
{
    measure_squeezes(island_set, contacts, tick);
    array_each (Island, island, &island_set->islands)
        choose_effort(island, tick);
    array_each (SolverBody, solver_body, &island_set->solver_bodies)
        solver_body->solve_class =
            solver_body->is_proxy ? 0 : island_set->islands.items[solver_body->island].solve_class;
}
