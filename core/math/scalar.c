#include "math/scalar.h"

// The Taylor series of sin(x)/x from `first` = 2, or of cos(x) from 1, by Horner's rule, for x² ≤ (π/4)².
static inline double alternating_series(double squared, int first)
{
    double sum = 1;
#pragma GCC unroll 8
    for (int n = first + 14; n >= first; n -= 2)
        sum = 1 - sum * (squared * (1.0 / (n * (n + 1))));
    return sum;
}

static double sine_after_quarter_turns(double angle, int64_t extra)
{
    // π/2 in two parts, so that the reduction loses nothing for any angle that a world meets (Cody and Waite).
    const double high = 1.5707963267341256, low = 6.077100506506192e-11;
    double quarters = floor(angle * (2 / PI) + 0.5);
    double rest = (angle - quarters * high) - quarters * low;
    int64_t quadrant = (int64_t)quarters + extra;
    double value = quadrant & 1 ? alternating_series(rest * rest, 1) : rest * alternating_series(rest * rest, 2);
    return quadrant & 2 ? -value : value;
}

double sine(double angle)
{
    return sine_after_quarter_turns(angle, 0);
}

double cosine(double angle)
{
    return sine_after_quarter_turns(angle, 1);
}

SineAndCosine small_sine_and_cosine(double squared)
{
    assert(!(squared > MAX_SMALL_ANGLE * MAX_SMALL_ANGLE));
    return (SineAndCosine){alternating_series(squared, 2), alternating_series(squared, 1)};
}

// For a ratio from 0 to 1. Halving the angle twice leaves a tangent under 0.2, where the series is short.
static double arc_tangent_of_ratio(double ratio)
{
    for (int i = 0; i < 2; i++)
        ratio /= 1 + sqrt(1 + ratio * ratio);
    double sum = 0;
#pragma GCC unroll 11
    for (int n = 21; n >= 1; n -= 2)
        sum = 1.0 / n - ratio * ratio * sum;
    return 4 * ratio * sum;
}

double arc_tangent(double y, double x)
{
    double across = fabs(x), up = fabs(y);
    if (across == 0 && up == 0)
        return 0;
    double angle = up <= across ? arc_tangent_of_ratio(up / across) : PI / 2 - arc_tangent_of_ratio(across / up);
    return copysign(x < 0 ? PI - angle : angle, y);
}

double cube_root(double value)
{
    if (value == 0)
        return 0;
    int exponent;
    (void)frexp(value, &exponent);
    double root = copysign(ldexp(1, exponent / 3), value);
    for (int i = 0; i < 8; i++)
        root = (2 * root + value / (root * root)) / 3;
    return root;
}

// ln(m) = 2·artanh((m - 1)/(m + 1)), whose series is short for a mantissa from 1/2 to 1.
double logarithm(double positive)
{
    assert(!(positive < 0));
    int exponent;
    double mantissa = frexp(positive, &exponent), ratio = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int n = 33; n >= 1; n -= 2)
        sum = 1.0 / n + ratio * ratio * sum;
    return 2 * ratio * sum + exponent * 0.6931471805599453;
}
