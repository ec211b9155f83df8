#include "core/scene.h"

RIGID_SUITE(water);

#define WATER .water = {1000, 1}

static carom_id spawn_lake(void)
{
    return spawn(block(200, 100, 200), STATIC, AT(0, -50, 0), WATER);
}

// Without drag, the first tick shows the buoyancy alone.
static double buoyancy_on(carom_id id)
{
    step();
    return state(id).mass * (velocity(id).y * 60 + GRAVITY);
}

Test(water, buoyancy_is_the_weight_of_the_water_displaced_by_any_shape_in_any_water)
{
    const double volumes[SOLIDS] = {PI / 6, PI / 48 + PI / 32, 1, PI / 4, 1, 1};
    for (int trial = 0; trial < 3 * 2 * SOLIDS; trial++) {
        int kind = trial % SOLIDS, sunk = trial / SOLIDS % 2, lake = trial / SOLIDS / 2;
        start();
        carom_shape *shape = lake == 0 ? plane() : lake == 1 ? block(50, 10, 50) : cylinder(20, 10);
        spawn(shape, STATIC, AT(0, lake ? -5 : 0, 0), .water = {1000, 0});
        // Each is symmetric about its centre, so any plane through that halves it.
        carom_id it = spawn(solid_shape(kind, 1), AT(0, sunk ? -3 : 0, 0), .pose.rotation = turn(XYZ(1, 2, 3), 0.7),
                            .density = 2000);
        assert_near(buoyancy_on(it) / (1000 * GRAVITY * volumes[kind]), sunk ? 1 : 0.5, 0.005);
    }
}

Test(water, a_raft_comes_to_rest_at_its_draught_and_sleeps)
{
    const double densities[] = {5, 250, 900};
    for (size_t i = 0; i < count_of(densities); i++) {
        start();
        spawn_lake();
        carom_id it = spawn(block(2, 0.4, 2), AT(0, 1, 0), .density = densities[i]);
        run(40);
        assert_near(position(it).y, 0.2 - 0.4 * densities[i] / 1000, 0.002);
        cr_assert(state(it).asleep, "at density %g", densities[i]);
    }
}

Test(water, with_no_drag_a_raft_bobs_for_ever_at_its_natural_frequency)
{
    start(.sleep = false);
    spawn(plane(), STATIC, .water = {1000, 0});
    carom_id it = spawn(block(4, 1, 4), AT(0, 0.1, 0), .density = 500);
    double period = 2 * PI * sqrt(0.5 / GRAVITY);
    run(10 * period);
    assert_near(position(it).y, 0.1, 0.005);
}

// The metacentre of a square bar at half the water's density lies below its centre while a face is level.
Test(water, a_square_log_floats_on_its_edge_and_a_light_one_flat)
{
    for (int light = 0; light < 2; light++) {
        start();
        spawn_lake();
        carom_id it = spawn(block(0.5, 0.5, 3), .pose.rotation = turn(XYZ(0, 0, 1), 0.1), .density = light ? 100 : 500);
        run(60);
        Dvec3 up = dquat_rotate(rotation(it), XYZ(0, 1, 0));
        assert_near(fabs(up.x), light ? 0 : sqrt(0.5), 0.02);
    }
}

Test(water, ballast_rights_a_buoy)
{
    start();
    spawn_lake();
    carom_id it = spawn(ball(0.5), .pose.rotation = turn(XYZ(0, 0, 1), 2), .density = 500, .has_center_of_mass = true,
                        .center_of_mass = {0, -0.3, 0});
    run(60);
    assert_at(dquat_rotate(rotation(it), XYZ(0, 1, 0)), XYZ(0, 1, 0), 0.02);
    assert_near(position(it).y, 0, 0.005);
}

// v² = 8 r g (ρ_s / ρ - 1) / 3 C, with the measured drag coefficient C = 0.47.
Test(water, a_steel_ball_sinks_at_about_its_terminal_speed)
{
    start();
    spawn_lake();
    carom_id it = spawn(ball(0.1), AT(0, -1, 0), .density = 7800);
    run(6);
    assert_near(-velocity(it).y / sqrt(8 * 0.1 * GRAVITY * 6.8 / (3 * 0.47)), 1, 0.1);
}

Test(water, a_current_carries_what_floats_in_it)
{
    start();
    spawn(plane(), STATIC, WATER, .surface_velocity = {1.5, 0, 0});
    carom_id it = spawn(cube(0.3), .density = 600);
    run(30);
    assert_at(velocity(it), XYZ(1.5, 0, 0), 0.01);
}

Test(water, where_waters_overlap_the_densest_counts_once)
{
    start();
    spawn(plane(), STATIC, AT(0, 0.5, 0), .water = {800, 0});
    spawn(block(9, 9, 9), STATIC, AT(0, -4.5, 0), .water = {1000, 0});
    spawn(block(9, 9, 9), STATIC, AT(1, -4.5, 0), .water = {1000, 0});
    assert_near(buoyancy_on(spawn(cube(0.8), .density = 3000)) / (0.512 * GRAVITY), 900, 5);
}

Test(water, a_rising_tide_wakes_a_boat_and_lifts_it)
{
    start();
    carom_id tide = spawn(plane(), KINEMATIC, WATER), it = spawn(block(2, 0.4, 2), .density = 500);
    run(10);
    cr_assert(state(it).asleep);
    set_body(tide, CAROM_SET_VELOCITY, .velocity = {0, 0.1, 0});
    run(10);
    assert_near(position(it).y, 1, 0.01);
    carom_world_remove(world, tide);
    run(1);
    assert_near(velocity(it).y, 0.1 - GRAVITY, 0.05);
}
