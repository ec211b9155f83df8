// Hit, pairs and distance between two trees.
#include "base/error.h"
#include "base/sort.h"
#include "geometry/triangle_pair.h"
#include "query/mesh_tree/traversal.h"

typedef struct {
    Traversal walk;
    Pose placement;
    carom_tree_query query;
    KeyArray found; // the pairs, where one could be found twice
} Inquiry;

static double stop_at_hit(void *context, const TrianglePair *pair, double reach)
{
    Inquiry *asked = context;
    asked->walk.counts->hit = triangles_meet(&pair->faces[0], &pair->faces[1]);
    return asked->walk.counts->hit ? -1 : reach;
}

static double count_pair(void *context, const TrianglePair *pair, double reach)
{
    Inquiry *asked = context;
    if (!triangles_meet(&pair->faces[0], &pair->faces[1]))
        return reach;
    asked->walk.counts->hit = true;
    if (asked->walk.trees[0]->has_cut_triangles || asked->walk.trees[1]->has_cut_triangles)
        array_push(&asked->found, make_key(pair->index[0], pair->index[1]));
    else
        asked->walk.counts->pairs++;
    return reach;
}

static double keep_nearest(void *context, const TrianglePair *pair, double reach)
{
    carom_tree_answer *answer = ((Inquiry *)context)->walk.counts;
    answer->distance = triangles_distance(&pair->faces[0], &pair->faces[1], answer->distance);
    answer->hit = answer->distance == 0;
    return answer->hit ? -1 : mind(answer->distance, reach);
}

static PairVisitor *const visitors[] = {
    [CAROM_QUERY_HIT] = stop_at_hit,
    [CAROM_QUERY_PAIRS] = count_pair,
    [CAROM_QUERY_DISTANCE] = keep_nearest,
};

// The work that is left will yield pairs as the work so far has, by Laplace's rule of succession: the traversal tries
// the likeliest places first, so the longer it has failed, the less likely a hit. The three constants are fitted to
// generated meshes near contact.
static uint64_t expected_pairs(const Traversal *walk)
{
    static const double prior_pairs = 0.05, prior_steps = 10, steps_a_unit_of_work = 1.6;
    const carom_tree_answer *so_far = walk->counts;
    double steps = (double)(so_far->volume_updates + so_far->triangle_tests);
    return (uint64_t)(steps_a_unit_of_work * walk->work_left * ((double)so_far->pairs + prior_pairs) /
                      (steps + prior_steps));
}

static carom_status ask(void *context)
{
    Inquiry *asked = context;
    carom_tree_answer *answer = asked->walk.counts;
    bool measuring = asked->query == CAROM_QUERY_DISTANCE;
    answer->distance = measuring ? INFINITY : 0;
    answer->certain = traverse(&asked->walk, asked->placement, 0, visitors[asked->query], asked);
    sort_distinct_keys(&asked->found);
    answer->pairs += asked->found.count;
    if (!answer->certain) {
        uint64_t more = expected_pairs(&asked->walk);
        answer->hit |= more > 0;
        answer->pairs += asked->query == CAROM_QUERY_PAIRS ? more : 0;
        answer->distance = answer->hit ? 0 : answer->distance;
    } else if (measuring && !answer->hit) { // a hit is found sooner by itself, with no near misses to measure first
        answer->certain = traverse(&asked->walk, asked->placement, answer->distance, keep_nearest, asked);
    }
    return CAROM_OK;
}

carom_status carom_tree_collide(const carom_tree *a, const carom_tree *b, carom_pose placement, carom_tree_query query,
                                uint64_t budget, carom_tree_answer *answer, carom_error *error)
{
    Inquiry asked = {{{a, b}, budget, .counts = answer}, placement, .query = query};
    *answer = (carom_tree_answer){0};
    if ((size_t)query >= count_of(visitors))
        return error_set(error, CAROM_ERROR_INVALID, "query", "must be hit, pairs or distance");
    if (!check_placement(&asked.walk, &asked.placement, error))
        return CAROM_ERROR_INVALID;
    carom_status status = guarded(ask, &asked, error);
    array_free(&asked.found);
    return status;
}
