// Bounces, and bodies too fast for one tick.
#include "core/scene.h"

RIGID_SUITE(impact);

#define ELASTIC .restitution = 1, .friction = 0

Test(impact, a_bounce_rises_by_the_square_of_the_restitution_at_any_rate)
{
    for (int rate = 30; rate <= 240; rate *= 2)
        for (SolidKind kind = BALL; kind < SOLIDS; kind++) {
            start(.rate = rate);
            spawn_floor(.restitution = 0.8);
            carom_id it = spawn(solid_shape(kind, 0.2), AT(0, 2.1, 0), .restitution = 0.3);
            run(0.7);
            assert_near(highest(it, 0.8) - 0.1, 2 * 0.64, 0.03);
        }
}

Test(impact, only_an_impact_over_the_threshold_bounces)
{
    start(WEIGHTLESS, .bounce_threshold = 2);
    spawn_floor(ELASTIC);
    carom_id slow = spawn(ball(0.5), AT(0, 1, 0), .velocity = {0, -1.9, 0});
    carom_id fast = spawn(ball(0.5), AT(3, 1, 0), .velocity = {0, -2.1, 0});
    run(1);
    assert_near(velocity(slow).y, 0, 0.01);
    assert_near(velocity(fast).y, 2.1, 0.01);
}

Test(impact, a_cradle_on_strings_passes_on_as_many_balls_as_were_raised)
{
    for (int raised = 1; raised <= 3; raised++) {
        start();
        carom_id balls[5];
        for (int i = 0; i < 5; i++) {
            double angle = i < raised ? 0.6 : 0;
            Dvec3 hook = {0.5 * i, 0, 0}, place = {hook.x - 2 * sin(angle), -2 * cos(angle), 0};
            balls[i] = spawn(ball(0.25), .pose.position = place, ELASTIC);
            tie(place, hook, .a = balls[i]);
        }
        run(PI * sqrt(2 / GRAVITY));
        for (int i = 0; i < 5; i++)
            assert_near(position(balls[i]).x - 0.5 * i, i < 5 - raised ? 0 : 2 * sin(0.6), 0.05);
    }
}

Test(impact, a_small_ball_dropped_on_a_large_one_flies_far_higher)
{
    start();
    spawn_floor();
    spawn(ball(0.12), AT(0, 1.12, 0), .mass = 10, ELASTIC);
    carom_id small = spawn(ball(0.03), AT(0, 1.271, 0), .mass = 1, ELASTIC);
    assert_near(highest(small, 1.8) - 0.27, 29.0 / 11 * 29 / 11, 0.2);
}

Test(impact, billiard_balls_part_at_a_right_angle)
{
    start(.bounce_threshold = 0);
    spawn_floor(.friction = 0);
    carom_id cue = spawn(ball(0.03), AT(-0.2, 0.03, 0.03), .velocity = {4, 0, 0}, ELASTIC);
    carom_id object = spawn(ball(0.03), AT(0, 0.03, 0), ELASTIC);
    run(0.5);
    assert_at(velocity(object), XYZ(3, 0, -sqrt(3)), 0.04);
    assert_at(velocity(cue), XYZ(1, 0, sqrt(3)), 0.04);
}

Test(impact, a_ballistic_pendulum_rises_by_the_shared_speed)
{
    start();
    carom_id bob = spawn(cube(0.2), AT(0, -2, 0), .mass = 1.99);
    tie(XYZ(0, -2, 0), XYZ(0, 0, 0), .a = bob);
    spawn(ball(0.005), AT(-3, -2, 0), .mass = 0.01, .velocity = {400, 0, 0}, .gravity_scale = 0);
    assert_near(highest(bob, 1) + 2, 4 / (2 * GRAVITY), 0.01);
}

Test(impact, a_light_body_stops_a_thousand_times_its_mass)
{
    for (SolidKind kind = CUBE; kind < SOLIDS; kind++)
        for (int height = 1; height <= 10; height += 9) {
            start();
            spawn_floor();
            spawn(solid_shape(kind, 1), AT(0, 0.5, 0), .mass = 1);
            carom_id heavy = spawn(cube(1), AT(0, 1.5 + height, 0), .mass = 1000);
            run(sqrt(2 * height / GRAVITY) + 0.03);
            during (1)
                assert_near(position(heavy).y, 1.5, 0.03);
            assert_at(position(heavy), XYZ(0, 1.5, 0), 0.03);
        }
}

Test(impact, no_solid_passes_a_thin_wall)
{
    uint64_t seed = 6;
    for (int pace = 10; pace <= 10000; pace *= 10)
        for (SolidKind kind = BALL; kind < SOLIDS; kind++) {
            start(WEIGHTLESS);
            spawn(block(0.01, 4000, 4000), STATIC, AT(1.37, 0, 0));
            carom_id it =
                spawn(solid_shape(kind, 0.04), .pose.rotation = random_rotation(&seed), .velocity = {pace, 0, 0});
            during (0.2)
                assert_below(position(it).x, 1.365);
        }
}

Test(impact, a_ball_that_rattles_many_times_a_tick_keeps_its_time)
{
    start(WEIGHTLESS);
    for (int side = -1; side <= 1; side += 2)
        spawn(block(0.1, 9, 9), STATIC, AT(0.55 * side, 0, 0));
    carom_id it = spawn(ball(0.1), .velocity = {400.5, 0, 0}, ELASTIC);
    run(0.4);
    assert_near(velocity(it).x, 400.5, 0.5);
    assert_near(position(it).x, 0.2, 0.05);
}

