// Concave bodies in a world.
#include "core/collision/mesh/scenes.h"

static double lowest_point(const carom_shape *shape, Pose place)
{
    double lowest = DBL_MAX;
    for (size_t i = 0; i < shape->surface.vertex_count; i++)
        lowest = fmin(lowest, pose_apply(place, shape->surface.vertices[i]).y);
    return lowest;
}

// Each has its top at y = 0.
static void add_ground(carom_world *world, int kind)
{
    static const double heights[16] = {0};
    carom_cell tiles[400];
    for (int i = 0; i < 400; i++)
        tiles[i] = (carom_cell){i % 20 - 10, -1, i / 20 - 10};
    if (kind == 0)
        add_floor(world);
    else if (kind == 1)
        add_static(world, block_shape(20, 1, 20), (Dvec3){0, -0.5, 0});
    else if (kind == 2)
        add_static(world, exact_shape(grid_mesh(30, 30, on_floor), 1), (Dvec3){0});
    else if (kind == 3)
        add_static(world,
                   shape_from((carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 1, .filled = tiles, .filled_count = 400}),
                   (Dvec3){0});
    else
        add_static(world,
                   shape_from((carom_shape_def){CAROM_SHAPE_HEIGHTFIELD, .size = {20, 0, 20}, .heights = heights,
                                                .rows = 4, .columns = 4}),
                   (Dvec3){0});
}

enum { GROUNDS = 5 };

Test(concave_bodies, every_kind_of_mesh_falls_asleep_on_every_kind_of_ground)
{
    carom_shape *shapes[] = {ring_shape(), elbow_shape(0.3), exact_shape(grid_mesh(40, 20, on_blob), 0.5),
                             exact_shape(grid_mesh(10, 10, on_bowl), 0.4)};
    uint64_t seed = 1;
    for (int ground = 0; ground < GROUNDS; ground++) {
        for (size_t i = 0; i < count_of(shapes); i++) {
            carom_world *world = world_with(9.81, 0);
            add_ground(world, ground);
            carom_body_def def = body_at(carom_shape_retain(shapes[i]), (Dvec3){0.3, 2, 0.1});
            def.pose.rotation = any_rotation(&seed);
            def.angular_damping = 0.5;
            carom_id id = add(world, def);
            run(world, 1200);
            double skin = ground == 2 && i == 3 ? 0.005 : 0;
            cr_assert(state_of(world, id).asleep, "shape %zu on ground %d", i, ground);
            assert_near(lowest_point(shapes[i], state_of(world, id).pose), skin, 0.003);
            carom_world_destroy(world);
        }
    }
    for (size_t i = 0; i < count_of(shapes); i++)
        carom_shape_release(shapes[i]);
}

Test(concave_bodies, seams_do_not_trip_any_slider)
{
    for (int ground = 2; ground < GROUNDS; ground++) {
        for (int kind = 0; kind < CONVEX_SAMPLES + 2; kind++) {
            carom_world *world = world_with(9.81, 0);
            add_ground(world, ground);
            carom_shape *shape = kind < CONVEX_SAMPLES ? convex_sample(kind)
                                 : kind % 2            ? ring_shape()
                                                       : elbow_shape(0.3);
            carom_body_def def = body_at(shape, (Dvec3){-8, 0.4, -3});
            def.friction = 0;
            def.linear_damping = def.angular_damping = 0;
            def.lock = kind == 1 || kind == 4 ? CAROM_LOCK_RX | CAROM_LOCK_RY | CAROM_LOCK_RZ : 0;
            carom_id id = add(world, def);
            run(world, 120);
            def.velocity = (Dvec3){7, 0, 2};
            carom_body_set(world, id, CAROM_SET_VELOCITY, &def, NULL);
            run(world, 120);
            assert_near(dvec3_distance(state_of(world, id).velocity, def.velocity), 0, 0.01);
            assert_near(dvec3_length(state_of(world, id).angular_velocity), 0, 0.01);
            carom_world_destroy(world);
        }
    }
}

