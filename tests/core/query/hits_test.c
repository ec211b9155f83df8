#include "core/geometry/sample_meshes.h"
#include "core/scene.h"

RIGID_SUITE(hits);

static Pose upright(Dvec3 place)
{
    return (Pose){place, dquat_identity()};
}

static carom_hit closest_to(Dvec3 point, double limit)
{
    carom_hit hit;
    cr_assert_eq(carom_world_closest(world, point, limit, NULL, &hit, NULL), CAROM_OK);
    return hit;
}

static carom_shape *mesh_shape(carom_mesh *mesh, carom_collider collider, double scale)
{
    carom_shape *shape = shape_from(
        (carom_shape_def){CAROM_SHAPE_MESH, .mesh = mesh, .collider = collider, .scale = scale, .thickness = 0.01});
    carom_mesh_release(mesh);
    return shape;
}

Test(hits, a_ray_and_a_sweep_list_each_body_once_and_nearest_first)
{
    enum { BODIES = 12 };
    start();
    carom_id ids[BODIES];
    for (int i = 0; i < BODIES; i++) {
        int place = i * 5 % BODIES; // so that the order of ids is not that along the ray
        ids[place] = spawn(solid_shape((SolidKind)(i % SOLIDS), 1), STATIC, AT(0, -3 * place, 0));
    }
    spawn(cube(1), STATIC, AT(0, 2, 0), .sensor = true);
    carom_hit hits[BODIES + 1];
    size_t count;
    cr_assert_eq(carom_world_raycast_all(world, XYZ(0, 4, 0), XYZ(0, -1, 0), 100, NULL, hits, BODIES + 1, &count, NULL),
                 CAROM_OK);
    cr_assert_eq(count, BODIES);
    for (int i = 0; i < BODIES; i++) {
        cr_assert_eq(hits[i].body, ids[i]);
        assert_near(hits[i].distance, 3.5 + 3 * i, 1e-4);
    }
    carom_shape *pair =
        compound_of((carom_part[]){part_at(ball(0.25), XYZ(0, 1, 0)), part_at(ball(0.25), XYZ(0, 0, 0))}, 2);
    cr_assert_eq(carom_world_sweep_all(world, pair, upright(XYZ(0, 4, 0)), upright(XYZ(0, -36, 0)), NULL, hits,
                                       BODIES + 1, &count, NULL),
                 CAROM_OK);
    cr_assert_eq(count, BODIES);
    for (int i = 0; i < BODIES; i++) {
        cr_assert_eq(hits[i].body, ids[i]);
        assert_near(40 * hits[i].time, 3.25 + 3 * i, 0.005);
        assert_near(hits[i].point.y, 0.5 - 3 * i, 0.005);
    }

    hits[2].body = 0;
    carom_world_raycast_all(world, XYZ(0, 4, 0), XYZ(0, -1, 0), 13, NULL, hits, 2, &count, NULL);
    cr_assert(count == 4 && hits[1].body == ids[1] && hits[2].body == 0, "a short list gets the nearest");
}

Test(hits, bad_arguments_and_a_short_budget_are_errors_that_name_their_place)
{
    start();
    spawn(cube(1), STATIC);
    carom_error error;
    carom_hit hit;
    size_t count = 9;
    cr_assert_eq(carom_world_raycast_all(world, XYZ(0, 4, 0), XYZ(0, 0, 0), 9, NULL, NULL, 0, &count, &error),
                 CAROM_ERROR_INVALID);
    cr_assert(count == 0 && strcmp(error.path, "direction") == 0);
    cr_assert_eq(carom_world_sweep_all(world, ball(1), upright(XYZ(0, 4, 0)), upright(XYZ(NAN, 0, 0)), NULL, NULL, 0,
                                       &count, &error),
                 CAROM_ERROR_INVALID);
    cr_assert(strncmp(error.path, "to.position", strlen("to.position")) == 0, "%s", error.path);
    cr_assert_eq(carom_world_closest(world, XYZ(0, 4, 0), NAN, NULL, &hit, &error), CAROM_ERROR_INVALID);
    cr_assert_str_eq(error.path, "max_distance");
    cr_assert_eq(carom_body_contacts(world, 77, NULL, 0, &count, &error), CAROM_ERROR_NOT_FOUND);

    carom_filter filter = carom_filter_defaults();
    filter.budget = &(carom_work_budget){.allowed = 1};
    cr_assert_eq(carom_world_closest(world, XYZ(0, 4, 0), 9, &filter, &hit, &error), CAROM_ERROR_LIMIT);
    cr_assert(hit.body == 0 && strcmp(error.path, "budget") == 0);
}

