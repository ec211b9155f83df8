// Bodies that are led: along a path, or by a grab.
#include "core/scene.h"

RIGID_SUITE(steering);

static const carom_path_key there_and_back[] = {
    {0, {{0, 0, 0}, {0, 0, 0, 1}}}, {1, {{2, 0, 0}, {0, 0, 0, 1}}}, {2, {{0, 0, 0}, {0, 0, 0, 1}}}};

Test(steering, a_path_holds_its_last_key_or_loops_without_drift)
{
    start();
    carom_id once = spawn(cube(1), KINEMATIC, .path = there_and_back, .path_count = 2);
    carom_id closed = spawn(cube(1), KINEMATIC, .path = there_and_back, .path_count = 3, .path_loop = true);
    carom_id open = spawn(cube(1), KINEMATIC, .path = there_and_back, .path_count = 2, .path_loop = true);
    run(101.25);
    assert_at(position(once), XYZ(2, 0, 0), 1e-5);
    assert_near(speed(once), 0, 0);
    assert_at(position(closed), XYZ(1.5, 0, 0), 1e-5);
    assert_at(velocity(closed), XYZ(-2, 0, 0), 1e-3);
    assert_at(position(open), XYZ(0.5, 0, 0), 1e-5);
}

Test(steering, two_keys_are_joined_by_a_screw)
{
    const carom_path_key keys[] = {{0, {{2, 0, 0}, {0, 0, 0, 1}}}, {2, {{0, 3, -2}, turn(XYZ(0, 1, 0), PI / 2)}}};
    carom_part off_centre = part_at(cube(1), XYZ(1, 2, 3));
    start();
    carom_id it = spawn(compound_of(&off_centre, 1), KINEMATIC, .path = keys, .path_count = 2);
    run(0.5);
    assert_at(position(it), XYZ(2 * cos(PI / 8), 0.75, -2 * sin(PI / 8)), 1e-4);
    assert_below(angle_between(rotation(it), turn(XYZ(0, 1, 0), PI / 8)), 1e-4);
}

Test(steering, a_grab_brings_its_point_to_the_target_whatever_the_mass)
{
    for (int heavy = 0; heavy < 2; heavy++) {
        start();
        spawn_floor();
        carom_id it = spawn(cube(1), AT(0, 0.5, 0), .mass = heavy ? 1e5 : 1e-3);
        run(1);
        carom_world_grab(world, 7, it, XYZ(0.1, 0.9, 0), NULL);
        carom_world_drag(world, 7, XYZ(3, 4, 0), NULL);
        run(4);
        assert_at(pose_apply(state(it).pose, XYZ(0.1, 0.4, 0)), XYZ(3, 4, 0), 0.03);
        carom_world_let_go(world, 7);
        run(3);
        assert_near(position(it).y, 0.5, 0.01);
    }
}

Test(steering, a_grab_cannot_pull_a_body_through_a_wall)
{
    start();
    spawn(block(0.02, 99, 99), STATIC, AT(2, 0, 0));
    carom_id it = spawn(cube(0.5), AT(0, 0, 0));
    carom_world_grab(world, 7, it, XYZ(0, 0, 0), NULL);
    carom_world_drag(world, 7, XYZ(500, 0, 0), NULL);
    during (2)
        assert_below(position(it).x, 1.8);
    assert_near(position(it).x, 1.74, 0.02);
}
