// Cloth. Each thread of the warp and the weft is solved exactly, by Thomas's algorithm; shear and bending, which are
// far softer, take one pass of extended position-based dynamics (Macklin et al. 2019). What it stretches by mistake
// goes as the load times the step squared, and is measured, so the steps are only as small as the load demands.
#include "soft/motion/motion.h"

enum { PULSES = 2 };
static const double greatest_damping = 0.15;                  // of a diagonal's speed, for each end, at once
static const double allowed_strain = 0.014;                   // of any link, by mistake
static const double allowed_pull = 0.25, greatest_pull = 0.5; // of a point in a step, in lengths of its link
static const double overstretched = 1.5;                      // times a link's length
static const double patience = 0.1;                           // seconds for which it must last, so that no blow counts
static const double allowed_softening = 0.2;                  // of the stiffness in bending
static const double locked_diagonal = 0.3; // of its squared length at rest, where the threads jam against each other

// The first link of a thread that runs across, or down.
static const carom_spring *thread_link(const carom_soft_model *model, bool down)
{
    return &model->links.items[down ? model->point_count - model->def.resolution[1] : 0];
}

// Of the bends in its threads across, or down. Threads of two points have none, and then either way gives the other's.
static double bend_stiffness(const carom_soft_model *model, bool down)
{
    return model->bends.count ? model->bends.items[down ? model->bends.count - 1 : 0].stiffness : 0;
}

// How much softer than they should be its stiffest bends are, in steps of this length.
static double bend_softening(const carom_soft_model *model, double step)
{
    double stiffness = maxd(bend_stiffness(model, ACROSS), bend_stiffness(model, DOWN));
    return 6 * stiffness * step * step * model->point_count / model->mass;
}

// Shear and bending are mostly so soft that they need act only a few times a substep, however many steps it has.
static double pulse_at(const SoftBody *body, StepMoment moment)
{
    uint32_t steps = body->view.record->steps, done = (uint32_t)(moment.elapsed / moment.step - 0.5);
    if (steps <= PULSES || body->model->def.stiffness > 0 ||
        bend_softening(body->model, moment.step * steps / PULSES) > allowed_softening / 2)
        return 1;
    return done * PULSES % steps < PULSES ? (double)steps / PULSES : 0;
}

static SheetRecords reserve_records(SoftBody *body)
{
    uint32_t across = body->model->def.resolution[0], down = body->model->def.resolution[1];
    // Rows that were a power of two apart would crowd into a few sets of the cache.
    uint32_t pitch = across | 4;
    size_t plane = (size_t)pitch * down, strip = maxu(across, down) * (SHEET_STRIP_BYTES / sizeof(Float4));
    array_resize(&body->records, strip + 4 * plane);
    Float4 *first = body->records.items + strip;
    return (SheetRecords){{across, down},     pitch, {first, first + plane}, first + 2 * plane, first + 3 * plane,
                          body->records.items};
}

// The move for a unit of error, where `coupling` such moves add up in the error itself. What stands for several steps
// moves points by only a share of its effect, so its neighbours do not see it coming, and it must be more wary.
static float implicit_share(const SoftBody *body, double pulse, double stiffness, double coupling)
{
    double share = stiffness * pulse * body->step * body->step / point_mass(body->model);
    return (float)(share / (1 + coupling * mind(pulse, 2) * share * pulse));
}

static SheetDiagonal diagonal_of(const SoftBody *body, double pulse, bool rising)
{
    const carom_spring *link = &body->model->links.items[thread_link_count(body->model) + rising];
    double rest = link->length * link->length;
    return (SheetDiagonal){
        .rising = rising,
        .rest = (float)rest,
        .locked = (float)(locked_diagonal * rest),
        .spring = implicit_share(body, pulse, link->stiffness, 2),
        .damper = (float)mind(link->damping * pulse * body->step / point_mass(body->model), greatest_damping),
        .jam = (float)(1 / (4 * pulse * pulse))};
}

static SheetThread thread_of(const SoftBody *body, int way)
{
    const carom_spring *link = thread_link(body->model, way);
    return (SheetThread){way, (float)link->length, (float)mind(THREAD_GIVE / mistaken_share(body, link), 1e20),
                         (float)greatest_pull, link->stiffness > 0};
}

void sheet_constrain(SoftBody *body, const SoftKernels *kernels, StepMoment moment)
{
    const carom_soft_model *model = body->model;
    double pulse = pulse_at(body, moment);
    SheetRecords sheet = reserve_records(body);
    kernels->load_sheet(&sheet,
                        &(SheetSource){body->view.nodes, body->view.slack, pulse > 0 ? body->previous.items : NULL,
                                       body->inverse_masses.items, point_mass(model)});
    for (int way = ACROSS; way <= DOWN && pulse > 0; way++) {
        if (model->bends.count)
            kernels->straighten(&sheet, way, implicit_share(body, pulse, bend_stiffness(model, way), 6));
        kernels->unshear(&sheet, diagonal_of(body, pulse, way));
    }
    for (int way = ACROSS; way <= DOWN; way++)
        body->strain = maxd(body->strain, kernels->tighten(&sheet, thread_of(body, way)) / allowed_pull);
    kernels->store_sheet(&sheet, body->view.nodes);
}

// Contacts and pins move points after the threads have had their say.
void sheet_measure(SoftBody *body)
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
        body->strain =
            maxd(body->strain, mistaken_share(body, link) * most / (2 * link->length * link->length * allowed_strain));
    }
    body->strain = maxd(body->strain, bend_softening(model, body->step) / allowed_softening);
}

void sheet_loosen(SoftBody *body, double duration)
{
    const carom_soft_model *model = body->model;
    SoftRecord *record = body->view.record;
    bool forced = record->overstretch_time >= patience, found = false;
    uint32_t count = model->def.stiffness == 0 && record->steps > 1 ? thread_link_count(model) : 0;
    for (const carom_spring *link = model->links.items; link < model->links.items + count; link++) {
        double limit = overstretched * link->length;
        if (dvec3_length_squared(dvec3_sub(body->view.points[link->a], body->view.points[link->b])) <= limit * limit)
            continue;
        found = true;
        if (forced)
            body->loose.items[link->a] = body->loose.items[link->b] = POINT_OVERSTRETCHED;
    }
    record->tangled |= forced;
    record->overstretch_time = found ? record->overstretch_time + duration : 0;
}
