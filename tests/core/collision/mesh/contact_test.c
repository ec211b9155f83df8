// Distances and manifolds of concave shapes, against brute force over their triangles.
#include "base/work_meter.h"
#include "collision/convex/convex_pair.h"
#include "core/collision/mesh/samples.h"
#include "geometry/triangle_pair.h"

static const float margin = 0.03f;

static CollideScratch scratch;

static void free_scratch(void)
{
    collide_scratch_free(&scratch);
}

TestSuite(concave_contact, .fini = free_scratch);

// About b's centre.
static Triangle triangle_of(const ShapePair *pair, bool of_b, size_t index)
{
    const carom_shape *shape = of_b ? pair->b : pair->a;
    Pose place = {of_b ? (Dvec3){0} : dvec3_negate(pair->offset),
                  widen_rotation(of_b ? pair->rotation_b : pair->rotation_a)};
    Triangle face;
    for (int i = 0; i < 3; i++) {
        Dvec3 vertex = shape->surface.vertices[shape->surface.triangles[index].corners[i]];
        face.corners[i] = pose_apply(place, dvec3_sub(vertex, shape->mass.center));
    }
    return face;
}

// a is concave. Up to 1 m.
static double brute_distance(const ShapePair *pair)
{
    double least = 1;
    for (size_t i = 0; i < pair->a->surface.triangle_count; i++) {
        Triangle face = triangle_of(pair, false, i);
        if (dvec3_length(triangle_closest(&face, (Dvec3){0}).point) > pair->b->radius + least)
            continue;
        for (size_t k = 0; pair->b->category == CATEGORY_CONCAVE && k < pair->b->surface.triangle_count; k++) {
            Triangle other = triangle_of(pair, true, k);
            least = triangles_distance(&face, &other, least + 1e-12);
        }
        Vec3 corners[3] = {narrow(face.corners[0]), narrow(face.corners[1]), narrow(face.corners[2])};
        Convex solid = {.kind = CONVEX_TRIANGLE, .size = 0.1f, .corners = corners};
        ConvexPair both = {&solid, &pair->b->solid, {0, 0, 0}, mat3_from_rotation(pair->rotation_b), NULL};
        if (pair->b->category == CATEGORY_CONVEX)
            least = fmin(least, convex_axis(&both, (Vec3){0}, 1).separation);
    }
    return least;
}

static float find_manifolds(const ShapePair *pair, TestBudget *budget)
{
    scratch.local_manifolds.count = 0;
    return collide_shapes(pair, margin, budget, &scratch);
}

static const LocalManifold *deepest_patch(void)
{
    cr_assert_gt(scratch.local_manifolds.count, 0);
    const LocalManifold *deepest = scratch.local_manifolds.items;
    array_each (LocalManifold, touch, &scratch.local_manifolds)
        deepest = local_manifold_separation(touch) < local_manifold_separation(deepest) ? touch : deepest;
    return deepest;
}

// Brings b in from a random side until it is `gap` from a.
static ShapePair approach(const carom_shape *a, const carom_shape *b, float gap, uint64_t *seed)
{
    for (;;) {
        ShapePair pair = {a, b, narrow_rotation(any_rotation(seed)), quat_identity(), .offset = {0, 0, 0}};
        pair.rotation_b = narrow_rotation(any_rotation(seed));
        Dvec3 from = any_direction(seed);
        pair.offset =
            dvec3_add_scaled(dvec3_scale(from, 1.5 * a->radius + b->radius), any_direction(seed), a->radius / 2);
        for (int step = 0; step < 200; step++) {
            float left = fminf(shape_distance(&pair, 1, &scratch), 1) - gap;
            if (left < 1e-5f)
                return pair;
            pair.offset = dvec3_add_scaled(pair.offset, from, -left);
        }
    }
}

