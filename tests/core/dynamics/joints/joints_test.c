#include "core/scene.h"

RIGID_SUITE(joints);

static const Dvec3 origin, along_x = {1, 0, 0}, along_y = {0, 1, 0}, along_z = {0, 0, 1};

Test(joints, a_pendulum_comes_back_after_ten_periods)
{
    const double swing = 0.3, period = 2 * PI * sqrt(2 / GRAVITY) * (1 + swing * swing / 16);
    Dvec3 held = {2 * sin(swing), -2 * cos(swing), 0};
    start();
    carom_id bob = spawn(ball(0.05), .pose.position = held);
    tie(held, origin, .a = bob);
    run(10 * period);
    assert_at(position(bob), held, 0.02);
    run(period / 4);
    assert_near(position(bob).x, 0, 0.03);
}

Test(joints, a_damped_spring_follows_its_equation)
{
    start(WEIGHTLESS);
    carom_id it = spawn(ball(0.1), AT(1.2, 0, 0), .mass = 2);
    tie(XYZ(1.2, 0, 0), origin, .a = it, .length = 1, .stiffness = 52, .damping = 4);
    int tick = 0;
    during (2) {
        double time = ++tick / 60.0;
        assert_near(position(it).x, 1 + 0.2 * exp(-time) * (cos(5 * time) + sin(5 * time) / 5), 0.005);
    }
}

Test(joints, a_gyroscope_precesses_at_its_torque_over_its_momentum)
{
    const double rate = GRAVITY * 0.15 / (0.2 * 0.2 / 2 * 150);
    start();
    carom_id wheel = spawn(cylinder(0.2, 0.04), AT(0.15, 0, 0), .pose.rotation = turn(along_z, PI / 2),
                           .angular_velocity = {150, rate, 0}, .velocity = {0, 0, -0.15 * rate});
    join(CAROM_JOINT_BALL, origin, along_x, .a = wheel);
    run(3);
    assert_at(position(wheel), XYZ(0.15 * cos(3 * rate), 0, -0.15 * sin(3 * rate)), 0.01);
}

Test(joints, a_chain_under_200_times_a_link_stretches_under_two_percent)
{
    const double lengths[] = {0.02, 0.5};
    for (size_t i = 0; i < count_of(lengths); i++)
        for (int flat = 0; flat < 2; flat++) {
            double link = lengths[i], reach = 20.5 * link, farthest = 0;
            uint32_t lock = flat ? CAROM_LOCK_Z | CAROM_LOCK_RX | CAROM_LOCK_RY : 0;
            start();
            carom_id last = 0;
            for (int n = 0; n <= 20; n++) {
                carom_id next = spawn(n < 20 ? block(link, link / 5, link / 5) : ball(link / 2),
                                      AT(link * (n + 0.5), 0, 0), .mass = n < 20 ? 1 : 200, .lock = lock);
                join(flat ? CAROM_JOINT_HINGE : CAROM_JOINT_BALL, XYZ(link * n, 0, 0), along_z, .a = next, .b = last);
                last = next;
            }
            during (1.3 * sqrt(reach)) {
                assert_below(dvec3_length(position(last)), 1.02 * reach);
                farthest = maxd(farthest, -position(last).x);
            }
            cr_assert_lt(0.9 * reach, farthest, "links of %g, flat %d", link, flat);
        }
}

Test(joints, a_welded_beam_holds_itself_out)
{
    start();
    carom_id last = 0;
    for (int i = 0; i < 5; i++) {
        carom_id next = spawn(block(1, 0.3, 0.3), AT(i + 0.5, 0, 0));
        join(CAROM_JOINT_FIXED, XYZ(i, 0, 0), along_x, .a = next, .b = last);
        last = next;
    }
    run(3);
    assert_at(position(last), XYZ(4.5, 0, 0), 0.05);
}

