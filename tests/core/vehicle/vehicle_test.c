#include "core/scene.h"

RIGID_SUITE(vehicle);

#define WHEELBASE 2.6
#define RADIUS 0.3

static carom_wheel_def wheels[4];

// Its tyres and a floor of friction 1 have the friction 1. Its back wheels drive, and nothing resists its rolling.
static carom_body_def car(double scale)
{
    for (int i = 0; i < 4; i++)
        wheels[i] =
            (carom_wheel_def){dvec3_scale(XYZ(i % 2 ? 0.8 : -0.8, -0.2, i < 2 ? WHEELBASE / 2 : -WHEELBASE / 2), scale),
                              RADIUS * scale, .steer = i < 2 ? 0.4 : 0, .grip = 1, .drive = i >= 2};
    carom_body_def def = BODY(.shape = block(1.6 * scale, 0.4 * scale, 4 * scale), AT(0, 0.5 * scale, 0),
                              .mass = 1000 * scale * scale * scale, .vehicle = carom_body_defaults().vehicle);
    def.vehicle.wheels = wheels;
    def.vehicle.wheel_count = 4;
    def.vehicle.rolling_resistance = 0;
    return def;
}

static carom_id on_a_road(carom_body_def def)
{
    start();
    spawn_floor(.friction = 1);
    return spawn_from(def);
}

#define drive(id, ...) cr_assert_eq(carom_body_input(world, id, &(carom_input){__VA_ARGS__}, NULL), CAROM_OK)

static carom_wheel_state wheel(carom_id id, size_t index)
{
    carom_wheel_state states[CAROM_MAX_WHEELS];
    size_t count;
    cr_assert_eq(carom_body_wheels(world, id, states, CAROM_MAX_WHEELS, &count, NULL), CAROM_OK);
    cr_assert_lt(index, count);
    return states[index];
}

// The wheels' own inertia adds 3% to the mass that the engine and the brakes act on.
#define WITH_WHEELS 1.03

Test(vehicle, rests_at_its_ride_height_with_its_weight_shared_by_the_lever_rule)
{
    const double scales[] = {0.05, 1, 4};
    for (size_t i = 0; i < count_of(scales); i++) {
        carom_body_def def = car(scales[i]);
        def.has_center_of_mass = true;
        def.center_of_mass.z = scales[i] * WHEELBASE / 4;
        def.pose.position.y *= 1.5;
        def.brake = 1;
        carom_id it = on_a_road(def);
        run(8);
        assert_near(position(it).y / scales[i], 0.5, 0.005);
        assert_near(wheel(it, 0).load / (def.mass * GRAVITY), 0.375, 0.005);
        assert_near(wheel(it, 3).load / (def.mass * GRAVITY), 0.125, 0.005);
        cr_assert(state(it).asleep, "at the scale %g", scales[i]);
    }
}

Test(vehicle, bounces_at_the_frequency_that_it_is_given)
{
    carom_body_def def = car(1);
    def.vehicle.frequency = 1.25;
    def.vehicle.damping_ratio = 0;
    def.pose.position.y += 0.05;
    carom_id it = on_a_road(def);
    run(2.5 / 1.25);
    assert_near(position(it).y, 0.45, 0.015);
    run(0.25 / 1.25);
    assert_near(position(it).y, 0.5, 0.005);
}

// An acceleration a moves the load m a h / L to the back.
Test(vehicle, accelerates_by_its_torque_and_shifts_its_weight_back)
{
    carom_body_def def = car(1);
    def.vehicle.max_torque = 900;
    carom_id it = on_a_road(def);
    drive(it, .throttle = 1);
    run(4);
    double acceleration = 900 / RADIUS / 1000 / WITH_WHEELS;
    assert_near(velocity(it).z, 4 * acceleration, 0.1);
    assert_near(wheel(it, 2).load + wheel(it, 3).load, 1000 * (GRAVITY / 2 + acceleration * 0.5 / WHEELBASE), 60);
    assert_near(wheel(it, 0).spin * RADIUS, velocity(it).z, 0.05);
}

Test(vehicle, gains_energy_no_faster_than_its_power_and_stops_at_its_top_speed)
{
    carom_body_def def = car(1);
    def.vehicle.max_power = 20000;
    def.vehicle.top_speed = 25;
    def.velocity.z = 10;
    carom_id it = on_a_road(def);
    drive(it, .throttle = 1);
    run(5);
    assert_near(velocity(it).z, sqrt(100 + 2 * 20000 * 5 / (1000 * WITH_WHEELS)), 0.2);
    run(15);
    assert_near(velocity(it).z, 25, 0.05);
}

Test(vehicle, coasts_down_by_its_drag_and_rolling_resistance)
{
    for (int rolling = 0; rolling < 2; rolling++) {
        carom_body_def def = car(1);
        def.velocity.z = 30;
        def.vehicle.drag = rolling ? 0 : 2;
        def.vehicle.rolling_resistance = rolling ? 0.02 : 0;
        carom_id it = on_a_road(def);
        run(10);
        assert_near(velocity(it).z,
                    rolling ? 30 - 0.2 * GRAVITY / WITH_WHEELS : 30 / (1 + 2 * 30 * 10 / (1000 * WITH_WHEELS)), 0.05);
    }
}

// v² / 2μg, at nearly the peak of the grip with anti-lock brakes, and at its sliding share without.
Test(vehicle, stops_in_the_distance_that_its_tyres_allow)
{
    for (int trial = 0; trial < 4; trial++) {
        bool anti_lock = trial % 2;
        double friction = trial < 2 ? 1 : 0.25;
        start();
        spawn_floor(.friction = friction * friction);
        carom_body_def def = car(1);
        def.velocity.z = 25;
        def.vehicle.anti_lock = anti_lock;
        def.brake = 1;
        carom_id it = spawn_from(def);
        run(15);
        double share = 25 * 25 / (2 * friction * GRAVITY) / position(it).z;
        assert_near(share, anti_lock ? 0.95 : 0.8, anti_lock ? 0.05 : 0.02);
        assert_near(position(it).x, 0, 0.1);
        cr_assert(state(it).asleep);
    }
}

