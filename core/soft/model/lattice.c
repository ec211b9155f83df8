// Cutting a shape into cells. One that the shape only partly fills is lighter and softer in proportion.
#include "soft/model/lattice.h"

#include "collision/dispatch/collide.h"
#include "soft/model/linear.h"
#include "soft/model/tuning.h"

typedef struct {
    Dvec3 low, side;
    uint32_t counts[3];
    uint32_t *nodes; // at each corner of the whole grid, its node plus one
} Grid;

static uint32_t grid_index(const Grid *grid, const uint32_t at[3])
{
    assert(at[0] <= grid->counts[0] && at[1] <= grid->counts[1] && at[2] <= grid->counts[2]);
    return (at[2] * (grid->counts[1] + 1) + at[1]) * (grid->counts[0] + 1) + at[0];
}

static Dvec3 grid_place(const Grid *grid, const uint32_t at[3], Dvec3 within)
{
    return dvec3_add(grid->low, dvec3_multiply(grid->side, dvec3_add((Dvec3){at[0], at[1], at[2]}, within)));
}

// Finds the cell of a point, and where it is within it, from 0 to 1.
static void grid_locate(const Grid *grid, Dvec3 point, uint32_t at[3], double within[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double along = dvec3_at(dvec3_sub(point, grid->low), axis) / dvec3_at(grid->side, axis);
        at[axis] = (uint32_t)clampd(floor(along), 0, grid->counts[axis] - 1);
        within[axis] = along - at[axis];
    }
}

static void grid_corners(Grid *grid, SoftLattice *lattice, const uint32_t at[3], uint32_t nodes[8])
{
    for (uint32_t k = 0; k < 8; k++) {
        uint32_t corner[3] = {at[0] + (k & 1), at[1] + (k >> 1 & 1), at[2] + (k >> 2)};
        uint32_t *node = &grid->nodes[grid_index(grid, corner)];
        if (!*node) {
            array_push(&lattice->nodes, grid_place(grid, corner, (Dvec3){0}));
            *node = lattice->nodes.count;
        }
        nodes[k] = *node - 1;
    }
}

static Grid grid_around(const LatticeDef *def)
{
    Grid grid = {.low = def->points[0]};
    Dvec3 high = grid.low;
    for (uint32_t i = 1; i < def->point_count; i++) {
        grid.low = dvec3_min(grid.low, def->points[i]);
        high = dvec3_max(high, def->points[i]);
    }
    Dvec3 extent = dvec3_max(dvec3_sub(high, grid.low), dvec3_splat(MIN_GRID_EXTENT * def->cell));
    for (int axis = 0; axis < 3; axis++)
        grid.counts[axis] = (uint32_t)maxd(1, floor(dvec3_at(extent, axis) / def->cell + 0.5));
    grid.side = (Dvec3){extent.x / grid.counts[0], extent.y / grid.counts[1], extent.z / grid.counts[2]};
    return grid;
}

static double cell_fill(const Grid *grid, const carom_shape *shape, const uint32_t at[3])
{
    SurfaceDistance nearest;
    float reach = (float)dvec3_length(grid->side) / 2;
    if (!shape_nearest(shape, grid_place(grid, at, dvec3_splat(0.5)), reach, &nearest))
        return 0;
    if (nearest.distance < -reach)
        return 1;
    uint32_t inside = 0, total = FILL_SAMPLES * FILL_SAMPLES * FILL_SAMPLES;
    for (uint32_t i = 0; i < total; i++) {
        uint32_t x = i % FILL_SAMPLES, y = i / FILL_SAMPLES % FILL_SAMPLES, z = i / (FILL_SAMPLES * FILL_SAMPLES);
        Dvec3 within = dvec3_scale((Dvec3){x + 0.5, y + 0.5, z + 0.5}, 1.0 / FILL_SAMPLES);
        inside += shape_nearest(shape, grid_place(grid, at, within), 0, &nearest) && nearest.distance <= 0;
    }
    return (double)inside / total;
}

