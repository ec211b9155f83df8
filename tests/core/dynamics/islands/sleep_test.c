#include "core/scene.h"

RIGID_SUITE(sleep);

static carom_id shelf, load;

// Two cubes, asleep on a shelf 2 m up. The upper one is the load, at a height of 2.85.
static void start_asleep(carom_body_def its_shelf, const carom_joint_def *holder)
{
    start();
    spawn_floor();
    its_shelf.shape = block(2, 0.2, 2);
    its_shelf.pose.position.y = 2;
    shelf = spawn_from(its_shelf);
    if (holder) {
        carom_joint_def joint = *holder;
        joint.a = shelf;
        join_from(joint, XYZ(0, 2, 0), XYZ(0, 2, 0), XYZ(0, 1, 0));
    }
    spawn(cube(0.5), AT(0, 2.35, 0));
    load = spawn(cube(0.5), AT(0, 2.85, 0));
    run(2);
    cr_assert(state(load).asleep);
}

Test(sleep, sleepers_fall_when_their_support_is_removed_or_moved)
{
    for (int trial = 0; trial < 4; trial++) {
        start_asleep(BODY(.motion = trial & 1 ? CAROM_MOTION_STATIC : CAROM_MOTION_KINEMATIC), NULL);
        if (trial & 2)
            carom_world_remove(world, shelf);
        else
            set_body(shelf, CAROM_SET_POSITION, AT(9, 2, 0));
        run(2);
        assert_near(position(load).y, 0.75, 0.02);
    }
}

Test(sleep, sleepers_follow_a_support_that_is_driven_however_slowly)
{
    start_asleep(BODY(KINEMATIC), NULL);
    set_body(shelf, CAROM_SET_VELOCITY, .velocity = {0, -0.005, 0});
    run(10);
    assert_near(position(load).y, 2.8, 0.005);

    start_asleep(BODY(.mass = 200), &JOINT(CAROM_JOINT_SLIDER, .id = 50, .motor = {.speed = 0, .max_force = 1e6}));
    carom_joint_set(world, 50, &(carom_motor){.speed = 0.005, .max_force = 1e6}, NULL, NULL);
    run(10);
    assert_near(position(load).y, 2.9, 0.005);
}

Test(sleep, sleepers_wake_when_a_path_begins)
{
    const carom_path_key keys[] = {{3, {{0, 2, 0}, {0, 0, 0, 1}}}, {5, {{0, 1, 0}, {0, 0, 0, 1}}}};
    start_asleep(BODY(KINEMATIC, .path = keys, .path_count = 2), NULL);
    run(4);
    assert_near(position(load).y, 1.85, 0.01);
}

Test(sleep, sleepers_fall_when_the_joint_that_holds_them_goes)
{
    start_asleep(BODY(.mass = 200), &JOINT(CAROM_JOINT_FIXED, .id = 50));
    carom_world_remove(world, 50);
    run(0.5);
    assert_near(velocity(load).y, -GRAVITY / 2, 0.02);
}

Test(sleep, sleepers_feel_a_change_of_gravity)
{
    start_asleep(BODY(STATIC), NULL);
    carom_world_set_gravity(world, XYZ(0, 4, 0), NULL);
    run(1);
    assert_near(position(load).y, 4.85, 0.05);
}

Test(sleep, sleepers_make_way_for_what_is_put_among_them)
{
    for (int kinematic = 0; kinematic < 2; kinematic++) {
        start_asleep(BODY(STATIC), NULL);
        carom_id intruder =
            spawn(cube(1), AT(9, 9, 9), .motion = kinematic ? CAROM_MOTION_KINEMATIC : CAROM_MOTION_STATIC);
        run(1);
        set_body(intruder, CAROM_SET_POSITION, AT(0.6, 2.7, 0));
        run(1);
        assert_below(position(load).x, -0.14);
    }
}

Test(sleep, what_is_slow_but_gathering_speed_stays_awake)
{
    start(.gravity = {0.014, -GRAVITY, 0});
    spawn_floor();
    carom_id roller = spawn(ball(0.5), AT(0, 0.5, 0));
    run(10);
    assert_near(position(roller).x, 0.5, 0.02);

    start(WEIGHTLESS);
    carom_id pushed = spawn(cube(1), .force = {0.1, 0, 0});
    run(20);
    assert_near(position(pushed).x, 0.02, 0.001);
}

Test(sleep, a_pole_just_past_its_balance_falls)
{
    start();
    spawn_floor();
    carom_id pole = spawn(block(0.1, 2, 0.1), AT(0, 1.002, 0), .pose.rotation = turn(XYZ(0, 0, 1), atan(0.05) + 5e-4));
    run(8);
    assert_near(position(pole).y, 0.05, 0.01);
}

Test(sleep, nothing_sleeps_in_a_world_that_forbids_it)
{
    start(.sleep = false);
    spawn_floor();
    carom_id it = spawn(cube(1), AT(0, 0.5, 0));
    run(3);
    cr_assert_not(state(it).asleep);
}
