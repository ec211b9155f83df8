#include <criterion/criterion.h>

#include "core/geometry/sample_meshes.h"
#include "geometry/triangle_pair.h"
#include "query/mesh_tree/volume.h"

enum { KINDS = CAROM_TREE_OBB + 1 };

static carom_tree_answer ask(const carom_tree *a, const carom_tree *b, Pose place, carom_tree_query query,
                             uint64_t budget)
{
    carom_tree_answer answer;
    cr_assert_eq(carom_tree_collide(a, b, place, query, budget, &answer, NULL), CAROM_OK);
    return answer;
}

static carom_tree_answer brute_force(const carom_mesh *a, const carom_mesh *b, Pose place)
{
    carom_tree_answer answer = {.distance = INFINITY};
    for (uint32_t j = 0; j < b->triangle_count; j++) {
        Triangle moved = mesh_triangle(b, j);
        for (int k = 0; k < 3; k++)
            moved.corners[k] = pose_apply(place, moved.corners[k]);
        for (uint32_t i = 0; i < a->triangle_count; i++) {
            Triangle still = mesh_triangle(a, i);
            double distance = triangles_distance(&still, &moved, answer.distance + 1e-3);
            answer.pairs += distance == 0;
            answer.distance = mind(answer.distance, distance);
        }
    }
    return answer;
}

// Releases the meshes. The poses are drawn about `center`.
static void compare_with_brute_force(carom_mesh *a, carom_mesh *b, Dvec3 center, double scale)
{
    carom_tree *trees[KINDS][2];
    for (int i = 0; i < 2 * KINDS; i++)
        trees[i / 2][i % 2] = carom_tree_create(i % 2 ? b : a, (carom_tree_type)(i / 2), 1 + i % 2, NULL);
    int hits = 0;
    for (uint64_t trial = 0, seed = 1; trial < 40; trial++) {
        Pose place = random_pose(&seed, 1.7 * scale);
        place.position = dvec3_add(place.position, center);
        carom_tree_answer wanted = brute_force(a, b, place);
        hits += wanted.pairs > 0;
        for (int kind = 0; kind < KINDS; kind++) {
            carom_tree *const *pair = trees[kind];
            cr_assert_eq(ask(pair[0], pair[1], place, CAROM_QUERY_HIT, 0).hit, wanted.pairs > 0);
            cr_assert_eq(ask(pair[0], pair[1], place, CAROM_QUERY_PAIRS, 0).pairs, wanted.pairs);
            double distance = ask(pair[0], pair[1], place, CAROM_QUERY_DISTANCE, 0).distance;
            cr_assert_float_eq(distance, wanted.distance, 1e-9 * scale);
        }
    }
    cr_assert(hits > 3 && hits < 37);
    for (int i = 0; i < 2 * KINDS; i++)
        carom_tree_destroy(trees[i / 2][i % 2]);
    carom_mesh_release(a);
    carom_mesh_release(b);
}

Test(tree, every_kind_agrees_with_brute_force_on_curved_meshes)
{
    compare_with_brute_force(grid_mesh(16, 8, on_torus), grid_mesh(14, 7, on_blob), (Dvec3){0}, 1);
}

Test(tree, every_kind_agrees_with_brute_force_on_small_boxes_far_away)
{
    Dvec3 center = {1000, -2000, 500}, half = {0.001, 0.0005, 0.0008};
    compare_with_brute_force(box_mesh(dvec3_sub(center, half), dvec3_add(center, half)),
                             box_mesh(dvec3_negate(half), half), center, 0.001);
}

Test(tree, every_kind_agrees_with_brute_force_on_a_lone_triangle_and_a_soup)
{
    Draft meshes[2] = {0};
    for (uint64_t i = 0, seed = 5; i < 60; i++) {
        Draft *mesh = &meshes[i > 0];
        Triangle face = random_triangle(&seed, 1);
        for (int k = 0; k < 3; k++)
            array_push(&mesh->vertices, face.corners[k]);
        uint32_t last = mesh->vertices.count - 1;
        array_push(&mesh->triangles, (carom_triangle){{last - 2, last - 1, last}});
    }
    compare_with_brute_force(draft_finish(&meshes[0]), draft_finish(&meshes[1]), (Dvec3){0}, 1);
}

Test(tree, boxes_that_touch_face_to_face_hit_and_a_hair_apart_do_not)
{
    carom_mesh *box = box_mesh(dvec3_splat(0), dvec3_splat(1));
    for (int kind = 0; kind < KINDS; kind++) {
        carom_tree *tree = carom_tree_create(box, (carom_tree_type)kind, 1, NULL);
        cr_assert(ask(tree, tree, (Pose){{1, 0.25, 0.5}, dquat_identity()}, CAROM_QUERY_HIT, 0).hit);
        carom_tree_answer apart =
            ask(tree, tree, (Pose){{1 + 0x1p-40, 0.25, 0.5}, dquat_identity()}, CAROM_QUERY_DISTANCE, 0);
        cr_assert(!apart.hit);
        cr_assert_float_eq(apart.distance, 0x1p-40, 1e-15);
        carom_tree_destroy(tree);
    }
    carom_mesh_release(box);
}

static bool holds(const carom_tree_volume *volume, carom_tree_type kind, Dvec3 point)
{
    Dvec3 offset = dvec3_sub(point, volume->center);
    bool inside = kind > CAROM_TREE_MEDIAL || dvec3_length(offset) <= volume->radius;
    for (const Dvec3 *axis = volume->half_axes; axis < volume->half_axes + 3; axis++)
        inside &= fabs(dvec3_dot(offset, *axis)) <= dvec3_length(*axis) * (dvec3_length(*axis) + 1e-5);
    for (int slab = 0; kind == CAROM_TREE_KDOP && slab < CAROM_KDOP_SLABS; slab++) {
        double sum = dvec3_dot(point, widen(kdop_directions[slab]));
        inside &= sum > volume->slabs[slab][0] - 1e-5 && sum < volume->slabs[slab][1] + 1e-5;
    }
    return inside;
}

