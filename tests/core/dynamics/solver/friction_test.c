// Sliding, rolling and spinning.
#include "core/scene.h"

RIGID_SUITE(friction);

// Gravity is tilted, rather than the floor.
static void start_on_slope(double angle, double friction)
{
    start(.gravity = {GRAVITY * sin(angle), -GRAVITY * cos(angle), 0});
    spawn_floor(.friction = friction);
}

Test(friction, a_block_holds_below_the_angle_of_friction_and_slips_above_it)
{
    for (SolidKind kind = CUBE; kind < SOLIDS; kind++)
        for (int side = -1; side <= 1; side += 2) {
            double angle = atan(0.4) + 0.03 * side;
            start_on_slope(angle, 0.8);
            carom_id it = spawn(solid_shape(kind, 1), AT(0, 0.5, 0), .friction = 0.2);
            run(2);
            assert_near(position(it).x, 2 * GRAVITY * maxd(sin(angle) - 0.4 * cos(angle), 0), 0.03);
        }
}

Test(friction, a_block_slides_as_far_in_every_direction)
{
    for (int heading = 0; heading < 7; heading++) {
        Dvec3 way = {cos(heading), 0, sin(heading)};
        start();
        spawn_floor();
        carom_id it = spawn(block(1, 0.2, 1), AT(0, 0.1, 0), .velocity = dvec3_scale(way, 5));
        run(2);
        assert_at(position(it), dvec3_add_scaled(XYZ(0, 0.1, 0), way, 25 / GRAVITY), 0.03);
    }
}

Test(friction, balls_and_cylinders_roll_down_as_their_inertia_allows)
{
    start_on_slope(0.1, 1);
    carom_id sphere = spawn(ball(0.5), AT(0, 0.5, 0));
    carom_id roller = spawn(cylinder(0.5, 1), AT(0, 0.5, 5), .pose.rotation = turn(XYZ(1, 0, 0), PI / 2));
    run(3);
    assert_near(velocity(sphere).x, 5.0 / 7 * GRAVITY * sin(0.1) * 3, 0.02);
    assert_near(velocity(roller).x, 2.0 / 3 * GRAVITY * sin(0.1) * 3, 0.02);
}

Test(friction, a_skidding_ball_rolls_on_at_five_sevenths_of_its_speed)
{
    start();
    spawn_floor();
    carom_id it = spawn(ball(0.03), AT(0, 0.03, 0), .velocity = {2.1, 0, 0});
    run(1);
    assert_near(velocity(it).x, 1.5, 0.01);
    assert_near(spin(it).z, -1.5 / 0.03, 0.5);
}

Test(friction, rolling_resistance_slows_a_ball_steadily)
{
    start();
    spawn_floor(.rolling_resistance = 0.07);
    carom_id it = spawn(ball(0.1), AT(0, 0.1, 0), .velocity = {2, 0, 0}, .angular_velocity = {0, 0, -20});
    run(2);
    assert_near(velocity(it).x, 2 - 5.0 / 7 * 0.07 * GRAVITY * 2, 0.02);
    run(4);
    cr_assert(state(it).asleep);
}

Test(friction, a_tilted_disc_stays_up_while_it_rolls)
{
    Dquat tilt = turn(XYZ(1, 0, 0), PI / 2 + 0.05);
    start();
    spawn_floor();
    carom_id disc = spawn(cylinder(0.5, 0.05), AT(0, 0.501, 0), .pose.rotation = tilt, .velocity = {4, 0, 0},
                          .angular_velocity = dquat_rotate(tilt, XYZ(0, -8, 0)));
    during (5)
        assert_near(position(disc).y, 0.5, 0.01);
    assert_near(speed(disc), 4, 0.15);
}

Test(friction, a_top_stands_only_while_it_spins)
{
    carom_part parts[] = {part_at(cylinder(0.1, 0.02), XYZ(0, 0.06, 0)),
                          part_at(capsule(0.005, 0.1), XYZ(0, 0.055, 0))};
    Dquat tilt = turn(XYZ(0, 0, 1), 0.2);
    start();
    spawn_floor();
    carom_id still = spawn(compound_of(parts, 2), AT(5, 0.001, 0), .pose.rotation = tilt);
    carom_id spun = spawn(compound_of(parts, 2), AT(0, 0.001, 0), .pose.rotation = tilt,
                          .angular_velocity = dquat_rotate(tilt, XYZ(0, 100, 0)));
    run(3);
    assert_below(dquat_rotate(rotation(still), XYZ(0, 1, 0)).y, 0.9);
    assert_below(0.96, dquat_rotate(rotation(spun), XYZ(0, 1, 0)).y);
}

Test(friction, a_turntable_keeps_its_load_on_a_circle)
{
    start();
    spawn(cylinder(3, 0.2), KINEMATIC, AT(0, -0.1, 0), .angular_velocity = {0, 1, 0});
    carom_id load = spawn(cube(0.2), AT(2, 0.1, 0), .velocity = {0, 0, -2}, .angular_velocity = {0, 1, 0});
    run(20);
    assert_at(position(load), XYZ(2 * cos(20), 0.1, -2 * sin(20)), 0.05);
}

Test(friction, every_solid_glides_over_the_seams_of_a_tiled_floor)
{
    carom_part tiles[2 * 24];
    for (int i = 0; i < 2 * 24; i++)
        tiles[i] = part_at(solid_shape(i % 3 ? CUBE : HULL_CUBE, 1), XYZ(i >> 1, -0.5, i & 1));
    for (SolidKind kind = BALL; kind < SOLIDS; kind++)
        for (int trial = 0; trial < 6; trial++) {
            double pace = (double[]){0.5, 5, 20}[trial % 3];
            start();
            if (trial < 3)
                spawn(compound_of(tiles, count_of(tiles)), STATIC, .friction = 0);
            for (size_t i = 0; i < count_of(tiles) && trial >= 3; i++)
                spawn(tiles[i].shape, STATIC, .pose = tiles[i].pose, .friction = 0);
            carom_id it = spawn(solid_shape(kind, 0.5), AT(0, 0.25, 0.4), .velocity = {pace, 0, 0});
            assert_near(highest(it, 1), 0.25, 0.005);
            assert_at(velocity(it), XYZ(pace, 0, 0), 0.01 * pace);
        }
}

Test(friction, a_belt_brings_its_load_up_to_speed)
{
    start();
    spawn(block(100, 1, 4), KINEMATIC, AT(0, -0.5, 0), .velocity = {2, 0, 0});
    carom_id load = spawn(cube(0.5), AT(0, 0.25, 0));
    run(3);
    assert_near(position(load).x, 6 - 4 / GRAVITY, 0.03);
}

Test(friction, a_fast_wheel_rolls_without_hopping)
{
    for (int pace = 10; pace <= 60; pace += 10) {
        start_on_slope(0, 1);
        carom_id wheel = spawn(cylinder(0.35, 0.2), .pose = {{0, 0.35, 0}, turn(XYZ(1, 0, 0), PI / 2)},
                               .velocity = {pace, 0, 0}, .angular_velocity = {0, 0, -pace / 0.35}, .friction = 1);
        assert_below(highest(wheel, 1), 0.352);
    }
}
