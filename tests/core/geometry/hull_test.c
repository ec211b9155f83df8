#include "geometry/hull.h"

#include "core/scene.h"

// The most that any of the points lies outside any face.
static double worst_overhang(const Hull *hull, const Dvec3 *points, size_t count)
{
    double worst = -INFINITY;
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        for (size_t i = 0; i < count; i++)
            worst = maxd(worst, dvec3_dot(widen(face->normal), dvec3_sub(points[i], hull->center)) - face->offset);
    return worst;
}

Test(hull, a_cloud_lies_in_a_closed_hull_that_touches_it)
{
    uint64_t seed = 2;
    Dvec3 points[200];
    for (size_t count = 4; count <= count_of(points); count += 7) {
        for (size_t i = 0; i < count; i++)
            points[i] = count % 2 ? dvec3_unit(random_vector(&seed, 1)) : random_vector(&seed, 1);
        Hull *hull = hull_create(points, count);
        assert_near(worst_overhang(hull, points, count), 0, 1e-3);
        uint32_t sides = 0;
        for (uint32_t i = 0; i < hull->face_count; i++)
            sides += hull->faces[i].count;
        cr_assert_eq(hull->vertex_count + hull->face_count, sides / 2 + 2, "Euler's formula fails");

        Vec3 direction = narrow(random_vector(&seed, 1));
        double farthest = -INFINITY;
        for (size_t i = 0; i < count; i++)
            farthest = maxd(farthest, dvec3_dot(dvec3_sub(points[i], hull->center), widen(direction)));
        assert_near(vec3_dot(hull->vertices[hull_support(hull, direction)], direction), farthest, 1e-4);
        hull_destroy(hull);
    }
}

Test(hull, a_grid_with_repeats_far_from_the_origin_has_six_faces)
{
    Dvec3 points[2 * 64];
    for (size_t i = 0; i < count_of(points); i++)
        points[i] = XYZ(5000 + (i & 3), i >> 2 & 3, i >> 4 & 3);
    Hull *hull = hull_create(points, count_of(points));
    cr_assert_eq(hull->face_count, 6);
    assert_at(hull->center, XYZ(5001.5, 1.5, 1.5), 1e-9);
    hull_destroy(hull);
}

Test(hull, points_that_span_no_volume_have_none)
{
    const Dvec3 flat[] = {{0, 0, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 2}, {3, 2, 5}};
    const Dvec3 straight[] = {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3}}, same[4] = {0};
    cr_assert_null(hull_create(flat, count_of(flat)));
    cr_assert_null(hull_create(straight, count_of(straight)));
    cr_assert_null(hull_create(same, count_of(same)));
}
