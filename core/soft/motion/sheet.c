// Cloth. Each thread of the warp and the weft is solved exactly, by Thomas's algorithm; shear and bending, which are
// far softer, take one pass of extended position-based dynamics (Macklin et al. 2019). What it stretches by mistake
// goes as the load times the step squared, and is measured, so the steps are only as small as the load demands.
#include "soft/motion/motion.h"

enum { BUNDLE_WIDTH = 8, PULSES = 2 };
static const double greatest_damping = 0.15;                  // of a diagonal's speed, for each end, at once
static const double allowed_strain = 0.014;                   // of any link, by mistake
static const double allowed_pull = 0.25, greatest_pull = 0.5; // of a point in a step, in lengths of its link
static const double overstretched = 1.5;                      // times a link's length
static const double patience = 0.1;                           // seconds for which it must last, so that no blow counts
static const double allowed_softening = 0.2;                  // of the stiffness in bending
static const double locked_diagonal = 0.3; // of its squared length at rest, where the threads jam against each other

typedef struct {
    dvec3 *points;
    const double *inverse_masses;
    uint32_t across, along;
    double step;
    double inverse_mass; // of a free point
    double pulse;        // for how many steps shear and bending act at once
} grid;

static inline void pull_together(const grid *cloth, uint32_t a, uint32_t b, dvec3 move)
{
    cloth->points[a] = dvec3_add_scaled(cloth->points[a], move, cloth->inverse_masses[a]);
    cloth->points[b] = dvec3_add_scaled(cloth->points[b], move, -cloth->inverse_masses[b]);
}

// The move for a unit of error, where `coupling` such moves add up in the error itself. What stands for several steps
// moves points by only a share of its effect, so its neighbours do not see it coming, and it must be more wary.
static double implicit_share(const grid *cloth, double stiffness, double coupling)
{
    double share = stiffness * cloth->pulse * cloth->step * cloth->step;
    return share / (1 + coupling * mind(cloth->pulse, 2) * cloth->inverse_mass * share * cloth->pulse);
}

// Within each phase no two rows share a point, so none waits for another.
static void straighten(const grid *cloth, bool down, double stiffness)
{
    uint32_t stride = down ? cloth->across : 1;
    double factor = implicit_share(cloth, stiffness, 6);
    dvec3 *points = cloth->points;
    const double *inverse = cloth->inverse_masses;
    for (uint32_t phase = 1; phase <= 3; phase++) {
        for (uint32_t j = down ? phase : 0; j + down < cloth->along; j += down ? 3 : 1) {
            for (uint32_t i = down ? 0 : phase; i + !down < cloth->across; i += down ? 1 : 3) {
                uint32_t b = j * cloth->across + i, a = b - stride, c = b + stride;
                dvec3 move = dvec3_scale(bend_offset(&(soft_bend){a, b, c, 0}, points), factor);
                points[a] = dvec3_add_scaled(points[a], move, -inverse[a]);
                points[b] = dvec3_add_scaled(points[b], move, 2 * inverse[b]);
                points[c] = dvec3_add_scaled(points[c], move, -inverse[c]);
            }
        }
    }
}

// Near its length at rest, (l² − L²) / (l² + L²) stands in for (l − L) / l, and needs no root.
static void unshear(const grid *cloth, const dvec3 *previous, const carom_spring *diagonal)
{
    double rest = diagonal->length * diagonal->length, locked = locked_diagonal * rest;
    double spring = implicit_share(cloth, diagonal->stiffness, 2);
    double damper = mind(diagonal->damping * cloth->pulse * cloth->step, greatest_damping / cloth->inverse_mass);
    for (uint32_t row = 0; row + 1 < cloth->along; row++) {
        for (uint32_t i = row * cloth->across; i + 1 < (row + 1) * cloth->across; i++) {
            uint32_t a = i + diagonal->a, b = i + diagonal->b;
            dvec3 gap = dvec3_sub(cloth->points[b], cloth->points[a]);
            double squared = dvec3_length_squared(gap),
                   before = dvec3_length_squared(dvec3_sub(previous[b], previous[a]));
            double factor = (spring * (squared - rest) + damper * (squared - before)) / (squared + maxd(rest, before));
            if (squared < locked)
                factor +=
                    (squared - locked) / (squared + locked) / (4 * cloth->inverse_mass * cloth->pulse * cloth->pulse);
            pull_together(cloth, a, b, dvec3_scale(gap, factor));
        }
    }
}

// A link's part of the tridiagonal system of its thread.
typedef struct {
    dvec3 gap;
    double inverse_pivot, lower, load;
} link_row;

// Neighbouring threads, which are solved side by side so that one's division need not wait for another's.
typedef struct {
    uint32_t first, width; // its first point, and how many threads
    uint32_t links, link_stride, thread_stride;
    const double *slack;
    double length, compliance;
    bool elastic;
    link_row *rows; // a blank row of them, then one for each link along
} bundle;

