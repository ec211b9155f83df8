// Cloth. The distance constraints of each thread of the warp and the weft are solved directly, by the Thomas algorithm.
// Shear and bending are far softer, and take one pass of extended position-based dynamics (XPBD) in each small step
// (Macklin et al. 2019). The numerical stretch goes as the load times the step squared. It is measured, so the steps
// are only as small as the load needs.
#include "soft/motion/motion.h"
#include "soft/motion/tuning.h"

// The first link of a thread that runs across, or down.
static const carom_spring *thread_link(const carom_soft_model *model, bool down)
{
    assert(model->kind == SOFT_CLOTH);
    return &model->links.items[down ? model->point_count - model->def.resolution[1] : 0];
}

// The bending stiffness of the threads across, or down. Threads of two points have no bends, and then both ways return
// the other's.
static double bend_stiffness(const carom_soft_model *model, bool down)
{
    return model->bends.count ? model->bends.items[down ? model->bends.count - 1 : 0].stiffness : 0;
}

// The relative stiffness that one XPBD pass loses in steps of h: 6·k·h² / m, where 6 = 1² + 2² + 1² is the squared
// gradient of a − 2b + c.
static double bend_softening(const carom_soft_model *model, double step)
{
    double stiffness = maxd(bend_stiffness(model, ACROSS), bend_stiffness(model, DOWN));
    return 6 * stiffness * step * step * model->point_count / model->mass;
}

// Shear and bending are usually so soft that they need act only a few times a substep. Returns the number of steps that
// they stand for in this one, or 0 if they skip it.
static double step_multiple_at(const SoftBody *body, StepMoment moment)
{
    uint32_t steps = body->view.record->steps, done = (uint32_t)(moment.elapsed / moment.step - 0.5);
    if (steps <= SOFT_PASSES || body->model->def.stiffness > 0 ||
        bend_softening(body->model, moment.step * steps / SOFT_PASSES) > ALLOWED_BEND_SOFTENING / 2)
        return 1;
    return done * SOFT_PASSES % steps < SOFT_PASSES ? (double)steps / SOFT_PASSES : 0;
}

static ClothRecords reserve_records(SoftBody *body)
{
    uint32_t across = body->model->def.resolution[0], down = body->model->def.resolution[1];
    // Rows that were a power of two apart would crowd into a few sets of the cache.
    uint32_t pitch = across | 4;
    size_t plane = (size_t)pitch * down, strip = maxu(across, down) * (CLOTH_STRIP_BYTES / sizeof(Float4));
    array_resize(&body->records, strip + 4 * plane);
    Float4 *first = body->records.items + strip;
    return (ClothRecords){{across, down},     pitch, {first, first + plane}, first + 2 * plane, first + 3 * plane,
                          body->records.items};
}

// XPBD's correction for a unit of error: s / (1 + c·s), with s = k·h² / m and the squared gradient c. A pass that
// stands for n steps has n times the impulse. Its effect on positions goes on growing for those n steps, so the
// denominator is raised further to stay stable.
static float implicit_share(const SoftBody *body, double multiple, double stiffness, double coupling)
{
    double share = stiffness * multiple * body->step * body->step / point_mass(body->model);
    return (float)(share / (1 + coupling * mind(multiple, 2) * share * multiple));
}

static ClothDiagonal diagonal_of(const SoftBody *body, double multiple, bool rising)
{
    assert(multiple > 0);
    assert(thread_link_count(body->model) + 2 <= body->model->links.count);
    const carom_spring *link = &body->model->links.items[thread_link_count(body->model) + rising];
    double rest = link->length * link->length;
    return (ClothDiagonal){
        .rising = rising,
        .rest = (float)rest,
        .locked = (float)(LOCKED_DIAGONAL * rest),
        .spring = implicit_share(body, multiple, link->stiffness, 2),
        .damper = (float)mind(link->damping * multiple * body->step / point_mass(body->model), MAX_SHEAR_DAMPING),
        .jam = (float)(1 / (4 * multiple * multiple))};
}

