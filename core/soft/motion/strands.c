// Rope and hair. Each step solves XPBD's system (J·W·Jᵀ + α / h²)·λ = −C directly, for the constraints C, their
// Jacobian J, the inverse masses W, the compliance α and the step h. Along a strand it is tridiagonal for the bars and
// pentadiagonal for bending, so the solve is linear in time and holds at any mass ratio and stiffness.
#include "soft/motion/motion.h"
#include "soft/motion/tuning.h"

typedef struct {
    const SoftBody *body;
    uint32_t first;
    Dvec3 *points;
    const double *inverse_masses;
    uint32_t segments;
    Dvec3 *vectors, *factors; // by segment
} Strand;

// The gradient of bend i, which is x[i−1] − 2·x[i] + x[i+1]. At a hair's root, it is the first bar less the direction
// of growth.
static Dvec3 bend_coefficients(uint32_t row, bool rooted)
{
    return row > 0 ? (Dvec3){1, -2, 1} : rooted ? (Dvec3){0, -1, 1} : (Dvec3){0};
}

// Solves the bends by LDLᵀ. Each factor holds 1 / D and the two entries of L. The root's bend spans half a segment, so
// it has half the compliance.
static void bend_strand(const Strand *strand, double compliance, const Dvec3 *first_bar)
{
    assert(strand->segments > 0 && compliance > 0);
    const double *inverse = strand->inverse_masses;
    Dvec3 *points = strand->points, *loads = strand->vectors, *factors = strand->factors;
    Dvec3 last = {0}, older = {0}, last_load = {0}, older_load = {0};
    for (uint32_t i = 0; i < strand->segments; i++) {
        Dvec3 own = bend_coefficients(i, first_bar), before = i > 0 ? bend_coefficients(i - 1, first_bar) : (Dvec3){0};
        double behind = i > 0 ? inverse[i - 1] : 0;
        double far = i > 1 ? behind * bend_coefficients(i - 2, first_bar).z : 0;
        double near = behind * before.y + own.y * before.z * inverse[i] - far * last.y;
        double diagonal = behind + own.y * own.y * inverse[i] + own.z * inverse[i + 1] + compliance / (i > 0 ? 1 : 2);
        factors[i] = (Dvec3){1 / (diagonal - near * near * last.x - far * far * older.x), near * last.x, far * older.x};

        Dvec3 bar = dvec3_sub(points[i + 1], points[i]);
        Dvec3 straight = i > 0 ? dvec3_sub(points[i], points[i - 1]) : first_bar ? *first_bar : bar;
        loads[i] = dvec3_add_scaled(dvec3_add_scaled(dvec3_sub(straight, bar), last_load, -factors[i].y), older_load,
                                    -factors[i].z);
        older = last, last = factors[i];
        older_load = last_load, last_load = loads[i];
    }
    last = older = last_load = older_load = (Dvec3){0};
    for (uint32_t i = strand->segments; i--;) {
        Dvec3 load = dvec3_add_scaled(dvec3_add_scaled(dvec3_scale(loads[i], factors[i].x), last_load, -last.y),
                                      older_load, -older.z);
        Dvec3 own = bend_coefficients(i, first_bar);
        if (i > 0)
            points[i - 1] = dvec3_add_scaled(points[i - 1], load, inverse[i - 1]);
        points[i] = dvec3_add_scaled(points[i], load, own.y * inverse[i]);
        points[i + 1] = dvec3_add_scaled(points[i + 1], load, own.z * inverse[i + 1]);
        older = last, last = factors[i];
        older_load = last_load, last_load = load;
    }
}

// alongᵀ·W·push, for the point's inverse mass W. That is a matrix if the point is pinned to a movable body.
static double inverse_mass(const Strand *strand, uint32_t point, Dvec3 along, Dvec3 push)
{
    assert(point <= strand->segments);
    const Attachment *attachment = movable_attachment(strand->body, strand->first + point);
    return attachment ? dvec3_dot(along, dmat3_apply(attachment->inverse_mass, push))
                      : strand->inverse_masses[point] * dvec3_dot(along, push);
}

// A bar's row of the tridiagonal system. The unknown, `pull`, is its tension times h².
typedef struct {
    Dvec3 along;
    double stretch, diagonal, coupling; // C, and the matrix's entries for this bar and the one before
    double lower, pull;
    bool crushed; // it pushes as hard as it can, whatever its length
} BarRow;

// Returns the length of the shortest bar.
static double measure_bars(const Strand *strand, BarRow *rows, double length, double compliance)
{
    assert(length > 0 && compliance > 0);
    Dvec3 last_along = {0};
    double shortest = INFINITY;
    for (uint32_t i = 0; i < strand->segments; i++) {
        Dvec3 bar = dvec3_sub(strand->points[i + 1], strand->points[i]);
        double now = dvec3_length(bar), stretch = now - length - strand->body->view.slack[strand->first + i].x;
        Dvec3 along = now > MIN_BAR_LENGTH * length ? dvec3_scale(bar, 1 / now) : (Dvec3){0, 1, 0};
        double ends = inverse_mass(strand, i, along, along) + inverse_mass(strand, i + 1, along, along);
        rows[i] = (BarRow){.along = along,
                           .stretch = ends > 0 ? stretch : 0,
                           .diagonal = ends + compliance,
                           .coupling = -inverse_mass(strand, i, along, last_along)};
        last_along = along;
        shortest = mind(shortest, now);
    }
    return shortest;
}

