// Conservative advancement, by the longer of two safe steps. One lasts while a fixed plane separates the features,
// which copes with coplanar and parallel ones. The other lasts until the four points can be coplanar, which copes with
// rotating ones.
#include "geometry/continuous.h"

#include "geometry/advance.h"
#include "geometry/graze.h"

// After this many steps the search gives up and reports a hit.
enum { MAX_STEPS = 2000 };

// The rounding error of a gap, as a share of the features' extent.
static const double ROUNDING = 16 * DBL_EPSILON;

// A gap within this share of the thickness has closed.
static const double ARRIVAL = 1e-3;

// A closest point with a barycentric weight under this is on the border of its feature.
static const double BORDER_WEIGHT = 1e-6;

typedef struct {
    int first_count; // the points of the first feature
    Dvec3 points[4], velocities[4];
    double extent; // no point is ever farther than this from the origin
} Features;

// The gap from the second feature to the first.
static Dvec3 closest_gap(const Features *pair, double *weights)
{
    const Dvec3 *points = pair->points;
    if (pair->first_count == 1) {
        TrianglePoint on_face = triangle_closest(&(Triangle){{points[1], points[2], points[3]}}, points[0]);
        weights[0] = 1;
        for (int k = 0; k < 3; k++)
            weights[k + 1] = -on_face.weights[k];
        return dvec3_sub(points[0], on_face.point);
    }
    SegmentPair closest = segments_closest(points[0], points[1], points[2], points[3]);
    weights[0] = 1 - closest.along_a;
    weights[1] = closest.along_a;
    weights[2] = closest.along_b - 1;
    weights[3] = -closest.along_b;
    return dvec3_negate(closest.offset);
}

// A tiny gap's direction is mostly rounding error. So it is made perpendicular to the edges that hold the closest
// points.
static Dvec3 gap_direction(const Features *pair, const double *weights, Dvec3 gap)
{
    Dvec3 edges[2];
    int edge_count = 0;
    for (int i = 0; i < 3; i++)
        for (int j = i + 1; j < 4 && edge_count < 2; j++)
            if (weights[i] * weights[j] > 0)
                edges[edge_count++] = dvec3_sub(pair->points[j], pair->points[i]);
    Dvec3 normal = edge_count == 2 ? dvec3_cross(edges[0], edges[1]) : (Dvec3){0};
    if (dvec3_dot(normal, gap) != 0)
        gap = dvec3_dot(normal, gap) > 0 ? normal : dvec3_negate(normal);
    else if (edge_count)
        gap = dvec3_cross(edges[0], dvec3_cross(gap, edges[0]));
    return dvec3_unit_or(gap, (Dvec3){0});
}

// The time for which every pair of points stays `margin` apart along a direction. Any direction gives a safe step,
// since the gaps are measured afresh.
static double step_behind_plane(const Features *pair, Dvec3 direction, double margin)
{
    double step = INFINITY;
    for (int i = 0; i < pair->first_count; i++) {
        for (int j = pair->first_count; j < 4; j++) {
            double gap = dvec3_dot(direction, dvec3_sub(pair->points[i], pair->points[j])) - margin;
            double speed = dvec3_dot(direction, dvec3_sub(pair->velocities[j], pair->velocities[i]));
            if (gap <= 0)
                return 0;
            if (gap < speed * step)
                step = gap / speed;
        }
    }
    return step;
}

