#include "soft/contact/segment_pairs.h"

typedef struct {
    Vec3x4 low[2], high[2]; // at each time
} MovingBoxes;

static inline MovingBoxes boxes_of(const MovingSegments *segments, Vec3 below, Vec3 above)
{
    MovingBoxes boxes;
#pragma GCC unroll 2
    for (int time = 0; time < 2; time++) {
        Vec3x4 p = segments->ends[time][0], q = segments->ends[time][1];
        boxes.low[time] =
            (Vec3x4){float4_min(p.x, q.x) + below.x, float4_min(p.y, q.y) + below.y, float4_min(p.z, q.z) + below.z};
        boxes.high[time] =
            (Vec3x4){float4_max(p.x, q.x) + above.x, float4_max(p.y, q.y) + above.y, float4_max(p.z, q.z) + above.z};
    }
    return boxes;
}

static inline uint32_t boxes_meet(const MovingBoxes *a, int lane, const MovingBoxes *b)
{
#define APART_ALONG(k)                                                                                                 \
    (((b->low[0].k > a->high[0].k[lane]) & (b->low[1].k > a->high[1].k[lane])) |                                       \
     ((b->high[0].k < a->low[0].k[lane]) & (b->high[1].k < a->low[1].k[lane])))
    return mask4_bits(~(APART_ALONG(x) | APART_ALONG(y) | APART_ALONG(z)));
#undef APART_ALONG
}

// From the point of the segment 0 to u to that of the segment w to w + v, where they are about nearest.
static Vec3x4 shortest_way(Vec3x4 u, Vec3x4 w, Vec3x4 v)
{
    Float4 uu = vec3x4_dot(u, u) + FLT_MIN, uv = vec3x4_dot(u, v), vv = vec3x4_dot(v, v) + FLT_MIN;
    Float4 uw = vec3x4_dot(u, w), vw = vec3x4_dot(v, w);
    Float4 s = float4_clamp((uw * vv - uv * vw) / float4_max(uu * vv - uv * uv, float4_splat(FLT_MIN)), 0, 1);
    Float4 t = float4_clamp((s * uv - vw) / vv, 0, 1);
    s = float4_clamp((t * uv + uw) / uu, 0, 1);
    return vec3x4_add_scaled(vec3x4_add_scaled(w, v, t), u, -s);
}

// A separating-axis test along the shortest way at the start. Points move in lines, so the two times decide.
static uint32_t stay_apart(const MovingSegments *a, int lane, const MovingSegments *b, Vec3 shift, float pad)
{
    Vec3x4 axis = {0};
    Float4 least = float4_splat(FLT_MAX);
#pragma GCC unroll 2
    for (int time = 0; time < 2; time++) {
        Vec3 start = vec3x4_lane(a->ends[time][0], lane);
        Vec3x4 u = vec3x4_splat(vec3_sub(vec3x4_lane(a->ends[time][1], lane), start));
        Vec3x4 w = vec3x4_sub(b->ends[time][0], vec3x4_splat(vec3_sub(start, shift)));
        Vec3x4 v = vec3x4_sub(b->ends[time][1], b->ends[time][0]);
        if (time == 0)
            axis = shortest_way(u, w, v);
        least = float4_min(least, vec3x4_dot(w, axis) + float4_min(vec3x4_dot(v, axis), (Float4){0}) -
                                      float4_max(vec3x4_dot(u, axis), (Float4){0}));
    }
    return mask4_bits(least > pad * float4_root(vec3x4_dot(axis, axis)));
}

uint32_t segments_may_touch(const MovingSegments *a, const MovingSegments *b, Vec3 shift, float pad, uint32_t wanted)
{
    MovingBoxes of_a = boxes_of(a, (Vec3){0}, (Vec3){0}),
                of_b = boxes_of(b, vec3_sub(shift, vec3_splat(pad)), vec3_add(shift, vec3_splat(pad)));
    uint32_t near = 0;
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++)
        near |= boxes_meet(&of_a, lane, &of_b) << 4 * lane;
    near &= wanted;
    for (uint32_t left = near; left;) {
        int lane = __builtin_ctz(left) / 4;
        left &= ~(15U << 4 * lane);
        near &= ~(stay_apart(a, lane, b, shift, pad) << 4 * lane);
    }
    return near;
}
