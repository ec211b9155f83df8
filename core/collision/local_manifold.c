#include "collision/local_manifold.h"

typedef struct {
    const ManifoldPoint *points;
    uint32_t count;
    float deepest, softness;
} Candidates;

// Returns (s / (s + h))², for the softness s and the point's height h above the deepest point. Points that hover count
// for less than points that touch, or a body would rock on the wrong ones.
static float weight(const Candidates *candidates, uint32_t index)
{
    assert(index < candidates->count);
    float ratio =
        candidates->softness / (candidates->softness + candidates->points[index].separation - candidates->deepest);
    return ratio * ratio;
}

static uint32_t deepest_point(const ManifoldPoint *points, uint32_t count)
{
    assert(count > 0);
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        best = points[i].separation < points[best].separation ? i : best;
    return best;
}

static uint32_t farthest_point(const Candidates *candidates, Vec3 origin)
{
    uint32_t best = NONE;
    float most = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        float score = vec3_length_squared(vec3_sub(candidates->points[i].position, origin)) * weight(candidates, i);
        best = score > most ? i : best;
        most = maxf(score, most);
    }
    return best;
}

// Inserts the point that adds the most weighted area to the polygon, which stays anticlockwise about the normal.
// Returns false if no point adds more than softness².
static bool widen_polygon(LocalManifold *polygon, const Candidates *candidates)
{
    assert(polygon->count >= 2 && polygon->count < MAX_MANIFOLD_POINTS);
    uint32_t best = NONE, after = 0;
    float most = 0, negligible = candidates->softness * candidates->softness;
    for (uint32_t edge = 0; edge < polygon->count; edge++) {
        Vec3 start = polygon->points[edge].position, end = polygon->points[(edge + 1) % polygon->count].position;
        Vec3 outwards = vec3_cross(vec3_sub(end, start), polygon->normal);
        for (uint32_t i = 0; i < candidates->count; i++) {
            float area = vec3_dot(vec3_sub(candidates->points[i].position, start), outwards);
            if (area > negligible && area * weight(candidates, i) > most) {
                most = area * weight(candidates, i);
                best = i;
                after = edge;
            }
        }
    }
    if (best == NONE)
        return false;
    for (uint32_t i = polygon->count++; i > after + 1; i--)
        polygon->points[i] = polygon->points[i - 1];
    polygon->points[after + 1] = candidates->points[best];
    return true;
}

void local_manifold_reduce(LocalManifold *manifold, const ManifoldPoint *points, uint32_t count)
{
    if (count <= MAX_MANIFOLD_POINTS) {
        for (manifold->count = 0; manifold->count < count; manifold->count++)
            manifold->points[manifold->count] = points[manifold->count];
        return;
    }
    ManifoldPoint deepest = points[deepest_point(points, count)];
    float span = 0;
    for (uint32_t i = 0; i < count; i++)
        span = maxf(span, vec3_length_squared(vec3_sub(points[i].position, deepest.position)));
    Candidates candidates = {points, count, deepest.separation, SOFTNESS_IN_SPANS * sqrtf(span) + FLT_MIN};
    manifold->count = 1;
    manifold->points[0] = deepest;
    uint32_t farthest = farthest_point(&candidates, deepest.position);
    if (farthest == NONE)
        return;
    manifold->points[manifold->count++] = points[farthest];
    while (manifold->count < MAX_MANIFOLD_POINTS && widen_polygon(manifold, &candidates))
        continue;
}
