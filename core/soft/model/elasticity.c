// The elastic forces in a lattice of trilinear hexahedra. A cell's displacement is written in the basis 1, x, y, xy, z,
// xz, yz, xyz, where its stiffness separates into uniform strain, bending and twist. Bending carries no shear and lets
// the sides bulge, so a beam that is one cell thick does not lock (an assumed-strain element, after Belytschko and
// Bindeman 1993).
#include "soft/model/lattice.h"

enum { X = 1, Y = 2, XY = 3, Z = 4, XZ = 5, YZ = 6, XYZ = 7 };

// The Walsh-Hadamard transform: from values at the corners to eight times the coefficients.
static inline void to_coefficients(Dvec3 values[8])
{
#pragma GCC unroll 12
    for (int pair = 0; pair < 12; pair++) {
        int bit = 1 << pair / 4, low = (pair % 4 & (bit - 1)) | (pair % 4 & -bit) << 1;
        Dvec3 a = values[low], b = values[low | bit];
        values[low] = dvec3_add(b, a);
        values[low | bit] = dvec3_sub(b, a);
    }
}

// Its transpose.
static inline void to_corners(Dvec3 values[8])
{
#pragma GCC unroll 12
    for (int pair = 0; pair < 12; pair++) {
        int bit = 1 << pair / 4, low = (pair % 4 & (bit - 1)) | (pair % 4 & -bit) << 1;
        Dvec3 a = values[low], b = values[low | bit];
        values[low] = dvec3_sub(a, b);
        values[low | bit] = dvec3_add(a, b);
    }
}

// Replaces a displacement's coefficients with the gradient of the energy density. The uniform part is Hooke's law, σ =
// 2·μ·ε + λ·tr(ε)·I. Multiplying a coefficient by `rate` gives a strain.
static inline void to_stresses(const SoftLattice *lattice, Dvec3 rate, Dvec3 terms[8])
{
    double shear = lattice->shear_modulus;
    Dvec3 x = dvec3_scale(terms[X], rate.x), y = dvec3_scale(terms[Y], rate.y), z = dvec3_scale(terms[Z], rate.z);
    double pressure = lattice->lame * (x.x + y.y + z.z);
    double xy = shear * (x.y + y.x), xz = shear * (x.z + z.x), yz = shear * (y.z + z.y);
    terms[0] = (Dvec3){0};
    terms[X] = dvec3_scale((Dvec3){2 * shear * x.x + pressure, xy, xz}, rate.x);
    terms[Y] = dvec3_scale((Dvec3){xy, 2 * shear * y.y + pressure, yz}, rate.y);
    terms[Z] = dvec3_scale((Dvec3){xz, yz, 2 * shear * z.z + pressure}, rate.z);

    Dvec3 bend = dvec3_scale(dvec3_multiply(rate, rate), lattice->young * (1.0 / 3));
    Dvec3 warp = {terms[YZ].x, terms[XZ].y, terms[XY].z};
    Dvec3 twist = dvec3_scale((Dvec3){warp.y * rate.z + warp.z * rate.y, warp.x * rate.z + warp.z * rate.x,
                                      warp.x * rate.y + warp.y * rate.x},
                              shear * (1.0 / 3));
    terms[XY] = (Dvec3){bend.x * terms[XY].x, bend.y * terms[XY].y, twist.x * rate.y + twist.y * rate.x};
    terms[XZ] = (Dvec3){bend.x * terms[XZ].x, twist.x * rate.z + twist.z * rate.x, bend.z * terms[XZ].z};
    terms[YZ] = (Dvec3){twist.y * rate.z + twist.z * rate.y, bend.y * terms[YZ].y, bend.z * terms[YZ].z};
    terms[XYZ] = dvec3_scale(dvec3_multiply(bend, terms[XYZ]), 1.0 / 3);
}

static Dvec3 strain_rate(const SoftLattice *lattice)
{
    return (Dvec3){0.125 / lattice->half.x, 0.125 / lattice->half.y, 0.125 / lattice->half.z};
}

static inline void gather(const LatticeCell *cell, const Dvec3 *field, Dvec3 terms[8])
{
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++)
        terms[k] = field[cell->nodes[k]];
    to_coefficients(terms);
}

static inline void scatter(const LatticeCell *cell, Dvec3 terms[8], double factor, Dvec3 *field)
{
    to_corners(terms);
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++)
        field[cell->nodes[k]] = dvec3_add_scaled(field[cell->nodes[k]], terms[k], factor);
}

