#include "core/scene.h"

RIGID_SUITE(character);

enum { BUILDS = 3 };

// Each is 1.8 m tall and 0.6 m wide.
static carom_shape *figure(int build)
{
    return build == 0 ? capsule(0.3, 1.2) : build == 1 ? block(0.6, 1.8, 0.6) : cylinder(0.3, 1.8);
}

#define spawn_walker(build, ...)                                                                                       \
    spawn(figure(build), .motion = CAROM_MOTION_WALKER, .pose.position.y = 0.9, .mass = 80, __VA_ARGS__)

static void stay_grounded(carom_id walker, double seconds)
{
    during (seconds)
        cr_assert(state(walker).grounded, "in the air at x = %g", position(walker).x);
}

Test(character, goes_up_and_down_stairs_at_its_pace_and_on_its_feet)
{
    const double paces[] = {0.5, 2, 6};
    for (int trial = 0; trial < 3 * BUILDS; trial++) {
        double pace = paces[trial / BUILDS];
        start();
        spawn_floor();
        for (int i = 0; i < 6; i++)
            spawn(block(20, 0.18, 4), STATIC, AT(11 + 0.3 * i, 0.18 * (i + 0.5), 0));
        carom_id it = spawn_walker(trial % BUILDS, .walk = {pace, 0});
        stay_grounded(it, 5 / pace);
        assert_near(position(it).y, 0.9 + 6 * 0.18, 0.01);
        assert_near(position(it).x, 5, 0.75);
        set_body(it, CAROM_SET_WALK, .walk = {-pace, 0});
        stay_grounded(it, 5 / pace);
        assert_near(position(it).y, 0.9, 0.01);
    }
}

Test(character, takes_a_step_only_if_it_is_low_enough_and_there_is_headroom)
{
    const struct {
        double rise, ceiling;
        bool passes;
    } steps[] = {{0.39, 9, true}, {0.43, 9, false}, {0.2, 1.9, false}};
    for (int trial = 0; trial < 3 * BUILDS; trial++) {
        double rise = steps[trial / BUILDS].rise;
        start();
        spawn_floor();
        spawn(block(20, rise, 40), STATIC, AT(11, rise / 2, 0));
        spawn(block(40, 1, 40), STATIC, AT(0, steps[trial / BUILDS].ceiling + 0.5, 0));
        carom_id it = spawn_walker(trial % BUILDS, .walk = {0.5, 2}, .step_height = 0.4);
        run(4);
        assert_near(position(it).z, 8, 0.1);
        cr_assert_eq(position(it).x > 1, steps[trial / BUILDS].passes, "trial %d", trial);
    }
}

Test(character, slides_along_a_wall_of_tiles)
{
    for (int build = 0; build < BUILDS; build++) {
        start();
        spawn_floor();
        for (int i = 0; i < 12; i++)
            spawn(block(1, 3, 1), STATIC, AT(i, 1.5, 1.2));
        carom_id it = spawn_walker(build, .walk = {2, 1});
        run(4);
        assert_at(position(it), XYZ(8, 0.9, 0.4), 0.03);
    }
}

Test(character, climbs_and_stands_on_a_gentle_slope_but_slides_off_a_steep_one)
{
    for (int trial = 0; trial < 2 * BUILDS; trial++) {
        double slope = trial < BUILDS ? 0.7 : 0.9;
        start();
        spawn_floor();
        spawn(plane(), STATIC, AT(1, 0, 0), .pose.rotation = turn(XYZ(0, 0, 1), slope));
        carom_id climber = spawn_walker(trial % BUILDS, .walk = {2, 0});
        carom_id idler = spawn_walker(trial % BUILDS, AT(5, 1 + 4.3 * tan(slope), 3));
        run(3);
        assert_near(position(climber).x, slope < 0.8 ? 6 : 0.8, 0.15);
        assert_near(position(idler).x, slope < 0.8 ? 5 : 0.8, slope < 0.8 ? 0.01 : 0.15);
    }
}

Test(character, keeps_its_feet_over_the_brow_of_a_hill)
{
    Dquat downhill = turn(XYZ(0, 0, 1), -0.5);
    for (int build = 0; build < BUILDS; build++) {
        start();
        spawn(block(4, 1, 4), STATIC, AT(0, -0.5, 0));
        spawn(block(60, 1, 4), STATIC,
              .pose = {dvec3_add(XYZ(2, 0, 0), dquat_rotate(downhill, XYZ(30, -0.5, 0))), downhill});
        stay_grounded(spawn_walker(build, .walk = {6, 0}), 2);
    }
}

Test(character, jumps_on_a_moving_platform_and_lands_where_it_stood)
{
    for (int build = 0; build < BUILDS; build++) {
        start();
        carom_id platform = spawn(block(4, 0.2, 4), KINEMATIC, AT(0, -0.1, 0), .velocity = {3, 0, 0});
        carom_id it = spawn_walker(build, .walk = {0, 0});
        run(0.5);
        carom_body_impulse(world, it, XYZ(0, 400, 0), NULL, NULL);
        assert_near(highest(it, 0.7), 0.9 + 25 / (2 * GRAVITY), 0.03);
        cr_assert_not(state(it).grounded);
        run(1);
        cr_assert(state(it).grounded);
        assert_at(dvec3_sub(position(it), position(platform)), XYZ(0, 1, 0), 0.08);
    }
}

Test(character, rides_a_carousel_that_sinks)
{
    for (int build = 0; build < BUILDS; build++) {
        start();
        spawn(cylinder(4, 0.2), KINEMATIC, AT(0, -0.1, 0), .velocity = {0, -0.1, 0}, .angular_velocity = {0, 1, 0});
        carom_id it = spawn_walker(build, AT(2, 0.9, 0));
        run(10);
        assert_at(position(it), XYZ(2 * cos(10), -0.1, -2 * sin(10)), 0.1);
    }
}

Test(character, crosses_a_sill_a_pipe_and_a_loose_ball_at_any_rate)
{
    for (int trial = 0; trial < 2 * BUILDS; trial++) {
        start(.rate = trial < BUILDS ? 60 : 20);
        spawn_floor();
        spawn(block(0.01, 0.1, 9), STATIC, AT(1.5, 0.05, 0));
        spawn(cylinder(0.1, 9), STATIC, AT(3, 0.1, 0), .pose.rotation = turn(XYZ(1, 0, 0), PI / 2));
        spawn(ball(0.1), AT(4.5, 0.1, 0));
        carom_id it = spawn_walker(trial % BUILDS, .walk = {2, 0});
        run(4);
        cr_expect(dvec3_distance(position(it), XYZ(8, 0.9, 0)) < 1, "trial %d ends at x = %g", trial, position(it).x);
    }
}

Test(character, pushes_a_light_crate_but_not_a_heavy_one)
{
    start();
    spawn_floor();
    carom_id light = spawn(cube(1), AT(2, 0.5, 0), .mass = 10), heavy = spawn(cube(2), AT(2, 1, 5), .mass = 8000);
    spawn_walker(0, .walk = {1, 0});
    spawn_walker(0, AT(0, 0.9, 5), .walk = {1, 0});
    run(4);
    assert_below(4, position(light).x);
    assert_near(position(heavy).x, 2, 0.02);
}
