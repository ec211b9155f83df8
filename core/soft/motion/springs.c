// Backward Euler for springs and masses, by preconditioned conjugate gradients with the pinned points filtered out
// (Baraff and Witkin 1998). Their one linear solve is repeated, as Newton's method, so that stiff springs turn freely.
#include "soft/model/linear.h"
#include "soft/motion/motion.h"

enum { MOST_ITERATIONS = 8, MOST_ROUNDS = 200 };
static const double settled = 1e-6;       // a move, as a share of the typical length
static const double allowed_error = 2e-3; // as a share of that length, where something is pushed or pulled

// The step ends where the sum of the springs' energy and ½·mass·(distance from free flight / step)² is least.
typedef struct {
    SoftBody *body;
    const Dvec3 *flight;
    Dvec3 *forces;
    Dmat3 *inertias, *preconditioner; // by point; the first is its mass over the step squared
    Dmat3 *stiffnesses;               // by link
} SpringsSystem;

static bool is_free(const SoftBody *body, uint32_t point)
{
    return body->inverse_masses.items[point] > 0;
}

static Dmat3 inertia_at(const SoftBody *body, uint32_t point)
{
    const SoftTie *tie = moving_leader(body, point);
    Dmat3 mobility = tie ? tie->mobility : dmat3_diagonal(dvec3_splat(body->inverse_masses.items[point]));
    return dmat3_scale(dmat3_inverse(mobility), 1 / (body->step * body->step));
}

static void apply_system(void *context, const Dvec3 *field, Dvec3 *product)
{
    const SpringsSystem *system = context;
    const carom_soft_model *model = system->body->model;
    for (uint32_t i = 0; i < model->point_count; i++)
        product[i] = dmat3_apply(system->inertias[i], field[i]);
    for (uint32_t i = 0; i < model->links.count; i++) {
        uint32_t a = model->links.items[i].a, b = model->links.items[i].b;
        Dvec3 force = dmat3_apply(system->stiffnesses[i], dvec3_sub(field[a], field[b]));
        product[a] = dvec3_add(product[a], force);
        product[b] = dvec3_sub(product[b], force);
    }
}

// Over one step, a damper is a spring that is at rest at the length that the step began with.
static double linearise_link(const SpringsSystem *system, uint32_t index)
{
    const SoftBody *body = system->body;
    const carom_spring *link = &body->model->links.items[index];
    Dvec3 gap = dvec3_sub(body->view.nodes[link->b], body->view.nodes[link->a]), along = dvec3_unit(gap);
    double length = dvec3_length(gap), stretch = length - link->length, damper = link->damping / body->step;
    double growth = length - dvec3_distance(body->previous.items[link->a], body->previous.items[link->b]);
    double tension = link->stiffness * stretch + damper * growth;
    system->forces[link->a] = dvec3_add_scaled(system->forces[link->a], along, tension);
    system->forces[link->b] = dvec3_add_scaled(system->forces[link->b], along, -tension);

    // Leaving out the sideways term of a compressed spring keeps the matrix definite.
    double sideways = tension > 0 ? tension / length : 0;
    Dmat3 block = dmat3_add(dmat3_diagonal(dvec3_splat(sideways)),
                            dmat3_outer(along, dvec3_scale(along, link->stiffness + damper - sideways)));
    system->stiffnesses[index] = block;
    system->preconditioner[link->a] = dmat3_add(system->preconditioner[link->a], block);
    system->preconditioner[link->b] = dmat3_add(system->preconditioner[link->b], block);
    return (link->stiffness * stretch * stretch + damper * growth * growth) / 2;
}

// Returns the energy.
static double linearise(const SpringsSystem *system)
{
    const SoftBody *body = system->body;
    double energy = 0;
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        Dvec3 lag = dvec3_sub(system->flight[i], body->view.nodes[i]);
        system->forces[i] = dmat3_apply(system->inertias[i], lag);
        system->preconditioner[i] = system->inertias[i];
        energy += dvec3_dot(system->forces[i], lag) / 2;
    }
    for (uint32_t i = 0; i < body->model->links.count; i++)
        energy += linearise_link(system, i);
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        // A floor under the diagonal keeps the inverse sound beside springs of any stiffness.
        Dmat3 block = system->preconditioner[i];
        Dmat3 floor = dmat3_diagonal(dvec3_splat(1e-7 * (block.x.x + block.y.y + block.z.z)));
        system->preconditioner[i] = is_free(body, i) ? dmat3_inverse(dmat3_add(block, floor)) : (Dmat3){0};
    }
    return energy;
}