// `skin` is how far apart the pair is kept.
static void check_against_brute_force(carom_shape *a, carom_shape *b, int trials, double tolerance, double skin)
{
    uint64_t seed = 7;
    for (int trial = 0; trial < trials; trial++) {
        ShapePair pair = approach(a, b, 0.004f, &seed);
        double truth = brute_distance(&pair) - skin;
        assert_near(truth, 0.004, tolerance);
        ShapePair asked = trial % 2 ? pair_swapped(&pair) : pair;
        cr_assert_leq(find_manifolds(&asked, NULL), truth + tolerance);
        const LocalManifold *touch = deepest_patch();
        assert_near(local_manifold_separation(touch), truth, tolerance);

        // Pressed 2 mm in along that normal, it must be told to come back the same way.
        Vec3 normal = touch->normal;
        asked.offset = dvec3_add_scaled(asked.offset, widen(normal), -0.006);
        find_manifolds(&asked, NULL);
        assert_near(local_manifold_separation(deepest_patch()), -0.002, 0.003 + tolerance);
        cr_assert_gt(vec3_dot(deepest_patch()->normal, normal), 0);
    }
    carom_shape_release(a);
    carom_shape_release(b);
}

Test(concave_contact, convex_solids_meet_a_smooth_mesh_where_its_triangles_do)
{
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++)
        check_against_brute_force(ring_shape(), convex_sample(kind), 100, 5e-4, 0);
}

Test(concave_contact, convex_solids_meet_a_sharp_mesh_where_its_triangles_do)
{
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++)
        check_against_brute_force(elbow_shape(0.5), convex_sample(kind), 200, 5e-4, 0);
}

Test(concave_contact, convex_solids_meet_either_side_of_a_shell)
{
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++)
        check_against_brute_force(exact_shape(grid_mesh(12, 12, on_bowl), 1), convex_sample(kind), 100, 5e-4, 0);
}

static Dvec3 on_hills(double u, double v)
{
    return (Dvec3){3 * v, 0.04 * sin(17 * v) * cos(13 * u), 3 * u};
}

Test(concave_contact, convex_solids_meet_gentle_ground_where_its_triangles_do)
{
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++)
        check_against_brute_force(exact_shape(grid_mesh(14, 14, on_hills), 1), convex_sample(kind), 300, 1e-3, 0);
    check_against_brute_force(exact_shape(grid_mesh(14, 14, on_hills), 1), block_shape(0.9, 0.1, 0.7), 600, 1e-3, 0);
}

Test(concave_contact, a_large_box_meets_a_small_fine_mesh)
{
    check_against_brute_force(exact_shape(grid_mesh(64, 32, on_blob), 0.3), block_shape(3, 2, 1), 60, 5e-4, 0);
}

Test(concave_contact, sharp_meshes_meet_exactly_at_vertices_and_edges)
{
    check_against_brute_force(elbow_shape(0.5), elbow_shape(0.3), 400, 2e-4, 0);
}

Test(concave_contact, a_sharp_mesh_meets_a_smooth_one_and_a_shell)
{
    check_against_brute_force(ring_shape(), elbow_shape(0.3), 100, 2e-4, 0);
    check_against_brute_force(exact_shape(grid_mesh(12, 12, on_bowl), 1), elbow_shape(0.3), 100, 2e-4, 0);
}

Test(concave_contact, smooth_meshes_meet_to_within_a_few_millimetres)
{
    check_against_brute_force(ring_shape(), exact_shape(grid_mesh(48, 24, on_blob), 0.4), 8, 3e-3, 0);
}

Test(concave_contact, shells_are_kept_five_millimetres_apart)
{
    check_against_brute_force(exact_shape(grid_mesh(8, 8, on_bowl), 1), exact_shape(grid_mesh(6, 6, on_bowl), 0.6), 60,
                              2e-4, 0.005);
}

// Strips that meet in T-junctions, so that no edge between them is shared.
static Dvec3 on_left_strip(double u, double v)
{
    return (Dvec3){-10 * v, 0, 10 - 20 * u};
}

static Dvec3 on_right_strip(double u, double v)
{
    return (Dvec3){10 * v, 0, 20 * u - 10};
}

