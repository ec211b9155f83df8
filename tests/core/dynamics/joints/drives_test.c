// Servos, friction, ropes, gears and pulleys, and what a joint reports.
#include "core/scene.h"

RIGID_SUITE(drives);

static const Dvec3 origin = {0, 0, 0}, along_x = {1, 0, 0}, along_y = {0, 1, 0}, along_z = {0, 0, 1};

static carom_joint_state reading(carom_id joint)
{
    carom_joint_state found;
    cr_assert_eq(carom_joint_get(world, joint, &found, NULL), CAROM_OK);
    return found;
}

Test(drives, a_servo_on_a_slider_is_a_spring_up_to_its_force)
{
    for (int weak = 0; weak < 2; weak++) {
        start();
        carom_id lift = join(CAROM_JOINT_SLIDER, origin, along_y, .a = spawn(cube(1), .mass = 10),
                             .motor = {.target = 1, .stiffness = 1000, .damping = 200, .max_force = weak ? 50 : 1e4});
        run(2);
        if (weak) {
            assert_near(reading(lift).speed, 2 * (5 - GRAVITY), 0.05);
            continue;
        }
        double sag = 10 * GRAVITY / 1000;
        assert_near(reading(lift).position, 1 - sag, 1e-3);
        assert_near(carom_world_energies(world).elastic, 1000 * sag * sag / 2, 0.05);
    }
}

Test(drives, a_servo_on_a_ball_joint_reaches_any_rotation_on_a_turned_base)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 10; trial++) {
        start(WEIGHTLESS);
        Dquat base = random_rotation(&seed), rest = random_rotation(&seed), target = random_rotation(&seed);
        carom_id post = spawn(cube(0.1), STATIC, .pose.rotation = base);
        carom_id limb = spawn(block(0.6, 0.1, 0.2), AT(0.4, 0, 0), .pose.rotation = rest, .mass = 2);
        join(CAROM_JOINT_BALL, origin, random_vector(&seed, 1), .a = limb, .b = post,
             .motor = {.rotation = target, .stiffness = 100, .damping = 12, .max_force = 500});
        run(3);
        Dquat turned = dquat_multiply(base, dquat_multiply(target, dquat_inverse(base)));
        assert_near(angle_between(rotation(limb), dquat_multiply(turned, rest)), 0, 2e-3);
    }
}

// I = 0.4 m r² = 1, so 2 N·m stop 6 rad/s in 3 s.
Test(drives, friction_slows_a_joint_evenly_and_then_holds_it)
{
    const carom_joint_type types[] = {CAROM_JOINT_HINGE, CAROM_JOINT_BALL, CAROM_JOINT_UNIVERSAL};
    for (size_t i = 0; i < count_of(types); i++) {
        start(WEIGHTLESS, .sleep = false);
        carom_id wheel = spawn(ball(0.5), .mass = 10, .angular_velocity = {6, 0, 0});
        join(types[i], origin, along_x, .a = wheel, .friction = 2);
        run(1);
        assert_at(spin(wheel), XYZ(4, 0, 0), 0.01);
        run(2.1);
        set_body(wheel, CAROM_SET_TORQUE, .torque = {1.9, 0, 0});
        run(1);
        assert_at(spin(wheel), origin, 1e-4);
    }
}

Test(drives, a_beam_breaks_by_its_torque)
{
    for (int breaks = 0; breaks < 2; breaks++) {
        start();
        carom_id beam = spawn(block(2, 0.1, 0.1), AT(1, 0, 0), .mass = 6);
        carom_id wall = join(CAROM_JOINT_FIXED, origin, along_x, .a = beam, .break_torque = breaks ? 57 : 61);
        run(1);
        cr_assert_eq(count_events(CAROM_EVENT_BREAK), (uint32_t)breaks);
        if (!breaks)
            assert_at(reading(wall).torque, XYZ(0, 0, 6 * GRAVITY), 0.01);
    }
}

Test(drives, a_rope_that_snaps_taut_keeps_only_the_speed_across_it)
{
    start(WEIGHTLESS);
    carom_id it = spawn(ball(0.1), AT(0, 1, 0), .velocity = {5, 0, 0});
    carom_id rope = tie(position(it), origin, .a = it, .limits = {true, 0, 2});
    during (2)
        assert_below(reading(rope).position, 2.001);
    assert_near(speed(it), 2.5, 0.01);
}

