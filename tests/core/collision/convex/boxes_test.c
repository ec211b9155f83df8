// The wide kernel for pairs of boxes, against the general routines.
#include "collision/dispatch/collide.h"
#include "core/scene.h"
#include "dynamics/solver/kernels.h"

RIGID_SUITE(boxes);

enum { PAIRS = 40 * BOX_PAIRS_A_BLOCK };

static const float MARGIN = 0.02f;
static ShapePair pairs[PAIRS];
static BoxPair staged[PAIRS];
static BoxContact found[PAIRS];

// A third are at any angle, a third lie flat on each other, and a third nearly do. They touch, or nearly.
static void stage_random_pairs(CollideScratch *scratch)
{
    uint64_t seed = 11;
    for (int i = 0; i < PAIRS; i++) {
        carom_shape *shapes[2];
        for (int k = 0; k < 2; k++)
            shapes[k] = shape_from(
                (carom_shape_def){CAROM_SHAPE_BOX, .size = dvec3_add(dvec3_splat(0.6), random_vector(&seed, 0.5))});
        Dquat rotation = random_rotation(&seed), relative = random_rotation(&seed);
        if (i % 3)
            relative = turn(XYZ(i % 3 == 1 ? 0 : 0.01, 1, 0), random_between(&seed, 0, 6));
        Dvec3 away = dquat_rotate(rotation, dvec3_unit(dvec3_add(XYZ(0, 1, 0), random_vector(&seed, 0.7))));
        pairs[i] = (ShapePair){shapes[0], shapes[1], narrow_rotation(rotation),
                               narrow_rotation(dquat_multiply(rotation, relative)), .offset = dvec3_scale(away, 3)};
        double gap = random_between(&seed, -0.005, 0.03);
        for (int move = 0; move < 20; move++)
            pairs[i].offset = dvec3_add_scaled(pairs[i].offset, away, gap - shape_distance(&pairs[i], 9, scratch));
        cr_assert(stage_box_pair(&pairs[i], &(ConvexQuery){.margin = MARGIN}, &staged[i]));
    }
}

static double distance_to(const carom_shape *shape, Quat rotation, Dvec3 point)
{
    SurfaceDistance nearest;
    cr_assert(shape_nearest(shape, dquat_unrotate(widen_rotation(rotation), point), 1, &nearest));
    return nearest.distance;
}

static float area_of(const ManifoldPoint *points, uint32_t count)
{
    Vec3 sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = vec3_add(sum, vec3_cross(points[i].position, points[(i + 1) % count].position));
    return vec3_length(sum) / 2;
}

Test(boxes, lanes_find_the_same_axis_depth_and_area_as_clipping_does)
{
    CollideScratch scratch = {0};
    stage_random_pairs(&scratch);
    kernels_named(NULL)->collide_boxes(staged, found, PAIRS);
    double area = 0, expected_area = 0;
    int touching = 0;
    for (int i = 0; i < PAIRS; i++) {
        const BoxContact *contact = &found[i];
        ConvexQuery query = {.margin = MARGIN};
        scratch.local_manifolds.count = 0;
        float separation = collide_convex(&pairs[i], &query, &scratch.local_manifolds);
        if (separation > MARGIN) {
            cr_assert_eq(contact->count, 0);
            continue;
        }
        assert_near(contact->separation, separation, 1e-5);
        if (contact->count < 0)
            continue;
        touching++;
        cr_assert(contact->count > 0 && scratch.local_manifolds.count == 1);
        const LocalManifold *expected = scratch.local_manifolds.items;
        assert_at(widen(contact->normal), widen(expected->normal), 1e-4);
        assert_near(contact->points[0].separation, local_manifold_separation(expected), 1e-4);
        area += area_of(contact->points, (uint32_t)contact->count);
        expected_area += area_of(expected->points, expected->count);
        for (const ManifoldPoint *point = contact->points; point < contact->points + contact->count; point++) {
            Dvec3 half_gap = dvec3_scale(widen(contact->normal), point->separation / 2), at = widen(point->position);
            assert_near(distance_to(pairs[i].b, pairs[i].rotation_b, dvec3_add(at, half_gap)), 0, 1e-4);
            assert_near(
                distance_to(pairs[i].a, pairs[i].rotation_a, dvec3_add(dvec3_sub(at, half_gap), pairs[i].offset)), 0,
                1e-4);
        }
    }
    cr_assert_gt(touching, PAIRS / 2);
    assert_near(area / expected_area, 1, 0.02);
    collide_scratch_free(&scratch);
}

Test(boxes, every_instruction_set_gives_the_same_bits)
{
    static BoxContact portable[PAIRS];
    CollideScratch scratch = {0};
    stage_random_pairs(&scratch);
    kernels_named("portable")->collide_boxes(staged, portable, PAIRS);
    const char *names[] = {"portable", "avx2", "avx512"};
    for (size_t i = 0; i < count_of(names); i++)
        if (kernels_named(names[i])) {
            kernels_named(names[i])->collide_boxes(staged + 1, found + 1, PAIRS - BOX_PAIRS_A_BLOCK);
            cr_assert_arr_eq(found + 1, portable + 1, (PAIRS - BOX_PAIRS_A_BLOCK) * sizeof *found, "%s", names[i]);
        }
    collide_scratch_free(&scratch);
}