Test(concave_contact, a_flat_floor_gives_only_upright_normals_however_it_is_cut)
{
    Draft patchwork = {0};
    draft_grid(&patchwork, 7, 3, on_left_strip);
    draft_grid(&patchwork, 11, 5, on_right_strip);
    carom_shape *floors[] = {exact_shape(grid_mesh(90, 70, on_floor), 1), exact_shape(draft_finish(&patchwork), 1)};
    uint64_t seed = 1;
    for (int kind = 0; kind < CONVEX_SAMPLES + 2; kind++) {
        carom_shape *body = kind < CONVEX_SAMPLES ? convex_sample(kind) : kind % 2 ? ring_shape() : elbow_shape(0.3);
        carom_shape *plane = shape_from((carom_shape_def){.type = CAROM_SHAPE_PLANE});
        for (int trial = 0; trial < 400; trial++) {
            Dquat rotation = trial % 4 < 2 ? any_rotation(&seed) : turn_about((Dvec3){0, 1, 0}, trial);
            ShapePair pair = {plane, body, quat_identity(), narrow_rotation(rotation),
                              .offset = {random_between(&seed, -0.4, 0.4), 1, 0}};
            double gap = random_between(&seed, -0.004, 0.004);
            pair.offset.z = random_between(&seed, -5, 5);
            pair.offset.y += gap - shape_distance(&pair, 2, &scratch);
            pair.a = floors[trial % 2];
            find_manifolds(&pair, NULL);
            assert_near(local_manifold_separation(deepest_patch()), gap, 3e-4);
            array_each (LocalManifold, touch, &scratch.local_manifolds)
                cr_assert_gt(touch->normal.y, 0.99999f, "shape %d, trial %d", kind, trial);
        }
        carom_shape_release(plane);
        carom_shape_release(body);
    }
    carom_shape_release(floors[0]);
    carom_shape_release(floors[1]);
}

// Follows the deepest manifold in small steps, as the solver would.
static void check_comes_out(ShapePair pair)
{
    for (int step = 0; step < 600; step++) {
        find_manifolds(&pair, NULL);
        if (scratch.local_manifolds.count == 0 || local_manifold_separation(deepest_patch()) > -0.006f) {
            SurfaceDistance center;
            Dvec3 in_a = dquat_unrotate(widen_rotation(pair.rotation_a), pair.offset);
            cr_assert(!shape_nearest(pair.a, in_a, 0, &center) || pair.b->category == CATEGORY_CONCAVE);
            ShapePair apart = pair;
            if (scratch.local_manifolds.count)
                apart.offset = dvec3_add_scaled(pair.offset, widen(deepest_patch()->normal), 0.012);
            cr_assert_gt(step, 0);
            cr_assert_gt(shape_distance(&apart, 1, &scratch), -0.012f);
            return;
        }
        pair.offset = dvec3_add_scaled(pair.offset, widen(deepest_patch()->normal), 0.005);
    }
    cr_assert_fail("it is still inside");
}

Test(concave_contact, whatever_starts_inside_a_solid_is_led_out)
{
    carom_shape *hosts[] = {exact_shape(grid_mesh(48, 24, on_blob), 1), elbow_shape(1.5)};
    uint64_t seed = 3;
    for (int kind = 0; kind < CONVEX_SAMPLES + 2; kind++) {
        carom_shape *guest = kind < CONVEX_SAMPLES ? convex_sample(kind)
                             : kind % 2            ? exact_shape(grid_mesh(48, 24, on_blob), 0.2)
                                                   : elbow_shape(0.15);
        for (int trial = 0; trial < 8; trial++) {
            ShapePair pair = {hosts[trial % 2], guest, quat_identity(), narrow_rotation(any_rotation(&seed)),
                              .offset = {0, 0, 0}};
            pair.offset = dvec3_scale(any_direction(&seed), 0.2);
            cr_assert_leq(shape_distance(&pair, 1, &scratch), 0);
            check_comes_out(pair);
        }
        carom_shape_release(guest);
    }
    carom_shape_release(hosts[0]);
    carom_shape_release(hosts[1]);
}

Test(concave_contact, twins_in_one_place_are_led_apart)
{
    carom_shape *shapes[] = {ring_shape(), elbow_shape(0.5), exact_shape(grid_mesh(48, 24, on_blob), 0.5)};
    for (size_t i = 0; i < count_of(shapes); i++) {
        check_comes_out((ShapePair){shapes[i], shapes[i], quat_identity(), quat_identity(), .offset = {0, 0, 0}});
        carom_shape_release(shapes[i]);
    }
}

