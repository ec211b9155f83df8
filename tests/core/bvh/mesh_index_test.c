#include <criterion/criterion.h>

#include "bvh/cost_model.h"
#include "bvh/mesh_index.h"
#include "core/geometry/sample_meshes.h"

Test(mesh_index, it_finds_what_brute_force_finds)
{
    carom_mesh *mesh = grid_mesh(24, 12, on_blob);
    MeshIndex index = mesh_index_build(mesh);
    for (uint64_t trial = 0, seed = 1; trial < 300; trial++) {
        Dvec3 point = random_point(&seed, 1.5), direction = random_point(&seed, 1);
        TriangleRay ray = triangle_ray_from(point, direction);
        double nearest = DBL_MAX, first = 100;
        for (uint32_t i = 0; i < mesh->triangle_count; i++) {
            Triangle face = mesh_triangle(mesh, i);
            nearest = mind(nearest, dvec3_distance(triangle_closest(&face, point).point, point));
            triangle_ray_hit(&face, &ray, first, &first);
        }
        cr_assert_eq(mesh_index_closest(&index, point, INFINITY).distance, nearest);
        cr_assert_eq(mesh_index_closest(&index, point, 0.99 * nearest).triangle, NONE);
        cr_assert_eq(mesh_index_ray(&index, point, direction, 100).distance, first);
    }
    mesh_index_free(&index);
    carom_mesh_release(mesh);
}

Test(mesh_index, depth_is_positive_inside_a_ring)
{
    carom_mesh *mesh = grid_mesh(96, 48, on_torus);
    MeshIndex index = mesh_index_build(mesh);
    for (uint64_t trial = 0, seed = 2; trial < 2000; trial++) {
        Dvec3 point = random_point(&seed, 1.3);
        MeshPoint nearest = mesh_index_closest(&index, point, INFINITY);
        double depth = mesh_index_depth(&index, point, &nearest);
        cr_assert_float_eq(depth, 0.25 - hypot(hypot(point.x, point.z) - 1, point.y), 0.002);
    }
    mesh_index_free(&index);
    carom_mesh_release(mesh);
}

static float count_visit(void *context, uint32_t item, float reach)
{
    ((int *)context)[item]++;
    return reach;
}

Test(static_tree, boxes_that_coincide_or_shrink_without_end_are_each_found_once)
{
    enum { COUNT = 3000 };
    static Aabb boxes[COUNT];
    static int visits[COUNT];
    for (int i = 0; i < COUNT; i++)
        boxes[i] =
            aabb_around(vec3_scale(vec3_axis(i % 3), i < 600 ? (float)pow(0.75, i / 3.0) * 1e9f : 0), vec3_splat(0));
    StaticTree tree = static_tree_build(boxes, COUNT);
    static_tree_near(&tree, boxes[0], INFINITY, count_visit, visits);
    for (int i = 0; i < COUNT; i++)
        cr_assert_eq(visits[i], 1);
    array_free(&tree);
}

Test(cost_model, work_is_the_sum_of_the_levels)
{
    Vec3 alpha = subtree_alpha((Vec3){1, 32, 0}, (Vec3){1.0f / 1024, 1, 0}, 1024);
    cr_assert_lt(vec3_distance(alpha, (Vec3){0.5f, sqrtf(0.5f), 1}), 1e-5);
    cr_assert_float_eq(subtree_work((Vec3){0.5f, 0.5f, 1}, 1024), 11, 1e-3);
    cr_assert_float_eq(subtree_work((Vec3){0.75f, 1, 1}, 1024), (pow(3, 11) - 1) / 2, 1);
}
