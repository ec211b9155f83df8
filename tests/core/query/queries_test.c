#include "core/scene.h"

RIGID_SUITE(queries);

static Pose upright(Dvec3 place)
{
    return (Pose){place, dquat_identity()};
}

// The body is `size` tall, about `center`, and each probe is half that.
static void probe_from_above(Dvec3 center, double size)
{
    Dvec3 up = {0, size, 0};
    carom_hit hit;
    cr_assert_not(carom_world_raycast(world, dvec3_add_scaled(center, up, 5), XYZ(0, -2, 0), 4.4 * size, NULL, &hit));
    cr_assert(carom_world_raycast(world, dvec3_add_scaled(center, up, 5), XYZ(0, -2, 0), 9 * size, NULL, &hit));
    assert_near(hit.distance, 4.5 * size, 1e-4 * size);
    assert_at(hit.normal, XYZ(0, 1, 0), 1e-3);
    for (SolidKind kind = BALL; kind < SOLIDS; kind++) {
        const carom_shape *probe = solid_shape(kind, size / 2);
        cr_assert(carom_world_sweep(world, probe, upright(dvec3_add_scaled(center, up, 5)),
                                    upright(dvec3_add_scaled(center, up, -5)), NULL, &hit));
        assert_near(hit.time, 0.425, 3e-4);
        assert_near(hit.point.y - center.y, size / 2, 0.01 * size);
        assert_at(hit.normal, XYZ(0, 1, 0), 0.01);
        cr_assert_eq(carom_world_overlap(world, probe, upright(dvec3_add_scaled(center, up, 0.74)), NULL, NULL, 0), 1);
        cr_assert_eq(carom_world_overlap(world, probe, upright(dvec3_add_scaled(center, up, 0.76)), NULL, NULL, 0), 0);
    }
}

Test(queries, every_solid_is_found_at_any_size_and_place)
{
    for (SolidKind kind = BALL; kind < SOLIDS; kind++)
        for (int trial = 0; trial < 6; trial++) {
            double size = (double[]){0.004, 1, 100}[trial % 3], place = trial < 3 ? 0 : 80000;
            start();
            spawn(solid_shape(kind, size), STATIC, AT(place, 0, place));
            probe_from_above(XYZ(place, 0, place), size);
        }
}

Test(queries, a_ray_stops_where_a_tiny_ball_would)
{
    uint64_t seed = 8;
    int hits = 0;
    const carom_shape *grain = ball(2e-4);
    for (int trial = 0; trial < 300; trial++) {
        start();
        spawn(solid_shape(trial % SOLIDS, 1), STATIC, .pose.rotation = random_rotation(&seed));
        Dvec3 from = dvec3_scale(dvec3_unit(random_vector(&seed, 1)), 2), to = random_vector(&seed, 0.6);
        carom_hit ray, swept;
        if (!carom_world_raycast(world, from, dvec3_sub(to, from), dvec3_distance(from, to), NULL, &ray))
            continue;
        hits++;
        cr_assert(carom_world_sweep(world, grain, upright(from), upright(to), NULL, &swept));
        assert_near(dvec3_dot(dvec3_sub(swept.point, ray.point), ray.normal), 0, 1e-3);
    }
    assert_below(100, hits);
}

Test(queries, a_sweep_follows_the_screw)
{
    start();
    spawn(ball(0.1), STATIC, AT(sqrt(2), 0, -sqrt(2)));
    carom_hit hit;
    cr_assert(carom_world_sweep(world, ball(0.1), upright(XYZ(2, 0, 0)), (Pose){{0, 0, -2}, turn(XYZ(0, 1, 0), PI / 2)},
                                NULL, &hit));
    assert_near(hit.time, 0.5 - 2 * asin(0.05) / (PI / 2), 1e-3);
}

Test(queries, a_sweep_along_a_floor_reports_the_wall_of_the_same_body)
{
    start();
    spawn(compound_of((carom_part[]){part_at(block(9, 1, 9), XYZ(0, -0.5, 0)), part_at(cube(2), XYZ(3, 1, 0))}, 2),
          STATIC);
    carom_hit hit;
    cr_assert(carom_world_sweep(world, ball(0.5), upright(XYZ(0, 0.4995, 0)), upright(XYZ(3, 0.4995, 0)), NULL, &hit));
    assert_near(hit.time, 0.5, 1e-3);
    assert_at(hit.normal, XYZ(-1, 0, 0), 1e-3);
}

Test(queries, filters_and_sensors_hide_bodies)
{
    start();
    spawn(cube(1), STATIC, AT(2, 0, 0), .sensor = true);
    spawn(cube(1), STATIC, AT(4, 0, 0), .group = 2);
    carom_id ignored = spawn(cube(1), AT(6, 0, 0)), seen = spawn(cube(1), AT(8, 0, 0)), found;
    carom_filter filter = {1, &ignored, .ignore_count = 1};
    carom_hit ray, swept;
    cr_assert(carom_world_raycast(world, XYZ(0, 0, 0), XYZ(1, 0, 0), 20, &filter, &ray));
    cr_assert(carom_world_sweep(world, ball(0.1), pose_identity(), upright(XYZ(20, 0, 0)), &filter, &swept));
    cr_assert_eq(carom_world_overlap(world, ball(20), pose_identity(), &filter, &found, 1), 1);
    cr_assert(ray.body == seen && swept.body == seen && found == seen);
}
