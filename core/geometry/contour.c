// Dual contouring (Ju, Losasso, Schaefer and Warren, 2002). Each cell that the surface crosses gets one vertex, at the
// least-squares intersection of the tangent planes at its edges' crossings, so sharp edges and corners are kept. Each
// crossed edge gives a quad.
#include "geometry/contour.h"

#include "base/work_meter.h"

// The lattice's nodes for a field with nothing thin.
enum { USUAL_SAMPLES = 50000 };

// The most nodes, however thin the field is.
enum { MAX_SAMPLES = 3000000 };

// A surface with more quads is meshed again on a coarser lattice.
enum { MAX_QUADS = 200000 };

// These place a crossing to 1/4,096 of a cell.
enum { BISECTIONS = 12 };

// The most values of a primitive that sampling one lattice, or finding its crossings, may take.
static const double MAX_EVALUATIONS = 5e7;

// The step of a normal's forward difference, in cells.
static const double GRADIENT_STEP = 1e-3;

// The weight that holds a vertex near its last estimate, for each plane.
static const double DAMPING = 0.03;

// The rounds of that damped solve.
enum { VERTEX_ROUNDS = 4 };

// The cells across the thinnest primitive.
static const double CELLS_ACROSS_THINNEST = 2.5;

// A lattice that gives too many quads is coarsened by this factor.
static const double COARSENING = 1.5;

// A mesh whose mean thickness, 2 × volume / area, is under this many cells is meshed again,
static const double MIN_WALL_CELLS = 1.8;

// on a lattice that is finer by this factor.
static const double REFINEMENT = 1.6;

// One cell's least-squares problem, A x = b with A = Σ n nᵀ and b = Σ n (n·p), for the crossings p and their normals n.
// Points are relative to the cell's lowest corner.
typedef struct {
    Dvec3 corner, point_sum, right_side;
    Dmat3 normal_matrix;
    uint32_t count;
} CellFit;

typedef struct {
    uint32_t corners[4];
} Quad;

typedef struct {
    const carom_field *field;
    Dvec3 low;
    double cell;
    uint32_t sizes[3], strides[3];
    bool *inside;
    uint32_t *fit_of; // for each cell, its fit's index plus one
    ARRAY(CellFit) fits;
    ARRAY(Quad) quads;
} Lattice;

static Dvec3 place_of(const Lattice *lattice, uint32_t index)
{
    uint32_t x = index % lattice->sizes[0], y = index / lattice->strides[1] % lattice->sizes[1],
             z = index / lattice->strides[2];
    return dvec3_add_scaled(lattice->low, (Dvec3){x, y, z}, lattice->cell);
}

static Dvec3 find_crossing(const carom_field *field, Dvec3 inside, Dvec3 outside)
{
    for (int i = 0; i < BISECTIONS; i++) {
        Dvec3 middle = dvec3_lerp(inside, outside, 0.5);
        *(field_value(field, middle) < 0 ? &inside : &outside) = middle;
    }
    return dvec3_lerp(inside, outside, 0.5);
}

static Dvec3 normal_at(const carom_field *field, Dvec3 point, double step)
{
    double here = field_value(field, point), slopes[3];
    for (int axis = 0; axis < 3; axis++)
        slopes[axis] = field_value(field, dvec3_add_scaled(point, dvec3_axis(axis), step)) - here;
    return dvec3_unit((Dvec3){slopes[0], slopes[1], slopes[2]});
}

// Returns the cell's vertex.
static uint32_t add_to_cell(Lattice *lattice, uint32_t cell, Dvec3 point, Dvec3 normal)
{
    if (!lattice->fit_of[cell]) {
        array_push(&lattice->fits, (CellFit){.corner = place_of(lattice, cell)});
        lattice->fit_of[cell] = lattice->fits.count;
    }
    CellFit *fit = &lattice->fits.items[lattice->fit_of[cell] - 1];
    Dvec3 offset = dvec3_sub(point, fit->corner);
    fit->point_sum = dvec3_add(fit->point_sum, offset);
    fit->right_side = dvec3_add_scaled(fit->right_side, normal, dvec3_dot(normal, offset));
    fit->normal_matrix = dmat3_add(fit->normal_matrix, dmat3_outer(normal, normal));
    fit->count++;
    return lattice->fit_of[cell] - 1;
}

// The lattice's outer layer is all outside, so an edge that is crossed has four cells around it.
static void cross_edge(Lattice *lattice, uint32_t inner, int axis, bool forwards)
{
    uint32_t outer = forwards ? inner + lattice->strides[axis] : inner - lattice->strides[axis],
             start = minu(inner, outer);
    if (lattice->inside[outer])
        return;
    Dvec3 point = find_crossing(lattice->field, place_of(lattice, inner), place_of(lattice, outer));
    Dvec3 normal = normal_at(lattice->field, point, GRADIENT_STEP * lattice->cell);
    uint32_t u = lattice->strides[(axis + (forwards ? 1 : 2)) % 3],
             v = lattice->strides[(axis + (forwards ? 2 : 1)) % 3];
    uint32_t cells[4] = {start - u - v, start - v, start, start - u};
    Quad face;
    for (int i = 0; i < 4; i++)
        face.corners[i] = add_to_cell(lattice, cells[i], point, normal);
    array_push(&lattice->quads, face);
}