static void add_cells(SoftLattice *lattice, Grid *grid, const LatticeDef *def)
{
    uint32_t at[3], corner_count = grid_index(grid, grid->counts) + 1;
    bool *holds_point = allocate(bool, corner_count);
    grid->nodes = allocate(uint32_t, corner_count);
    for (uint32_t i = 0; i < def->point_count; i++) {
        double within[3];
        grid_locate(grid, def->points[i], at, within);
        holds_point[grid_index(grid, at)] = true;
    }
    for (at[2] = 0; at[2] < grid->counts[2]; at[2]++) {
        for (at[1] = 0; at[1] < grid->counts[1]; at[1]++) {
            for (at[0] = 0; at[0] < grid->counts[0]; at[0]++) {
                double fill = cell_fill(grid, def->shape, at);
                if (fill < MIN_FILL && !holds_point[grid_index(grid, at)])
                    continue;
                LatticeCell cell = {.volume = maxd(fill, MIN_FILL)};
                grid_corners(grid, lattice, at, cell.nodes);
                array_push(&lattice->cells, cell);
            }
        }
    }
    memory_free(holds_point);
}

// Scales the cells to the shape's true volume, and shares each one's mass among its corners.
static void weigh(SoftLattice *lattice, double volume, double density)
{
    assert(lattice->cells.count > 0 && volume > 0);
    double filled = 0;
    array_each (LatticeCell, cell, &lattice->cells)
        filled += cell->volume;
    lattice->masses = allocate(double, lattice->nodes.count);
    lattice->inverse_masses = allocate(double, lattice->nodes.count);
    array_each (LatticeCell, cell, &lattice->cells) {
        cell->volume *= volume / filled;
        for (int k = 0; k < 8; k++)
            lattice->masses[cell->nodes[k]] += density * cell->volume / 8;
    }
    for (uint32_t i = 0; i < lattice->nodes.count; i++)
        lattice->inverse_masses[i] = 1 / lattice->masses[i];
}

static EmbeddedPoint embed(SoftLattice *lattice, Grid *grid, Dvec3 position)
{
    EmbeddedPoint point = {0};
    uint32_t at[3];
    double within[3];
    grid_locate(grid, position, at, within);
    grid_corners(grid, lattice, at, point.nodes);
    for (int k = 0; k < 8; k++) {
        double weight = 1;
        for (int axis = 0; axis < 3; axis++)
            weight *= k >> axis & 1 ? within[axis] : 1 - within[axis];
        assert(point.nodes[k] < lattice->nodes.count);
        point.weights[k] = weight;
        point.inverse_mass += weight * weight * lattice->inverse_masses[point.nodes[k]];
    }
    return point;
}

// No vibration of a mesh is faster than the fastest of a lone element, which power iteration finds.
static double top_frequency(const SoftLattice *lattice, double density)
{
    SoftLattice lone = *lattice;
    lone.cells.items = &(LatticeCell){{0, 1, 2, 3, 4, 5, 6, 7}, 8 / density};
    lone.cells.count = 1;
    lone.nodes.count = 8;
    Dvec3 shape[8], product[8];
    uint64_t seed = 0;
    for (int k = 0; k < 8; k++)
        shape[k] = random_vector(&seed);
    double growth = 0;
    for (int round = 0; round < POWER_ITERATIONS; round++) {
        lattice_stiffness(&lone, shape, product);
        double squared = 0;
        for (int k = 0; k < 8; k++)
            squared += dvec3_length_squared(product[k]);
        growth = sqrt(squared);
        for (int k = 0; k < 8; k++)
            shape[k] = dvec3_scale(product[k], 1 / growth);
    }
    return FREQUENCY_SAFETY * sqrt(growth);
}

void lattice_build(SoftLattice *lattice, const LatticeDef *def)
{
    assert(def->point_count > 0 && def->cell > 0);
    assert(def->density > 0 && def->young > 0);
    assert(def->poisson > -1 && def->poisson < 0.5);
    Grid grid = grid_around(def);
    lattice->half = dvec3_scale(grid.side, 0.5);
    lattice->young = def->young;
    lattice->shear_modulus = def->young / (2 * (1 + def->poisson));
    lattice->lame = 2 * lattice->shear_modulus * def->poisson / (1 - 2 * def->poisson);
    lattice->top_frequency = top_frequency(lattice, def->density);
    add_cells(lattice, &grid, def);
    weigh(lattice, def->shape->mass.volume, def->density);
    lattice->points = allocate(EmbeddedPoint, def->point_count);
    for (uint32_t i = 0; i < def->point_count; i++)
        lattice->points[i] = embed(lattice, &grid, def->points[i]);
    memory_free(grid.nodes);
}

void lattice_free(SoftLattice *lattice)
{
    array_free(&lattice->cells);
    array_free(&lattice->nodes);
    memory_free(lattice->masses);
    memory_free(lattice->inverse_masses);
    memory_free(lattice->points);
}
