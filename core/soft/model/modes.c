#include "soft/model/modes.h"

#include "soft/model/subspace_iteration.h"
#include "soft/model/tuning.h"

enum { RIGID_MODES = 6 };

// The modes solve K·φ = ω²·M·φ. With y = √M·φ they are the eigenvectors of the symmetric matrix K scaled by 1 / √M on
// both sides.
typedef struct {
    const SoftLattice *lattice;
    double *roots; // of the inverse masses
    Dvec3 *displacements;
} ScaledLattice;

static void scale_nodes(const ScaledLattice *scaled, const Dvec3 *from, Dvec3 *to)
{
    for (uint32_t i = 0; i < scaled->lattice->nodes.count; i++)
        to[i] = dvec3_scale(from[i], scaled->roots[i]);
}

static void apply_stiffness(void *context, const Dvec3 *vector, Dvec3 *product)
{
    ScaledLattice *scaled = context;
    scale_nodes(scaled, vector, scaled->displacements);
    lattice_stiffness(scaled->lattice, scaled->displacements, product);
    scale_nodes(scaled, product, product);
}

static void put_mode(const SoftModes *modes, double *rows, uint32_t index, uint32_t mode, Dvec3 value)
{
    assert(mode < modes->count && modes->count <= modes->width);
    for (int axis = 0; axis < 3; axis++)
        rows[((size_t)3 * index + axis) * modes->width + mode] = dvec3_at(value, axis);
}

void modes_build(SoftModes *modes, const SoftLattice *lattice, uint32_t point_count, uint32_t wanted)
{
    assert(wanted > 0 && lattice->nodes.count >= 8);
    uint32_t node_count = lattice->nodes.count;
    modes->count = minu(wanted, 3 * node_count - RIGID_MODES);
    modes->width = (modes->count + 5) / 6 * 6;
    modes->stiffnesses = allocate(double, modes->width);
    modes->shapes = allocate(double, (size_t)3 * point_count * modes->width);

    ScaledLattice scaled = {lattice, allocate(double, node_count), allocate(Dvec3, node_count)};
    Dvec3 *rigid = allocate(Dvec3, RIGID_MODES * node_count);
    for (uint32_t i = 0; i < node_count; i++) {
        Dvec3 node = lattice->nodes.items[i];
        scaled.roots[i] = sqrt(lattice->inverse_masses[i]);
        for (int axis = 0; axis < 3; axis++) {
            Dvec3 along = dvec3_scale(dvec3_axis(axis), 1 / scaled.roots[i]);
            rigid[axis * node_count + i] = along;
            rigid[(3 + axis) * node_count + i] = dvec3_cross(along, node);
        }
        modes->inertia = dmat3_add(modes->inertia, dmat3_scale(point_inertia(node), lattice->masses[i]));
    }
    modes->inverse_inertia = dmat3_inverse(modes->inertia);

    EigenProblem problem = {
        {node_count, apply_stiffness, &scaled}, lattice->top_frequency * lattice->top_frequency, rigid, RIGID_MODES};
    Dvec3 *vectors = lowest_eigenvectors(&problem, modes->count, modes->stiffnesses);
    for (uint32_t k = 0; k < modes->count; k++) {
        // Disconnected parts make modes with no stiffness.
        modes->stiffnesses[k] = maxd(modes->stiffnesses[k], MIN_MODE_STIFFNESS * problem.largest);
        scale_nodes(&scaled, vectors + (size_t)k * node_count, scaled.displacements);
        for (uint32_t i = 0; i < point_count; i++)
            put_mode(modes, modes->shapes, i, k, embedded_value(&lattice->points[i], scaled.displacements));
    }
    memory_free(vectors);
    memory_free(rigid);
    memory_free(scaled.roots);
    memory_free(scaled.displacements);
}

// A sphere that holds the values, centred on their bounding box.
static SoftSphere enclose(const Dvec3 *values, uint32_t count)
{
    assert(count > 0);
    Dvec3 low = values[0], high = low;
    for (uint32_t i = 1; i < count; i++) {
        low = dvec3_min(low, values[i]);
        high = dvec3_max(high, values[i]);
    }
    Dvec3 center = dvec3_lerp(low, high, 0.5);
    double squared = 0;
    for (uint32_t i = 0; i < count; i++)
        squared = maxd(squared, dvec3_length_squared(dvec3_sub(values[i], center)));
    return (SoftSphere){center, sqrt(squared) * (1 + SPHERE_ROUNDING)};
}

// A point is p + Σ qₖ·φₖ. So if spheres (c, r) and (cₖ, rₖ) hold a node's p and φₖ, the sphere (c + Σ qₖ·cₖ, r + Σ
// |qₖ|·rₖ) holds its points.
void modes_bound_tree(SoftModes *modes, const FeatureTree *tree, const Dvec3 *rest)
{
    size_t node_count = tree->nodes.count;
    modes->spheres = allocate(SoftSphere, node_count);
    modes->shifts = allocate(double, 3 * node_count * modes->width);
    modes->growths = allocate(double, node_count * modes->width);
    Dvec3 *values = allocate(Dvec3, tree->points.count);
    for (uint32_t node = 0; node < node_count; node++) {
        const uint32_t *points = tree->points.items + tree->nodes.items[node].points.first;
        uint32_t count = tree->nodes.items[node].points.count;
        for (uint32_t i = 0; i < count; i++)
            values[i] = rest[points[i]];
        modes->spheres[node] = enclose(values, count);
        for (uint32_t k = 0; k < modes->count; k++) {
            for (uint32_t i = 0; i < count; i++)
                values[i] = mode_at(modes, modes->shapes, points[i], k);
            SoftSphere term = enclose(values, count);
            put_mode(modes, modes->shifts, node, k, term.center);
            modes->growths[(size_t)node * modes->width + k] = term.radius;
        }
    }
    memory_free(values);
}

void modes_free(SoftModes *modes)
{
    memory_free(modes->stiffnesses);
    memory_free(modes->shapes);
    memory_free(modes->spheres);
    memory_free(modes->shifts);
    memory_free(modes->growths);
}
