// What a shattering does to the body that caused it, and to the world's energy.
#include "core/scene.h"

RIGID_SUITE(giving_way);

typedef enum { FIXED, MOVING, WELDED, HINGED, HOLDS } Hold;

static carom_id spawn_pane(Hold hold, double strength)
{
    carom_motion motion = hold == FIXED    ? CAROM_MOTION_STATIC
                          : hold == MOVING ? CAROM_MOTION_KINEMATIC
                                           : CAROM_MOTION_DYNAMIC;
    carom_id pane = spawn(block(0.02, 1, 1), .motion = motion, .density = 100, .break_impulse = strength);
    if (hold >= WELDED)
        join(hold == WELDED ? CAROM_JOINT_FIXED : CAROM_JOINT_HINGE, XYZ(0, 0, 0), XYZ(0, 1, 0), .a = pane);
    return pane;
}

// It loses the pane's strength, and at most what it takes to sweep up all 2 kg of the pieces.
Test(giving_way, a_ball_pays_a_held_pane_only_its_strength_and_its_pieces)
{
    const double speeds[] = {3, 20, 200};
    for (int trial = 0; trial < 3 * HOLDS; trial++) {
        double pace = speeds[trial / HOLDS];
        start(WEIGHTLESS);
        spawn_pane(trial % HOLDS, 30);
        carom_id it = spawn(ball(0.15), AT(-1, 0, 0), .mass = 40, .velocity = {pace, 0, 0});
        double energy = carom_world_energy(world);
        during (1)
            assert_below(carom_world_energy(world), energy * 1.0001);
        cr_assert_eq(count_events(CAROM_EVENT_BREAK), 1, "trial %d", trial);
        cr_assert_lt((40 * pace - 30) / 42 * 0.95, velocity(it).x, "trial %d", trial);
        assert_below(velocity(it).x, pace - 30.0 / 40 + 1e-3);
    }
}

Test(giving_way, a_pane_that_holds_stops_the_ball)
{
    start(WEIGHTLESS);
    spawn_pane(FIXED, 130);
    carom_id it = spawn(ball(0.15), AT(-1, 0, 0), .mass = 40, .velocity = {3, 0, 0});
    run(1);
    cr_assert_eq(count_events(CAROM_EVENT_BREAK), 0);
    assert_near(velocity(it).x, 0, 0.1);
}

Test(giving_way, a_machine_goes_through_in_one_piece)
{
    start(WEIGHTLESS);
    spawn_pane(FIXED, 10);
    carom_id head = spawn(ball(0.15), AT(-1, 0, 0), .mass = 10, .velocity = {8, 0, 0});
    carom_id tail = spawn(cube(0.2), AT(-1.5, 0, 0), .mass = 90, .velocity = {8, 0, 0});
    join(CAROM_JOINT_FIXED, XYZ(-1.25, 0, 0), XYZ(1, 0, 0), .a = head, .b = tail);
    run(0.5);
    assert_near(velocity(tail).x, 7.8, 0.2);
}

Test(giving_way, no_tick_after_a_shattering_has_more_energy_than_the_start)
{
    uint64_t seed = 5;
    for (int trial = 0; trial < 2 * SOLIDS; trial++) {
        start();
        spawn_floor();
        spawn(cube(0.4), AT(0.1, 0.2, 0), .mass = trial % 2 ? 0.5 : 50);
        spawn(solid_shape(trial / 2, 1), AT(0, 3, 0), .pose.rotation = random_rotation(&seed), .mass = 500,
              .restitution = trial % 3 * 0.45, .break_impulse = 100);
        double energy = carom_world_energy(world);
        during (2)
            assert_below(carom_world_energy(world), energy * 1.001);
        cr_assert_eq(count_events(CAROM_EVENT_BREAK), 1);
    }
}

Test(giving_way, pieces_of_a_body_with_its_own_balance_lie_where_it_lay_and_gain_no_energy)
{
    start(WEIGHTLESS);
    carom_part parts[] = {part_at(cube(1), XYZ(0, 0, 0)), part_at(ball(3), XYZ(0, 0, 0))};
    parts[1].own = CAROM_PART_SENSOR;
    parts[1].sensor = true;
    carom_id it = spawn(compound_of(parts, 2), .mass = 6, .inertia = {{9, 0, 0}, {0, 9, 0}, {0, 0, 9}},
                        .has_center_of_mass = true, .center_of_mass = {0.4, 0, 0}, .angular_velocity = {0, 2, 0},
                        .break_impulse = 1);
    cr_assert_eq(carom_body_shatter(world, it, NULL), CAROM_OK);
    assert_near(carom_world_energy(world), 9 * 2 * 2 / 2.0, 1e-3);
    Dvec3 moment = {0};
    for (carom_id piece = it + 1; piece <= it + 12; piece++) {
        assert_below(dvec3_largest(dvec3_abs(position(piece))), 0.5);
        moment = dvec3_add_scaled(moment, position(piece), state(piece).mass);
    }
    assert_at(moment, XYZ(0, 0, 0), 1e-3);
}