Test(concave_contact, deep_overlap_parts_along_the_area_weighted_normal)
{
    // Half of a 0.3 m cube's underside is 0.1 m into the top of a larger one, at its edge: the buried faces are 0.15
    // by 0.3 below and 0.1 by 0.3 at the side.
    carom_shape *large = elbow_shape(1), *small = elbow_shape(0.3);
    Dvec3 place = {-1.15, 0.9, 0.35};
    ShapePair pair = {large, small, quat_identity(), quat_identity(),
                      .offset = dvec3_sub(dvec3_add(place, small->mass.center), large->mass.center)};
    find_manifolds(&pair, NULL);
    cr_assert_lt(vec3_distance(deepest_patch()->normal, vec3_unit((Vec3){-0.1f, 0.15f, 0})), 0.01f);
    carom_shape_release(large);
    carom_shape_release(small);
}

Test(concave_contact, a_budget_is_never_exceeded_and_invents_no_overlap)
{
    carom_shape *ring = ring_shape(),
                *others[] = {ring_shape(), elbow_shape(0.3), block_shape(2, 2, 2), ball_shape(0.2)};
    uint64_t seed = 5;
    for (size_t i = 0; i < count_of(others); i++) {
        int found = 0;
        for (uint32_t allowed = 0; allowed < 200; allowed++) {
            ShapePair pair = approach(ring, others[i], 0.004f, &seed);
            TestBudget budget = {.allowed = allowed};
            cr_assert_leq(find_manifolds(&pair, &budget), 0.0041f);
            cr_assert_leq(budget.spent, allowed);
            array_each (LocalManifold, touch, &scratch.local_manifolds)
                cr_assert_geq(local_manifold_separation(touch), -0.002f, "shape %zu on %u tests: %g", i, allowed,
                              local_manifold_separation(touch));
            found += allowed >= 100 && scratch.local_manifolds.count > 0;
        }
        cr_assert_geq(found, 90);
        carom_shape_release(others[i]);
    }
    carom_shape_release(ring);
}

Test(concave_contact, the_nearest_surface_has_the_distance_and_sign_of_a_true_torus)
{
    carom_shape *ring = exact_shape(grid_mesh(192, 64, on_torus), 0.5);
    uint64_t seed = 2;
    for (int trial = 0; trial < 2000; trial++) {
        Dvec3 point = dvec3_multiply(dvec3_scale(any_direction(&seed), 0.5 + trial % 7 * 0.03), (Dvec3){1, 0.3, 1});
        Dvec3 away = dvec3_sub(point, dvec3_scale(dvec3_unit((Dvec3){point.x, 0, point.z}), 0.5));
        double truth = dvec3_length(away) - 0.125;
        SurfaceDistance nearest;
        bool found = shape_nearest(ring, point, 0.02f, &nearest);
        if (fabs(truth - 0.02) > 1e-3)
            cr_assert_eq(found, truth < 0.02);
        if (found) {
            assert_near(nearest.distance, truth, 3e-4);
            cr_assert(truth < -0.11 || dvec3_dot(widen(nearest.normal), dvec3_unit(away)) > 0.98);
        }
    }
    carom_shape_release(ring);
}

static void collide_pair(void *pair)
{
    find_manifolds(pair, NULL);
}

Test(concave_contact, a_hull_that_is_buried_in_a_fine_mesh_costs_little_for_each_triangle)
{
    enum { CORNERS = 200, SIDE = 64 };
    uint64_t seed = 3;
    Dvec3 corners[CORNERS];
    for (int i = 0; i < CORNERS; i++)
        corners[i] = any_direction(&seed);
    carom_shape *hull = shape_from((carom_shape_def){CAROM_SHAPE_HULL, .points = corners, .point_count = CORNERS});
    carom_shape *ring = exact_shape(grid_mesh(SIDE, SIDE, on_torus), 0.6);
    ShapePair pair = {ring, hull, quat_identity(), quat_identity(), .offset = {0.1, 0.05, 0}};
    carom_work_budget budget = {.allowed = UINT64_MAX};
    cr_assert(work_run_within(&budget, OVERDRAFT_UNWINDS, collide_pair, &pair));
    cr_assert_gt(scratch.local_manifolds.count, 0);
    cr_assert_lt(budget.spent / (2 * SIDE * SIDE), 500, "%d units a triangle", (int)(budget.spent / (2 * SIDE * SIDE)));
    carom_shape_release(hull);
    carom_shape_release(ring);
}