// With a ratio r the rope pulls b r times as hard, and b goes 1/r as far.
Test(drives, a_pulley_is_atwood_s_machine)
{
    for (int ratio = 1; ratio <= 2; ratio++) {
        start();
        carom_id a = spawn(ball(0.1), AT(-1, 0, 0), .mass = 3), b = spawn(ball(0.1), AT(1, 0, 0), .mass = 2);
        carom_id rope = join_from(
            JOINT(CAROM_JOINT_PULLEY, .a = a, .b = b, .pulley_a = {-1, 9, 0}, .pulley_b = {1, 9, 0}, .ratio = ratio),
            position(a), position(b), along_x);
        run(1);
        double fall = GRAVITY * (3 - 2.0 / ratio) / (3 + 2.0 / (ratio * ratio));
        assert_at(velocity(a), XYZ(0, -fall, 0), 1e-3);
        assert_at(velocity(b), XYZ(0, fall / ratio, 0), 1e-3);
        assert_at(reading(rope).force, XYZ(0, 3 * (GRAVITY - fall), 0), 0.01);
    }
}

// The gears lie side by side, at a right angle, or on one line. Each has I = 1, so the first feels 1 + ratio².
Test(drives, a_gear_passes_on_speed_and_inertia)
{
    const Dvec3 places[] = {{2, 0, 0}, {2, 0, 2}, {0, 0, 2}}, axes[] = {{0, 0, 1}, {1, 0, 0}, {0, 0, 1}};
    for (size_t i = 0; i < count_of(places); i++) {
        start(WEIGHTLESS);
        carom_id a = spawn(ball(0.5), .mass = 10, .torque = {0, 0, 10});
        carom_id b = spawn(ball(0.5), .mass = 10, .pose.position = places[i]);
        carom_id first = join(CAROM_JOINT_HINGE, origin, along_z, .a = a);
        carom_id second = join(CAROM_JOINT_HINGE, places[i], axes[i], .a = b);
        join(CAROM_JOINT_GEAR, origin, along_z, .a = a, .b = b, .ratio = -3);
        run(10);
        assert_near(reading(first).speed, 10, 0.02);
        assert_near(reading(second).position, -3 * reading(first).position, 0.01);
    }
}

Test(drives, gears_on_a_tumbling_frame_keep_their_ratio_against_it)
{
    start(WEIGHTLESS);
    carom_id frame = spawn(block(3, 1, 0.2), AT(0, 0, -1), .mass = 20, .angular_velocity = {0.5, 1, 2});
    carom_id a = spawn(ball(0.3), AT(-1, 0, 0), .mass = 1), b = spawn(ball(0.3), AT(1, 0, 0), .mass = 1);
    carom_id first =
        join(CAROM_JOINT_HINGE, position(a), along_z, .a = a, .b = frame, .motor = {.speed = 4, .max_force = 100});
    carom_id second = join(CAROM_JOINT_HINGE, position(b), along_z, .a = b, .b = frame);
    join(CAROM_JOINT_GEAR, origin, along_z, .a = a, .b = b, .ratio = -2);
    run(3);
    assert_near(reading(first).speed, 4, 0.01);
    assert_near(reading(second).speed, -8, 0.02);
}

Test(drives, a_gear_needs_hinges)
{
    start();
    carom_joint_def gear = JOINT(CAROM_JOINT_GEAR, .a = spawn(ball(1)));
    gear.b = spawn(ball(1), AT(3, 0, 0));
    carom_error error;
    cr_assert_eq(carom_joint_place(world, &gear, origin, origin, along_x, &error), CAROM_ERROR_INVALID);
    cr_assert_str_eq(error.path, "a");
}

// Shafts at the angle β: the second turns at between cos β and 1 / cos β times the rate of the first.
Test(drives, a_universal_joint_varies_its_output_as_hooke_s_does)
{
    const double bend = 0.5;
    const Dvec3 out = {cos(bend), sin(bend), 0};
    start(WEIGHTLESS, .rate = 240);
    carom_id a = spawn(ball(0.2), AT(-1, 0, 0)), b = spawn(ball(0.2), .pose.position = out);
    join(CAROM_JOINT_HINGE, position(a), along_x, .a = a, .motor = {.speed = 3, .max_force = 1e6});
    carom_id output = join(CAROM_JOINT_HINGE, out, out, .a = b);
    carom_joint_def cross = JOINT(CAROM_JOINT_UNIVERSAL, .a = a, .b = b);
    cr_assert_eq(carom_joint_place_cross(world, &cross, origin, along_z, dvec3_cross(along_z, out), NULL), CAROM_OK);
    cr_assert(carom_joint_create(world, &cross, NULL));
    double slowest = INFINITY, fastest = 0;
    run(0.1);
    during (2) {
        slowest = mind(slowest, reading(output).speed);
        fastest = maxd(fastest, reading(output).speed);
    }
    assert_near(slowest, 3 * cos(bend), 0.01);
    assert_near(fastest, 3 / cos(bend), 0.01);
}
