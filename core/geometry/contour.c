// Dual contouring (Ju, Losasso, Schaefer and Warren 2002): one vertex in each cell that the surface crosses, where the
// tangent planes of its crossings best meet, so that edges and corners stay sharp.
#include "geometry/contour.h"

#include "base/work_meter.h"

enum { USUAL_SAMPLES = 50000, MOST_SAMPLES = 3000000, MOST_QUADS = 200000, BISECTIONS = 12 };

static const double most_work = 5e7; // in values of a primitive

// The least-squares problem of one cell, about its lowest corner.
typedef struct {
    Dvec3 corner, point_sum, pull;
    Dmat3 stiffness;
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

static Dvec3 place_of(const Lattice *grid, uint32_t index)
{
    uint32_t x = index % grid->sizes[0], y = index / grid->strides[1] % grid->sizes[1], z = index / grid->strides[2];
    return dvec3_add_scaled(grid->low, (Dvec3){x, y, z}, grid->cell);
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
static uint32_t add_to_cell(Lattice *grid, uint32_t cell, Dvec3 point, Dvec3 normal)
{
    if (!grid->fit_of[cell]) {
        array_push(&grid->fits, (CellFit){.corner = place_of(grid, cell)});
        grid->fit_of[cell] = grid->fits.count;
    }
    CellFit *fit = &grid->fits.items[grid->fit_of[cell] - 1];
    Dvec3 offset = dvec3_sub(point, fit->corner);
    fit->point_sum = dvec3_add(fit->point_sum, offset);
    fit->pull = dvec3_add_scaled(fit->pull, normal, dvec3_dot(normal, offset));
    fit->stiffness = dmat3_add(fit->stiffness, dmat3_outer(normal, normal));
    fit->count++;
    return grid->fit_of[cell] - 1;
}

// The lattice's outer layer is all outside, so an edge that is crossed has four cells around it.
static void cross_edge(Lattice *grid, uint32_t inner, int axis, bool forwards)
{
    uint32_t outer = forwards ? inner + grid->strides[axis] : inner - grid->strides[axis], start = minu(inner, outer);
    if (grid->inside[outer])
        return;
    Dvec3 point = find_crossing(grid->field, place_of(grid, inner), place_of(grid, outer));
    Dvec3 normal = normal_at(grid->field, point, 1e-3 * grid->cell);
    uint32_t u = grid->strides[(axis + (forwards ? 1 : 2)) % 3], v = grid->strides[(axis + (forwards ? 2 : 1)) % 3];
    uint32_t cells[4] = {start - u - v, start - v, start, start - u};
    Quad face;
    for (int i = 0; i < 4; i++)
        face.corners[i] = add_to_cell(grid, cells[i], point, normal);
    array_push(&grid->quads, face);
}

// Each round is drawn weakly to the last, which settles the directions that the planes leave free.
static Dvec3 solve_cell(const CellFit *fit, double cell)
{
    double draw = 0.03 * fit->count;
    Dmat3 inverse = dmat3_inverse(dmat3_add(fit->stiffness, dmat3_diagonal(dvec3_splat(draw))));
    Dvec3 point = dvec3_scale(fit->point_sum, 1.0 / fit->count);
    for (int round = 0; round < 4; round++)
        point = dmat3_apply(inverse, dvec3_add_scaled(fit->pull, point, draw));
    return dvec3_add(fit->corner, dvec3_min(dvec3_max(point, dvec3_splat(-0.2 * cell)), dvec3_splat(1.2 * cell)));
}

// A quadrilateral is cut along the diagonal that keeps nearer to the surface.
static carom_mesh *triangulate(const Lattice *grid)
{
    Dvec3 *vertices = allocate(Dvec3, grid->fits.count);
    for (uint32_t i = 0; i < grid->fits.count; i++)
        vertices[i] = solve_cell(&grid->fits.items[i], grid->cell);
    carom_triangle *triangles = allocate(carom_triangle, 2 * (size_t)grid->quads.count);
    for (uint32_t i = 0; i < grid->quads.count; i++) {
        const uint32_t *at = grid->quads.items[i].corners;
        int first = fabs(field_value(grid->field, dvec3_lerp(vertices[at[1]], vertices[at[3]], 0.5))) <
                    fabs(field_value(grid->field, dvec3_lerp(vertices[at[0]], vertices[at[2]], 0.5)));
        triangles[2 * i] = (carom_triangle){{at[first], at[first + 1], at[first + 2]}};
        triangles[2 * i + 1] = (carom_triangle){{at[first], at[first + 2], at[(first + 3) % 4]}};
    }
    carom_mesh *mesh =
        mesh_create_as_wound(&(carom_surface){vertices, grid->fits.count, triangles, 2 * (size_t)grid->quads.count});
    memory_free(vertices);
    memory_free(triangles);
    return mesh;
}

static uint32_t samples_across(double length, double cell)
{
    return (uint32_t)(length / cell) + 4;
}

// The lattice is set off by an odd share of a cell, so that no likely face lies in one of its planes.
static carom_mesh *contour_at(const carom_field *field, const FieldExtent *extent, double cell, bool *too_fine)
{
    Lattice grid = {field, dvec3_add_scaled(extent->low, (Dvec3){0.513, 0.487, 0.529}, -cell), .cell = cell};
    uint32_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        grid.sizes[axis] = samples_across(dvec3_at(dvec3_sub(extent->high, extent->low), axis), cell);
        grid.strides[axis] = count;
        count *= grid.sizes[axis];
    }
    grid.inside = allocate(bool, count);
    grid.fit_of = allocate(uint32_t, count);
    for (uint32_t i = 0; i < count && !work_is_exhausted(); i++) {
        work_charge(1);
        Dvec3 place = place_of(&grid, i),
              clearance = dvec3_min(dvec3_sub(place, extent->low), dvec3_sub(extent->high, place));
        grid.inside[i] = dvec3_smallest(clearance) >= 0 && field_value(field, place) < 0;
    }
    double most_quads = mind(MOST_QUADS, most_work / extent->cost / (2 * BISECTIONS));
    for (uint32_t i = 0; i < count && grid.quads.count <= most_quads && !work_is_exhausted(); i++)
        for (int side = 0; side < 6 && grid.inside[i]; side++)
            cross_edge(&grid, i, side / 2, side % 2);
    *too_fine = grid.quads.count > most_quads;
    carom_mesh *mesh = grid.quads.count > 0 && !*too_fine ? triangulate(&grid) : NULL;
    memory_free(grid.inside);
    memory_free(grid.fit_of);
    array_free(&grid.fits);
    array_free(&grid.quads);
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
    double finest = cell_for(size, mind(MOST_SAMPLES, most_work / extent.cost));
    double cell = maxd(mind(cell_for(size, USUAL_SAMPLES), extent.thinnest / 2.5), finest);
    bool too_fine;
    carom_mesh *mesh = contour_at(field, &extent, cell, &too_fine);
    while (too_fine) {
        finest = cell *= 1.5;
        mesh = contour_at(field, &extent, cell, &too_fine);
    }
    // A wall left between two primitives may be thinner than either. It shows as little volume for the area.
    while (cell > finest && (!mesh || 2 * mesh->volume.amount < 1.8 * cell * mesh->surface.amount)) {
        cell = maxd(cell / 1.6, finest);
        carom_mesh *finer = contour_at(field, &extent, cell, &too_fine);
        if (too_fine)
            break;
        carom_mesh_release(mesh);
        mesh = finer;
    }
    return mesh;
}
