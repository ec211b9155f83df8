// A solid reduced to its slowest vibrations, and the bounded-deformation tree over them (James and Pai 2004).
#pragma once

#include "soft/model/feature_tree.h"
#include "soft/model/lattice.h"

typedef struct {
    dvec3 center;
    double radius;
} soft_sphere;

// Modes have unit modal mass. Per point, or per node of the tree, `shapes` and `shifts` hold a row of x, of y and of z.
typedef struct {
    uint32_t count;
    uint32_t width;      // of a row: the count, rounded up to a multiple of six with modes that move nothing
    double *stiffnesses; // the squared frequencies, rising
    double *shapes;      // how each mode moves each point
    dmat3 inertia;       // at rest
    dmat3 inverse_inertia;
    soft_sphere *spheres; // about each node's points at rest
    double *shifts;       // how each mode moves its centre
    double *growths;      // and how much it can add to its radius: one row
} soft_modes;

// The lattice must be about its centre of mass. A small one may have fewer modes than are wanted.
void modes_build(soft_modes *modes, const soft_lattice *lattice, uint32_t point_count, uint32_t wanted);
void modes_bound_tree(soft_modes *modes, const feature_tree *tree, const dvec3 *rest);
void modes_free(soft_modes *modes);

// Three rows times the modal coordinates.
static inline dvec3 modes_combine(const soft_modes *modes, const double *rows, uint32_t index, const double *amounts)
{
    size_t width = modes->width;
    const double *x = rows + 3 * width * index, *y = x + width, *z = y + width;
    double sums[3][2] = {0};
    for (size_t k = 0; k < width; k += 2) {
        for (size_t lane = 0; lane < 2; lane++) {
            sums[0][lane] += x[k + lane] * amounts[k + lane];
            sums[1][lane] += y[k + lane] * amounts[k + lane];
            sums[2][lane] += z[k + lane] * amounts[k + lane];
        }
    }
    return (dvec3){sums[0][0] + sums[0][1], sums[1][0] + sums[1][1], sums[2][0] + sums[2][1]};
}

static inline dvec3 mode_at(const soft_modes *modes, const double *rows, uint32_t index, uint32_t mode)
{
    size_t width = modes->width;
    const double *x = rows + 3 * width * index + mode;
    return (dvec3){x[0], x[width], x[2 * width]};
}

// A sphere that holds a node's deformed points, in the body's frame, from the modal coordinates alone.
static inline soft_sphere modes_sphere(const soft_modes *modes, uint32_t node, const double *amounts)
{
    soft_sphere sphere = modes->spheres[node];
    sphere.center = dvec3_add(sphere.center, modes_combine(modes, modes->shifts, node, amounts));
    for (uint32_t k = 0; k < modes->count; k++)
        sphere.radius += modes->growths[(size_t)node * modes->width + k] * fabs(amounts[k]);
    return sphere;
}
