// The counts of work in carom_step_stats.
#include "core/scene.h"

RIGID_SUITE(counters);

Test(counters, a_resting_box_is_solved_twice_in_each_substep)
{
    start(.substeps = 5);
    spawn_floor();
    spawn(cube(1), AT(0, 0.5, 0));
    run(0.1);
    carom_step_stats stats = carom_world_stats(world);
    cr_assert_eq(stats.substeps, 5);
    cr_assert_eq(stats.solver_iterations, 10);
    cr_assert_eq(stats.triangle_tests + stats.toi_samples, 0);
}

Test(counters, a_sleeping_world_does_no_work)
{
    start();
    spawn_floor();
    spawn(cube(1), AT(0, 0.5, 0));
    run(2);
    carom_step_stats stats = carom_world_stats(world);
    cr_assert_eq(stats.box_overlaps + stats.substeps + stats.solver_iterations + stats.toi_samples, 0);
}

// Fast and slow bodies over terrain. Returns the counters, summed over the run.
static carom_step_stats rain_on_terrain(carom_jobs *jobs)
{
    enum { POINTS = 17 };
    double heights[POINTS * POINTS];
    uint64_t seed = 7;
    for (size_t i = 0; i < count_of(heights); i++)
        heights[i] = random_between(&seed, 0, 0.3);
    start();
    carom_shape_def terrain = carom_shape_defaults(CAROM_SHAPE_HEIGHTFIELD);
    terrain.size = XYZ(40, 1, 40);
    terrain.heights = heights;
    terrain.columns = terrain.rows = POINTS;
    spawn(shape_from(terrain), STATIC);
    for (int i = 0; i < 600; i++)
        spawn(cube(0.2), .pose.position = dvec3_add(random_vector(&seed, 8), XYZ(0, 9, 0)),
              .velocity = {0, -10.0 * (i % 7), 0});
    carom_step_stats sum = {0};
    for (int tick = 0; tick < 40; tick++) {
        cr_assert_eq(carom_world_step(world, jobs), CAROM_OK);
        carom_step_stats stats = carom_world_stats(world);
        sum.box_overlaps += stats.box_overlaps;
        sum.substeps += stats.substeps;
        sum.solver_iterations += stats.solver_iterations;
        sum.triangle_tests += stats.triangle_tests;
        sum.toi_samples += stats.toi_samples;
    }
    return sum;
}

Test(counters, they_are_the_same_on_any_number_of_threads)
{
    carom_jobs *jobs = carom_jobs_create(3, NULL);
    carom_step_stats alone = rain_on_terrain(NULL), shared = rain_on_terrain(jobs);
    carom_jobs_destroy(jobs);
    cr_assert(alone.box_overlaps && alone.solver_iterations && alone.triangle_tests && alone.toi_samples);
    cr_assert_eq(shared.box_overlaps, alone.box_overlaps);
    cr_assert_eq(shared.substeps, alone.substeps);
    cr_assert_eq(shared.solver_iterations, alone.solver_iterations);
    cr_assert_eq(shared.triangle_tests, alone.triangle_tests);
    cr_assert_eq(shared.toi_samples, alone.toi_samples);
}

Test(counters, a_long_compound_that_topples_is_searched_only_as_it_lands)
{
    enum { PARTS = 16 };
    start();
    spawn(block(40, 0.1, 40), STATIC, AT(0, -0.05, 0));
    carom_part parts[PARTS];
    for (int i = 0; i < PARTS; i++)
        parts[i] = part_at(cube(0.6), XYZ(0, 0.3 + 0.6 * i, 0));
    carom_id pole = spawn(compound_of(parts, PARTS), .angular_velocity = {0, 0, 0.3}, .velocity = {-1.44, 0, 0});
    uint32_t searched_ticks = 0;
    during (5)
        searched_ticks += carom_world_stats(world).toi_samples > 0;
    cr_assert_leq(searched_ticks, 15, "%u ticks; it is fast in about 40", searched_ticks);
    assert_near(dquat_rotate(rotation(pole), XYZ(0, 1, 0)).y, 0, 0.01);
    assert_near(position(pole).y, 0.3, 0.01);
}

Test(counters, the_nudges_in_a_falling_heap_of_bouncy_balls_are_not_searched_one_by_one)
{
    enum { SIDE = 8, BALLS = SIDE * SIDE * 12 };
    uint64_t seed = 2;
    start();
    spawn_floor();
    for (int side = -1; side <= 1; side += 2) {
        spawn(block(1, 40, 4), STATIC, AT(1.5 * side, 0, 0));
        spawn(block(4, 40, 1), STATIC, AT(0, 0, 1.5 * side));
    }
    carom_shape *shape = ball(0.1);
    for (int i = 0; i < BALLS; i++) {
        Dvec3 cell = {i % SIDE - 3.5, 4 + floor((double)i / (SIDE * SIDE)),
                      floor((double)(i % (SIDE * SIDE)) / SIDE) - 3.5};
        spawn(shape, .pose.position = dvec3_add(dvec3_scale(cell, 0.24), random_vector(&seed, 0.015)),
              .restitution = 0.6);
    }
    double most = 0;
    during (3)
        most = maxd(most, (double)carom_world_stats(world).toi_samples);
    assert_below(most / BALLS, 8); // searching every nudge takes 40
}
