// Bodies that touch nothing.
#include "core/scene.h"

RIGID_SUITE(flight);

Test(flight, each_integrator_falls_with_the_error_of_its_order)
{
    // In n steps, the two Euler methods fall by 1 ± 1/n of the true distance.
    const double excess[] = {[CAROM_INTEGRATOR_EULER] = 1.0 / 240,
                             [CAROM_INTEGRATOR_FORWARD_EULER] = -1.0 / 240,
                             [CAROM_INTEGRATOR_RK4] = 0};
    for (carom_integrator method = CAROM_INTEGRATOR_EULER; method <= CAROM_INTEGRATOR_RK4; method++) {
        start(.integrator = method);
        carom_id it = spawn(ball(1), .velocity = {3, 0, 0});
        run(1);
        assert_at(position(it), XYZ(3, -GRAVITY / 2 * (1 + excess[method]), 0), 1e-4);
    }
}

Test(flight, damping_decays_exponentially)
{
    start(WEIGHTLESS);
    carom_id it = spawn(ball(1), .velocity = {3, 0, 0}, .linear_damping = 0.5, .angular_velocity = {0, 4, 0},
                        .angular_damping = 1);
    run(2);
    assert_near(velocity(it).x, 3 * exp(-1), 0.005);
    assert_near(spin(it).y, 4 * exp(-2), 0.005);
}

Test(flight, forces_last_until_they_are_changed)
{
    start();
    carom_id it = spawn(ball(1), .mass = 5, .gravity_scale = -0.5, .force = {10, 0, 0}, .torque = {0, 0, 6});
    run(1);
    set_body(it, CAROM_SET_FORCE, .force = {0, 0, 0});
    run(1);
    assert_at(velocity(it), XYZ(2, GRAVITY, 0), 1e-3);
    assert_at(spin(it), XYZ(0, 0, 6), 1e-3);
}

Test(flight, locks_freeze_their_axes)
{
    start();
    carom_id it = spawn(cube(1), .mass = 6, .lock = CAROM_LOCK_Y | CAROM_LOCK_RX | CAROM_LOCK_RY, .force = {6, 6, 6},
                        .torque = {1, 1, 1});
    run(1);
    assert_at(velocity(it), XYZ(1, 0, 1), 1e-3);
    assert_at(spin(it), XYZ(0, 0, 1), 1e-3);
}

Test(flight, a_rod_struck_at_its_centre_of_percussion_pivots_about_its_end)
{
    start(WEIGHTLESS);
    carom_id rod = spawn(block(3, 0.01, 0.01), .mass = 2);
    carom_body_impulse(world, rod, XYZ(0, 4, 0), &XYZ(0.5, 0, 0), NULL);
    assert_at(velocity(rod), XYZ(0, 2, 0), 1e-6);
    assert_at(dvec3_cross(spin(rod), XYZ(-1.5, 0, 0)), XYZ(0, -2, 0), 1e-3);
}

static Dvec3 angular_momentum(carom_id id, Dvec3 moments)
{
    return dquat_rotate(rotation(id), dvec3_multiply(moments, dquat_unrotate(rotation(id), spin(id))));
}

Test(flight, a_brick_flips_about_its_middle_axis_and_keeps_its_momentum_and_energy)
{
    const Dvec3 moments = {13, 10, 5};
    start(WEIGHTLESS);
    carom_id brick = spawn(block(1, 2, 3), .mass = 12, .angular_velocity = {0.05, 8, 0});
    Dvec3 momentum = angular_momentum(brick, moments);
    double energy = carom_world_energy(world), lowest = 1;
    during (20)
        lowest = mind(lowest, dquat_rotate(rotation(brick), XYZ(0, 1, 0)).y);
    assert_below(lowest, -0.99);
    assert_at(angular_momentum(brick, moments), momentum, 0.002 * dvec3_length(momentum));
    assert_near(carom_world_energy(world), energy, 0.002 * energy);
}

Test(flight, a_body_that_leaves_the_bounds_is_removed)
{
    start(.bounds[0].y = -10);
    carom_id it = spawn(ball(0.1));
    run(1.4);
    cr_assert_eq(carom_world_kind(world, it), CAROM_KIND_BODY);
    run(0.1);
    cr_assert_eq(carom_world_kind(world, it), CAROM_KIND_NONE);
    cr_assert_eq(count_events(CAROM_EVENT_REMOVED), 1);
}
