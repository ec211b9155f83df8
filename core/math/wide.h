// SIMD floats as wide as the instruction set allows. A file that uses them is compiled once for each set, with LANES as
// 4, 8 or 16. Every operation here is exact or correctly rounded, so a lane's result does not depend on the set.
#pragma once

#include <float.h>
#include <stdint.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#ifndef LANES
#define LANES 4
#endif

// PER_SET(f) is a name of f's own for the set being compiled. INTRINSIC(f) is that set's x86 intrinsic.
#if LANES == 16
#define PER_SET(name) name##_avx512
#define INTRINSIC(name) _mm512_##name
#elif LANES == 8
#define PER_SET(name) name##_avx2
#define INTRINSIC(name) _mm256_##name
#else
#define PER_SET(name) name##_portable
#define INTRINSIC(name) _mm_##name
#endif

#ifndef CAROM_SANITIZED
#define KERNEL static inline __attribute__((always_inline))
#define unrolled_for(...) _Pragma("GCC unroll 16") for (__VA_ARGS__)
#else // with a check on every access, that much code takes minutes to compile
#define KERNEL static inline
#define unrolled_for for
#endif

typedef float Wide __attribute__((vector_size(4 * LANES)));
typedef int32_t WideMask __attribute__((vector_size(4 * LANES)));

KERNEL Wide wide_splat(float value)
{
    return value - (Wide){0};
}

KERNEL Wide wide_select(WideMask mask, Wide if_set, Wide otherwise)
{
    return (Wide)((mask & (WideMask)if_set) | (~mask & (WideMask)otherwise));
}

KERNEL Wide wide_if(WideMask mask, Wide value)
{
    return (Wide)(mask & (WideMask)value);
}

// Bit i is set if lane i is.
KERNEL uint32_t wide_mask_bits(WideMask mask)
{
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(__SSE2__)
    return (uint32_t)INTRINSIC(movemask_ps)((Wide)mask);
#else
    WideMask bits = mask & (WideMask){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

KERNEL Wide wide_min(Wide a, Wide b)
{
#ifdef __SSE2__
    return INTRINSIC(min_ps)(a, b);
#else
    return wide_select(a < b, a, b);
#endif
}

KERNEL Wide wide_max(Wide a, Wide b)
{
#ifdef __SSE2__
    return INTRINSIC(max_ps)(a, b);
#else
    return wide_select(a > b, a, b);
#endif
}

KERNEL Wide wide_root(Wide a)
{
#ifdef __SSE2__
    return INTRINSIC(sqrt_ps)(a);
#else
    return (Wide){__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
#endif
}

KERNEL Wide wide_abs(Wide a)
{
    return (Wide)((WideMask)a & INT32_MAX);
}

// `a`, negated where `sign` is negative.
KERNEL Wide wide_flip(Wide a, Wide sign)
{
    return (Wide)((WideMask)a ^ ((WideMask)sign & INT32_MIN));
}

KERNEL Wide wide_positive(Wide a)
{
    return wide_max(a, (Wide){0});
}

KERNEL Wide wide_within(Wide a, Wide limit)
{
    return wide_min(wide_max(a, -limit), limit);
}

// Returns 1 / a, or 0 where a is not positive or is too small to invert.
KERNEL Wide wide_inverse(Wide a)
{
    return wide_if(a > 1e-30f, 1 / wide_max(a, wide_splat(1e-30f)));
}

// Rounds to the nearest whole number, for values under 2²²: adding 1.5 × 2²³ pushes the fraction out of the mantissa.
KERNEL Wide wide_round(Wide a)
{
    return (a + 0x1.8p23f) - 0x1.8p23f;
}

// The polynomial is formula 4.4.49 of Abramowitz and Stegun, whose error is under 2e-8 from 0 to 1.
KERNEL Wide wide_arc_tangent(Wide y, Wide x)
{
    static const float terms[] = {0.0028662257f,  -0.0161657367f, 0.0429096138f,
                                  -0.0752896400f, 0.1065626393f,  -0.1420889944f,
                                  0.1999355085f,  -0.3333314528f, 1};
    Wide across = wide_abs(x), up = wide_abs(y);
    Wide ratio = wide_min(across, up) * wide_inverse(wide_max(across, up)), squared = ratio * ratio;
    Wide angle = wide_splat(terms[0]);
    unrolled_for (unsigned i = 1; i < sizeof terms / sizeof *terms; i++)
        angle = angle * squared + terms[i];
    angle *= ratio;
    angle = wide_select(up > across, 1.57079633f - angle, angle);
    return wide_flip(wide_select(x < 0, 3.14159265f - angle, angle), y);
}
