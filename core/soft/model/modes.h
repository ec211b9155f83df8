// A solid reduced to its slowest vibrations, and the bounded-deformation tree over them (James and Pai 2004).
#pragma once

#include "soft/model/feature_tree.h"
#include "soft/model/lattice.h"

typedef struct {
    Dvec3 center;
    double radius;
} SoftSphere;

// Modes have unit modal mass. Per point, or per node of the tree, `shapes` and `shifts` hold a row of x, of y and of z.
typedef struct {
    uint32_t count;
    uint32_t width;      // of a row: the count, rounded up to a multiple of six with modes that move nothing
    double *stiffnesses; // the squared frequencies, rising
    double *shapes;      // how each mode moves each point
    Dmat3 inertia;       // at rest
    Dmat3 inverse_inertia;
    SoftSphere *spheres; // about each node's points at rest
    double *shifts;      // how each mode moves each node's centre
    double *growths;     // how much each mode can add to each node's radius
} SoftModes;

// The lattice must be about its centre of mass. A small one may have fewer modes than are wanted.
void modes_build(SoftModes *modes, const SoftLattice *lattice, uint32_t point_count, uint32_t wanted);
void modes_bound_tree(SoftModes *modes, const FeatureTree *tree, const Dvec3 *rest);
void modes_free(SoftModes *modes);

// Sums the modes at one point or node, weighted by the modal coordinates.
static inline Dvec3 modes_combine(const SoftModes *modes, const double *rows, uint32_t index, const double *coordinates)
{
    assert(modes->width % 2 == 0);
    size_t width = modes->width;
    const double *x = rows + 3 * width * index, *y = x + width, *z = y + width;
    double sums[3][2] = {0};
    for (size_t k = 0; k < width; k += 2) {
        for (size_t lane = 0; lane < 2; lane++) {
            sums[0][lane] += x[k + lane] * coordinates[k + lane];
            sums[1][lane] += y[k + lane] * coordinates[k + lane];
            sums[2][lane] += z[k + lane] * coordinates[k + lane];
        }
    }
    return (Dvec3){sums[0][0] + sums[0][1], sums[1][0] + sums[1][1], sums[2][0] + sums[2][1]};
}

static inline Dvec3 mode_at(const SoftModes *modes, const double *rows, uint32_t index, uint32_t mode)
{
    assert(mode < modes->width);
    size_t width = modes->width;
    const double *x = rows + 3 * width * index + mode;
    return (Dvec3){x[0], x[width], x[2 * width]};
}

// A sphere that holds a node's deformed points, in the body's frame, from the modal coordinates alone.
static inline SoftSphere modes_sphere(const SoftModes *modes, uint32_t node, const double *coordinates)
{
    SoftSphere sphere = modes->spheres[node];
    sphere.center = dvec3_add(sphere.center, modes_combine(modes, modes->shifts, node, coordinates));
    for (uint32_t k = 0; k < modes->count; k++)
        sphere.radius += modes->growths[(size_t)node * modes->width + k] * fabs(coordinates[k]);
    return sphere;
}
