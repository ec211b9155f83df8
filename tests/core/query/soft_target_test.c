#include "core/geometry/sample_meshes.h"
#include "core/scene.h"

RIGID_SUITE(soft_target);

static carom_id add_soft(carom_soft_def def)
{
    carom_error error = {0};
    carom_id id = carom_soft_create(world, &def, NULL, &error);
    cr_assert(id, "%s %s", error.path, error.message);
    return id;
}

// 2 m square, about the y axis.
static carom_id add_cloth(double height, uint32_t resolution)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_CLOTH);
    def.origin = XYZ(-1, height, -1);
    def.u = XYZ(2, 0, 0);
    def.v = XYZ(0, 0, 2);
    def.resolution[0] = def.resolution[1] = resolution;
    return add_soft(def);
}

static carom_id add_rope(Dvec3 from, Dvec3 to, uint32_t segments)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_ROPE);
    def.from = from;
    def.to = to;
    def.segments = segments;
    def.radius = 0.05;
    return add_soft(def);
}

static carom_id add_jelly(Dvec3 center, uint32_t modes)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SOLID);
    def.shape = cube(1);
    def.pose.position = center;
    def.modes = modes;
    return add_soft(def);
}

static carom_hit ray_down(Dvec3 origin, const carom_filter *filter)
{
    carom_hit hit = {0};
    carom_world_raycast(world, origin, XYZ(0, -1, 0), 100, filter, &hit);
    return hit;
}

static size_t soft_overlaps_at(const carom_shape *shape, Dvec3 place)
{
    size_t count;
    cr_assert_eq(carom_world_overlap_soft(world, shape, (Pose){place, dquat_identity()}, NULL, NULL, 0, &count, NULL),
                 CAROM_OK);
    return count;
}

Test(soft_target, a_ray_meets_every_kind_at_its_surface)
{
    start(WEIGHTLESS);
    carom_id ids[] = {add_rope(XYZ(-1, 8, 0), XYZ(1, 8, 0), 4), add_cloth(6, 5), add_jelly(XYZ(0, 4, 0), 0),
                      add_jelly(XYZ(0, 2, 0), 8), spawn_floor()};
    double heights[] = {8.05, 6, 4.5, 2.5, 0};
    carom_hit hits[5];
    size_t count;
    carom_world_raycast_all(world, XYZ(0.3, 10, 0), XYZ(0, -1, 0), 100, NULL, hits, 5, &count, NULL);
    cr_assert_eq(count, 5);
    for (int i = 0; i < 5; i++) {
        cr_assert_eq(hits[i].body, ids[i]);
        assert_at(hits[i].point, XYZ(0.3, heights[i], 0), 1e-4);
        assert_at(hits[i].normal, XYZ(0, 1, 0), 1e-4);
    }
    cr_assert(hits[0].vertex == 3 && hits[1].vertex == 13 && hits[4].vertex == CAROM_NO_INDEX);
    cr_assert_eq(ray_down(XYZ(0.3, 10, 0.06), NULL).body, ids[1], "it passes the rope");
    cr_assert_eq(ray_down(XYZ(0.3, 4, 0), NULL).body, ids[3], "it starts inside the first solid");

    carom_hit from_below;
    cr_assert(carom_world_raycast(world, XYZ(0.9, 1, 0.9), XYZ(0, 1, 0), 9, NULL, &from_below));
    assert_at(from_below.normal, XYZ(0, -1, 0), 1e-6);

    cr_assert_eq(ray_down(XYZ(0, 10, 0), &(carom_filter){1, ids, .ignore_count = 2}).body, ids[2]);
    cr_assert_eq(ray_down(XYZ(0, 10, 0), &(carom_filter){1, .rigid_only = true}).body, ids[4]);
    cr_assert_eq(ray_down(XYZ(0, 10, 0), &(carom_filter){.mask = 2}).body, 0);
}

Test(soft_target, rays_follow_a_falling_cloth_through_snapshots_and_removals)
{
    start();
    spawn(ball(0.5), STATIC, .group = 2);
    carom_id rope = add_rope(XYZ(9, 0, 0), XYZ(9, 1, 0), 2), cloth = add_cloth(0.6, 12);
    carom_snapshot *before = carom_snapshot_create(world);
    carom_world_remove(world, rope);
    uint64_t seed = 1;
    int found = 0;
    for (int round = 0; round < 4; round++) {
        if (round < 3)
            run(0.2);
        else
            carom_world_restore(world, before);
        carom_soft_state soft;
        carom_soft_get(world, cloth, &soft);
        for (int trial = 0; trial < 100; trial++) {
            Dvec3 origin = random_vector(&seed, 1.5), direction = dvec3_unit(random_vector(&seed, 1));
            TriangleRay ray = triangle_ray_from(origin, direction);
            double nearest = 9, closest = 9, distance;
            for (size_t i = 0; i < soft.surface.triangle_count; i++) {
                const uint32_t *at = soft.surface.triangles[i].corners;
                const Dvec3 *points = soft.surface.vertices;
                Triangle face = {{points[at[0]], points[at[1]], points[at[2]]}};
                nearest = triangle_ray_hit(&face, &ray, nearest, &distance) ? distance : nearest;
                closest = mind(closest, dvec3_distance(triangle_closest(&face, origin).point, origin));
            }
            carom_hit hit = {.distance = 9};
            carom_filter filter = {1, &rope, .ignore_count = 1};
            found += carom_world_raycast(world, origin, direction, 9, &filter, &hit);
            assert_near(hit.distance, nearest, 1e-9);
            carom_world_closest(world, origin, 9, &filter, &hit, NULL);
            assert_near(hit.distance, closest, 1e-9);
        }
    }
    cr_assert_gt(found, 20);
    carom_snapshot_destroy(before);
}

