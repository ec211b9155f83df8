// Four vectors at once, one to a lane.
#pragma once

#include "math/four.h"
#include "math/vector.h"

typedef struct {
    Float4 x, y, z;
} Vec3x4;

static inline Float4 float4_of(Vec3 v)
{
    return (Float4){v.x, v.y, v.z, 0};
}

static inline Vec3 vec3_of(Float4 v)
{
    return (Vec3){v[0], v[1], v[2]};
}

// From four vectors that each fill the first three lanes.
static inline Vec3x4 vec3x4_gather(Float4 a, Float4 b, Float4 c, Float4 d)
{
    Float4 low_ab = {a[0], b[0], a[1], b[1]}, low_cd = {c[0], d[0], c[1], d[1]};
    Float4 high_ab = {a[2], b[2], a[3], b[3]}, high_cd = {c[2], d[2], c[3], d[3]};
    return (Vec3x4){{low_ab[0], low_ab[1], low_cd[0], low_cd[1]},
                    {low_ab[2], low_ab[3], low_cd[2], low_cd[3]},
                    {high_ab[0], high_ab[1], high_cd[0], high_cd[1]}};
}

static inline Vec3x4 vec3x4_splat(Vec3 v)
{
    return (Vec3x4){float4_splat(v.x), float4_splat(v.y), float4_splat(v.z)};
}

static inline Vec3 vec3x4_lane(Vec3x4 v, int lane)
{
    return (Vec3){v.x[lane], v.y[lane], v.z[lane]};
}

static inline Vec3x4 vec3x4_sub(Vec3x4 a, Vec3x4 b)
{
    return (Vec3x4){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3x4 vec3x4_scale(Vec3x4 a, Float4 factor)
{
    return (Vec3x4){a.x * factor, a.y * factor, a.z * factor};
}

static inline Vec3x4 vec3x4_add_scaled(Vec3x4 a, Vec3x4 b, Float4 factor)
{
    return (Vec3x4){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline Float4 vec3x4_dot(Vec3x4 a, Vec3x4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3x4 vec3x4_cross(Vec3x4 a, Vec3x4 b)
{
    return (Vec3x4){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline Vec3x4 vec3x4_select(Mask4 mask, Vec3x4 if_set, Vec3x4 otherwise)
{
    return (Vec3x4){float4_select(mask, if_set.x, otherwise.x), float4_select(mask, if_set.y, otherwise.y),
                    float4_select(mask, if_set.z, otherwise.z)};
}

static inline float float4_smallest(Float4 a)
{
    return -float4_largest(-a)[0];
}
