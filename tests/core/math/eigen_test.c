#include "math/eigen.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#include "math/screw.h"

Test(eigen, principal_axes_undo_a_rotation_of_known_moments)
{
    Dmat3 rotation = dmat3_from_rotation(rotation_from_vector((Dvec3){0.3, -1.1, 0.7}));
    Dmat3 tensor =
        dmat3_multiply(dmat3_multiply(rotation, dmat3_diagonal((Dvec3){1, 2, 5})), dmat3_transpose(rotation));
    Dquat axes;
    Dvec3 values = principal_axes(tensor, &axes);
    cr_assert(fabs(dvec3_smallest(values) - 1) < 1e-12 && fabs(dvec3_largest(values) - 5) < 1e-12);
    for (int i = 0; i < 3; i++) {
        Dvec3 axis = dquat_rotate(axes, dvec3_axis(i));
        cr_assert_lt(dvec3_distance(dmat3_apply(tensor, axis), dvec3_scale(axis, dvec3_at(values, i))), 1e-11);
    }
}

// A chain of n unit masses and springs between two walls has the eigenvalues 2 - 2 cos(k π / (n + 1)).
Test(eigen, a_chain_of_springs_has_its_known_modes)
{
    enum { SIZE = 7 };
    double matrix[SIZE * SIZE], vectors[SIZE * SIZE];
    for (int i = 0; i < SIZE * SIZE; i++)
        matrix[i] = 2 * (i / SIZE == i % SIZE) - (abs(i / SIZE - i % SIZE) == 1);
    symmetric_eigenvectors(matrix, vectors, SIZE);
    unsigned found = 0;
    for (int row = 0; row < SIZE; row++) {
        long mode = lround(acos(1 - matrix[row * SIZE + row] / 2) * (SIZE + 1) / PI);
        double angle = (double)mode * PI / (SIZE + 1), overlap = 0;
        cr_assert_lt(fabs(matrix[row * SIZE + row] - (2 - 2 * cos(angle))), 1e-10);
        for (int i = 0; i < SIZE; i++)
            overlap += vectors[row * SIZE + i] * sin(angle * (i + 1)) * sqrt(2.0 / (SIZE + 1));
        cr_assert_lt(fabs(fabs(overlap) - 1), 1e-10);
        found |= 1u << mode;
    }
    cr_assert_eq(found, (2u << SIZE) - 2);
}