Test(soft_target, a_ray_at_a_large_cloth_tests_few_of_its_triangles)
{
    start();
    carom_id cloth = add_cloth(0, 128);
    carom_work_budget budget = {.allowed = 500}; // its 32,258 triangles would take 8 each
    cr_assert_eq(ray_down(XYZ(0.31, 1, 0.17), &(carom_filter){1, .budget = &budget}).body, cloth);
}

Test(soft_target, the_closest_point_of_a_rope_or_a_solid_is_signed)
{
    start();
    add_rope(XYZ(-1, 8, 0), XYZ(1, 8, 0), 4);
    add_jelly(XYZ(0, 0, 0), 0);
    const double heights[][3] = {{9, 8.05, 0.95}, {8.01, 8.05, -0.04}, {2, 0.5, 1.5}, {0.4, 0.5, -0.1}};
    for (size_t i = 0; i < count_of(heights); i++) {
        carom_hit hit;
        carom_world_closest(world, XYZ(0.1, heights[i][0], 0), 9, NULL, &hit, NULL);
        assert_at(hit.point, XYZ(0.1, heights[i][1], 0), 1e-6);
        assert_at(hit.normal, XYZ(0, 1, 0), 1e-6);
        assert_near(hit.distance, heights[i][2], 1e-6);
    }
}

// The cloth and the rope have no point near the shape, so only their faces and bars can find it.
Test(soft_target, every_shape_overlaps_a_face_a_bar_and_the_inside_of_a_solid)
{
    start();
    add_cloth(0, 2);
    add_rope(XYZ(-9, 5, 0), XYZ(9, 5, 0), 1);
    add_jelly(XYZ(0, 9, 0), 0);
    carom_mesh *mesh = grid_mesh(12, 12, on_torus);
    carom_shape *ring = shape_from((carom_shape_def){CAROM_SHAPE_MESH, .mesh = mesh, .scale = 0.2, .thickness = 0.01});
    carom_mesh_release(mesh);
    for (SolidKind kind = BALL; kind <= SOLIDS; kind++) {
        const carom_shape *shape = kind == SOLIDS ? ring : solid_shape(kind, 0.1);
        cr_assert_eq(soft_overlaps_at(shape, XYZ(0.3, 0.047, 0.2)), 1, "kind %d", kind);
        cr_assert_eq(soft_overlaps_at(shape, XYZ(0.3, 0.055, 0.2)), 0, "kind %d", kind);
        cr_assert_eq(soft_overlaps_at(shape, XYZ(2, 5.097, 0)), 1, "kind %d", kind);
        cr_assert_eq(soft_overlaps_at(shape, XYZ(2, 5.115, 0)), 0, "kind %d", kind);
        cr_assert_eq(soft_overlaps_at(shape, XYZ(0, 9, 0)), 1, "kind %d", kind);
    }
    cr_assert_eq(soft_overlaps_at(plane(), XYZ(0, 6, 0)), 2);
}

static uint64_t tick_of(carom_event_type type, carom_id sensor, carom_id soft, double seconds)
{
    events.count = 0;
    during (seconds)
        array_each (const carom_event, event, &events)
            if (event->type == type && event->a == sensor && event->b == soft)
                return carom_world_definition(world).tick;
    return 0;
}

Test(soft_target, a_falling_rope_enters_and_leaves_a_sensor_on_time)
{
    start();
    carom_id sensor = spawn(cube(1), STATIC, .sensor = true);
    spawn(cube(1), STATIC, .sensor = true, .mask = 2);
    carom_id rope = add_rope(XYZ(-2, 1.55, 0), XYZ(2, 1.55, 0), 1);
    assert_near((double)tick_of(CAROM_EVENT_ENTER, sensor, rope, 1), 60 * sqrt(2 * 1.0 / GRAVITY), 1.5);
    cr_assert_eq(events.count, 1, "the other sensor is blind to group 1");
    carom_contact contact;
    size_t count;
    carom_body_contacts(world, sensor, &contact, 1, &count, NULL);
    cr_assert(count == 1 && contact.body == rope && contact.sensor);

    carom_snapshot *inside = carom_snapshot_create(world);
    uint64_t left_at = tick_of(CAROM_EVENT_EXIT, sensor, rope, 1);
    assert_near((double)left_at, 60 * sqrt(2 * 2.1 / GRAVITY), 1.5);
    size_t size;
    const void *image = carom_snapshot_image(inside, &size);
    cr_assert_eq(carom_world_restore_image(world, image, size, NULL), CAROM_OK);
    cr_assert_eq(tick_of(CAROM_EVENT_EXIT, sensor, rope, 1), left_at);
    cr_assert_eq(count_events(CAROM_EVENT_ENTER), 0);
    carom_snapshot_destroy(inside);
}

Test(soft_target, a_sleeper_is_sensed_by_a_sensor_that_comes_and_leaves_when_either_goes)
{
    start();
    spawn_floor();
    carom_id rope = add_rope(XYZ(-1, 0.05, 0), XYZ(1, 0.05, 0), 4);
    run(3);
    carom_soft_state soft;
    carom_soft_get(world, rope, &soft);
    cr_assert(soft.asleep);
    for (int round = 0; round < 2; round++) {
        carom_id sensor = spawn(ball(0.2), KINEMATIC, AT(0, 0.1, 1), .velocity = {0, 0, -1}, .sensor = true);
        cr_assert(tick_of(CAROM_EVENT_ENTER, sensor, rope, 1));
        carom_world_remove(world, round ? rope : sensor);
        cr_assert(tick_of(CAROM_EVENT_EXIT, sensor, rope, 1 / 60.0));
    }
}