// Springs cannot move the centre of mass, so whatever a solve leaves undone there is made good exactly.
static void keep_momentum(const SpringsSystem *system)
{
    const SoftBody *body = system->body;
    Dvec3 lag = {0}, *points = body->view.nodes;
    Dmat3 inertia = {0};
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        if (!is_free(body, i))
            return;
        lag = dvec3_add(lag, dmat3_apply(system->inertias[i], dvec3_sub(system->flight[i], points[i])));
        inertia = dmat3_add(inertia, system->inertias[i]);
    }
    lag = dmat3_apply(dmat3_inverse(inertia), lag);
    for (uint32_t i = 0; i < body->model->point_count; i++)
        points[i] = dvec3_add(points[i], lag);
}

void springs_constrain(SoftBody *body)
{
    const carom_soft_model *model = body->model;
    uint32_t count = model->point_count;
    array_resize(&body->fields, 6 * count);
    array_resize(&body->blocks, 2 * count + model->links.count);
    Dvec3 *points = body->view.nodes, *flight = body->fields.items, *best = flight + count, *move = best + count;
    SpringsSystem system = {
        body, flight, move + count, body->blocks.items, body->blocks.items + count, body->blocks.items + 2 * count};
    LinearSystem solve = {{count, apply_system, &system}, system.preconditioner, 1e-5, MOST_ROUNDS, move + 2 * count};
    for (uint32_t i = 0; i < count; i++) {
        flight[i] = points[i];
        system.inertias[i] = inertia_at(body, i);
        if (is_free(body, i))
            points[i] = body->previous.items[i];
    }
    keep_momentum(&system);

    // Newton's method may overshoot where springs buckle; ending at the least energy seen keeps the step stable.
    double least = INFINITY, moved = INFINITY;
    uint32_t afforded = body->budget.spring_iterations, used = 0;
    for (int iteration = 0;; iteration++) {
        double energy = linearise(&system);
        if (energy <= least || iteration == 0) {
            least = energy;
            memcpy(best, points, count * sizeof *points);
        }
        if (iteration == MOST_ITERATIONS || moved < settled * model->spacing ||
            used + NEWTON_ITERATION_COST >= afforded)
            break;
        used += NEWTON_ITERATION_COST;
        solve.most_rounds = minu(MOST_ROUNDS, afforded - used);
        used += conjugate_gradients(&solve, system.forces, move);
        field_add_scaled(points, move, 1, count);
        keep_momentum(&system);
        moved = sqrt(field_dot(move, move, count) / count);
    }
    // The step's cost has counted the fewest iterations already.
    body->work.solver_work += (uint64_t)(maxu(used, MIN_SPRING_ITERATIONS) - MIN_SPRING_ITERATIONS) *
                              (count + model->links.count) * SPRING_COST / MIN_SPRING_ITERATIONS;
    for (uint32_t i = 0; i < count; i++) {
        Dvec3 force = dmat3_apply(system.inertias[i], dvec3_sub(best[i], flight[i]));
        double yield = body->inverse_masses.items[i] * body->step * body->step;
        points[i] = moving_leader(body, i) ? dvec3_add_scaled(flight[i], force, yield) : best[i];
    }
}

// Contacts and pins move points after the springs have had their say, which leaves the springs off by as much.
void springs_measure(SoftBody *body)
{
    const Dvec3 *solved = body->fields.items + body->model->point_count;
    double worst = 0;
    for (uint32_t i = 0; i < body->model->point_count; i++)
        worst = maxd(worst, dvec3_length_squared(dvec3_sub(body->view.nodes[i], solved[i])));
    body->strain = body->model->links.count ? sqrt(worst) / (allowed_error * body->model->spacing) : 0;
}