Test(joints, a_ball_joint_keeps_within_its_cone_and_its_twist)
{
    start();
    carom_id arm = spawn(block(1, 0.1, 0.1), AT(0.5, 0, 0), .velocity = {0, 3, 4}, .angular_velocity = {20, -8, 6});
    join(CAROM_JOINT_BALL, origin, along_x, .a = arm, .cone = 0.5, .limits = {true, -0.3, 0.6});
    double swing = 0, twist = 0;
    during (3) {
        swing = maxd(swing, acos(mind(dquat_rotate(rotation(arm), along_x).x, 1)));
        twist = maxd(twist, fabs(2 * atan(rotation(arm).x / rotation(arm).w) - 0.15));
    }
    assert_near(swing, 0.5, 0.03);
    assert_near(twist, 0.45, 0.03);
}

Test(joints, a_slider_falls_along_its_axis_to_its_limit)
{
    start();
    carom_id it = spawn(cube(1));
    join(CAROM_JOINT_SLIDER, origin, XYZ(3, -4, 0), .a = it, .limits = {true, 0, 5});
    run(1);
    assert_at(velocity(it), dvec3_scale(XYZ(0.6, -0.8, 0), 0.8 * GRAVITY), 0.02);
    run(1);
    assert_at(position(it), XYZ(3, -4, 0), 0.01);
}

Test(joints, hinge_limits_count_whole_turns)
{
    start();
    carom_id it = spawn(block(1, 0.1, 0.1), .mass = 1);
    join(CAROM_JOINT_HINGE, origin, along_y, .a = it, .limits = {true, -1, 20},
         .motor = {.speed = 10, .max_force = 10});
    run(1.5);
    assert_near(spin(it).y, 10, 0.01);
    run(1.5);
    assert_below(angle_between(rotation(it), turn(along_y, 20)), 0.02);
}

Test(joints, a_motor_that_is_set_wakes_its_body_and_gives_no_more_than_its_torque)
{
    start();
    carom_id wheel = spawn(cylinder(0.5, 0.2), .mass = 8), axle = join(CAROM_JOINT_HINGE, origin, along_y, .a = wheel);
    run(2);
    cr_assert(state(wheel).asleep);
    carom_joint_set(world, axle, &(carom_motor){.speed = -5, .max_force = 2}, NULL, NULL);
    run(2);
    assert_near(spin(wheel).y, -4, 0.02);
    run(2);
    assert_near(spin(wheel).y, -5, 0.01);
}

Test(joints, a_car_drives_straight_at_the_speed_of_its_wheels)
{
    start();
    spawn_floor(.friction = 1);
    carom_id car = spawn(block(4, 0.5, 1.5), AT(0, 0.6, 0), .mass = 1200);
    for (int i = 0; i < 4; i++) {
        Dvec3 hub = {i & 1 ? 1.3 : -1.3, 0.35, i & 2 ? 0.9 : -0.9};
        carom_id wheel = spawn(cylinder(0.35, 0.2), .pose = {hub, turn(along_x, PI / 2)}, .mass = 15, .friction = 1);
        join(CAROM_JOINT_HINGE, hub, along_z, .a = wheel, .b = car, .motor = {.speed = -40, .max_force = 500});
    }
    during (5)
        assert_near(position(car).y, 0.6, 0.01);
    assert_at(velocity(car), XYZ(14, 0, 0), 0.2);
}

