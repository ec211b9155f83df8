// Given masses, forces in a body's own frame, impulses, explosions and conveyors.
#include "core/scene.h"

RIGID_SUITE(pushes);

Test(pushes, a_given_tensor_turns_an_angular_impulse_into_spin)
{
    start(WEIGHTLESS);
    carom_id it = spawn(ball(1), .mass = 2, .inertia = {{2, 1, 0}, {1, 2, 0}, {0, 0, 3}});
    cr_assert_eq(carom_body_push(world, it, XYZ(0, 0, 0), NULL, XYZ(3, 0, 6), NULL), CAROM_OK);
    assert_at(spin(it), XYZ(2, -1, 2), 1e-5);
    double energy = carom_world_energy(world);
    assert_near(energy, (3 * 2 + 6 * 2) / 2.0, 1e-4);
    run(5);
    assert_near(carom_world_energy(world), energy, 0.01 * energy);
}

Test(pushes, a_tensor_that_no_body_has_is_refused)
{
    start();
    const carom_body_def wrong[] = {BODY(.shape = ball(1), .inertia = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}),
                                    BODY(.shape = ball(1), .mass = 1, .inertia = {{1, 1, 0}, {0, 1, 0}, {0, 0, 1}}),
                                    BODY(.shape = ball(1), .mass = 1, .inertia = {{1, 2, 0}, {2, 1, 0}, {0, 0, 1}})};
    for (size_t i = 0; i < count_of(wrong); i++) {
        carom_error error;
        cr_assert_eq(carom_body_create(world, &wrong[i], &error), 0);
        cr_assert_str_eq(error.path, "inertia");
    }
}

Test(pushes, a_plank_overhangs_a_table_as_far_as_its_centre_of_mass_allows)
{
    for (int weighted = 0; weighted < 2; weighted++) {
        start();
        spawn(block(4, 1, 4), STATIC, AT(-2, -0.5, 0));
        carom_id it =
            spawn(block(2, 0.1, 0.4), AT(0.5, 0.05, 0), .has_center_of_mass = weighted, .center_of_mass = {-0.6, 0, 0});
        run(2);
        cr_assert_eq(dvec3_distance(position(it), XYZ(0.5, 0.05, 0)) < 0.005, weighted);
    }
}

// A thrust F that turns at ω takes a body round a circle, and after half a turn it has the speed 2 F / m ω.
Test(pushes, a_local_force_turns_with_the_body)
{
    start(WEIGHTLESS);
    carom_id it = spawn(ball(1), .mass = 2, .local_force = {6, 0, 0}, .angular_velocity = {0, 0, PI});
    run(1);
    assert_at(velocity(it), XYZ(0, 6 / PI, 0), 1e-3);
}

Test(pushes, a_local_torque_acts_about_the_body_s_own_axis)
{
    start(WEIGHTLESS);
    carom_id it = spawn(ball(1), .mass = 5, .pose.rotation = turn(XYZ(0, 0, 1), PI / 2), .local_torque = {4, 0, 0});
    run(1);
    assert_at(spin(it), XYZ(0, 2, 0), 1e-3);
}

static bool is_third(void *context, carom_id id)
{
    return id == *(const carom_id *)context;
}

Test(pushes, an_explosion_falls_off_evenly_and_wakes_what_it_reaches)
{
    start(WEIGHTLESS);
    carom_id near = spawn(cube(0.5), AT(1, 0, 0), .mass = 2), far = spawn(cube(0.5), AT(0, 0, -3), .mass = 5);
    carom_id spared = spawn(cube(0.5), AT(0, 2, 0)), beyond = spawn(cube(0.5), AT(3, 3, 0));
    run(2);
    cr_assert(state(near).asleep);
    cr_assert_eq(carom_world_explode(world, &(carom_explosion){{0, 0, 0}, 4, 40, is_third, &spared}, NULL), CAROM_OK);
    step();
    assert_at(velocity(near), XYZ(15, 0, 0), 1e-5);
    assert_at(velocity(far), XYZ(0, 0, -2), 1e-5);
    cr_assert(state(spared).asleep && state(beyond).asleep);
}

// A load slips for v / μg, and so lags by v² / 2μg.
Test(pushes, a_belt_takes_up_its_load_by_friction_however_slowly_it_runs)
{
    const double speeds[] = {0.005, 1, 4};
    for (size_t i = 0; i < count_of(speeds); i++) {
        start();
        spawn(block(4, 1, 100), STATIC, AT(0, -0.5, 0), .pose.rotation = turn(XYZ(0, 1, 0), PI / 2),
              .surface_velocity = {0, 0, speeds[i]});
        carom_id it = spawn(block(0.5, 0.2, 0.5), AT(0, 0.1, 0));
        run(3);
        assert_near(velocity(it).x, speeds[i], 0.01 * speeds[i]);
        assert_near(position(it).x, 3 * speeds[i] - speeds[i] * speeds[i] / GRAVITY, 0.02 * speeds[i]);
    }
}

// A ball that ends up rolling on a belt has 2/7 of its speed.
Test(pushes, a_belt_spins_a_ball_that_rolls_or_bounces_on_it)
{
    for (int bounces = 0; bounces < 2; bounces++) {
        start();
        spawn_floor(.surface_velocity = {0.7, 0, 0});
        carom_id it = spawn(ball(0.1), AT(0, bounces ? 1.1 : 0.1, 0), .restitution = 0.8 * bounces);
        run(0.6);
        assert_near(velocity(it).x, 0.2, 0.005);
        assert_near(highest(it, 1), bounces ? 0.74 : 0.1, 0.02);
    }
}

Test(pushes, a_body_drives_itself_on_its_own_tracks)
{
    start();
    spawn_floor();
    carom_id it = spawn(block(2, 0.5, 1), AT(0, 0.25, 0), .surface_velocity = {-1, 0, 0});
    run(2);
    assert_at(velocity(it), XYZ(1, 0, 0), 0.01);
}

Test(pushes, a_belt_carries_a_walker)
{
    start();
    spawn_floor(.surface_velocity = {2, 0, 0});
    carom_id it = spawn(capsule(0.3, 1.2), .motion = CAROM_MOTION_WALKER, AT(0, 0.9, 0), .walk = {0, 1});
    run(2);
    assert_at(velocity(it), XYZ(2, 0, 1), 0.01);
}
