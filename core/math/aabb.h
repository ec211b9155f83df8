// Axis-aligned boxes.
#pragma once

#include "math/vector.h"

typedef struct {
    vec3 low, high;
} aabb;

static inline aabb aabb_empty(void)
{
    return (aabb){vec3_splat(FLT_MAX), vec3_splat(-FLT_MAX)};
}

static inline aabb aabb_around(vec3 center, vec3 half)
{
    return (aabb){vec3_sub(center, half), vec3_add(center, half)};
}

static inline aabb aabb_union(aabb a, aabb b)
{
    return (aabb){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline aabb aabb_include(aabb box, vec3 point)
{
    return aabb_union(box, (aabb){point, point});
}

static inline aabb aabb_inflate(aabb box, float margin)
{
    return (aabb){vec3_sub(box.low, vec3_splat(margin)), vec3_add(box.high, vec3_splat(margin))};
}

static inline vec3 aabb_center(aabb box)
{
    return vec3_scale(vec3_add(box.low, box.high), 0.5f);
}

static inline vec3 aabb_half(aabb box)
{
    return vec3_scale(vec3_sub(box.high, box.low), 0.5f);
}

static inline float aabb_area(aabb box)
{
    vec3 size = vec3_sub(box.high, box.low);
    return 2 * (size.x * size.y + size.y * size.z + size.z * size.x);
}

static inline bool aabb_overlaps(aabb a, aabb b)
{
    return vec3_largest(vec3_max(vec3_sub(a.low, b.high), vec3_sub(b.low, a.high))) <= 0;
}

static inline bool aabb_contains(aabb outer, aabb inner)
{
    return vec3_largest(vec3_max(vec3_sub(outer.low, inner.low), vec3_sub(inner.high, outer.high))) <= 0;
}

static inline aabb aabb_transform(aabb box, transform frame)
{
    mat3 axes = mat3_from_rotation(frame.rotation);
    mat3 reach = {vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)};
    return aabb_around(vec3_add(frame.position, mat3_apply(axes, aabb_center(box))), mat3_apply(reach, aabb_half(box)));
}