Test(concave_bodies, nothing_fast_passes_through_any_ground)
{
    uint64_t seed = 4;
    for (int kind = 0; kind < CONVEX_SAMPLES + 3; kind++) {
        carom_shape *shape = kind < CONVEX_SAMPLES ? convex_sample(kind)
                             : kind == 5           ? ring_shape()
                             : kind == 6           ? elbow_shape(0.1)
                                                   : exact_shape(grid_mesh(6, 6, on_bowl), 0.3);
        for (int ground = 0; ground < GROUNDS; ground++) {
            carom_world *world = world_with(9.81, 0);
            add_ground(world, ground);
            carom_body_def def = body_at(carom_shape_retain(shape), (Dvec3){0.3, 3, 0.1});
            def.pose.rotation = any_rotation(&seed);
            def.velocity.y = random_between(&seed, -200, -20);
            carom_id id = add(world, def);
            for (int tick = 0; tick < 6; tick++) {
                run(world, 1);
                Pose place = state_of(world, id).pose;
                Dvec3 center = pose_apply(place, shape->mass.center);
                cr_assert(center.y > 0 || fmax(fabs(center.x), fabs(center.z)) > 10, "shape %d on ground %d", kind,
                          ground);
            }
            carom_world_destroy(world);
        }
        carom_shape_release(shape);
    }
}

// A slab of n by 1 by m cubes with a notch, so that it is not convex.
static carom_shape *notched_slab(int length, int width, double cell)
{
    carom_cell cells[64];
    size_t count = 0;
    for (int i = 0; i < length * width; i++)
        if (i != 1)
            cells[count++] = (carom_cell){i % length - length / 2, 0, i / length - width / 2};
    return shape_from((carom_shape_def){CAROM_SHAPE_VOXELS, .cell = cell, .filled = cells, .filled_count = count});
}

Test(concave_bodies, coarse_meshes_stack_flush_and_crosswise)
{
    for (int crosswise = 0; crosswise < 2; crosswise++) {
        carom_world *world = world_with(9.81, 0);
        add_floor(world);
        carom_id top = 0;
        for (int level = 0; level < 6; level++) {
            carom_body_def def = body_at(notched_slab(8, 2, 0.25), (Dvec3){0, 0.25 * level, 0});
            def.pose.rotation = turn_about((Dvec3){0, 1, 0}, crosswise * level * 1.3);
            top = add(world, def);
        }
        run(world, 240);
        assert_near(dvec3_distance(state_of(world, top).pose.position, (Dvec3){0, 1.25, 0}), 0, 0.006);
        cr_assert(state_of(world, top).asleep);
        carom_world_destroy(world);
    }
}

Test(concave_bodies, linked_rings_hang_one_from_another_and_do_not_shake)
{
    carom_world *world = world_with(9.81, 0);
    carom_shape *ring = ring_shape();
    carom_id last = 0;
    for (int i = 0; i < 5; i++) {
        carom_body_def def = body_at(carom_shape_retain(ring), (Dvec3){0, -0.7 * i, 0});
        def.pose.rotation = turn_about(i % 2 ? (Dvec3){0, 0, 1} : (Dvec3){1, 0, 0}, PI / 2);
        def.motion = i ? CAROM_MOTION_DYNAMIC : CAROM_MOTION_STATIC;
        def.velocity.x = 0.01 * i;
        def.density = i == 4 ? 3000 : 1000;
        last = add(world, def);
    }
    run(world, 600);
    for (carom_id id = 2; id <= last; id++)
        cr_assert_lt(dvec3_length(state_of(world, id).velocity), 0.2);
    assert_near(state_of(world, last).pose.position.y, -4 * 2 * (0.5 - 0.125), 0.02);
    carom_shape_release(ring);
    carom_world_destroy(world);
}

Test(concave_bodies, bowls_nest_and_hold_a_ball)
{
    carom_world *world = world_with(9.81, 0);
    add_floor(world);
    carom_id bowl = 0;
    for (int i = 0; i < 3; i++)
        bowl = add(world, body_at(exact_shape(grid_mesh(8, 8, on_bowl), 1 - 0.2 * i), (Dvec3){0, 0.1 + 0.3 * i, 0}));
    carom_id ball = add(world, body_at(ball_shape(0.1), (Dvec3){0, 1.5, 0}));
    run(world, 240);
    assert_near(state_of(world, bowl).pose.position.y, 0.01, 0.003);
    assert_near(state_of(world, ball).pose.position.y, 0.11, 0.003);
    carom_world_destroy(world);
}

