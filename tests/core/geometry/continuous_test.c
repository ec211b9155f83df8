#include <criterion/criterion.h>

#include "core/geometry/sample_meshes.h"
#include "geometry/continuous.h"

static bool find_impact(bool edges, const MovingPoints *motion, double thickness, FeatureImpact *impact)
{
    return edges ? edge_edge_impact(motion, thickness, impact) : point_face_impact(motion, thickness, impact);
}

static double distance_at(bool edges, const MovingPoints *motion, double time)
{
    Dvec3 at[4];
    for (int i = 0; i < 4; i++)
        at[i] = dvec3_lerp(motion->start[i], motion->end[i], time);
    if (edges)
        return dvec3_length(segments_closest(at[0], at[1], at[2], at[3]).offset);
    return dvec3_distance(triangle_closest(&(Triangle){{at[1], at[2], at[3]}}, at[0]).point, at[0]);
}

Test(continuous, a_falling_point_stops_a_thickness_above_the_face)
{
    MovingPoints motion = {{{0.25, 3, 0.25}, {0, 0, 0}, {0, 0, 1}, {1, 0, 0}},
                           {{0.25, -1, 0.25}, {0, 0, 0}, {0, 0, 1}, {1, 0, 0}}};
    FeatureImpact impact;
    cr_assert(point_face_impact(&motion, 0.2, &impact));
    cr_assert_float_eq(impact.time, 0.7, 1e-4);
    cr_assert_float_eq(impact.normal.y, 1, 1e-12);
    cr_assert_float_eq(impact.weights[1], -0.5, 1e-12);
}

// Coordinates in 64ths, so that a contact that is built into a motion survives rounding exactly.
static Dvec3 coarse_point(uint64_t *seed, bool flat)
{
    Dvec3 at = random_point(seed, 64);
    return dvec3_scale((Dvec3){round(at.x), flat ? 0 : round(at.y), round(at.z)}, 1.0 / 64);
}

Test(continuous, no_contact_is_missed_be_it_flat_or_at_a_border)
{
    for (uint64_t trial = 0, seed = 1; trial < 20000; trial++) {
        bool edges = trial % 2, flat = trial % 6 < 2;
        double time = (double)(random_bits(&seed) % 9) / 8, u = (double)(random_bits(&seed) % 5) / 4,
               v = (double)(random_bits(&seed) % 5) / 4;
        Dvec3 at[4];
        for (int i = 0; i < 4; i++)
            at[i] = coarse_point(&seed, flat);
        Dvec3 target = edges ? dvec3_lerp(at[2], at[3], u) : dvec3_lerp(at[1], dvec3_lerp(at[2], at[3], u), v);
        Dvec3 shift = dvec3_sub(target, edges ? dvec3_lerp(at[0], at[1], v) : at[0]);
        MovingPoints motion;
        for (int i = 0; i < 4; i++) {
            Dvec3 velocity = coarse_point(&seed, flat), then = i <= edges ? dvec3_add(at[i], shift) : at[i];
            motion.start[i] = dvec3_add_scaled(then, velocity, -time);
            motion.end[i] = dvec3_add(motion.start[i], velocity);
        }
        FeatureImpact impact;
        cr_assert(find_impact(edges, &motion, 0, &impact), "trial %d", (int)trial);
        cr_assert_leq(impact.time, time + 1e-12);
    }
}

Test(continuous, the_time_is_the_first_at_which_the_gap_is_the_thickness)
{
    int hits = 0;
    for (uint64_t trial = 0, seed = 2; trial < 4000; trial++) {
        bool edges = trial % 2;
        double thickness = trial % 4 < 2 ? 0.05 : 0;
        MovingPoints motion;
        for (int i = 0; i < 4; i++) {
            motion.start[i] = random_point(&seed, 1);
            motion.end[i] = random_point(&seed, 1);
        }
        FeatureImpact impact;
        bool hit = find_impact(edges, &motion, thickness, &impact);
        double clear_until = hit ? impact.time : 1;
        hits += hit;
        cr_assert(!hit || distance_at(edges, &motion, impact.time) < 1.002 * thickness + 1e-9);
        for (int step = 0; step < 100 && clear_until > 0; step++)
            cr_assert_geq(distance_at(edges, &motion, clear_until * step / 100), thickness);
    }
    cr_assert_gt(hits, 400);
}

Test(continuous, a_corner_that_passes_by_less_than_the_rounding_error_is_a_miss)
{
    for (int side = -1; side <= 1; side++) {
        Dvec3 beside = {side * 1e-20, 0, 0};
        MovingPoints point = {{{beside.x, 1, 0.5}, {0, 0, 0}, {0, 0, 1}, {1, 0, 0}},
                              {{beside.x, -2, 0.5}, {0, 0, 0}, {0, 0, 1}, {1, 0, 0}}};
        MovingPoints edge = {{{beside.x, 1, 0.5}, {-1, 1, 0.7}, {0, 0, 0}, {0, 0, 1}},
                             {{beside.x, -2, 0.5}, {-1, -2, 0.7}, {0, 0, 0}, {0, 0, 1}}};
        FeatureImpact impact;
        cr_assert_eq(point_face_impact(&point, 0, &impact), side >= 0);
        cr_assert_eq(edge_edge_impact(&edge, 0, &impact), side >= 0);
    }
}
