// What a program that embeds the core gets wrong, or does at an awkward moment.
#include "core/scene.h"

RIGID_SUITE(wrong_use);

static carom_error error;

#define expect_refused(call, at)                                                                                       \
    cr_expect(!(call) && error.code == CAROM_ERROR_INVALID && strcmp(error.path, at) == 0, "%s: %s", error.path,       \
              error.message)

static carom_shape *try_shape(carom_shape_def def)
{
    return carom_shape_create(&def, &error);
}

static carom_soft_def short_rope(void)
{
    carom_soft_def rope = carom_soft_defaults(CAROM_SOFT_ROPE);
    rope.to.x = 1;
    return rope;
}

Test(wrong_use, a_list_that_is_null_but_has_a_count_is_named)
{
    start();
    carom_field field = carom_field_defaults(CAROM_FIELD_UNION);
    field.of_count = 2;
    expect_refused(try_shape((carom_shape_def){CAROM_SHAPE_IMPLICIT, .field = &field}), "field.of");
    expect_refused(try_shape((carom_shape_def){CAROM_SHAPE_HULL, .point_count = 4}), "points");
    expect_refused(try_shape((carom_shape_def){CAROM_SHAPE_COMPOUND, .part_count = 1}), "parts");
    expect_refused(try_shape((carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 1, .filled_count = 1}), "filled");
    expect_refused(try_shape((carom_shape_def){CAROM_SHAPE_HEIGHTFIELD, .size = {1, 0, 1}, .rows = 2}), "heights");
    expect_refused(carom_mesh_create(&(carom_surface){NULL, 3, &(carom_triangle){{0, 1, 2}}, 1}, &error), "vertices");
    expect_refused(carom_body_create(world, &BODY(.shape = cube(1), KINEMATIC, .path_count = 1), &error), "path");

    carom_soft_def rope = short_rope(), springs = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    rope.pin_count = springs.point_count = springs.spring_count = 1;
    springs.points = &rope.to;
    expect_refused(carom_soft_create(world, &rope, NULL, &error), "pins");
    expect_refused(carom_soft_create(world, &springs, NULL, &error), "springs");
}

Test(wrong_use, what_a_failed_create_leaves_may_be_passed_on)
{
    start();
    spawn_floor();
    expect_refused(carom_tree_create(NULL, CAROM_TREE_OBB, 0, &error), "mesh");
    cr_expect_eq(carom_world_overlap(world, NULL, pose_identity(), NULL, NULL, 0), 0);
    cr_expect_not(carom_world_sweep(world, NULL, pose_identity(), pose_identity(), NULL, NULL));
}

Test(wrong_use, a_query_needs_no_hit_to_fill_in)
{
    start();
    spawn_floor();
    carom_filter all = carom_filter_defaults();
    cr_expect(carom_world_raycast(world, XYZ(0, 1, 0), XYZ(0, -1, 0), 2, &all, NULL));
    cr_expect(carom_world_sweep(world, ball(1), (Pose){{0, 5, 0}, dquat_identity()}, pose_identity(), &all, NULL));
}

Test(wrong_use, a_bad_gravity_or_wind_is_named_and_changes_nothing)
{
    start();
    uint64_t hash = carom_world_hash(world);
    expect_refused(carom_world_set_gravity(world, XYZ(0, NAN, 0), &error) == CAROM_OK, "gravity");
    expect_refused(carom_world_set_wind(world, XYZ(INFINITY, 0, 0), &error) == CAROM_OK, "wind");
    cr_expect_eq(carom_world_hash(world), hash);
}

Test(wrong_use, a_model_of_another_type_is_refused)
{
    start();
    carom_soft_def rope = short_rope(), cloth = carom_soft_defaults(CAROM_SOFT_CLOTH);
    carom_soft_model *model = carom_soft_model_create(&rope, NULL);
    expect_refused(carom_soft_create(world, &cloth, model, &error), "type");
    carom_soft_model_release(model);
}

// Its points then lie in the very array that must make way for the copy.
Test(wrong_use, a_soft_body_may_be_copied_from_its_own_definition)
{
    start();
    carom_soft_def def = short_rope();
    def.id = 9;
    cr_assert(carom_soft_create(world, &def, NULL, NULL));
    carom_soft_definition(world, 9, &def);
    def.id = 1;
    carom_soft_state copy;
    cr_assert_eq(carom_soft_get(world, carom_soft_create(world, &def, NULL, NULL), &copy), CAROM_OK);
    assert_at(copy.surface.vertices[def.segments], XYZ(1, 0, 0), 0);
}

static void fill_a_sensor(void)
{
    start(WEIGHTLESS);
    spawn(cube(100), STATIC, .sensor = true);
    for (int i = 0; i < 20; i++)
        spawn(ball(0.5), AT(2 * i, 0, 0));
    step();
}

// Each removal makes an event of its own, for the next step to tell.
Test(wrong_use, bodies_may_be_removed_while_the_events_are_read)
{
    fill_a_sensor();
    size_t count, count_after;
    const carom_event *entries = carom_world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(carom_world_remove(world, entries[i].b), CAROM_OK);
        cr_assert_eq(carom_world_events(world, &count_after), entries);
    }
    step();
    cr_assert(count_after == 20 && count_events(CAROM_EVENT_EXIT) == 20);
}

Test(wrong_use, a_snapshot_taken_after_an_edit_keeps_its_events)
{
    fill_a_sensor();
    carom_world_remove(world, 2);
    carom_snapshot *edited = carom_snapshot_create(world);
    carom_world_restore(world, edited);
    carom_snapshot_destroy(edited);
    step();
    cr_assert_eq(count_events(CAROM_EVENT_EXIT), 1);
}