Test(impact, two_bullets_meet_and_a_third_just_misses)
{
    start(WEIGHTLESS);
    carom_id left = spawn(ball(0.05), AT(-7.3, 0, 0), .velocity = {200, 0, 0}, ELASTIC);
    spawn(ball(0.05), AT(7.3, 0, 0), .velocity = {-200, 0, 0}, ELASTIC);
    carom_id passing = spawn(ball(0.05), AT(9, 0.103, 0), .velocity = {-300, 0, 0}, ELASTIC);
    run(0.2);
    assert_at(velocity(left), XYZ(-200, 0, 0), 0.5);
    assert_at(velocity(passing), XYZ(-300, 0, 0), 0.001);
}

Test(impact, a_whirling_bat_sends_a_ball_off_at_twice_its_own_speed)
{
    start(WEIGHTLESS);
    spawn(block(4, 0.02, 0.05), KINEMATIC, .angular_velocity = {0, 0, 100});
    carom_id it = spawn(ball(0.02), AT(cos(1), sin(1), 0), ELASTIC);
    run(0.1);
    assert_near(speed(it), 200, 4);
}

Test(impact, a_fast_plough_pushes_what_lies_before_it)
{
    for (SolidKind kind = BALL; kind < SOLIDS; kind++) {
        start();
        spawn_floor();
        carom_id plough = spawn(block(0.05, 9, 9), KINEMATIC, AT(-1, 1, 0), .velocity = {100, 0, 0});
        carom_id it = spawn(solid_shape(kind, 0.2), AT(0, 0.1, 0));
        during (0.3)
            assert_below(position(plough).x, position(it).x);
    }
}

Test(impact, a_penalty_contact_rebounds_by_its_restitution)
{
    start(WEIGHTLESS);
    spawn_floor();
    carom_id it =
        spawn(ball(0.5), AT(0, 1, 0), .mass = 1, .stiffness = 1e4, .restitution = 0.7, .velocity = {0, -3, 0});
    run(1);
    assert_near(velocity(it).y, 2.1, 0.2);
}

Test(impact, a_light_door_that_only_its_limits_hold_stops_a_bullet)
{
    for (int sliding = 0; sliding < 2; sliding++) {
        for (int side = -1; side < 2; side += 2) {
            start(WEIGHTLESS);
            carom_id door = spawn(block(1, 2, 0.04), AT(0.5, 0, 0), .mass = 0.5);
            join(sliding ? CAROM_JOINT_SLIDER : CAROM_JOINT_HINGE, XYZ(0, 0, 0), sliding ? XYZ(0, 0, 1) : XYZ(0, 1, 0),
                 .a = door, .limits = {true, -0.1, 0.05});
            carom_id bullet = spawn(ball(0.05), AT(0.6, 0, -7 * side), .mass = 2, .velocity = {0, 0, 300 * side});
            during (0.2) {
                assert_below(side * position(bullet).z, 0.15);
                assert_below(fabs(position(door).z), 0.15);
            }
        }
    }
}

Test(impact, when_its_budget_runs_out_bodies_lose_time_and_none_passes_through)
{
    enum { POINTS = 161, SIDE = 6, SPACING = 3 };
    static double heights[POINTS * POINTS];
    uint64_t seed = 5;
    for (size_t i = 0; i < count_of(heights); i++)
        heights[i] = random_between(&seed, 0, 0.05);
    start(WEIGHTLESS);
    carom_shape_def terrain = carom_shape_defaults(CAROM_SHAPE_HEIGHTFIELD);
    terrain.size = XYZ(SPACING * (SIDE + 1), 1, SPACING * (SIDE + 1));
    terrain.heights = heights;
    terrain.columns = terrain.rows = POINTS;
    // A cube of 0.9 m that lacks a top corner. As a mesh, it is far more work than a box.
    const carom_cell cells[] = {{-1, -1, -1}, {0, -1, -1}, {-1, -1, 0}, {0, -1, 0},
                                {-1, 0, -1},  {0, 0, -1},  {-1, 0, 0}};
    carom_shape *notched = shape_from(
        (carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 0.45, .filled = cells, .filled_count = count_of(cells)});
    carom_id first = spawn(shape_from(terrain), STATIC) + 1;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            spawn(notched, AT(SPACING * (column - 2.5), 2, SPACING * (row - 2.5)), .velocity = {0, -300, 0},
                  .restitution = 0.5);
    step();
    carom_step_stats stats = carom_world_stats(world);
    assert_below((double)(stats.triangle_tests + stats.toi_samples), 650000);
    int waiting = 0;
    for (carom_id id = first; id < first + SIDE * SIDE; id++) {
        assert_below(0.4, position(id).y);
        waiting += velocity(id).y < -299;
    }
    cr_assert_gt(waiting, 0, "the scene no longer spends the budget");
    run(0.1);
    for (carom_id id = first; id < first + SIDE * SIDE; id++)
        cr_assert(carom_world_kind(world, id) == CAROM_KIND_BODY && velocity(id).y > -299, "body %u is stuck", id);
}
