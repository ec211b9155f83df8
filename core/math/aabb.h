// Axis-aligned boxes.
#pragma once

#include "math/vector.h"

typedef struct {
    Vec3 low, high;
} Aabb;

static inline Aabb aabb_empty(void)
{
    return (Aabb){vec3_splat(FLT_MAX), vec3_splat(-FLT_MAX)};
}

static inline Aabb aabb_around(Vec3 center, Vec3 half)
{
    return (Aabb){vec3_sub(center, half), vec3_add(center, half)};
}

static inline Aabb aabb_union(Aabb a, Aabb b)
{
    return (Aabb){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline Aabb aabb_include(Aabb box, Vec3 point)
{
    return aabb_union(box, (Aabb){point, point});
}

static inline Aabb aabb_inflate(Aabb box, float margin)
{
    return (Aabb){vec3_sub(box.low, vec3_splat(margin)), vec3_add(box.high, vec3_splat(margin))};
}

static inline Vec3 aabb_center(Aabb box)
{
    return vec3_scale(vec3_add(box.low, box.high), 0.5f);
}

static inline Vec3 aabb_half(Aabb box)
{
    return vec3_scale(vec3_sub(box.high, box.low), 0.5f);
}

static inline float aabb_area(Aabb box)
{
    Vec3 size = vec3_sub(box.high, box.low);
    return 2 * (size.x * size.y + size.y * size.z + size.z * size.x);
}

static inline bool aabb_overlaps(Aabb a, Aabb b)
{
    return vec3_largest(vec3_max(vec3_sub(a.low, b.high), vec3_sub(b.low, a.high))) <= 0;
}

static inline bool aabb_contains(Aabb outer, Aabb inner)
{
    return vec3_largest(vec3_max(vec3_sub(outer.low, inner.low), vec3_sub(inner.high, outer.high))) <= 0;
}

static inline bool aabb_equal(Aabb a, Aabb b)
{
    return aabb_contains(a, b) && aabb_contains(b, a);
}

static inline Aabb aabb_transform(Aabb box, Transform frame)
{
    Mat3 axes = mat3_from_rotation(frame.rotation);
    Mat3 reach = {vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)};
    return aabb_around(vec3_add(frame.position, mat3_apply(axes, aabb_center(box))), mat3_apply(reach, aabb_half(box)));
}