Test(hits, the_closest_point_is_that_of_a_search_through_every_ball)
{
    enum { BALLS = 200 };
    uint64_t seed = 5;
    Dvec3 centers[BALLS];
    double radii[BALLS];
    start();
    for (int i = 0; i < BALLS; i++) {
        centers[i] = random_vector(&seed, 20);
        radii[i] = random_between(&seed, 0.1, 3);
        spawn(ball(radii[i]), .pose.position = centers[i],
              .motion = i % 2 ? CAROM_MOTION_STATIC : CAROM_MOTION_DYNAMIC);
    }
    int inside = 0;
    for (int trial = 0; trial < 300; trial++) {
        Dvec3 point = random_vector(&seed, trial % 3 ? 20 : 500);
        int best = 0;
        for (int i = 1; i < BALLS; i++)
            if (dvec3_distance(point, centers[i]) - radii[i] < dvec3_distance(point, centers[best]) - radii[best])
                best = i;
        double distance = dvec3_distance(point, centers[best]) - radii[best];
        Dvec3 normal = dvec3_unit(dvec3_sub(point, centers[best]));
        carom_hit hit = closest_to(point, INFINITY);
        cr_assert_eq(hit.body, (carom_id)best + 1);
        assert_near(hit.distance, distance, 1e-3);
        assert_at(hit.normal, normal, 1e-4);
        assert_at(hit.point, dvec3_add_scaled(centers[best], normal, radii[best]), 1e-3);
        inside += distance < 0;
        if (distance > 0.1)
            cr_assert_eq(closest_to(point, distance - 0.01).body, 0);
    }
    cr_assert_gt(inside, 0);
}

Test(hits, every_solid_and_a_plane_have_a_closest_point)
{
    for (SolidKind kind = BALL; kind <= SOLIDS; kind++) {
        start();
        spawn(kind == SOLIDS ? plane() : solid_shape(kind, 2), STATIC, AT(7e4, kind == SOLIDS ? 1 : 0, 0));
        carom_hit hit = closest_to(XYZ(7e4, 4, 0), 10);
        assert_near(hit.distance, 3, 1e-4);
        assert_at(hit.point, XYZ(7e4, 1, 0), 1e-3);
    }
}

// Each of the three queries, straight down onto a point.
static void find_from_above(Dvec3 point, carom_hit hits[3])
{
    Dvec3 above = dvec3_add(point, XYZ(0, 0.05, 0));
    cr_assert(carom_world_raycast(world, above, XYZ(0, -1, 0), 1, NULL, &hits[0]));
    cr_assert(carom_world_sweep(world, ball(0.01), upright(above), upright(point), NULL, &hits[1]));
    hits[2] = closest_to(above, 1);
}

Test(hits, a_hit_names_the_outermost_part)
{
    start();
    carom_shape *nested =
        compound_of((carom_part[]){part_at(cube(1), XYZ(0, 0, 0)), part_at(cube(1), XYZ(2, 0, 0))}, 2);
    carom_part parts[] = {part_at(ball(0.5), XYZ(0, 0, 0)), part_at(cube(1), XYZ(2, 0, 0)),
                          part_at(nested, XYZ(4, 0, 0))};
    spawn(compound_of(parts, 3), AT(0, 1, 0));
    spawn(cube(1), AT(8, 1, 0));
    uint32_t wanted[] = {0, 1, 2, 2, CAROM_NO_INDEX};
    for (int i = 0; i < 5; i++) {
        carom_hit hits[3];
        find_from_above(XYZ(2 * i, 1.5, 0), hits);
        for (int k = 0; k < 3; k++)
            cr_assert(hits[k].part == wanted[i] && hits[k].triangle == CAROM_NO_INDEX &&
                          hits[k].vertex == CAROM_NO_INDEX,
                      "query %d at place %d has the part %u", k, i, hits[k].part);
    }
}

static carom_mesh *ball_with_a_hole(void)
{
    carom_mesh *whole = grid_mesh(24, 12, on_sphere);
    carom_surface surface = carom_mesh_surface(whole);
    surface.triangles += 1;
    surface.triangle_count -= 1;
    carom_mesh *holed = carom_mesh_create(&surface, NULL);
    carom_mesh_release(whole);
    return holed;
}

