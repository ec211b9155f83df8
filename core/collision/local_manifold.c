#include "collision/local_manifold.h"

typedef struct {
    const ManifoldPoint *points;
    uint32_t count;
    float deepest, softness;
} Candidates;

// Points that hover count for less than those that touch, or a body would rock on the wrong ones.
static float weight(const Candidates *from, uint32_t index)
{
    float ratio = from->softness / (from->softness + from->points[index].separation - from->deepest);
    return ratio * ratio;
}

static uint32_t deepest_point(const ManifoldPoint *points, uint32_t count)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        best = points[i].separation < points[best].separation ? i : best;
    return best;
}

static uint32_t farthest_point(const Candidates *from, Vec3 origin)
{
    uint32_t best = NONE;
    float most = 0;
    for (uint32_t i = 0; i < from->count; i++) {
        float score = vec3_length_squared(vec3_sub(from->points[i].position, origin)) * weight(from, i);
        best = score > most ? i : best;
        most = maxf(score, most);
    }
    return best;
}

// Adds the point that gives the anticlockwise polygon the most area, in its place; false if none gives any to speak of.
static bool widen_polygon(LocalManifold *polygon, const Candidates *from)
{
    uint32_t best = NONE, after = 0;
    float most = 0, negligible = from->softness * from->softness;
    for (uint32_t edge = 0; edge < polygon->count; edge++) {
        Vec3 start = polygon->points[edge].position, end = polygon->points[(edge + 1) % polygon->count].position;
        Vec3 outwards = vec3_cross(vec3_sub(end, start), polygon->normal);
        for (uint32_t i = 0; i < from->count; i++) {
            float area = vec3_dot(vec3_sub(from->points[i].position, start), outwards);
            if (area > negligible && area * weight(from, i) > most) {
                most = area * weight(from, i);
                best = i;
                after = edge;
            }
        }
    }
    if (best == NONE)
        return false;
    for (uint32_t i = polygon->count++; i > after + 1; i--)
        polygon->points[i] = polygon->points[i - 1];
    polygon->points[after + 1] = from->points[best];
    return true;
}

void local_manifold_reduce(LocalManifold *result, const ManifoldPoint *points, uint32_t count)
{
    if (count <= MAX_MANIFOLD_POINTS) {
        for (result->count = 0; result->count < count; result->count++)
            result->points[result->count] = points[result->count];
        return;
    }
    ManifoldPoint deepest = points[deepest_point(points, count)];
    float span = 0;
    for (uint32_t i = 0; i < count; i++)
        span = maxf(span, vec3_length_squared(vec3_sub(points[i].position, deepest.position)));
    Candidates from = {points, count, deepest.separation, 0.02f * sqrtf(span) + FLT_MIN};
    result->count = 1;
    result->points[0] = deepest;
    uint32_t farthest = farthest_point(&from, deepest.position);
    if (farthest == NONE)
        return;
    result->points[result->count++] = points[farthest];
    while (result->count < MAX_MANIFOLD_POINTS && widen_polygon(result, &from))
        continue;
}
