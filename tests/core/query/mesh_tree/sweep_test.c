#include <criterion/criterion.h>

#include "carom/tree.h"
#include "core/geometry/sample_meshes.h"
#include "math/screw.h"

// Releases the meshes.
static carom_tree_answer sweep(carom_mesh *still, carom_mesh *moving, Pose from, Pose to, uint64_t budget)
{
    carom_tree *a = carom_tree_create(still, CAROM_TREE_OBB, 0, NULL);
    carom_tree *b = carom_tree_create(moving, CAROM_TREE_OBB, 0, NULL);
    carom_tree_answer answer;
    cr_assert_eq(carom_tree_sweep(a, b, from, to, budget, &answer, NULL), CAROM_OK);
    carom_tree_destroy(a);
    carom_tree_destroy(b);
    carom_mesh_release(still);
    carom_mesh_release(moving);
    return answer;
}

static carom_mesh *slab(void)
{
    return box_mesh((Dvec3){-10, -0.001, -10}, (Dvec3){10, 0, 10});
}

static carom_mesh *cube(void)
{
    return box_mesh(dvec3_splat(-0.5), dvec3_splat(0.5));
}

static Pose turned_at(Dvec3 position, Dvec3 turn)
{
    return (Pose){position, rotation_from_vector(turn)};
}

Test(sweep, a_very_fast_cube_stops_at_a_thin_slab)
{
    Pose from = {{0, 1e5 + 0.5, 0}, dquat_identity()}, to = {{0, -3e5 + 0.5, 0}, dquat_identity()};
    carom_tree_answer answer = sweep(slab(), cube(), from, to, 0);
    cr_assert(answer.hit && answer.certain);
    cr_assert_float_eq(answer.time, 0.25, 1e-12);
}

Test(sweep, a_cube_that_turns_in_place_strikes_with_its_edge)
{
    Dvec3 center = {0, 0.6, 0};
    carom_tree_answer answer =
        sweep(slab(), cube(), turned_at(center, (Dvec3){0}), turned_at(center, (Dvec3){0, 0, 1.5}), 0);
    cr_assert(answer.hit);
    cr_assert_float_eq(1.5 * answer.time, asin(0.6 * sqrt(2)) - PI / 4, 1e-8);
}

Test(sweep, sliding_and_spinning_a_micron_above_is_a_cheap_miss)
{
    Pose from = turned_at((Dvec3){-5, 0.500001, 0}, (Dvec3){0}),
         to = turned_at((Dvec3){5, 0.500001, 1}, (Dvec3){0, 3, 0});
    carom_tree_answer answer = sweep(slab(), cube(), from, to, 0);
    cr_assert(!answer.hit);
    cr_assert_eq(answer.time, 1);
    cr_assert_lt(answer.triangle_tests, 2000);
}

Test(sweep, a_touch_at_either_end_counts)
{
    Pose above = {{0, 2.5, 0}, dquat_identity()}, resting = {{0, 0.5, 0}, dquat_identity()};
    carom_tree_answer landing = sweep(slab(), cube(), above, resting, 0),
                      leaving = sweep(slab(), cube(), resting, above, 0);
    cr_assert(landing.hit && leaving.hit);
    cr_assert_float_eq(landing.time, 1, 1e-8);
    cr_assert_eq(leaving.time, 0);
    cr_assert(sweep(slab(), cube(), resting, resting, 0).hit);
    cr_assert(!sweep(slab(), cube(), above, above, 0).hit);
}

Test(sweep, a_cube_screws_through_a_ring_unless_the_budget_ends_first)
{
    Pose from = turned_at((Dvec3){0, 3, 0}, (Dvec3){0}), to = turned_at((Dvec3){0, -3, 0}, (Dvec3){0, 3, 0});
    carom_tree_answer whole = sweep(grid_mesh(64, 16, on_torus), cube(), from, to, 0);
    cr_assert(!whole.hit && whole.certain);
    carom_tree_answer cut = sweep(grid_mesh(64, 16, on_torus), cube(), from, to, whole.volume_tests / 2);
    cr_assert(!cut.certain && cut.volume_tests <= whole.volume_tests / 2);
}

static double distance_at(const carom_tree *a, const carom_tree *b, const Screw *motion, double time)
{
    carom_tree_answer answer;
    carom_tree_collide(a, b, screw_at(motion, time), CAROM_QUERY_DISTANCE, 0, &answer, NULL);
    return answer.distance;
}

Test(sweep, the_meshes_touch_at_the_time_and_never_before)
{
    carom_mesh *ring = grid_mesh(20, 8, on_torus), *blob = grid_mesh(16, 8, on_blob);
    int hits = 0;
    for (uint64_t kind = 0, seed = 1; kind <= CAROM_TREE_OBB; kind++) {
        carom_tree *a = carom_tree_create(ring, (carom_tree_type)kind, 1, NULL);
        carom_tree *b = carom_tree_create(blob, (carom_tree_type)kind, 1, NULL);
        for (int trial = 0; trial < 20; trial++) {
            Pose from = random_pose(&seed, 3), to = random_pose(&seed, 3);
            Screw motion = screw_between(from, to);
            carom_tree_answer answer;
            carom_tree_sweep(a, b, from, to, 0, &answer, NULL);
            hits += answer.hit;
            cr_assert_eq(distance_at(a, b, &motion, answer.time) < 1e-6, answer.hit);
            for (int step = 0; step < 40 && answer.time > 0; step++)
                cr_assert_gt(distance_at(a, b, &motion, answer.time * (step + 0.99) / 40), 0);
        }
        carom_tree_destroy(a);
        carom_tree_destroy(b);
    }
    cr_assert(hits > 20 && hits < 90);
    carom_mesh_release(ring);
    carom_mesh_release(blob);
}