static void eliminate(const grid *cloth, const bundle *threads)
{
    link_row *row = memset(threads->rows, 0, threads->width * sizeof *row);
    for (uint32_t link = 0; link < threads->links; link++) {
        uint32_t a = threads->first + link * threads->link_stride;
        for (uint32_t thread = 0; thread < threads->width; thread++, row++, a += threads->thread_stride) {
            uint32_t b = a + threads->link_stride;
            dvec3 gap = dvec3_sub(cloth->points[b], cloth->points[a]);
            double squared = dvec3_length_squared(gap), length = threads->length + threads->slack[3 * (size_t)a];
            double error = threads->elastic ? squared - length * sqrt(squared) : (squared - length * length) / 2;
            double yield = cloth->inverse_masses[a] + cloth->inverse_masses[b] + threads->compliance;
            double coupling = -cloth->inverse_masses[a] * dvec3_dot(gap, row->gap),
                   lower = coupling * row->inverse_pivot;
            double pivot = yield * maxd(squared, threads->length * threads->length) - lower * coupling;
            row[threads->width] = (link_row){gap, 1 / pivot, lower, error - lower * row->load};
        }
    }
}

// Returns the greatest pull.
static double substitute(const grid *cloth, const bundle *threads, double limit)
{
    double carried[BUNDLE_WIDTH] = {0}, greatest = 0;
    for (uint32_t link = threads->links; link--;) {
        const link_row *row = threads->rows + (link + 1) * threads->width;
        uint32_t a = threads->first + link * threads->link_stride;
        for (uint32_t thread = 0; thread < threads->width; thread++, row++, a += threads->thread_stride) {
            double pull = row->load * row->inverse_pivot - carried[thread];
            carried[thread] = row->lower * pull;
            greatest = maxd(greatest, pull);
            pull_together(cloth, a, a + threads->link_stride, dvec3_scale(row->gap, clampd(pull, -limit, limit)));
        }
    }
    return greatest;
}

static void tighten(soft_body *body, const grid *cloth, bool down, const carom_spring *link)
{
    double mass = body->model->mass / body->model->point_count;
    uint32_t count = down ? cloth->across : cloth->along;
    bundle threads = {.links = (down ? cloth->along : cloth->across) - 1,
                      .link_stride = down ? cloth->across : 1,
                      .thread_stride = down ? 1 : cloth->across,
                      .slack = down ? &body->view.slack->y : &body->view.slack->x,
                      .length = link->length,
                      .compliance = THREAD_GIVE / mass / mistaken_share(body, link),
                      .elastic = link->stiffness > 0};
    array_resize(&body->fields, (threads.links + 1) * BUNDLE_WIDTH * sizeof(link_row) / sizeof(dvec3));
    threads.rows = (link_row *)body->fields.items;
    for (uint32_t thread = 0; thread < count; thread += BUNDLE_WIDTH) {
        threads.first = thread * threads.thread_stride;
        threads.width = minu(BUNDLE_WIDTH, count - thread);
        eliminate(cloth, &threads);
        body->strain = maxd(body->strain, substitute(cloth, &threads, greatest_pull * mass) / (allowed_pull * mass));
    }
}

// The first link of a thread that runs across, or down.
static const carom_spring *thread_link(const carom_soft_model *model, bool down)
{
    return &model->links.items[down ? model->point_count - model->def.resolution[1] : 0];
}

// How much softer than they should be its bends are, in steps of this length.
static double bend_softening(const carom_soft_model *model, double step)
{
    return model->bends.count ? 6 * model->bends.items->stiffness * step * step * model->point_count / model->mass : 0;
}

// Shear and bending are mostly so soft that they need act only a few times a substep, however many steps it has.
static double pulse_at(const soft_body *body, step_moment moment)
{
    uint32_t steps = body->view.record->steps, done = (uint32_t)(moment.elapsed / moment.step - 0.5);
    if (steps <= PULSES || body->model->def.stiffness > 0 ||
        bend_softening(body->model, moment.step * steps / PULSES) > allowed_softening / 2)
        return 1;
    return done * PULSES % steps < PULSES ? (double)steps / PULSES : 0;
}

void sheet_constrain(soft_body *body, step_moment moment)
{
    const carom_soft_model *model = body->model;
    grid cloth = {
        body->view.nodes, body->inverse_masses.items,       model->def.resolution[0], model->def.resolution[1],
        moment.step,      model->point_count / model->mass, pulse_at(body, moment)};
    for (uint32_t k = 0; k < 2 && cloth.pulse > 0; k++) {
        if (model->bends.count)
            straighten(&cloth, k, model->bends.items[k * (model->bends.count - 1)].stiffness);
        unshear(&cloth, body->previous.items, &model->links.items[thread_link_count(model) + k]);
    }
    tighten(body, &cloth, false, thread_link(model, false));
    tighten(body, &cloth, true, thread_link(model, true));
}

// Contacts and pins move points after the threads have had their say.
void sheet_measure(soft_body *body)
{
    const carom_soft_model *model = body->model;
    const dvec3 *points = body->view.nodes;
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

void sheet_loosen(soft_body *body, double duration)
{
    const carom_soft_model *model = body->model;
    soft_record *record = body->view.record;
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
