// Double-double arithmetic, after Dekker, "A floating-point technique for extending the available precision" (1971).
// IEEE 754 defines `fma` and `sqrt` to the bit, and C the results for zeros and infinities, so those come from libm.
#include "server/scripting/powers.h"

#include <math.h>
#include <stdbool.h>

// The number high + low, where high is the nearest double.
typedef struct {
    double high, low;
} Wide;

static const Wide LN_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

// Beyond this, e^x is 0 or infinite in a double.
static const double EXP_LIMIT = 800;

// Terms of each series, which leave an error under 2^-75.
enum { LOG_TERMS = 15, EXP_TERMS = 18 };

static Wide wide(double x)
{
    return (Wide){x, 0};
}

static Wide exact_sum(double a, double b)
{
    double sum = a + b, from_b = sum - a;
    return (Wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

static Wide add(Wide a, Wide b)
{
    Wide sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

static Wide multiply(Wide a, Wide b)
{
    double product = a.high * b.high;
    return exact_sum(product, fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
}

static Wide divide(Wide a, Wide b)
{
    double quotient = a.high / b.high;
    return exact_sum(quotient, add(a, multiply(b, wide(-quotient))).high / b.high);
}

// With x = m 2^k and m from √½ to √2: ln x = k ln 2 + 2 artanh z, where z = (m - 1) / (m + 1).
static Wide wide_log(double x)
{
    int k = 0;
    double m = frexp(x, &k);
    if (m * m < 0.5) {
        m *= 2;
        k--;
    }
    Wide z = divide(wide(m - 1), exact_sum(m, 1)), square = multiply(z, z), sum = wide(0);
    for (int n = LOG_TERMS - 1; n >= 0; n--)
        sum = add(divide(wide(2), wide(2 * n + 1)), multiply(square, sum));
    return add(multiply(LN_2, wide(k)), multiply(z, sum));
}

// With x = k ln 2 + r: e^x = 2^k e^r.
static double wide_exp(Wide x)
{
    double k = floor(x.high / LN_2.high + 0.5);
    Wide r = add(x, multiply(LN_2, wide(-k))), sum = wide(1);
    for (int n = EXP_TERMS; n >= 1; n--)
        sum = add(wide(1), divide(multiply(r, sum), wide(n)));
    return ldexp(sum.high, (int)k);
}

static bool has_finite_log(double x)
{
    return x > 0 && isfinite(x);
}

double exact_exp(double x)
{
    return fabs(x) < EXP_LIMIT ? wide_exp(wide(x)) : exp(x);
}

double exact_log(double x)
{
    return has_finite_log(x) ? wide_log(x).high : log(x);
}

double exact_log_to_base(double x, double base)
{
    if (!has_finite_log(x) || !has_finite_log(base) || base == 1)
        return exact_log(x) / exact_log(base);
    return divide(wide_log(x), wide_log(base)).high;
}

double exact_power(double base, double exponent)
{
    if (exponent == 2)
        return base * base;
    if (!has_finite_log(fabs(base)) || fabs(base) == 1 || !isfinite(exponent) ||
        (base < 0 && exponent != floor(exponent)))
        return pow(base, exponent);
    if (exponent == 0.5)
        return sqrt(base);
    double sign = base < 0 && fmod(exponent, 2) != 0 ? -1 : 1;
    Wide logarithm = wide_log(fabs(base));
    double estimate = logarithm.high * exponent;
    return sign * (fabs(estimate) < EXP_LIMIT ? wide_exp(multiply(logarithm, wide(exponent))) : exp(estimate));
}