static ClothThread thread_of(const SoftBody *body, int way)
{
    assert(way == ACROSS || way == DOWN);
    const carom_spring *link = thread_link(body->model, way);
    return (ClothThread){
        way, (float)link->length,
        (float)mind(THREAD_REGULARISATION / numerical_stretch_fraction(body, link), MAX_THREAD_COMPLIANCE),
        (float)MAX_THREAD_PULL, link->stiffness > 0};
}

void cloth_constrain(SoftBody *body, const SoftKernels *kernels, StepMoment moment)
{
    assert(body->model->kind == SOFT_CLOTH && !is_explicit(body));
    assert(body->model->def.resolution[0] * body->model->def.resolution[1] == body->model->point_count);
    const carom_soft_model *model = body->model;
    double multiple = step_multiple_at(body, moment);
    ClothRecords cloth = reserve_records(body);
    kernels->load_cloth(&cloth,
                        &(ClothSource){body->view.nodes, body->view.slack, multiple > 0 ? body->previous.items : NULL,
                                       body->inverse_masses.items, point_mass(model)});
    for (int way = ACROSS; way <= DOWN && multiple > 0; way++) {
        if (model->bends.count)
            kernels->solve_bending(&cloth, way, implicit_share(body, multiple, bend_stiffness(model, way), 6));
        kernels->solve_shear(&cloth, diagonal_of(body, multiple, way));
    }
    for (int way = ACROSS; way <= DOWN; way++)
        body->step_error =
            maxd(body->step_error, kernels->solve_stretch(&cloth, thread_of(body, way)) / ALLOWED_THREAD_PULL);
    kernels->store_cloth(&cloth, body->view.nodes);
}

// Measures the greatest numerical strain, (l² − L²) / (2·L²), as contacts and pins have left it.
void cloth_measure(SoftBody *body)
{
    const carom_soft_model *model = body->model;
    const Dvec3 *points = body->view.nodes;
    const double *inverse = body->inverse_masses.items;
    uint32_t across = model->def.resolution[0], along = model->def.resolution[1];
    for (uint32_t down = 0; down < 2; down++) {
        const carom_spring *link = thread_link(model, down);
        uint32_t stride = down ? across : 1;
        double most = 0;
        for (uint32_t j = 0; j + down < along; j++) {
            for (uint32_t a = j * across; a + !down < (j + 1) * across; a++) {
                double length = link->length + (down ? body->view.slack[a].y : body->view.slack[a].x);
                double excess = dvec3_length_squared(dvec3_sub(points[a + stride], points[a])) - length * length;
                if (excess > most && inverse[a] + inverse[a + stride] > 0)
                    most = excess;
            }
        }
        body->step_error = maxd(body->step_error, numerical_stretch_fraction(body, link) * most /
                                                      (2 * link->length * link->length * ALLOWED_THREAD_STRAIN));
    }
    body->step_error = maxd(body->step_error, bend_softening(model, body->step) / ALLOWED_BEND_SOFTENING);
}

void cloth_mark_overstretched(SoftBody *body, double duration)
{
    assert(body->model->kind == SOFT_CLOTH && body->pass_through.count == body->model->point_count);
    const carom_soft_model *model = body->model;
    SoftRecord *record = body->view.record;
    bool forced = record->overstretch_time >= OVERSTRETCH_TIME, found = false;
    uint32_t count = model->def.stiffness == 0 && record->steps > 1 ? thread_link_count(model) : 0;
    for (const carom_spring *link = model->links.items; link < model->links.items + count; link++) {
        double limit = OVERSTRETCH * link->length;
        if (dvec3_length_squared(dvec3_sub(body->view.points[link->a], body->view.points[link->b])) <= limit * limit)
            continue;
        found = true;
        if (forced)
            body->pass_through.items[link->a] = body->pass_through.items[link->b] = POINT_OVERSTRETCHED;
    }
    record->tangled |= forced;
    record->overstretch_time = found ? record->overstretch_time + duration : 0;
}
