#include "soft/model/linear.h"

#include <assert.h>
#include <string.h>

double field_dot(const Dvec3 *a, const Dvec3 *b, uint32_t size)
{
    Dvec3 sums = {0};
    for (uint32_t i = 0; i < size; i++)
        sums = dvec3_add(sums, dvec3_multiply(a[i], b[i]));
    return sums.x + sums.y + sums.z;
}

void field_add_scaled(Dvec3 *a, const Dvec3 *b, double factor, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++)
        a[i] = dvec3_add_scaled(a[i], b[i], factor);
}

// Returns the residual's squared length in the preconditioner's measure.
static double precondition(const LinearSystem *system, const Dvec3 *residual, Dvec3 *result)
{
    for (uint32_t i = 0; i < system->matrix.size; i++)
        result[i] = system->preconditioner ? dmat3_apply(system->preconditioner[i], residual[i]) : residual[i];
    return field_dot(residual, result, system->matrix.size);
}

uint32_t conjugate_gradients(const LinearSystem *system, Dvec3 *right_side, Dvec3 *solution)
{
    assert(system->work && right_side != solution);
    assert(system->tolerance > 0 && system->tolerance < 1);
    uint32_t size = system->matrix.size;
    Dvec3 *direction = system->work, *product = direction + size;
    memset(solution, 0, size * sizeof *solution);
    double error = precondition(system, right_side, direction);
    double goal = maxd(error * system->tolerance * system->tolerance, 1e-200);
    uint32_t round = 0;
    for (; round < system->max_iterations && error > goal; round++) {
        system->matrix.apply(system->matrix.context, direction, product);
        double curvature = field_dot(direction, product, size);
        if (!(curvature > 0))
            break;
        field_add_scaled(solution, direction, error / curvature, size);
        field_add_scaled(right_side, product, -error / curvature, size);
        double next = precondition(system, right_side, product);
        for (uint32_t i = 0; i < size; i++)
            direction[i] = dvec3_add_scaled(product[i], direction[i], next / error);
        error = next;
    }
    return round;
}
