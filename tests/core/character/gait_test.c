// How a walker gains and loses speed.
#include "core/scene.h"

RIGID_SUITE(gait);

#define spawn_walker(...)                                                                                              \
    spawn(capsule(0.3, 1.2), .motion = CAROM_MOTION_WALKER, .pose.position.y = 0.9, .mass = 80, __VA_ARGS__)
#define jump(id, speed) cr_assert_eq(carom_body_jump(world, id, speed, NULL), CAROM_OK)

Test(gait, takes_up_its_walk_at_its_acceleration_or_at_what_friction_gives)
{
    const double frictions[] = {2, 0.02};
    for (int icy = 0; icy < 2; icy++) {
        start();
        spawn_floor(.friction = frictions[icy]);
        carom_id it = spawn_walker(.acceleration = 3);
        run(0.2);
        set_body(it, CAROM_SET_WALK, .walk = {4, 0});
        run(1);
        assert_near(velocity(it).x, icy ? 0.1 * GRAVITY : 3, 0.01);
        run(4);
        assert_near(velocity(it).x, 4, 0.01);
    }
}

Test(gait, a_knock_dies_away_by_friction_and_adds_to_its_walk)
{
    for (int accelerates = 0; accelerates < 2; accelerates++) {
        start();
        spawn_floor();
        carom_id it = spawn_walker(.acceleration = 50 * accelerates, .walk = {0, accelerates ? 0 : 1});
        run(1);
        cr_assert_eq(carom_body_impulse(world, it, XYZ(80 * 5, 0, 0), NULL, NULL), CAROM_OK);
        run(2);
        assert_near(position(it).x, 25 / GRAVITY, 0.06);
        assert_near(position(it).z, accelerates ? 0 : 3, 0.03);
    }
}

Test(gait, a_heavy_body_knocks_it_along_as_it_would_a_crate)
{
    start();
    spawn_floor(.friction = 0);
    carom_id it = spawn_walker(), ram = spawn(cube(1.8), AT(-3, 0.9, 0), .mass = 240, .velocity = {4, 0, 0});
    run(2);
    assert_near(80 * velocity(it).x + 240 * velocity(ram).x, 960, 5);
    assert_near(velocity(it).x, 3, 0.3);
}

Test(gait, jumps_only_from_the_ground_and_steers_in_the_air_by_its_share)
{
    start();
    spawn_floor();
    carom_id it = spawn_walker(.acceleration = 4, .air_control = 0.5);
    run(0.2);
    jump(it, 5);
    set_body(it, CAROM_SET_WALK, .walk = {9, 0});
    run(0.25);
    jump(it, 5);
    assert_near(velocity(it).x, 0.5, 0.01);
    assert_near(highest(it, 1) - 0.9, 25 / (2 * GRAVITY), 0.02);
    cr_assert(state(it).grounded);
}

Test(gait, a_jump_from_a_moving_platform_lands_where_it_began)
{
    start();
    carom_id train = spawn(block(4, 1, 4), KINEMATIC, AT(0, -0.5, 0), .velocity = {10, 1, 0});
    carom_id it = spawn_walker(.velocity = {10, 1, 0});
    run(0.5);
    double before = position(it).x - position(train).x;
    jump(it, 4);
    run(2);
    assert_near(position(it).x - position(train).x, before, 0.02);
    cr_assert(state(it).grounded);
}

Test(gait, it_and_its_raft_keep_their_common_centre)
{
    const double masses[] = {40, 400};
    for (size_t i = 0; i < count_of(masses); i++) {
        start();
        spawn_floor(.friction = 0);
        carom_id raft = spawn(block(12, 0.2, 2), AT(0, 0.1, 0), .mass = masses[i]),
                 it = spawn_walker(.pose.position.y = 1.1);
        run(0.5);
        set_body(it, CAROM_SET_WALK, .walk = {1, 0});
        run(2);
        set_body(it, CAROM_SET_WALK, .walk = {0, 0});
        run(1);
        assert_near(position(it).x - position(raft).x, 2, 0.05);
        assert_near(80 * position(it).x + masses[i] * position(raft).x, 0, 1);
        assert_near(velocity(raft).x, 0, 0.01);
    }
}

// Even with all of both speeds turned upwards, it could rise only (v² + u²) / 2g.
Test(gait, a_jump_at_a_cliff_rises_no_higher_than_its_energy_allows)
{
    for (int degrees = 50; degrees < 90; degrees += 12) {
        start();
        spawn_floor();
        spawn_floor(.pose.rotation = turn(XYZ(0, 0, 1), degrees * PI / 180));
        carom_id it = spawn_walker(.pose.position.x = -2, .walk = {6, 0});
        run(1);
        jump(it, 5);
        assert_below(highest(it, 4) - 0.9, (36 + 25) / (2 * GRAVITY));
        assert_near(position(it).y, 0.9, 0.02);
    }
}

Test(gait, is_grounded_in_a_ditch_or_a_pit_and_jumps_out)
{
    for (int faces = 2; faces <= 4; faces++) {
        start();
        for (int i = 0; i < faces; i++)
            spawn_floor(.pose.rotation = turn(XYZ(cos(2 * PI * i / faces), 0, sin(2 * PI * i / faces)), 1.1));
        carom_id it = spawn_walker(.pose.position.y = 2);
        run(2);
        cr_assert(state(it).grounded, "between %d faces", faces);
        double height = position(it).y;
        jump(it, 4);
        assert_near(highest(it, 1) - height, 16 / (2 * GRAVITY), 0.03);
    }
}

Test(gait, rides_on_a_soft_body_that_moves)
{
    for (uint32_t modes = 0; modes <= 12; modes += 12) {
        start();
        spawn_floor(.friction = 0);
        carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SOLID);
        def.shape = block(3, 0.5, 3);
        def.pose.position = XYZ(0, 0.25, 0);
        def.velocity = XYZ(2, 0, 0);
        def.young = 1e6;
        def.modes = modes;
        cr_assert_neq(carom_soft_create(world, &def, NULL, NULL), 0);
        carom_id it = spawn_walker(.pose.position.y = 1.42, .walk = {0, 0.3});
        run(3);
        cr_assert(state(it).grounded);
        assert_near(velocity(it).x, 2, 0.1);
        assert_near(position(it).z, 0.9, 0.1);
        assert_below(1.2, position(it).y);
    }
}
