// Four floats in one SIMD register. Every processor that Carom runs on has these, so there is no choice at run time.
#pragma once

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef float Float4 __attribute__((vector_size(16), may_alias));
typedef int32_t Mask4 __attribute__((vector_size(16), may_alias));

// Bit i is set if lane i is.
static inline uint32_t mask4_bits(Mask4 mask)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((__m128)mask);
#else
    Mask4 bits = mask & (Mask4){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

static inline Mask4 mask4_select(Mask4 mask, Mask4 if_set, Mask4 otherwise)
{
    return (mask & if_set) | (~mask & otherwise);
}

static inline Float4 float4_max(Float4 a, Float4 b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (Float4)mask4_select(a > b, (Mask4)a, (Mask4)b);
#endif
}

// The largest lane, in every lane.
static inline Float4 float4_largest(Float4 a)
{
    a = float4_max(a, (Float4){a[2], a[3], a[0], a[1]});
    return float4_max(a, (Float4){a[1], a[0], a[3], a[2]});
}

static inline Float4 float4_root(Float4 a)
{
#ifdef __SSE2__
    return _mm_sqrt_ps(a);
#else
    return (Float4){__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
#endif
}

static inline Float4 float4_splat(float value)
{
    return (Float4){value, value, value, value};
}

static inline Float4 float4_select(Mask4 mask, Float4 if_set, Float4 otherwise)
{
    return (Float4)mask4_select(mask, (Mask4)if_set, (Mask4)otherwise);
}

static inline Float4 float4_min(Float4 a, Float4 b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return float4_select(a < b, a, b);
#endif
}

static inline Float4 float4_clamp(Float4 a, float low, float high)
{
    return float4_min(float4_max(a, float4_splat(low)), float4_splat(high));
}

static inline Float4 float4_abs(Float4 a)
{
    return (Float4)((Mask4)a & INT32_MAX);
}

// The first of the largest lanes. The fourth bit keeps it in range should they be NaN.
static inline int largest_lane(Float4 values)
{
    return __builtin_ctz(mask4_bits(values == float4_largest(values)) | 8);
}