// The parts lie side by side, so their loads also twist them out of the plane, where the loop has no freedom to move.
Test(joints, a_crank_that_starts_with_a_jerk_drives_its_piston_at_full_speed)
{
    const double throw = 0.2, span = 0.8, rates[] = {40, 150, 400}, masses[][2] = {{5, 1}, {1, 5}, {50, 1}};
    for (size_t trial = 0; trial < 9; trial++) {
        double rate = rates[trial % 3];
        start();
        carom_id crank = spawn(block(2 * throw, 0.1, 0.05), .mass = masses[trial / 3][0]);
        carom_id rod = spawn(block(span, 0.05, 0.05), AT(throw +span / 2, 0, 0.1), .mass = 1);
        carom_id piston = spawn(block(0.2, 0.2, 0.1), AT(throw +span, 0, 0.22), .mass = masses[trial / 3][1]);
        join(CAROM_JOINT_HINGE, origin, along_z, .a = crank, .motor = {.speed = rate, .max_force = 1e7});
        join(CAROM_JOINT_HINGE, XYZ(throw, 0, 0.05), along_z, .a = rod, .b = crank);
        join(CAROM_JOINT_HINGE, XYZ(throw +span, 0, 0.15), along_z, .a = piston, .b = rod);
        join(CAROM_JOINT_SLIDER, position(piston), along_x, .a = piston);
        during (1.5) {
            Dvec3 pin = dquat_rotate(rotation(crank), XYZ(throw, 0, 0));
            assert_near(spin(crank).z, rate, 0.02 * rate);
            assert_near(position(piston).x, pin.x + sqrt(span * span - pin.y * pin.y), 0.005);
        }
    }
}

Test(joints, a_chain_that_is_a_little_too_short_for_its_ends_comes_to_rest)
{
    for (int links = 2; links <= 4; links++) {
        start();
        carom_id last = 0;
        for (int i = 0; i < links; i++) {
            carom_id link = spawn(block(0.9, 0.2, 0.2), AT(i + 0.5, 0, 0), .mass = i % 2 ? 20 : 1);
            join(CAROM_JOINT_BALL, XYZ(i, 0, 0), along_z, .a = link, .b = last);
            last = link;
        }
        join_from(JOINT(CAROM_JOINT_BALL, .a = last), XYZ(links, 0, 0), XYZ(links + 0.05, 0, 0), along_z);
        run(4);
        during (1)
            assert_below(speed(last), 0.05);
    }
}

Test(joints, a_joint_breaks_only_over_its_force)
{
    start();
    carom_id joints[2];
    for (int i = 0; i < 2; i++)
        joints[i] = join(CAROM_JOINT_BALL, XYZ(i, 0, 0), along_x, .a = spawn(ball(0.2), AT(i, -1, 0), .mass = 10),
                         .break_force = 10 * GRAVITY * (i ? 1.2 : 0.9));
    run(2);
    cr_assert_eq(carom_world_kind(world, joints[0]), CAROM_KIND_NONE);
    cr_assert_eq(carom_world_kind(world, joints[1]), CAROM_KIND_JOINT);
    cr_assert_eq(count_events(CAROM_EVENT_BREAK), 1);
}

Test(joints, joined_bodies_collide_only_if_asked)
{
    for (int collide = 0; collide < 2; collide++) {
        start();
        carom_id base = spawn(cube(1), STATIC), it = spawn(cube(1), AT(0, 2, 0));
        join(CAROM_JOINT_SLIDER, origin, along_y, .a = it, .b = base, .limits = {true, -4, 0}, .collide = collide);
        run(2);
        assert_near(position(it).y, collide ? 1 : -2, 0.01);
    }
}

// Small links land so fast for their size that impacts pull their joints apart.
Test(joints, a_chain_of_small_links_gains_no_energy_from_landing)
{
    uint64_t seed = 5;
    for (int trial = 0; trial < 40; trial++) {
        start();
        spawn_floor();
        carom_id last = 0;
        for (int i = 0; i < 6; i++) {
            carom_id link = spawn(solid_shape(random_bits(&seed) % SOLIDS, 0.08), AT(0.16 * i, 0.5, 0), .mass = 1,
                                  .pose.rotation = random_rotation(&seed), .restitution = trial % 2 * 0.5);
            if (last)
                join(random_bits(&seed) % 2 ? CAROM_JOINT_HINGE : CAROM_JOINT_BALL, XYZ(0.16 * i - 0.08, 0.5, 0),
                     dvec3_unit(random_vector(&seed, 1)), .a = link, .b = last);
            last = link;
        }
        double before = carom_world_energy(world);
        during (1)
            assert_below(carom_world_energy(world), 1.02 * before);
    }
}
