// The wide test of moving segments, against their distance at many instants.
#include "core/scene.h"
#include "geometry/triangle.h"
#include "soft/contact/segment_pairs.h"

// Every fourth is a point, and every fourth lies along x, so that some pairs are parallel.
static MovingSegments any_segments(uint64_t *seed)
{
    MovingSegments segments;
    for (int lane = 0; lane < 4; lane++) {
        Dvec3 start = random_vector(seed, 0.2), along = random_vector(seed, 0.3);
        along = lane == 0 ? XYZ(0, 0, 0) : lane == 1 ? XYZ(along.x, 0, 0) : along;
        for (int end = 0; end < 2; end++) {
            Dvec3 point = dvec3_add_scaled(start, along, end);
            for (int time = 0; time < 2; time++, point = dvec3_add(point, random_vector(seed, 0.03))) {
                segments.ends[time][end].x[lane] = (float)point.x;
                segments.ends[time][end].y[lane] = (float)point.y;
                segments.ends[time][end].z[lane] = (float)point.z;
            }
        }
    }
    return segments;
}

static Dvec3 end_at(const MovingSegments *segments, int lane, int end, double time, Vec3 shift)
{
    Dvec3 from = widen(vec3x4_lane(segments->ends[0][end], lane)),
          to = widen(vec3x4_lane(segments->ends[1][end], lane));
    return dvec3_add_scaled(dvec3_add(from, widen(shift)), dvec3_sub(to, from), time);
}

static double least_distance(const MovingSegments *a, int i, const MovingSegments *b, int j, Vec3 shift)
{
    enum { INSTANTS = 16 };
    double least = INFINITY;
    for (int instant = 0; instant <= INSTANTS; instant++) {
        double time = (double)instant / INSTANTS;
        SegmentPair nearest = segments_closest(end_at(a, i, 0, time, (Vec3){0}), end_at(a, i, 1, time, (Vec3){0}),
                                               end_at(b, j, 0, time, shift), end_at(b, j, 1, time, shift));
        least = mind(least, dvec3_length(nearest.offset));
    }
    return least;
}

Test(segment_pairs, none_that_come_near_is_dropped_and_most_others_are)
{
    const float pad = 0.05f;
    uint64_t seed = 3;
    int near = 0, far = 0, far_kept = 0;
    for (int trial = 0; trial < 2000; trial++) {
        MovingSegments a = any_segments(&seed), b = any_segments(&seed);
        Vec3 shift = narrow(random_vector(&seed, 0.1));
        uint32_t kept = segments_may_touch(&a, &b, shift, pad, 0xFFFF);
        cr_assert_eq(segments_may_touch(&a, &b, shift, pad, 0x5A3C), kept & 0x5A3C);
        for (int pair = 0; pair < 16; pair++) {
            bool is_near = least_distance(&a, pair / 4, &b, pair % 4, shift) < pad - 1e-6, is_kept = kept >> pair & 1;
            if (is_near && !is_kept)
                cr_assert_fail("trial %d drops pair %d", trial, pair);
            near += is_near;
            far += !is_near;
            far_kept += !is_near && is_kept;
        }
    }
    cr_assert_gt(near, 500);
    assert_below(far_kept, 0.02 * far);
}
