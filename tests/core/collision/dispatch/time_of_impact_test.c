// Times of impact among parts and triangles, against the distance at many instants.
#include "collision/dispatch/time_of_impact.h"
#include "core/collision/mesh/samples.h"

static const float slop = 1e-3f;

static CollideScratch scratch;

static void free_scratch(void)
{
    collide_scratch_free(&scratch);
}

TestSuite(time_of_impact, .fini = free_scratch);

static Dvec3 on_hills(double u, double v)
{
    return (Dvec3){3 * v, 0.2 * sin(11 * v) * cos(9 * u), 3 * u};
}

// Zero if they overlap, and at most 1 m.
static float distance_at(const Trajectory *a, const Trajectory *b, double time)
{
    ShapePair pair = trajectories_at(a, b, time);
    return clampf(shape_distance(&pair, 1, &scratch), 0, 1);
}

static float depth_at(const Trajectory *a, const Trajectory *b, double time)
{
    ShapePair pair = trajectories_at(a, b, time);
    scratch.local_manifolds.count = 0;
    collide_shapes(&pair, 0, NULL, &scratch);
    float depth = 0;
    array_each (LocalManifold, manifold, &scratch.local_manifolds)
        depth = maxf(depth, -local_manifold_separation(manifold));
    return depth;
}

static Vec3 any_vector(uint64_t *seed, double longest)
{
    Dvec3 direction = any_direction(seed);
    return narrow(dvec3_scale(direction, random_between(seed, 0, longest)));
}

// Throws b at a, with both spinning. Nothing may sink in before the time found, and at that time they must touch.
static void check_throws(carom_shape *a, carom_shape *b, int trials)
{
    enum { INSTANTS = 60 };
    uint64_t seed = 11;
    int hits = 0, misses = 0;
    for (int trial = 0; trial < trials; trial++) {
        Trajectory target = {a, .rotation = narrow_rotation(any_rotation(&seed))};
        target.angular_velocity = any_vector(&seed, trial % 3);
        Trajectory thrown = {b, .center = dvec3_scale(any_direction(&seed), a->radius + b->radius + 0.01)};
        thrown.rotation = narrow_rotation(any_rotation(&seed));
        thrown.velocity = vec3_add_scaled(any_vector(&seed, 2 * a->radius), narrow(thrown.center), -1.2f);
        thrown.acceleration = any_vector(&seed, 1);
        thrown.angular_velocity = any_vector(&seed, trial % 4 ? 2 : 12);
        ToiInput input = {.to = 1, .slop = slop, .depth = 2 * slop, .touching_depth = 2 * slop};
        double time = 1;
        ToiResult result = trial % 2 ? time_of_impact(&target, &thrown, &input, &scratch, &time)
                                     : time_of_impact(&thrown, &target, &input, &scratch, &time);
        for (int i = 1; i <= INSTANTS; i++)
            cr_assert_lt(depth_at(&target, &thrown, time * i / INSTANTS), 3 * slop, "trial %d, instant %d", trial, i);
        if (result == TOI_HIT)
            cr_assert_lt(distance_at(&target, &thrown, time), slop, "trial %d", trial);
        hits += result == TOI_HIT;
        misses += result == TOI_NONE;
    }
    cr_assert(hits > 0 && misses > 0 && hits + misses == trials, "%d hits and %d misses", hits, misses);
    carom_shape_release(a);
    carom_shape_release(b);
}

Test(time_of_impact, every_solid_is_stopped_at_the_first_triangle_of_a_sheet_or_a_solid)
{
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++) {
        check_throws(exact_shape(grid_mesh(12, 12, on_hills), 1), convex_sample(kind), 60);
        check_throws(elbow_shape(0.7), convex_sample(kind), 60);
    }
}

Test(time_of_impact, a_compound_is_stopped_by_the_first_of_its_parts)
{
    check_throws(exact_shape(grid_mesh(12, 12, on_hills), 1), row_of_solids(), 60);
    check_throws(row_of_solids(), row_of_solids(), 60);
    check_throws(block_shape(4, 0.02, 3), row_of_solids(), 60);
    check_throws(row_of_solids(), ball_shape(0.05), 100);
    check_throws(row_of_solids(), elbow_shape(0.2), 60);
}

Test(time_of_impact, a_sheet_thinner_than_the_allowed_depth_does_not_pass_a_shell)
{
    carom_shape *floor = exact_shape(grid_mesh(2, 2, on_floor), 1), *foil = block_shape(0.5, 0.001, 0.5);
    Trajectory still = {floor, .rotation = quat_identity()};
    Trajectory falling = {foil, .center = {2, 1, 3}, .rotation = quat_identity(), .velocity = {0, -2, 0}};
    ToiInput input = {.to = 1, .slop = slop, .depth = 4 * slop, .touching_depth = 4 * slop};
    double time;
    cr_assert_eq(time_of_impact(&still, &falling, &input, &scratch, &time), TOI_HIT);
    assert_near(time, (1 - 0.0005) / 2, 1e-4);
    carom_shape_release(floor);
    carom_shape_release(foil);
}

Test(time_of_impact, a_compound_that_skims_a_fine_floor_needs_no_distance_at_all)
{
    carom_shape *floor = exact_shape(grid_mesh(100, 100, on_floor), 1), *row = row_of_solids();
    Trajectory still = {floor, .rotation = quat_identity()};
    Trajectory skimming = {row, .center = {0, -row->bounds.low.y, 0}, .rotation = quat_identity(),
                           .velocity = {1, 0, 2}, .angular_velocity = {0, 0.3f, 0}};
    ToiInput input = {.to = 1, .slop = slop, .depth = 0.04f, .touching_depth = 0.04f};
    double time;
    cr_assert_eq(time_of_impact(&still, &skimming, &input, &scratch, &time), TOI_NONE);
    cr_assert_eq(scratch.counters.toi_samples, 0);
    cr_assert_lt(scratch.counters.triangle_tests, 2 * 12 / (0.2 * 0.2), "its box sweeps cells of under 12 m²");
    carom_shape_release(floor);
    carom_shape_release(row);
}
