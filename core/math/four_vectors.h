// Four vectors at once, one to a lane.
#pragma once

#include "math/four.h"
#include "math/vector.h"

typedef struct {
    float4 x, y, z;
} vec3x4;

static inline float4 float4_of(vec3 v)
{
    return (float4){v.x, v.y, v.z, 0};
}

static inline vec3 vec3_of(float4 v)
{
    return (vec3){v[0], v[1], v[2]};
}

// From four vectors that each fill the first three lanes.
static inline vec3x4 vec3x4_gather(float4 a, float4 b, float4 c, float4 d)
{
    float4 low_ab = {a[0], b[0], a[1], b[1]}, low_cd = {c[0], d[0], c[1], d[1]};
    float4 high_ab = {a[2], b[2], a[3], b[3]}, high_cd = {c[2], d[2], c[3], d[3]};
    return (vec3x4){{low_ab[0], low_ab[1], low_cd[0], low_cd[1]},
                    {low_ab[2], low_ab[3], low_cd[2], low_cd[3]},
                    {high_ab[0], high_ab[1], high_cd[0], high_cd[1]}};
}

static inline vec3x4 vec3x4_splat(vec3 v)
{
    return (vec3x4){float4_splat(v.x), float4_splat(v.y), float4_splat(v.z)};
}

static inline vec3 vec3x4_lane(vec3x4 v, int lane)
{
    return (vec3){v.x[lane], v.y[lane], v.z[lane]};
}

static inline vec3x4 vec3x4_sub(vec3x4 a, vec3x4 b)
{
    return (vec3x4){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3x4 vec3x4_scale(vec3x4 a, float4 factor)
{
    return (vec3x4){a.x * factor, a.y * factor, a.z * factor};
}

static inline vec3x4 vec3x4_add_scaled(vec3x4 a, vec3x4 b, float4 factor)
{
    return (vec3x4){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline float4 vec3x4_dot(vec3x4 a, vec3x4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3x4 vec3x4_cross(vec3x4 a, vec3x4 b)
{
    return (vec3x4){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vec3x4 vec3x4_select(mask4 mask, vec3x4 if_set, vec3x4 otherwise)
{
    return (vec3x4){float4_select(mask, if_set.x, otherwise.x), float4_select(mask, if_set.y, otherwise.y),
                    float4_select(mask, if_set.z, otherwise.z)};
}

static inline float float4_smallest(float4 a)
{
    return -float4_largest(-a)[0];
}