static void assert_levels_cover(carom_mesh *mesh)
{
    static carom_tree_volume volumes[512];
    for (uint64_t kind = 0, seed = 1; kind < KINDS; kind++) {
        carom_tree *tree = carom_tree_create(mesh, (carom_tree_type)kind, 2, NULL);
        for (uint32_t level = 0; level <= 3; level++) {
            size_t count = carom_tree_level(tree, level, volumes, count_of(volumes));
            cr_assert_leq(count, 1u << 3 * level);
            for (int trial = 0; trial < 2000; trial++) {
                Triangle face = mesh_triangle(mesh, (uint32_t)(random_bits(&seed) % mesh->triangle_count));
                Dvec3 point = triangle_closest(&face, dvec3_add(mesh_middle(mesh), random_point(&seed, 1))).point;
                bool covered = false;
                for (size_t i = 0; i < count && !covered; i++)
                    covered = holds(&volumes[i], (carom_tree_type)kind, point);
                cr_assert(covered, "kind %d, level %u", (int)kind, level);
            }
        }
        carom_tree_destroy(tree);
    }
    carom_mesh_release(mesh);
}

static Dvec3 on_floor(double u, double v)
{
    return (Dvec3){u, 3, v};
}

Test(tree, every_level_covers_the_surface)
{
    assert_levels_cover(grid_mesh(32, 16, on_blob));
    assert_levels_cover(box_mesh((Dvec3){5, 6, 7}, (Dvec3){6, 8, 7.1}));
    assert_levels_cover(grid_mesh(1, 1, on_floor));
}

// 64 spheres evenly round the core of the ring would stand out of it by 0.008.
Test(tree, medial_spheres_hug_a_ring)
{
    carom_mesh *ring = grid_mesh(96, 32, on_torus);
    carom_tree *tree = carom_tree_create(ring, CAROM_TREE_MEDIAL, 2, NULL);
    carom_tree_volume spheres[64];
    for (size_t i = carom_tree_level(tree, 2, spheres, 64); i-- > 0;) {
        Dvec3 at = spheres[i].center;
        cr_assert_lt(hypot(hypot(at.x, at.z) - 1, at.y) + spheres[i].radius - 0.25, 0.04);
    }
    carom_tree_destroy(tree);
    carom_mesh_release(ring);
}

// Each halving of a surface halves the area, so it scales the three axes by √½ on average.
Test(tree, a_surface_has_an_alpha_near_a_third)
{
    carom_mesh *globe = grid_mesh(256, 128, on_sphere);
    carom_tree *tree = carom_tree_create(globe, CAROM_TREE_AABB, 0, NULL);
    Dvec3 alpha = carom_tree_alpha(tree);
    cr_assert_float_eq(alpha.x * alpha.y * alpha.z, sqrt(0.125), 0.06);
    carom_tree_destroy(tree);
    carom_mesh_release(globe);
}

Test(tree, a_budget_is_kept_and_a_certain_answer_is_right)
{
    carom_mesh *mesh = grid_mesh(48, 24, on_blob);
    carom_tree *tree = carom_tree_create(mesh, CAROM_TREE_AABB, 0, NULL);
    int guesses = 0, right = 0;
    for (uint64_t trial = 0, seed = 1; trial < 900; trial++) {
        Pose place = random_pose(&seed, 1.5);
        carom_tree_query query = (carom_tree_query)(trial % 3);
        carom_tree_answer full = ask(tree, tree, place, query, 0);
        uint64_t budget = 1 + random_bits(&seed) % (2 * full.volume_tests);
        carom_tree_answer cut = ask(tree, tree, place, query, budget);
        cr_assert_leq(cut.volume_tests, budget);
        cr_assert(cut.certain || budget < full.volume_tests);
        cr_assert(!cut.certain || (cut.hit == full.hit && cut.pairs == full.pairs && cut.distance == full.distance));
        cr_assert(cut.hit ? cut.distance == 0 : cut.distance >= full.distance && isfinite(cut.distance));
        guesses += !cut.certain;
        right += !cut.certain && cut.hit == full.hit;
    }
    cr_assert_gt(3 * right, 2 * guesses);
    carom_tree_destroy(tree);
    carom_mesh_release(mesh);
}

Test(tree, bad_calls_are_refused_by_place)
{
    carom_mesh *box = box_mesh(dvec3_splat(0), dvec3_splat(1));
    carom_tree *a = carom_tree_create(box, CAROM_TREE_AABB, 0, NULL),
               *b = carom_tree_create(box, CAROM_TREE_OBB, 0, NULL);
    carom_tree_answer answer;
    carom_error error;
    cr_assert_null(carom_tree_create(box, (carom_tree_type)KINDS, 0, &error));
    cr_assert_neq(carom_tree_collide(a, b, pose_identity(), CAROM_QUERY_HIT, 0, &answer, &error), CAROM_OK);
    cr_assert_str_eq(error.path, "tree");
    cr_assert_neq(carom_tree_sweep(a, a, pose_identity(), (Pose){.position = {1, 0, 0}}, 0, &answer, &error), CAROM_OK);
    cr_assert_str_eq(error.path, "to.rotation");
    carom_tree_destroy(a);
    carom_tree_destroy(b);
    carom_mesh_release(box);
}