// The features are at least |n·d| / |n| apart, where n is the cross product of two of their edges and d joins them. n·d
// is a cubic in time. For t ≤ 1, t³ ≤ t², so a quadratic bounds it.
static double step_until_coplanar(const Features *pair, double thickness)
{
    const Dvec3 *at = pair->points, *moves = pair->velocities;
    int tail = pair->first_count == 1 ? 2 : 0;
    Dvec3 a = dvec3_sub(at[1], at[tail]), a_rate = dvec3_sub(moves[1], moves[tail]);
    Dvec3 b = dvec3_sub(at[3], at[2]), b_rate = dvec3_sub(moves[3], moves[2]);
    Dvec3 d = dvec3_sub(at[0], at[2]), d_rate = dvec3_sub(moves[0], moves[2]);
    Dvec3 n0 = dvec3_cross(a, b), n1 = dvec3_add(dvec3_cross(a_rate, b), dvec3_cross(a, b_rate));
    Dvec3 n2 = dvec3_cross(a_rate, b_rate);
    double volume = dvec3_dot(n0, d), side = volume < 0 ? -1 : 1;
    double gap = side * volume - thickness * dvec3_length(n0) - ROUNDING * pair->extent * pair->extent * pair->extent;
    if (gap <= 0)
        return 0;
    double linear = thickness * dvec3_length(n1) - side * (dvec3_dot(n0, d_rate) + dvec3_dot(n1, d));
    double square = thickness * dvec3_length(n2) - side * (dvec3_dot(n1, d_rate) + dvec3_dot(n2, d));
    return time_to_close(gap, linear, 2 * maxd(square + maxd(-side * dvec3_dot(n2, d_rate), 0), 0));
}

// Works relative to the first point, so that neither a distant origin nor a shared motion costs precision.
static Features relative_features(const MovingPoints *motion, int first_count)
{
    Features pair = {.first_count = first_count};
    for (int i = 1; i < 4; i++) {
        Dvec3 start = dvec3_sub(motion->start[i], motion->start[0]), end = dvec3_sub(motion->end[i], motion->end[0]);
        pair.points[i] = start;
        pair.velocities[i] = dvec3_sub(end, start);
        pair.extent = maxd(pair.extent, maxd(dvec3_length_squared(start), dvec3_length_squared(end)));
    }
    pair.extent = sqrt(pair.extent);
    return pair;
}

// A touch at the border of a feature may be a miss by less than the rounding error. Returns the time up to which
// quadruple precision proves that it is.
static double pass_graze(const MovingPoints *motion, const Features *pair, const FeatureImpact *impact)
{
    Dvec3 velocity = {0};
    double least_weight = 1;
    for (int i = 0; i < 4; i++) {
        velocity = dvec3_add_scaled(velocity, pair->velocities[i], impact->weights[i]);
        least_weight = mind(least_weight, fabs(impact->weights[i]));
    }
    return least_weight > BORDER_WEIGHT ? impact->time
                                        : graze_clear_until(motion, pair->first_count, velocity, impact->time);
}

static bool find_impact(const MovingPoints *motion, int first_count, double thickness, FeatureImpact *impact)
{
    assert(first_count == 1 || first_count == 2);
    const Features start = relative_features(motion, first_count);
    Features pair = start;
    double margin = thickness + ROUNDING * pair.extent, near = thickness * (1 + ARRIVAL) + 2 * ROUNDING * pair.extent;
    *impact = (FeatureImpact){0};
    for (int steps = 0;; steps++) {
        Dvec3 gap = closest_gap(&pair, impact->weights), direction = gap_direction(&pair, impact->weights, gap);
        double distance = dvec3_length(gap);
        if (distance > 2 * ROUNDING * pair.extent)
            impact->normal = direction;
        double remaining = 1 - impact->time, step = step_behind_plane(&pair, direction, margin);
        if (step <= remaining)
            step = maxd(step, step_until_coplanar(&pair, thickness));
        if (step > remaining)
            return false;
        double next = distance > near ? impact->time + step : impact->time;
        if (next == impact->time && thickness == 0 && remaining > 0) {
            next = pass_graze(motion, &pair, impact);
            if (next == 1)
                return false;
        }
        if (next == impact->time || steps == MAX_STEPS)
            return true;
        impact->time = next;
        for (int i = 1; i < 4; i++)
            pair.points[i] = dvec3_add_scaled(start.points[i], start.velocities[i], impact->time);
    }
}

bool point_face_impact(const MovingPoints *motion, double thickness, FeatureImpact *impact)
{
    return find_impact(motion, 1, thickness, impact);
}

bool edge_edge_impact(const MovingPoints *motion, double thickness, FeatureImpact *impact)
{
    return find_impact(motion, 2, thickness, impact);
}
