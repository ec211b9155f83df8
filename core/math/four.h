// Four floats at once, which every machine that Carom runs on can do without a choice at run time.
#pragma once

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef float float4 __attribute__((vector_size(16), may_alias));
typedef int32_t mask4 __attribute__((vector_size(16), may_alias));

// Bit i is set if lane i is.
static inline uint32_t mask4_bits(mask4 mask)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((__m128)mask);
#else
    mask4 bits = mask & (mask4){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

static inline mask4 mask4_select(mask4 mask, mask4 if_set, mask4 otherwise)
{
    return (mask & if_set) | (~mask & otherwise);
}

static inline float4 float4_max(float4 a, float4 b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (float4)mask4_select(a > b, (mask4)a, (mask4)b);
#endif
}

// The largest lane, in every lane.
static inline float4 float4_largest(float4 a)
{
    a = float4_max(a, (float4){a[2], a[3], a[0], a[1]});
    return float4_max(a, (float4){a[1], a[0], a[3], a[2]});
}

static inline float4 float4_root(float4 a)
{
#ifdef __SSE2__
    return _mm_sqrt_ps(a);
#else
    return (float4){__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
#endif
}

static inline float4 float4_splat(float value)
{
    return (float4){value, value, value, value};
}

static inline float4 float4_select(mask4 mask, float4 if_set, float4 otherwise)
{
    return (float4)mask4_select(mask, (mask4)if_set, (mask4)otherwise);
}

static inline float4 float4_min(float4 a, float4 b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return float4_select(a < b, a, b);
#endif
}

static inline float4 float4_clamp(float4 a, float low, float high)
{
    return float4_min(float4_max(a, float4_splat(low)), float4_splat(high));
}

static inline float4 float4_abs(float4 a)
{
    return (float4)((mask4)a & INT32_MAX);
}
