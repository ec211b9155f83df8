#include <criterion/criterion.h>

#include "core/geometry/sample_meshes.h"
#include "geometry/orientation.h"
#include "geometry/triangle_pair.h"

// Corners on a small grid, so that many triangles touch, share a plane or have no area.
static Triangle lattice_triangle(uint64_t *seed)
{
    Triangle face = random_triangle(seed, 1.5);
    for (Dvec3 *at = face.corners; at < face.corners + 3; at++)
        *at = (Dvec3){round(at->x), round(at->y), round(at->z)};
    return face;
}

// No corner may lie on the near side of the plane through a convex set's closest point.
static void assert_closest(const Triangle *face, Dvec3 closest, Dvec3 from)
{
    for (int k = 0; k < 3; k++)
        cr_assert_leq(dvec3_dot(dvec3_sub(from, closest), dvec3_sub(face->corners[k], closest)), 1e-12);
}

Test(triangle, the_closest_point_has_the_whole_triangle_behind_it)
{
    for (uint64_t trial = 0, seed = 1; trial < 20000; trial++) {
        Triangle face = trial % 2 ? lattice_triangle(&seed) : random_triangle(&seed, 1);
        Dvec3 from = random_point(&seed, 2), blend = {0};
        TrianglePoint closest = triangle_closest(&face, from);
        assert_closest(&face, closest.point, from);
        for (int k = 0; k < 3; k++) {
            cr_assert_geq(closest.weights[k], 0);
            blend = dvec3_add_scaled(blend, face.corners[k], closest.weights[k]);
        }
        cr_assert_lt(dvec3_distance(blend, closest.point), 1e-12);
    }
}

Test(triangle, no_ray_passes_between_two_that_share_an_edge)
{
    for (uint64_t trial = 0, seed = 2; trial < 20000; trial++) {
        Dvec3 a = random_point(&seed, 1), b = random_point(&seed, 1), side = random_point(&seed, 1);
        Triangle left = {{a, b, dvec3_add(a, side)}}, right = {{b, a, dvec3_sub(b, side)}};
        Dvec3 origin = random_point(&seed, 5), target = dvec3_lerp(a, b, random_between(&seed, 0.1, 0.9));
        TriangleRay ray = triangle_ray_from(origin, dvec3_sub(target, origin));
        double distance = 0;
        cr_assert(triangle_ray_hit(&left, &ray, 2, &distance) || triangle_ray_hit(&right, &ray, 2, &distance));
        cr_assert_float_eq(distance, 1, 1e-9);
    }
}

Test(triangle, orientation_sees_one_unit_in_the_last_place)
{
    for (uint64_t trial = 0, seed = 3; trial < 1000; trial++) {
        Dvec3 at[4] = {{0, 0, 0}, {3, 0.1, 0}, {0.2, 3, 0}, random_point(&seed, 100)};
        for (int i = 0; i < 4; i++) { // all on the plane z = x, at coordinates that do not subtract exactly
            at[i] = dvec3_add(at[i], random_point(&seed, 0.1));
            at[i].z = at[i].x;
        }
        for (int side = -1; side <= 1; side++) {
            Dvec3 probe = {at[3].x, at[3].y, side ? nextafter(at[3].z, side * DBL_MAX) : at[3].z};
            cr_assert_eq(orientation(at[0], at[1], at[2], probe), side);
        }
    }
}

// The least distance of any corner to the other face, any edge to any edge, or zero if an edge pierces a face.
static double distance_by_features(const Triangle *a, const Triangle *b)
{
    double least = DBL_MAX, along;
    for (int i = 0; i < 6; i++) {
        const Triangle *own = i < 3 ? a : b, *other = i < 3 ? b : a;
        Dvec3 start = own->corners[i % 3], end = own->corners[(i + 1) % 3];
        least = mind(least, dvec3_distance(triangle_closest(other, start).point, start));
        for (int j = 0; j < 3; j++)
            least =
                mind(least,
                     dvec3_length(segments_closest(start, end, other->corners[j], other->corners[(j + 1) % 3]).offset));
        if (dvec3_distance(start, end) > 0 && fabs(dvec3_dot(triangle_cross(other), dvec3_sub(end, start))) > 0) {
            TriangleRay ray = triangle_ray_from(start, dvec3_sub(end, start));
            least = triangle_ray_hit(other, &ray, 1, &along) ? 0 : least;
        }
    }
    return least;
}

Test(triangle, pairs_meet_just_when_their_distance_is_zero)
{
    int meetings = 0;
    for (uint64_t trial = 0, seed = 4; trial < 40000; trial++) {
        Triangle a = trial % 2 ? lattice_triangle(&seed) : random_triangle(&seed, 1);
        Triangle b = trial % 2 ? lattice_triangle(&seed) : random_triangle(&seed, 1);
        double wanted = distance_by_features(&a, &b), found = triangles_distance(&a, &b, 0.5);
        cr_assert_eq(triangles_meet(&a, &b), wanted < 1e-12, "trial %d", (int)trial);
        cr_assert_float_eq(found, mind(wanted, 0.5), 1e-11);
        meetings += found == 0;
    }
    cr_assert(meetings > 4000 && meetings < 36000);
}
