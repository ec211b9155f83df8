// The discrete queries between two trees: hit, pairs and distance.
#include "base/error.h"
#include "base/sort.h"
#include "geometry/triangle_pair.h"
#include "query/mesh_tree/traversal.h"

typedef struct {
    Traversal traversal;
    Pose placement;
    carom_tree_query query;
    KeyArray found; // the pairs, where one could be found twice
} TreeQuery;

static double stop_at_hit(void *context, const TrianglePair *pair, double reach)
{
    TreeQuery *tree_query = context;
    tree_query->traversal.counts->hit = triangles_meet(&pair->faces[0], &pair->faces[1]);
    return tree_query->traversal.counts->hit ? -1 : reach;
}

static double count_pair(void *context, const TrianglePair *pair, double reach)
{
    TreeQuery *tree_query = context;
    if (!triangles_meet(&pair->faces[0], &pair->faces[1]))
        return reach;
    tree_query->traversal.counts->hit = true;
    if (tree_query->traversal.trees[0]->has_cut_triangles || tree_query->traversal.trees[1]->has_cut_triangles)
        array_push(&tree_query->found, make_key(pair->index[0], pair->index[1]));
    else
        tree_query->traversal.counts->pairs++;
    return reach;
}

static double keep_nearest(void *context, const TrianglePair *pair, double reach)
{
    carom_tree_answer *answer = ((TreeQuery *)context)->traversal.counts;
    answer->distance = triangles_distance(&pair->faces[0], &pair->faces[1], answer->distance);
    answer->hit = answer->distance == 0;
    return answer->hit ? -1 : mind(answer->distance, reach);
}

static PairVisitor *const visitors[] = {
    [CAROM_QUERY_HIT] = stop_at_hit,
    [CAROM_QUERY_PAIRS] = count_pair,
    [CAROM_QUERY_DISTANCE] = keep_nearest,
};

// Estimates the pairs in the work that is left, from the rate so far with a prior, as in Laplace's rule of succession:
//
//   pairs left = steps left × (pairs + prior pairs) / (steps + prior steps)
//
// The traversal tries the likeliest places first, so the longer it has failed, the less likely a hit is. The three
// constants are fitted to generated meshes near contact.
static uint64_t expected_pairs(const Traversal *traversal)
{
    static const double prior_pairs = 0.05, prior_steps = 10, steps_per_work = 1.6;
    const carom_tree_answer *so_far = traversal->counts;
    double steps = (double)(so_far->volume_updates + so_far->triangle_tests);
    return (uint64_t)(steps_per_work * traversal->work_left * ((double)so_far->pairs + prior_pairs) /
                      (steps + prior_steps));
}

static carom_status run_query(void *context)
{
    TreeQuery *tree_query = context;
    carom_tree_answer *answer = tree_query->traversal.counts;
    bool measuring = tree_query->query == CAROM_QUERY_DISTANCE;
    answer->distance = measuring ? INFINITY : 0;
    answer->certain =
        traverse(&tree_query->traversal, tree_query->placement, 0, visitors[tree_query->query], tree_query);
    sort_distinct_keys(&tree_query->found);
    answer->pairs += tree_query->found.count;
    if (!answer->certain) {
        uint64_t more = expected_pairs(&tree_query->traversal);
        answer->hit |= more > 0;
        answer->pairs += tree_query->query == CAROM_QUERY_PAIRS ? more : 0;
        answer->distance = answer->hit ? 0 : answer->distance;
    } else if (measuring && !answer->hit) { // the first traversal looked only for a hit, which is quicker
        answer->certain =
            traverse(&tree_query->traversal, tree_query->placement, answer->distance, keep_nearest, tree_query);
    }
    return CAROM_OK;
}

carom_status carom_tree_collide(const carom_tree *a, const carom_tree *b, carom_pose placement, carom_tree_query query,
                                uint64_t budget, carom_tree_answer *answer, carom_error *error)
{
    TreeQuery tree_query = {{{a, b}, budget, .counts = answer}, placement, .query = query};
    *answer = (carom_tree_answer){0};
    if ((size_t)query >= count_of(visitors))
        return error_set(error, CAROM_ERROR_INVALID, "query", "must be hit, pairs or distance");
    if (!check_placement(&tree_query.traversal, &tree_query.placement, error))
        return CAROM_ERROR_INVALID;
    carom_status status = guarded(run_query, &tree_query, error);
    array_free(&tree_query.found);
    return status;
}
