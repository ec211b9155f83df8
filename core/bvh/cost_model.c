#include "bvh/cost_model.h"

static const double log_of_two = 0.69314718055994531;

// This function and the next are accurate to about a part in a million, and unlike libm's they give the same bits on
// every machine.
static double binary_log(double value)
{
    assert(value > 0);
    int exponent;
    double mantissa = frexp(value, &exponent) * sqrt(2);
    double x = (mantissa - 1) / (mantissa + 1), square = x * x;
    return exponent - 0.5 + 2 / log_of_two * x * (1 + square * (1.0 / 3 + square * (1.0 / 5 + square / 7)));
}

static double power_of_two(double exponent)
{
    double whole = floor(exponent + 0.5), x = (exponent - whole) * log_of_two, sum = 1;
    for (int term = 6; term > 0; term--)
        sum = 1 + sum * x / term;
    return ldexp(sum, (int)whole);
}

// The geometric mean of the ratios of the levels: (leaf size / size)^(1 / levels). It is 1 along an axis with no
// extent.
static float mean_ratio(float size, float leaf_size, double levels)
{
    if (leaf_size >= size)
        return 1;
    return (float)power_of_two(binary_log(maxd((double)leaf_size / size, 1e-9)) / levels);
}

Vec3 subtree_alpha(Vec3 size, Vec3 mean_leaf_size, uint32_t leaf_count)
{
    if (leaf_count < 2)
        return vec3_splat(1);
    double levels = binary_log(leaf_count);
    return (Vec3){mean_ratio(size.x, mean_leaf_size.x, levels), mean_ratio(size.y, mean_leaf_size.y, levels),
                  mean_ratio(size.z, mean_leaf_size.z, levels)};
}

// The geometric series Σ gˡ = (gⁿ - 1) / (g - 1), for the growth g = 4α and n levels.
float subtree_work(Vec3 alpha, uint32_t leaf_count)
{
    if (leaf_count < 2)
        return 1;
    double growth = 4.0 * alpha.x * alpha.y * alpha.z, terms = binary_log(leaf_count) + 1;
    return (float)(fabs(growth - 1) < 1e-3 ? terms : (power_of_two(binary_log(growth) * terms) - 1) / (growth - 1));
}
