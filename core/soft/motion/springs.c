// Backward Euler for springs and masses, by preconditioned conjugate gradients with the pinned points filtered out
// (Baraff and Witkin 1998). Their single linear solve is repeated as Newton's method, so that stiff springs can rotate
// freely.
#include "soft/model/linear.h"
#include "soft/motion/motion.h"
#include "soft/motion/tuning.h"

// A step of h minimises E(x) + Σ m·|x − x̃|² / (2·h²), for the springs' energy E and the predicted positions x̃.
typedef struct {
    SoftBody *body;
    const Dvec3 *predicted;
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
    const Attachment *attachment = movable_attachment(body, point);
    Dmat3 inverse_mass =
        attachment ? attachment->inverse_mass : dmat3_diagonal(dvec3_splat(body->inverse_masses.items[point]));
    return dmat3_scale(dmat3_inverse(inverse_mass), 1 / (body->step * body->step));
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

// Adds a spring's force and its Hessian, k·n·nᵀ + (T / l)·(I − n·nᵀ), for its direction n, tension T and length l.
// Returns its energy. Over one step, a damper c is a spring of stiffness c / h whose rest length is the length at the
// start.
static double linearise_link(const SpringsSystem *system, uint32_t index)
{
    assert(index < system->body->model->links.count);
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

// Finds the forces, the Hessian and the block-Jacobi preconditioner at the present positions. Returns the objective.
static double linearise(const SpringsSystem *system)
{
    const SoftBody *body = system->body;
    double energy = 0;
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        Dvec3 lag = dvec3_sub(system->predicted[i], body->view.nodes[i]);
        system->forces[i] = dmat3_apply(system->inertias[i], lag);
        system->preconditioner[i] = system->inertias[i];
        energy += dvec3_dot(system->forces[i], lag) / 2;
    }
    for (uint32_t i = 0; i < body->model->links.count; i++)
        energy += linearise_link(system, i);
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        // A floor under the diagonal keeps the inverse accurate beside springs of any stiffness.
        Dmat3 block = system->preconditioner[i];
        Dmat3 floor = dmat3_diagonal(dvec3_splat(PRECONDITIONER_FLOOR * (block.x.x + block.y.y + block.z.z)));
        system->preconditioner[i] = is_free(body, i) ? dmat3_inverse(dmat3_add(block, floor)) : (Dmat3){0};
    }
    return energy;
}

// Springs cannot move the centre of mass, so an unconverged solve's error there is removed exactly.
static void keep_momentum(const SpringsSystem *system)
{
    const SoftBody *body = system->body;
    Dvec3 lag = {0}, *points = body->view.nodes;
    Dmat3 inertia = {0};
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        if (!is_free(body, i))
            return;
        lag = dvec3_add(lag, dmat3_apply(system->inertias[i], dvec3_sub(system->predicted[i], points[i])));
        inertia = dmat3_add(inertia, system->inertias[i]);
    }
    lag = dmat3_apply(dmat3_inverse(inertia), lag);
    for (uint32_t i = 0; i < body->model->point_count; i++)
        points[i] = dvec3_add(points[i], lag);
}

void springs_constrain(SoftBody *body)
{
    assert(body->model->kind == SOFT_SPRINGS && !is_explicit(body));
    assert(body->budget.spring_iterations >= MIN_SPRING_ITERATIONS);
    const carom_soft_model *model = body->model;
    uint32_t count = model->point_count;
    array_resize(&body->fields, 6 * count);
    array_resize(&body->blocks, 2 * count + model->links.count);
    Dvec3 *points = body->view.nodes, *predicted = body->fields.items, *best = predicted + count, *move = best + count;
    SpringsSystem system = {
        body, predicted, move + count, body->blocks.items, body->blocks.items + count, body->blocks.items + 2 * count};
    LinearSystem linear = {
        {count, apply_system, &system}, system.preconditioner, CG_TOLERANCE, MAX_CG_ITERATIONS, move + 2 * count};
    for (uint32_t i = 0; i < count; i++) {
        predicted[i] = points[i];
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
        if (iteration == MAX_NEWTON_ITERATIONS || moved < NEWTON_TOLERANCE * model->spacing ||
            used + NEWTON_ITERATION_COST >= afforded)
            break;
        used += NEWTON_ITERATION_COST;
        linear.max_iterations = minu(MAX_CG_ITERATIONS, afforded - used);
        used += conjugate_gradients(&linear, system.forces, move);
        field_add_scaled(points, move, 1, count);
        keep_momentum(&system);
        moved = sqrt(field_dot(move, move, count) / count);
    }
    assert(used <= afforded);
    // The island's step cost has already counted the fewest iterations.
    body->work.solver_work += (uint64_t)(maxu(used, MIN_SPRING_ITERATIONS) - MIN_SPRING_ITERATIONS) *
                              (count + model->links.count) * SPRING_COST / MIN_SPRING_ITERATIONS;
    for (uint32_t i = 0; i < count; i++) {
        Dvec3 force = dmat3_apply(system.inertias[i], dvec3_sub(best[i], predicted[i]));
        double shift_per_force = body->inverse_masses.items[i] * body->step * body->step;
        points[i] = movable_attachment(body, i) ? dvec3_add_scaled(predicted[i], force, shift_per_force) : best[i];
    }
}

// The error is how far contacts and pins have moved a point since the springs were solved.
void springs_measure(SoftBody *body)
{
    assert(body->fields.count >= 2 * body->model->point_count);
    const Dvec3 *solved = body->fields.items + body->model->point_count;
    double worst = 0;
    for (uint32_t i = 0; i < body->model->point_count; i++)
        worst = maxd(worst, dvec3_length_squared(dvec3_sub(body->view.nodes[i], solved[i])));
    body->step_error = body->model->links.count ? sqrt(worst) / (ALLOWED_SPRING_ERROR * body->model->spacing) : 0;
}
