// A solid as a lattice of box-shaped finite elements, in which its surface is embedded.
#pragma once

#include "base/array.h"
#include "carom/shape.h"
#include "math/precise.h"

// Bit 0 of a corner's number is its side along x, bit 1 along y, and bit 2 along z.
typedef struct {
    uint32_t nodes[8];
    double volume; // of the solid within it
} LatticeCell;

typedef struct {
    uint32_t nodes[8];
    double weights[8];
    double inverse_mass; // Σ weight² / mass over its nodes
} EmbeddedPoint;

typedef struct {
    Dvec3 half; // of a cell
    double young, shear_modulus, lame;
    double top_frequency; // of any vibration, in radians a second
    ARRAY(LatticeCell) cells;
    ARRAY(Dvec3) nodes; // at rest
    double *masses, *inverse_masses;
    EmbeddedPoint *points;
} SoftLattice;

typedef struct {
    const carom_shape *shape; // everything is in its centred frame
    const Dvec3 *points;
    uint32_t point_count;
    double cell; // about how wide
    double density, young, poisson;
} LatticeDef;

void lattice_build(SoftLattice *lattice, const LatticeDef *def);
void lattice_free(SoftLattice *lattice);

// The value at a point of a field that is given at the nodes.
static inline Dvec3 embedded_value(const EmbeddedPoint *point, const Dvec3 *field)
{
    Dvec3 sum = dvec3_scale(field[point->nodes[0]], point->weights[0]);
    for (int k = 1; k < 8; k++)
        sum = dvec3_add_scaled(sum, field[point->nodes[k]], point->weights[k]);
    return sum;
}

// The forces of corotated linear elasticity: f = −R·K·(Rᵀ·(x + β·v) − x₀) for each cell, with its rotation R, stiffness
// K, rest nodes x₀ and β = `viscosity`, in seconds. The β term is Rayleigh damping. Each R takes one step from its last
// value.
void lattice_forces(const SoftLattice *lattice, const Dvec3 *nodes, const Dvec3 *velocities, double viscosity,
                    Dquat *rotations, Dvec3 *forces);

// The energy of that elasticity: ½·uᵀ·K·u for each cell, with u = Rᵀ·x − x₀.
double lattice_energy(const SoftLattice *lattice, const Dvec3 *nodes, const Dquat *rotations);

// The stiffness matrix at rest, times small displacements.
void lattice_stiffness(const SoftLattice *lattice, const Dvec3 *displacements, Dvec3 *product);

// A cell's mean deformation gradient.
Dmat3 cell_deformation(const SoftLattice *lattice, uint32_t cell, const Dvec3 *nodes);

// One step towards the rotation that is nearest to a matrix, even a flat or mirrored one (Müller et al. 2016).
Dquat rotate_towards(Dquat rotation, Dmat3 matrix);