Test(hits, a_hit_names_the_triangle_of_any_mesh)
{
    carom_shape *shapes[] = {
        mesh_shape(grid_mesh(16, 8, on_torus), CAROM_COLLIDER_EXACT, 2),
        mesh_shape(box_mesh(XYZ(1, 1, 1), XYZ(2, 3, 4)), CAROM_COLLIDER_EXACT, 1), // it collides as a hull
        mesh_shape(ball_with_a_hole(), CAROM_COLLIDER_EXACT, 3),
        shape_from((carom_shape_def){CAROM_SHAPE_HEIGHTFIELD, .size = {4, 0, 4},
                                     .heights = (double[]){0, 1, 0, 1, 0, 1, 0, 1, 0}, .rows = 3, .columns = 3}),
    };
    uint64_t seed = 3;
    for (size_t s = 0; s < 2 * count_of(shapes); s++) {
        carom_shape *shape = shapes[s / 2];
        carom_surface surface = carom_shape_surface(shape);
        for (uint32_t i = 0; i < surface.triangle_count; i += 1 + (uint32_t)surface.triangle_count / 12) {
            const uint32_t *corners = surface.triangles[i].corners;
            Triangle face = {
                {surface.vertices[corners[0]], surface.vertices[corners[1]], surface.vertices[corners[2]]}};
            Pose place = {random_vector(&seed, 9), rotation_between(dvec3_unit(triangle_cross(&face)), XYZ(0, 1, 0))};
            start();
            if (s % 2)
                spawn(compound_of((carom_part[]){part_at(ball(1), XYZ(0, -99, 0)), {shape, .pose = place}}, 2), STATIC);
            else
                spawn(shape, STATIC, .pose = place);
            carom_hit hits[3];
            find_from_above(pose_apply(place, triangle_centroid(&face)), hits);
            for (int k = 0; k < 3; k++)
                cr_assert(hits[k].triangle == i && hits[k].part == (s % 2 ? 1 : CAROM_NO_INDEX),
                          "query %d on shape %zu names the triangle %u, not %u", k, s, hits[k].triangle, i);
        }
    }
}

Test(hits, a_mesh_that_collides_as_something_else_has_no_part_or_triangle)
{
    for (carom_collider collider = CAROM_COLLIDER_VOXELS; collider <= CAROM_COLLIDER_HULL; collider++) {
        start();
        spawn(mesh_shape(grid_mesh(12, 6, on_torus), collider, 1), STATIC);
        carom_hit hit;
        cr_assert(carom_world_raycast(world, XYZ(1, 2, 0), XYZ(0, -1, 0), 9, NULL, &hit));
        cr_assert(hit.part == CAROM_NO_INDEX && hit.triangle == CAROM_NO_INDEX);
    }
}

static size_t contacts_of(carom_id id, carom_contact contacts[4])
{
    size_t count;
    cr_assert_eq(carom_body_contacts(world, id, contacts, 4, &count, NULL), CAROM_OK);
    return count;
}

Test(hits, the_contacts_of_a_box_in_a_stack_bear_the_weights_awake_and_asleep)
{
    start();
    carom_id floor = spawn_floor();
    carom_id lower = spawn(block(2, 1, 2), AT(0, 0.5, 0), .mass = 10);
    carom_id upper = spawn(cube(0.5), AT(0.6, 1.25, 0), .mass = 5);
    spawn(cube(0.5), STATIC, AT(1.26, 0.5, 0)); // near, but not touching
    for (int asleep = 0; asleep < 2; asleep++) {
        run(asleep ? 3 : 0.3);
        cr_assert_eq(state(lower).asleep, asleep);
        carom_contact contacts[4];
        cr_assert_eq(contacts_of(lower, contacts), 2);
        cr_assert(contacts[0].body == floor && contacts[1].body == upper);
        assert_at(contacts[0].force, XYZ(0, 15 * GRAVITY, 0), 1);
        assert_at(contacts[0].normal, XYZ(0, 1, 0), 1e-3);
        assert_at(contacts[0].point, XYZ(0.6 * 5 / 15, 0, 0), 0.02); // under the centre of mass of both
        assert_at(contacts[1].force, XYZ(0, -5 * GRAVITY, 0), 1);
        assert_near(contacts[1].depth, 0, 0.002);
    }
}

Test(hits, friction_is_part_of_the_force_that_holds_a_box_on_a_slope)
{
    start();
    Dquat tilt = turn(XYZ(0, 0, 1), 0.3);
    carom_id floor = spawn_floor(.pose.rotation = tilt);
    carom_id box = spawn(cube(1), .pose = {dquat_rotate(tilt, XYZ(0, 0.5, 0)), tilt}, .mass = 10);
    run(1);
    carom_contact contacts[4];
    cr_assert_eq(contacts_of(box, contacts), 1);
    assert_at(contacts[0].force, XYZ(0, 10 * GRAVITY, 0), 1);
    cr_assert_eq(contacts_of(floor, contacts), 1);
    assert_at(contacts[0].force, XYZ(0, -10 * GRAVITY, 0), 1);
}

Test(hits, the_contacts_of_a_sensor_are_what_it_holds)
{
    start(WEIGHTLESS);
    carom_id sensor = spawn(cube(2), STATIC, .sensor = true), within = spawn(ball(0.2), AT(0.5, 0, 0));
    spawn(ball(0.2), AT(1.21, 0, 0));
    step();
    carom_contact contacts[4];
    cr_assert_eq(contacts_of(sensor, contacts), 1);
    cr_assert(contacts[0].body == within && contacts[0].sensor);
}
