#include "bvh/box_tree.h"

#include "core/scene.h"

enum { LEAVES = 400 };

static Aabb random_box(uint64_t *seed)
{
    Vec3 center = narrow(random_vector(seed, 10));
    return aabb_around(center, vec3_abs(narrow(random_vector(seed, 1.5))));
}

Test(box_tree, any_history_of_edits_finds_what_brute_force_finds)
{
    uint64_t seed = 3;
    BoxTree tree = {0};
    IndexArray found = {0};
    Aabb boxes[LEAVES];
    bool present[LEAVES] = {0};
    for (int edit = 0; edit < 6000; edit++) {
        uint32_t leaf = random_bits(&seed) % LEAVES, removals_in_ten = edit / 1500 % 2 ? 9 : 2;
        boxes[leaf] = random_box(&seed);
        bool removes = present[leaf] && random_bits(&seed) % 10 < removals_in_ten;
        if (removes)
            box_tree_remove(&tree, leaf);
        else
            (present[leaf] ? box_tree_move : box_tree_insert)(&tree, leaf, boxes[leaf]);
        present[leaf] = !removes;
        if (edit % 700 == 0)
            box_tree_rebuild(&tree);

        Aabb probe = aabb_inflate(random_box(&seed), 2);
        found.count = 0;
        box_tree_collect(&tree, probe, &found);
        int surplus[LEAVES] = {0}, wrong = 0;
        array_each (const uint32_t, hit, &found)
            surplus[*hit]++;
        for (uint32_t i = 0; i < LEAVES; i++)
            wrong += surplus[i] != (present[i] && aabb_overlaps(boxes[i], probe));
        cr_assert_eq(wrong, 0, "after edit %d", edit);
    }
    array_free(&found);
    box_tree_free(&tree);
}

static double count_leaf(void *context, uint32_t leaf)
{
    ((int *)context)[leaf]++;
    return 49.5;
}

Test(box_tree, a_ray_along_a_row_visits_the_boxes_within_its_limit)
{
    BoxTree tree = {0};
    for (uint32_t i = 0; i < 200; i++)
        box_tree_insert(&tree, i, aabb_around((Vec3){i % 100, i < 100 ? 0 : 3, 0}, vec3_splat(0.25f)));
    int visits[200] = {0};
    box_tree_cast(&tree, XYZ(0, 0, 0), XYZ(1, 0, 0), 49.5, count_leaf, visits);
    for (uint32_t i = 0; i < 200; i++)
        cr_assert_eq(visits[i], i < 50);
    box_tree_free(&tree);
}
