// Rope and hair. Along a strand, the equations of the bars are tridiagonal and those of bending pentadiagonal, so each
// set is solved exactly, at any mass ratio and stiffness.
#include "soft/motion/motion.h"

// Tension straightens a strand only explicitly, so it must not move a point by much of a bar's length in one step.
static const double allowed_pull = 0.2, greatest_pull = 0.6;

// A bar would double in length under this acceleration of its whole strand. Were it rigid, a taut rope would have no
// solution.
static const double bar_strength = 3e7;

// A bar that is pinched gives way at this acceleration of one point, plus Euler's buckling load if it resists bending.
static const double crushing = 2000;

enum { MOST_ROUNDS = 8 }; // of finding which bars give way

typedef struct {
    const SoftBody *body;
    uint32_t first;
    Dvec3 *points;
    const double *inverse_masses;
    uint32_t segments;
    Dvec3 *vectors, *factors; // by segment
} Strand;

// Row i measures the bend at point i. At a root it measures the first bar against the way that the hair grows.
static Dvec3 bend_coefficients(uint32_t row, bool rooted)
{
    return row > 0 ? (Dvec3){1, -2, 1} : rooted ? (Dvec3){0, -1, 1} : (Dvec3){0};
}

// Backward Euler in compliance form, by LDLᵀ. Each factor holds 1 / D and the two entries of L.
static void bend_strand(const Strand *line, double compliance, const Dvec3 *first_bar)
{
    const double *inverse = line->inverse_masses;
    Dvec3 *points = line->points, *loads = line->vectors, *factors = line->factors;
    Dvec3 last = {0}, older = {0}, last_load = {0}, older_load = {0};
    for (uint32_t i = 0; i < line->segments; i++) {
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
    for (uint32_t i = line->segments; i--;) {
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

// How a point moves along one direction, for a unit push along another.
static double mobility(const Strand *line, uint32_t point, Dvec3 along, Dvec3 push)
{
    const SoftTie *tie = moving_leader(line->body, line->first + point);
    return tie ? dvec3_dot(along, dmat3_apply(tie->mobility, push))
               : line->inverse_masses[point] * dvec3_dot(along, push);
}

// A bar's row of the tridiagonal system for the pulls.
typedef struct {
    Dvec3 along;
    double stretch, diagonal, coupling; // the last with the bar before
    double lower, pull;
    bool crushed; // it pushes as hard as it can, whatever its length
} BarRow;

// Returns the length of the shortest bar.
static double measure_bars(const Strand *line, BarRow *rows, double length, double compliance)
{
    Dvec3 last_along = {0};
    double shortest = INFINITY;
    for (uint32_t i = 0; i < line->segments; i++) {
        Dvec3 bar = dvec3_sub(line->points[i + 1], line->points[i]);
        double now = dvec3_length(bar), stretch = now - length - line->body->view.slack[line->first + i].x;
        Dvec3 along = now > 1e-9 * length ? dvec3_scale(bar, 1 / now) : (Dvec3){0, 1, 0};
        double ends = mobility(line, i, along, along) + mobility(line, i + 1, along, along);
        rows[i] = (BarRow){.along = along,
                           .stretch = ends > 0 ? stretch : 0,
                           .diagonal = ends + compliance,
                           .coupling = -mobility(line, i, along, last_along)};
        last_along = along;
        shortest = mind(shortest, now);
    }
    return shortest;
}

// Thomas's algorithm.
static void find_pulls(BarRow *rows, uint32_t count, double push_limit)
{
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

// Returns whether that changed, so that the pulls must be found again.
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

// One step of Newton's method. Returns the greatest pull, as tension times step² over length. Bars that brace against
// each other have pushes and pulls that nearly cancel, so a push cannot be limited without finding the others again.
static double stretch_strand(const Strand *line, double length, double compliance, double pull_limit, double push_limit)
{
    BarRow *rows = (BarRow *)line->vectors;
    double shortest = measure_bars(line, rows, length, compliance), greatest = 0;
    int round = 0;
    do
        find_pulls(rows, line->segments, push_limit);
    while (++round < MOST_ROUNDS && find_crushed(rows, line->segments, push_limit));
    for (uint32_t i = 0; i < line->segments; i++)
        greatest = maxd(greatest, fabs(rows[i].pull));
    double pull = greatest / maxd(shortest, length), scale = pull > pull_limit ? pull_limit / pull : 1;
    for (uint32_t i = 0; i < line->segments; i++) {
        Dvec3 move = dvec3_scale(rows[i].along, scale * rows[i].pull);
        line->points[i] = dvec3_add_scaled(line->points[i], move, line->inverse_masses[i]);
        line->points[i + 1] = dvec3_add_scaled(line->points[i + 1], move, -line->inverse_masses[i + 1]);
    }
    return pull;
}

void strands_constrain(SoftBody *body)
{
    const carom_soft_model *model = body->model;
    uint32_t segments = model->def.segments;
    array_resize(&body->fields, segments * (sizeof(BarRow) / sizeof(Dvec3) + 1));
    double spacing = model->spacing, squared_step = body->step * body->step, mass = point_mass(model);
    double stiffness = model->links.items->stiffness;
    double compliance =
        1 / ((stiffness > 0 ? stiffness : bar_strength * mass * (segments + 1) / spacing) * squared_step);
    double push_limit =
        stiffness > 0 ? INFINITY : (crushing * mass + PI * PI * model->def.bend / (spacing * spacing)) * squared_step;
    for (uint32_t index = 0, first = 0; first < model->point_count; index++, first += segments + 1) {
        Strand line = {body,
                       first,
                       body->view.nodes + first,
                       body->inverse_masses.items + first,
                       segments,
                       body->fields.items,
                       body->fields.items + segments};
        if (model->def.bend > 0) {
            bool rooted = model->def.type == CAROM_SOFT_HAIR;
            Dvec3 first_bar = rooted ? dvec3_scale(body->ties.items[index].direction, spacing) : (Dvec3){0};
            bend_strand(&line, maxd(spacing * spacing * spacing / (model->def.bend * squared_step), 1e-12 / mass),
                        rooted ? &first_bar : NULL);
        }
        double pull = stretch_strand(&line, spacing, compliance, greatest_pull * mass, push_limit) / mass;
        body->strain = maxd(body->strain, pull / allowed_pull);
    }
}
