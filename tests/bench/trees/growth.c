// The three growth rates, on binary box trees with a chosen α, through the real traversal.
#include <stdio.h>

#include "bench/trees/sections.h"
#include "query/mesh_tree/traversal.h"

enum { DEPTHS = 3, DEPTH_STEP = 3, FIRST_DEPTH = 4 };
static const double tests_a_figure = 2e7; // the offsets go on until there are this many

// Fills a node with boxes of this half size, anywhere inside their parent. Returns the next free node.
static uint32_t grow(carom_tree *tree, uint32_t index, Aabb parent, float ratio, int levels, uint64_t *seed)
{
    TreeNode *node = &tree->nodes[index];
    uint32_t next = index + 1;
    node->count = index ? 2 : 1;
    Vec3 half = vec3_scale(aabb_half(parent), index ? ratio : 1), room = vec3_sub(aabb_half(parent), half);
    for (int lane = 0; lane < (int)node->count; lane++) {
        Aabb box = aabb_around(vec3_add(aabb_center(parent), vec3_multiply(room, narrow(random_point(seed, 1)))), half);
        aabb_volume.fit(tree_volumes(tree, index), lane, &(Piece){.corners = {box.low, box.high, box.low}}, 1);
        node->size[lane] = (float)levels + 1; // so that the two trees are opened in turn
        node->children[lane] = levels ? next : TREE_LEAF;
        if (levels)
            next = grow(tree, next, box, ratio, levels - 1, seed);
    }
    return next;
}

static double ignore(void *context, const TrianglePair *pair, double reach)
{
    (void)context;
    (void)pair;
    return reach;
}

static double mean_tests(double alpha, int depth)
{
    carom_mesh *frame = box_mesh(dvec3_splat(-1), dvec3_splat(1));
    carom_tree trees[2];
    carom_tree_answer counts = {0};
    uint64_t seed = 1, offsets = 0;
    for (carom_tree *tree = trees; tree < trees + 2; tree++) {
        *tree = (carom_tree){frame, &aabb_volume, allocate(TreeNode, 1u << depth),
                             .volumes = memory_allocate(1u << depth, aabb_volume.size)};
        grow(tree, 0, aabb_around((Vec3){0}, vec3_splat(1)), (float)cbrt(alpha), depth, &seed);
    }
    Traversal walk = {{&trees[0], &trees[1]}, .counts = &counts};
    for (; (double)counts.volume_tests < tests_a_figure; offsets++)
        traverse(&walk, (Pose){random_point(&seed, 2), dquat_identity()}, 0, ignore, NULL);
    for (carom_tree *tree = trees; tree < trees + 2; tree++) {
        memory_free(tree->nodes);
        memory_free(tree->volumes);
    }
    carom_mesh_release(frame);
    return (double)counts.volume_tests / (double)offsets;
}

void print_growth(void)
{
    static const struct {
        double alpha;
        const char *law;
    } rows[] = {{0.25, "lg n"}, {0.353553, "√n"}, {0.75, "n^1.58"}};
    puts("### Growth on synthetic trees\n\nMean volume tests over random offsets, counted (and predicted). The "
         "exponent is "
         "that of the growth from one size to the next.\n\n"
         "| α | Law | 16 leaves | 128 leaves | 1,024 leaves | Exponent | lg 4α |\n| --- | --- | --: | --: | --: | --: "
         "| --: |");
    for (size_t row = 0; row < count_of(rows); row++) {
        double alpha = rows[row].alpha, counted[DEPTHS];
        printf("| %.2f | %s |", alpha, rows[row].law);
        for (int i = 0; i < DEPTHS; i++) {
            int depth = FIRST_DEPTH + DEPTH_STEP * i;
            counted[i] = mean_tests(alpha, depth);
            printf(" %.0f (%.0f) |", counted[i], predicted_tests(dvec3_splat(cbrt(alpha)), 1 << depth, 2));
        }
        printf(" %.2f | %.2f |\n", log2((counted[2] - counted[1]) / (counted[1] - counted[0])) / DEPTH_STEP,
               log2(4 * alpha));
    }
    puts("");
}
