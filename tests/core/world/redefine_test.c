// Changing bodies, joints and the world's settings in place.
#include "core/scene.h"

RIGID_SUITE(redefine);

static carom_body_def definition(carom_id id)
{
    carom_body_def def;
    cr_assert_eq(carom_body_definition(world, id, &def), CAROM_OK);
    return def;
}

#define change(id, member, value)                                                                                      \
    do {                                                                                                               \
        carom_body_def changed = definition(id);                                                                       \
        changed.member = (value);                                                                                      \
        cr_assert_eq(carom_body_redefine(world, &changed, NULL), CAROM_OK);                                            \
    } while (0)

Test(redefine, a_box_in_a_stack_changes_its_mass_without_a_jolt_or_an_event)
{
    start();
    carom_world_report_contacts(world, true);
    spawn_floor();
    spawn(cube(1), AT(0, 0.5, 0));
    carom_id top = spawn(cube(1), AT(0, 1.5, 0));
    run(2);
    events.count = 0;
    change(top, mass, 10);
    assert_below(highest(top, 2), 1.502);
    assert_near(state(top).mass, 10, 1e-9);
    cr_assert_eq(events.count, 0);
}

Test(redefine, a_sleeper_slides_off_a_slope_that_turns_to_ice)
{
    start(.gravity = {2, -GRAVITY, 0});
    carom_id floor = spawn_floor(), it = spawn(cube(1), AT(0, 0.5, 0));
    run(2);
    cr_assert(state(it).asleep);
    change(floor, friction, 0);
    run(1);
    assert_near(velocity(it).x, 2, 0.01);
}

Test(redefine, a_sleeper_falls_through_a_floor_that_stops_meeting_it_and_lands_when_it_does_again)
{
    for (int by_sensor = 0; by_sensor < 2; by_sensor++) {
        start();
        carom_id floor = spawn(block(9, 1, 9), STATIC, AT(0, -0.5, 0)), it = spawn(cube(1), AT(0, 0.5, 0));
        run(2);
        carom_body_def solid = definition(floor), open = solid;
        open.sensor = by_sensor;
        open.mask = by_sensor ? solid.mask : 0;
        cr_assert_eq(carom_body_redefine(world, &open, NULL), CAROM_OK);
        run(0.1);
        assert_near(velocity(it).y, -0.1 * GRAVITY, 1e-3);
        cr_assert_eq(carom_body_redefine(world, &solid, NULL), CAROM_OK);
        run(2);
        assert_near(position(it).y, 0.5, 0.002);
        cr_assert(count_events(CAROM_EVENT_ENTER) == (uint32_t)by_sensor &&
                  count_events(CAROM_EVENT_EXIT) == (uint32_t)by_sensor);
    }
}

Test(redefine, a_body_goes_from_any_motion_to_any_other)
{
    for (int trial = 0; trial < 16; trial++) {
        carom_motion from = trial / 4, to = trial % 4;
        start();
        spawn_floor();
        carom_id it = spawn(cube(1), AT(0, 0.5, 0), .motion = from), load = spawn(cube(0.5), AT(0, 1.25, 0));
        run(1);
        change(it, motion, to);
        run(1);
        assert_near(position(load).y, 1.25, 0.003);
        carom_world_remove(world, load);
        set_body(it, CAROM_SET_POSITION, AT(0, 2, 0));
        run(2);
        assert_near(position(it).y, to == CAROM_MOTION_STATIC || to == CAROM_MOTION_KINEMATIC ? 2 : 0.5, 0.003);
    }
}

// A rod that hangs from its end swings with the period 2π √(2 L / 3 g).
Test(redefine, a_joint_stays_where_it_is_on_a_body_whose_shape_and_centre_change)
{
    start(.sleep = false);
    carom_id it = spawn(ball(0.1), .pose.rotation = turn(XYZ(0, 0, 1), 0.1));
    join(CAROM_JOINT_HINGE, XYZ(0, 0, 0), XYZ(0, 0, 1), .a = it);
    step();
    change(it, shape, compound_of((carom_part[]){part_at(block(0.02, 1, 0.02), XYZ(0, -0.5, 0))}, 1));
    run(3 * PI * sqrt(2 / (3 * GRAVITY)));
    assert_at(position(it), XYZ(0, 0, 0), 0.002);
    assert_near(angle_between(rotation(it), turn(XYZ(0, 0, 1), -0.1)), 0, 0.005);
}

Test(redefine, a_refused_definition_changes_nothing)
{
    start();
    carom_id it = spawn(cube(1));
    uint64_t hash = carom_world_hash(world);
    carom_body_def def = definition(it);
    def.friction = 2;
    def.shape = plane();
    carom_error error;
    cr_assert_eq(carom_body_redefine(world, &def, &error), CAROM_ERROR_INVALID);
    cr_assert_str_eq(error.path, "motion");
    cr_assert_eq(carom_world_hash(world), hash);
}

Test(redefine, a_joint_takes_another_type_and_keeps_its_id)
{
    start();
    carom_id it = spawn(block(1, 0.1, 0.1), AT(0.5, 0, 0));
    carom_id joint = join(CAROM_JOINT_FIXED, XYZ(0, 0, 0), XYZ(0, 0, 1), .a = it);
    run(2);
    carom_joint_def def;
    cr_assert_eq(carom_joint_definition(world, joint, &def), CAROM_OK);
    def.type = CAROM_JOINT_HINGE;
    cr_assert_eq(carom_joint_redefine(world, &def, NULL), CAROM_OK);
    double lowest = 0;
    during (1)
        lowest = mind(lowest, position(it).y);
    assert_near(lowest, -0.5, 0.003);
    cr_assert_eq(carom_world_kind(world, joint), CAROM_KIND_JOINT);
}

Test(redefine, a_teleported_pendulum_takes_its_pivot_along_and_swings_on)
{
    Dvec3 ends[2];
    const Pose move = {{30, 5, 0}, turn(XYZ(0, 1, 0), 1)};
    for (int moved = 0; moved < 2; moved++) {
        start();
        carom_id upper = spawn(ball(0.1), AT(0.3, -1, 0)), lower = spawn(ball(0.1), AT(0.6, -2, 0));
        join(CAROM_JOINT_BALL, XYZ(0, 0, 0), XYZ(1, 0, 0), .a = upper);
        join(CAROM_JOINT_BALL, position(upper), XYZ(1, 0, 0), .a = lower, .b = upper);
        run(0.5);
        if (moved)
            set_body(lower, CAROM_SET_POSITION | CAROM_SET_ROTATION | CAROM_SET_CONNECTED,
                     .pose = pose_multiply(move, state(lower).pose));
        run(1);
        ends[moved] = position(upper);
    }
    assert_at(ends[1], pose_apply(move, ends[0]), 0.002);
}

Test(redefine, time_runs_on_evenly_through_a_change_of_rate)
{
    start();
    const carom_path_key keys[] = {{0, {{0, 0, 0}, {0, 0, 0, 1}}}, {10, {{10, 0, 0}, {0, 0, 0, 1}}}};
    carom_id lift = spawn(cube(1), KINEMATIC, .path = keys, .path_count = 2), stone = spawn(ball(0.1), AT(0, 0, 9));
    run(1);
    carom_world_def def = carom_world_definition(world);
    def.rate = 200;
    cr_assert_eq(carom_world_configure(world, &def, NULL), CAROM_OK);
    run(2);
    assert_near(position(lift).x, 3, 1e-4);
    assert_near(velocity(stone).y, -3 * GRAVITY, 1e-2);
}