Test(vehicle, turns_slowly_on_the_circle_that_its_wheels_point_along)
{
    for (int side = -1; side <= 1; side += 2) {
        carom_body_def def = car(1);
        def.velocity.z = 2;
        carom_id it = on_a_road(def);
        drive(it, .steer = side);
        run(2);
        assert_near(speed(it) / spin(it).y, -side * hypot(WHEELBASE / tan(0.4), WHEELBASE / 2), 0.15);
    }
}

Test(vehicle, corners_no_harder_than_friction_allows_and_does_not_spin)
{
    carom_body_def def = car(1);
    def.velocity.z = 30;
    carom_id it = on_a_road(def);
    drive(it, .steer = 1);
    double hardest = 0;
    Dvec3 before = velocity(it);
    during (3) {
        Dvec3 now = velocity(it);
        hardest = maxd(hardest, 60 * hypot(now.x - before.x, now.z - before.z));
        assert_below(0.95 * speed(it), dquat_unrotate(rotation(it), now).z);
        before = now;
    }
    assert_near(hardest / GRAVITY, 0.9, 0.11);
}

// A bar of k times a spring's stiffness makes the axle 1 + 2 k times as stiff in roll.
Test(vehicle, an_anti_roll_bar_cuts_the_roll)
{
    double rolls[2];
    for (int bar = 0; bar < 2; bar++) {
        carom_body_def def = car(1);
        def.vehicle.anti_roll = bar;
        def.torque.z = 500;
        def.brake = 1;
        carom_id it = on_a_road(def);
        run(4);
        rolls[bar] = wheel(it, 0).compression - wheel(it, 1).compression;
    }
    assert_near(rolls[0] / rolls[1], 3, 0.2);
}

Test(vehicle, a_locked_differential_gets_it_going_with_one_wheel_on_ice)
{
    for (int locked = 0; locked < 2; locked++) {
        start();
        spawn(block(50, 1, 200), STATIC, AT(25, -0.5, 0), .friction = 1);
        spawn(block(50, 1, 200), STATIC, AT(-25, -0.5, 0), .friction = 0);
        carom_body_def def = car(1);
        def.vehicle.max_torque = 300;
        def.vehicle.differential = locked;
        def.vehicle.traction_control = false;
        def.throttle = 1;
        carom_id it = spawn_from(def);
        run(1);
        assert_near(velocity(it).z, (locked ? 1 : 0.5) / WITH_WHEELS, 0.03);
    }
}

Test(vehicle, pushes_back_the_barge_that_it_drives_on)
{
    start();
    spawn_floor(.friction = 0);
    carom_id barge = spawn(block(6, 0.5, 40), AT(0, 0.25, 0), .mass = 2000, .friction = 1);
    carom_body_def def = car(1);
    def.pose.position.y += 0.5;
    def.throttle = 0.5;
    carom_id it = spawn_from(def);
    run(2);
    assert_below(4, velocity(it).z);
    assert_near(velocity(barge).z, -velocity(it).z / 2, 0.02);
}

Test(vehicle, rides_with_its_brakes_on_a_platform_or_a_belt)
{
    for (int belt = 0; belt < 2; belt++) {
        start();
        const Dvec3 pace = {0.6, 0, 0.8}, none = {0};
        spawn(block(50, 1, 50), KINEMATIC, AT(0, -0.5, 0), .velocity = belt ? none : pace,
              .surface_velocity = belt ? pace : none);
        carom_body_def def = car(1);
        def.brake = 1;
        carom_id it = spawn_from(def);
        run(5);
        assert_at(velocity(it), pace, 0.005);
    }
}

Test(vehicle, two_collide_and_keep_their_momentum)
{
    carom_body_def def = car(1);
    def.velocity.z = 6;
    carom_id first = on_a_road(def);
    def.velocity.z = 0;
    def.pose.position.z = 6;
    carom_id second = spawn_from(def);
    run(2);
    assert_near(velocity(first).z + velocity(second).z, 6, 0.05);
    assert_near(velocity(second).z, 3, 0.4);
}

Test(vehicle, wakes_and_falls_when_its_ground_goes)
{
    carom_id it = on_a_road(car(1));
    run(3);
    cr_assert(state(it).asleep);
    carom_world_remove(world, 1);
    run(1);
    assert_near(velocity(it).y, -GRAVITY, 0.01);
    cr_assert_eq(wheel(it, 0).ground, 0);
}

Test(vehicle, coasts_over_rough_ground_and_gains_no_energy)
{
    start();
    carom_shape_def land = carom_shape_defaults(CAROM_SHAPE_HEIGHTFIELD);
    land.size = XYZ(200, 0, 200);
    land.noise = (carom_noise){.seed = 3, .amplitude = 1.5, .wavelength = 20, .octaves = 4, .resolution = 129};
    spawn(shape_from(land), STATIC, .friction = 1);
    carom_body_def def = car(1);
    def.pose.position = XYZ(0, 3, -60);
    def.velocity.z = 15;
    carom_id it = spawn_from(def);
    double energy = carom_world_energy(world);
    during (8)
        assert_below(carom_world_energy(world), energy * 1.001);
    assert_below(0.8, dquat_rotate(rotation(it), XYZ(0, 1, 0)).y);
    assert_below(0, position(it).z);
}
