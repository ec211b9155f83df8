#include "geometry/hull.h"

#include "core/scene.h"
#include "geometry/hull_faces.h"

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

static void expect_wrapping_like_qhull(Dvec3 *points, size_t count)
{
    Hull *expected = hull_create(points, count), *wrapped = allocate(Hull, 1);
    cr_assert(hull_wrap_faces(wrapped, points, points, count), "%zu points", count);
    cr_expect_eq(wrapped->vertex_count, expected->vertex_count);
    cr_expect_eq(wrapped->face_count, expected->face_count);
    for (HullFace *face = wrapped->faces; face < wrapped->faces + wrapped->face_count; face++)
        face->offset = (float)dvec3_dot(widen(face->normal), wrapped->surface.vertices[wrapped->corners[face->first]]);
    cr_expect_lt(worst_overhang(wrapped, points, count), 1e-5);
    hull_destroy(expected);
    hull_destroy(wrapped);
}

Test(hull, wrapping_finds_the_same_polyhedron_as_qhull)
{
    uint64_t seed = 3;
    Dvec3 points[125];
    for (size_t count = 4; count <= count_of(points); count += 3) {
        for (size_t i = 0; i < count; i++)
            points[i] = random_vector(&seed, 1);
        expect_wrapping_like_qhull(points, count);
    }
    for (int turned = 0; turned < 20; turned++) { // a lattice has points on every face and edge
        Dquat rotation = turned ? random_rotation(&seed) : (Dquat){.w = 1};
        size_t count = 0;
        for (int x = -2; x <= 2; x++)
            for (int y = -2; y <= 2; y++)
                for (int z = -2; z <= 2; z++)
                    points[count++] = pose_apply((Pose){.rotation = rotation}, (Dvec3){x / 4.0, y / 4.0, z / 4.0});
        expect_wrapping_like_qhull(points, count);
    }
    Hull flat = {0};
    Dvec3 square[] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}};
    cr_expect_not(hull_wrap_faces(&flat, square, square, count_of(square)));
}
