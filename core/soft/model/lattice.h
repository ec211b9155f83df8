// A solid as a lattice of box-shaped finite elements, in which its surface is embedded.
#pragma once

#include "base/array.h"
#include "carom/shape.h"
#include "math/precise.h"

// Bit 0 of a corner's number is its side along x, bit 1 along y, and bit 2 along z.
typedef struct {
    uint32_t nodes[8];
    double volume; // of the solid within it
} lattice_cell;

typedef struct {
    uint32_t nodes[8];
    double weights[8];
    double inverse_mass; // as a push on the point feels it
} embedded_point;

typedef struct {
    dvec3 half; // of a cell
    double young, shear_modulus, lame;
    double top_frequency; // of any vibration, in radians a second
    ARRAY(lattice_cell) cells;
    ARRAY(dvec3) nodes; // at rest
    double *masses, *inverse_masses;
    embedded_point *points;
} soft_lattice;

typedef struct {
    const carom_shape *shape; // everything is in its centred frame
    const dvec3 *points;
    uint32_t point_count;
    double cell; // about how wide
    double density, young, poisson;
} lattice_def;

void lattice_build(soft_lattice *lattice, const lattice_def *def);
void lattice_free(soft_lattice *lattice);

// The value at a point of a field that is given at the nodes.
static inline dvec3 embedded_value(const embedded_point *point, const dvec3 *field)
{
    dvec3 sum = dvec3_scale(field[point->nodes[0]], point->weights[0]);
    for (int k = 1; k < 8; k++)
        sum = dvec3_add_scaled(sum, field[point->nodes[k]], point->weights[k]);
    return sum;
}

// The forces of corotated linear elasticity. Each cell's rotation is brought up to date from its last one. The stress
// is that of the nodes moved on by `viscosity` seconds, which damps the fastest vibrations most.
void lattice_forces(const soft_lattice *lattice, const dvec3 *nodes, const dvec3 *velocities, double viscosity,
                    dquat *rotations, dvec3 *forces);

// The stiffness matrix at rest, times small displacements.
void lattice_stiffness(const soft_lattice *lattice, const dvec3 *displacements, dvec3 *product);

// How a cell is stretched and turned, on average.
dmat3 cell_deformation(const soft_lattice *lattice, uint32_t cell, const dvec3 *nodes);

// One step towards the rotation that is nearest to a matrix, even a flat or mirrored one (Müller et al. 2016).
dquat rotate_towards(dquat rotation, dmat3 matrix);