// Iterates (A + λ I) x = b + λ x from the mean of the crossings. The damping λ settles the directions that the planes
// leave free. The result may leave the cell by a fifth of it.
static Dvec3 solve_cell(const CellFit *fit, double cell)
{
    double damping = DAMPING * fit->count;
    Dmat3 inverse = dmat3_inverse(dmat3_add(fit->normal_matrix, dmat3_diagonal(dvec3_splat(damping))));
    Dvec3 point = dvec3_scale(fit->point_sum, 1.0 / fit->count);
    for (int round = 0; round < VERTEX_ROUNDS; round++)
        point = dmat3_apply(inverse, dvec3_add_scaled(fit->right_side, point, damping));
    return dvec3_add(fit->corner, dvec3_min(dvec3_max(point, dvec3_splat(-0.2 * cell)), dvec3_splat(1.2 * cell)));
}

// A quadrilateral is cut along the diagonal that keeps nearer to the surface.
static carom_mesh *triangulate(const Lattice *lattice)
{
    Dvec3 *vertices = allocate(Dvec3, lattice->fits.count);
    for (uint32_t i = 0; i < lattice->fits.count; i++)
        vertices[i] = solve_cell(&lattice->fits.items[i], lattice->cell);
    carom_triangle *triangles = allocate(carom_triangle, 2 * (size_t)lattice->quads.count);
    for (uint32_t i = 0; i < lattice->quads.count; i++) {
        const uint32_t *at = lattice->quads.items[i].corners;
        int first = fabs(field_value(lattice->field, dvec3_lerp(vertices[at[1]], vertices[at[3]], 0.5))) <
                    fabs(field_value(lattice->field, dvec3_lerp(vertices[at[0]], vertices[at[2]], 0.5)));
        triangles[2 * i] = (carom_triangle){{at[first], at[first + 1], at[first + 2]}};
        triangles[2 * i + 1] = (carom_triangle){{at[first], at[first + 2], at[(first + 3) % 4]}};
    }
    carom_mesh *mesh = mesh_create_as_wound(
        &(carom_surface){vertices, lattice->fits.count, triangles, 2 * (size_t)lattice->quads.count});
    memory_free(vertices);
    memory_free(triangles);
    return mesh;
}

static uint32_t samples_across(double length, double cell)
{
    return (uint32_t)(length / cell) + 4;
}

// The lattice is offset by an odd share of a cell, so that no likely face lies in one of its planes.
static carom_mesh *contour_at(const carom_field *field, const FieldExtent *extent, double cell, bool *too_fine)
{
    assert(cell > 0);
    Lattice lattice = {field, dvec3_add_scaled(extent->low, (Dvec3){0.513, 0.487, 0.529}, -cell), .cell = cell};
    uint32_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        lattice.sizes[axis] = samples_across(dvec3_at(dvec3_sub(extent->high, extent->low), axis), cell);
        lattice.strides[axis] = count;
        count *= lattice.sizes[axis];
    }
    lattice.inside = allocate(bool, count);
    lattice.fit_of = allocate(uint32_t, count);
    for (uint32_t i = 0; i < count && !work_is_exhausted(); i++) {
        work_charge(1);
        Dvec3 place = place_of(&lattice, i),
              clearance = dvec3_min(dvec3_sub(place, extent->low), dvec3_sub(extent->high, place));
        lattice.inside[i] = dvec3_smallest(clearance) >= 0 && field_value(field, place) < 0;
    }
    double max_quads = mind(MAX_QUADS, MAX_EVALUATIONS / extent->cost / (2 * BISECTIONS));
    for (uint32_t i = 0; i < count && lattice.quads.count <= max_quads && !work_is_exhausted(); i++)
        for (int side = 0; side < 6 && lattice.inside[i]; side++)
            cross_edge(&lattice, i, side / 2, side % 2);
    *too_fine = lattice.quads.count > max_quads;
    carom_mesh *mesh = lattice.quads.count > 0 && !*too_fine ? triangulate(&lattice) : NULL;
    memory_free(lattice.inside);
    memory_free(lattice.fit_of);
    array_free(&lattice.fits);
    array_free(&lattice.quads);
    return mesh;
}

static double cell_for(Dvec3 size, double samples)
{
    double cell = dvec3_largest(size) / 4096;
    while ((double)samples_across(size.x, cell) * samples_across(size.y, cell) * samples_across(size.z, cell) > samples)
        cell *= 1.02;
    return cell;
}

carom_mesh *contour_field(const carom_field *field)
{
    FieldExtent extent = field_measure(field);
    Dvec3 size = dvec3_sub(extent.high, extent.low);
    if (!(dvec3_smallest(size) > 0))
        return NULL;
    double finest = cell_for(size, mind(MAX_SAMPLES, MAX_EVALUATIONS / extent.cost));
    double cell = maxd(mind(cell_for(size, USUAL_SAMPLES), extent.thinnest / CELLS_ACROSS_THINNEST), finest);
    bool too_fine;
    carom_mesh *mesh = contour_at(field, &extent, cell, &too_fine);
    while (too_fine) {
        finest = cell *= COARSENING;
        mesh = contour_at(field, &extent, cell, &too_fine);
    }
    // A wall left between two primitives may be thinner than either.
    while (cell > finest && (!mesh || 2 * mesh->volume.amount < MIN_WALL_CELLS * cell * mesh->surface.amount)) {
        cell = maxd(cell / REFINEMENT, finest);
        carom_mesh *finer = contour_at(field, &extent, cell, &too_fine);
        if (too_fine)
            break;
        carom_mesh_release(mesh);
        mesh = finer;
    }
    return mesh;
}