void lattice_stiffness(const SoftLattice *lattice, const Dvec3 *displacements, Dvec3 *product)
{
    Dvec3 rate = strain_rate(lattice), terms[8];
    memset(product, 0, lattice->nodes.count * sizeof *product);
    array_each (const LatticeCell, cell, &lattice->cells) {
        gather(cell, displacements, terms);
        to_stresses(lattice, rate, terms);
        scatter(cell, terms, cell->volume, product);
    }
}

static inline Dmat3 deformation(const Dvec3 terms[8], Dvec3 rate)
{
    return (Dmat3){dvec3_scale(terms[X], rate.x), dvec3_scale(terms[Y], rate.y), dvec3_scale(terms[Z], rate.z)};
}

Dmat3 cell_deformation(const SoftLattice *lattice, uint32_t cell, const Dvec3 *nodes)
{
    assert(cell < lattice->cells.count);
    Dvec3 terms[8];
    gather(&lattice->cells.items[cell], nodes, terms);
    return deformation(terms, strain_rate(lattice));
}

Dquat rotate_towards(Dquat rotation, Dmat3 matrix)
{
    Dmat3 axes = dmat3_from_rotation(rotation);
    Dvec3 torque = dvec3_add(dvec3_add(dvec3_cross(axes.x, matrix.x), dvec3_cross(axes.y, matrix.y)),
                             dvec3_cross(axes.z, matrix.z));
    Dvec3 aligned = {dvec3_dot(axes.x, matrix.x), dvec3_dot(axes.y, matrix.y), dvec3_dot(axes.z, matrix.z)};
    // The step is the torque over the misfit's greatest curvature, which near a rotation is Newton's step.
    double curvature = maxd(aligned.x + aligned.y + aligned.z - dvec3_smallest(aligned), 1);
    return dquat_unit(dquat_multiply((Dquat){torque.x, torque.y, torque.z, 2 * curvature}, rotation));
}

void lattice_forces(const SoftLattice *lattice, const Dvec3 *nodes, const Dvec3 *velocities, double viscosity,
                    Dquat *rotations, Dvec3 *forces)
{
    Dvec3 rate = strain_rate(lattice), terms[8], changes[8];
    memset(forces, 0, lattice->nodes.count * sizeof *forces);
    for (uint32_t i = 0; i < lattice->cells.count; i++) {
        const LatticeCell *cell = &lattice->cells.items[i];
        gather(cell, nodes, terms);
        gather(cell, velocities, changes);
        rotations[i] = rotate_towards(rotations[i], deformation(terms, rate));
        Dmat3 axes = dmat3_from_rotation(rotations[i]);
#pragma GCC unroll 7
        for (int k = 1; k < 8; k++)
            terms[k] = dmat3_apply_transposed(axes, dvec3_add_scaled(terms[k], changes[k], viscosity));
        terms[X].x -= 8 * lattice->half.x;
        terms[Y].y -= 8 * lattice->half.y;
        terms[Z].z -= 8 * lattice->half.z;
        to_stresses(lattice, rate, terms);
#pragma GCC unroll 7
        for (int k = 1; k < 8; k++)
            terms[k] = dmat3_apply(axes, terms[k]);
        scatter(cell, terms, -cell->volume, forces);
    }
}

// The rotations are those of the last forces, which were found a step ago, so each is brought up to date first.
double lattice_energy(const SoftLattice *lattice, const Dvec3 *nodes, const Dquat *rotations)
{
    Dvec3 rate = strain_rate(lattice), strains[8], stresses[8];
    double twice = 0;
    for (uint32_t i = 0; i < lattice->cells.count; i++) {
        gather(&lattice->cells.items[i], nodes, strains);
        Dmat3 axes = dmat3_from_rotation(rotate_towards(rotations[i], deformation(strains, rate)));
        for (int k = 1; k < 8; k++)
            strains[k] = dmat3_apply_transposed(axes, strains[k]);
        strains[X].x -= 8 * lattice->half.x;
        strains[Y].y -= 8 * lattice->half.y;
        strains[Z].z -= 8 * lattice->half.z;
        memcpy(stresses, strains, sizeof strains);
        to_stresses(lattice, rate, stresses);
        for (int k = 1; k < 8; k++)
            twice += lattice->cells.items[i].volume * dvec3_dot(strains[k], stresses[k]);
    }
    return twice / 2;
}