Test(concave_bodies, whatever_starts_under_terrain_comes_up_gently)
{
    carom_shape_def land = carom_shape_defaults(CAROM_SHAPE_HEIGHTFIELD);
    land.size = (Dvec3){40, 0, 40};
    land.noise.resolution = 33;
    carom_world *world = world_with(9.81, 0);
    add_static(world, shape_from(land), (Dvec3){0});
    for (int kind = 0; kind < CONVEX_SAMPLES + 2; kind++)
        add(world, body_at(kind < CONVEX_SAMPLES ? convex_sample(kind)
                           : kind % 2            ? ring_shape()
                                                 : elbow_shape(0.3),
                           (Dvec3){3 * kind - 9, -3, 0}));
    for (int tick = 0; tick < 240; tick++) {
        run(world, 1);
        for (carom_id id = 2; id < 2 + CONVEX_SAMPLES + 2; id++)
            cr_assert_lt(dvec3_length(state_of(world, id).velocity), 4);
    }
    for (carom_id id = 2; id < 2 + CONVEX_SAMPLES + 2; id++)
        cr_assert_gt(state_of(world, id).pose.position.y, -1.3);
    carom_world_destroy(world);
}

Test(concave_bodies, meshes_that_start_inside_each_other_part_gently)
{
    carom_shape *shapes[] = {exact_shape(grid_mesh(40, 20, on_blob), 0.8), elbow_shape(0.7),
                             exact_shape(grid_mesh(40, 20, on_blob), 0.15), elbow_shape(0.12)};
    uint64_t seed = 9;
    for (int trial = 0; trial < 32; trial++) {
        carom_world *world = world_with(0, 0);
        carom_shape *host = shapes[trial % 2], *guest = shapes[trial / 2 % 4];
        add_static(world, carom_shape_retain(host), dvec3_negate(host->mass.center));
        carom_body_def def = body_at(carom_shape_retain(guest), dvec3_scale(any_direction(&seed), 0.15));
        def.pose.rotation = any_rotation(&seed);
        carom_id id = add(world, def);
        for (int tick = 0; tick < 240; tick++) {
            run(world, 1);
            cr_assert_lt(dvec3_length(state_of(world, id).velocity), 4, "trial %d", trial);
        }
        Pose end = state_of(world, id).pose;
        CollideScratch scratch = {0};
        ShapePair pair = {host, guest, quat_identity(), narrow_rotation(end.rotation),
                          .offset = pose_apply(end, guest->mass.center)};
        cr_assert_gt(collide_shapes(&pair, 0, NULL, &scratch), -0.01f, "trial %d", trial);
        collide_scratch_free(&scratch);
        carom_world_destroy(world);
    }
    for (size_t i = 0; i < count_of(shapes); i++)
        carom_shape_release(shapes[i]);
}

enum { HEAP = 15 };

// Returns the most tests in a tick.
static uint64_t drop_heap(carom_world *world, carom_jobs *jobs)
{
    carom_shape *shapes[] = {ring_shape(), elbow_shape(0.3), block_shape(0.4, 0.4, 0.4)};
    uint64_t seed = 2, most = 0;
    add_ground(world, 2);
    for (int i = 0; i < HEAP; i++) {
        carom_body_def def = body_at(carom_shape_retain(shapes[i % 3]), (Dvec3){i % 2 * 0.9, 1 + 0.7 * i, i % 4 * 0.1});
        def.pose.rotation = any_rotation(&seed);
        add(world, def);
    }
    for (int tick = 0; tick < 180; tick++) {
        carom_world_step(world, jobs);
        most = carom_world_stats(world).volume_tests > most ? carom_world_stats(world).volume_tests : most;
    }
    for (size_t i = 0; i < count_of(shapes); i++)
        carom_shape_release(shapes[i]);
    return most;
}

Test(concave_bodies, a_budget_is_kept_on_any_number_of_threads_and_nothing_falls_through)
{
    carom_jobs *jobs = carom_jobs_create(3, NULL);
    carom_world *unlimited = world_with(9.81, 0);
    uint64_t wanted = drop_heap(unlimited, NULL);
    for (uint64_t budget = wanted / 2; budget > wanted / 40; budget /= 3) {
        carom_world *alone = world_with(9.81, budget), *shared = world_with(9.81, budget);
        cr_assert_leq(drop_heap(alone, NULL), budget);
        cr_assert_leq(drop_heap(shared, jobs), budget);
        cr_assert_eq(carom_world_hash(alone), carom_world_hash(shared));
        for (carom_id id = 2; id < 2 + HEAP; id++) {
            Dvec3 place = state_of(alone, id).pose.position;
            cr_assert(place.y > -0.1 || fmax(fabs(place.x), fabs(place.z)) > 10, "body %u on a budget of %lu", id,
                      (unsigned long)budget);
        }
        carom_world_destroy(alone);
        carom_world_destroy(shared);
    }
    carom_world_destroy(unlimited);
    carom_jobs_destroy(jobs);
}
