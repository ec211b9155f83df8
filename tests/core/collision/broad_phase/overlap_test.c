// Bodies that all overlap cost in proportion to their number, not to its square.
#include "core/scene.h"

RIGID_SUITE(overlap);

enum { SIDE = 12, COUNT = SIDE * SIDE * SIDE };

static carom_id spawn_lattice(carom_body_def def, double spacing)
{
    carom_id first = carom_world_definition(world).next_id;
    for (int i = 0; i < COUNT; i++) {
        int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        def.pose.position = XYZ(spacing * x, 5 + spacing * y, spacing * z);
        spawn_from(def);
    }
    return first;
}

// All the pairs would be 1.5 million, found from both ends.
static void assert_bounded_steps(void)
{
    for (int tick = 0; tick < 3; tick++) {
        step();
        assert_below((double)carom_world_stats(world).box_overlaps, COUNT * COUNT / 5.0);
        assert_below((double)carom_world_stats(world).contacts, COUNT * COUNT / 16.0);
    }
}

Test(overlap, cubes_in_one_spot)
{
    start();
    spawn_lattice(BODY(.shape = cube(1)), 0.01);
    assert_bounded_steps();
    assert_below((double)carom_world_stats(world).contacts, 16 * COUNT);
}

Test(overlap, cubes_that_are_half_inside_each_other)
{
    start();
    spawn_lattice(BODY(.shape = cube(1)), 0.5);
    step();
    assert_below((double)carom_world_stats(world).contacts, 24 * COUNT);
}

Test(overlap, bodies_that_pass_through_each_other)
{
    start();
    spawn_lattice(BODY(.shape = cube(1), .group = 2, .mask = 1, .velocity = {300, 0, 0}), 0.01);
    assert_bounded_steps();
}

Test(overlap, thin_rods_whose_boxes_all_overlap)
{
    start();
    spawn_lattice(BODY(.shape = capsule(0.01, 8), .pose.rotation = turn(XYZ(1, 0, 1), 1)), 0.1);
    assert_bounded_steps();
}

Test(overlap, a_heap_inside_a_heap_of_static_bodies)
{
    start();
    spawn_lattice(BODY(.shape = ball(1), STATIC), 0.01);
    spawn_lattice(BODY(.shape = ball(1)), 0.01);
    for (int tick = 0; tick < 3; tick++) {
        step();
        assert_below((double)carom_world_stats(world).box_overlaps, COUNT * COUNT / 3.0);
        assert_below((double)carom_world_stats(world).contacts, COUNT * COUNT / 10.0);
    }
}

Test(overlap, a_heap_spreads_and_stays_on_a_kinematic_floor)
{
    start();
    spawn(block(200, 1, 200), KINEMATIC, AT(0, 4.3, 0));
    carom_id first = spawn_lattice(BODY(.shape = ball(0.1)), 0.001);
    run(5);
    for (carom_id id = first; id < first + COUNT; id++) {
        assert_below(4.85, position(id).y);
        cr_assert_eq(carom_world_overlap(world, ball(0.02), state(id).pose, NULL, NULL, 0), 1);
    }
}

Test(overlap, a_shot_that_is_launched_within_a_tick_stops_in_a_heap)
{
    start(WEIGHTLESS);
    spawn_lattice(BODY(.shape = cube(1)), 0.01);
    carom_id shot = spawn(ball(0.05), AT(-2, 5, 0), .mass = 1);
    spawn(ball(0.05), AT(-2.5, 5, 0), .mass = 1, .restitution = 1, .velocity = {600, 0, 0});
    step();
    assert_below(position(shot).x, 0);
}

static size_t snapshot_size(void)
{
    size_t size;
    carom_snapshot *snapshot = carom_snapshot_create(world);
    const void *image = carom_snapshot_image(snapshot, &size);
    cr_assert_eq(carom_world_restore_image(world, image, size, NULL), CAROM_OK, "the state is not valid");
    carom_snapshot_destroy(snapshot);
    return size;
}

Test(overlap, the_contacts_of_a_flood_are_given_back_when_it_goes)
{
    start(.sleep = false);
    spawn_floor();
    carom_id top = 0;
    for (int i = 0; i < 5; i++)
        top = spawn(cube(1), AT(-20, 0.5 + i, 0));
    run(0.5);
    carom_id first = spawn_lattice(BODY(.shape = cube(1)), 0.9);
    step();
    size_t flooded = snapshot_size();
    for (carom_id id = first; id < first + COUNT; id++)
        carom_world_remove(world, id);
    step();
    assert_below((double)snapshot_size(), (double)flooded / 4);
    cr_assert_eq(carom_world_stats(world).contacts, 5);
    during (1)
        assert_below(speed(top), 0.01);
}