// The Thomas algorithm. A crushed bar's unknown is fixed at the limit.
static void find_pulls(BarRow *rows, uint32_t count, double push_limit)
{
    assert(count > 0 && push_limit > 0);
    double inverse_pivot = 0, last = 0;
    for (BarRow *row = rows; row < rows + count; row++) {
        row->lower = row->coupling * inverse_pivot;
        inverse_pivot = row->crushed ? 0 : 1 / (row->diagonal - row->lower * row->coupling);
        last = row->pull = row->crushed ? -push_limit : (row->stretch - row->coupling * last) * inverse_pivot;
    }
    double carried = 0;
    for (BarRow *row = rows + count; row-- > rows;) {
        row->pull -= carried;
        carried = row->lower * row->pull;
    }
}

// Updates the active set of crushed bars. Returns whether it changed, so that the system must be solved again.
static bool find_crushed(BarRow *rows, uint32_t count, double push_limit)
{
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        BarRow *row = &rows[i];
        double left = row->stretch - row->diagonal * row->pull - (i > 0 ? row->coupling * row[-1].pull : 0) -
                      (i + 1 < count ? row[1].coupling * row[1].pull : 0);
        bool crushed = row->crushed ? left < 0 : row->pull < -push_limit;
        changed |= crushed != row->crushed;
        row->crushed = crushed;
    }
    return changed;
}

// One Newton step for the bars. Returns the greatest T·h² / L. Bars that brace against each other have large forces
// that nearly cancel, so compression is limited by an active set, and not by clamping afterwards.
static double stretch_strand(const Strand *strand, double length, double compliance, double pull_limit,
                             double push_limit)
{
    BarRow *rows = (BarRow *)strand->vectors;
    double shortest = measure_bars(strand, rows, length, compliance), greatest = 0;
    int round = 0;
    do
        find_pulls(rows, strand->segments, push_limit);
    while (++round < MAX_ACTIVE_SET_ROUNDS && find_crushed(rows, strand->segments, push_limit));
    for (uint32_t i = 0; i < strand->segments; i++)
        greatest = maxd(greatest, fabs(rows[i].pull));
    double pull = greatest / maxd(shortest, length), scale = pull > pull_limit ? pull_limit / pull : 1;
    for (uint32_t i = 0; i < strand->segments; i++) {
        Dvec3 move = dvec3_scale(rows[i].along, scale * rows[i].pull);
        strand->points[i] = dvec3_add_scaled(strand->points[i], move, strand->inverse_masses[i]);
        strand->points[i + 1] = dvec3_add_scaled(strand->points[i + 1], move, -strand->inverse_masses[i + 1]);
    }
    return pull;
}

void strands_constrain(SoftBody *body)
{
    assert(body->model->kind == SOFT_STRANDS && body->model->point_count % (body->model->def.segments + 1) == 0);
    assert(body->model->def.type != CAROM_SOFT_HAIR || body->attachments.count >= body->model->def.strands);
    const carom_soft_model *model = body->model;
    uint32_t segments = model->def.segments;
    array_resize(&body->fields, segments * (sizeof(BarRow) / sizeof(Dvec3) + 1));
    double spacing = model->spacing, squared_step = body->step * body->step, mass = point_mass(model);
    double stiffness = model->links.items->stiffness;
    double compliance =
        1 / ((stiffness > 0 ? stiffness : BAR_STRENGTH * mass * (segments + 1) / spacing) * squared_step);
    double push_limit =
        stiffness > 0 ? INFINITY
                      : (CRUSHING_ACCELERATION * mass + PI * PI * model->def.bend / (spacing * spacing)) * squared_step;
    for (uint32_t index = 0, first = 0; first < model->point_count; index++, first += segments + 1) {
        Strand strand = {body,
                         first,
                         body->view.nodes + first,
                         body->inverse_masses.items + first,
                         segments,
                         body->fields.items,
                         body->fields.items + segments};
        if (model->def.bend > 0) {
            bool rooted = model->def.type == CAROM_SOFT_HAIR;
            Dvec3 first_bar = rooted ? dvec3_scale(body->attachments.items[index].direction, spacing) : (Dvec3){0};
            bend_strand(
                &strand,
                maxd(spacing * spacing * spacing / (model->def.bend * squared_step), MIN_BEND_COMPLIANCE / mass),
                rooted ? &first_bar : NULL);
        }
        double pull = stretch_strand(&strand, spacing, compliance, MAX_STRAND_PULL * mass, push_limit) / mass;
        body->step_error = maxd(body->step_error, pull / ALLOWED_STRAND_PULL);
    }
}
