// Hit, pairs and distance between two trees.
#include "base/error.h"
#include "base/sort.h"
#include "geometry/triangle_pair.h"
#include "tree/traversal.h"

// When the budget runs out: the share of the expected overlapping volumes that turn out to be triangles that meet.
static const float meeting_share = 0.02f;

typedef struct {
    traversal walk;
    pose placement;
    carom_tree_query query;
    key_array found; // the pairs, where one could be found twice
} inquiry;

static double stop_at_hit(void *context, const triangle_pair *pair, double reach)
{
    inquiry *asked = context;
    asked->walk.counts->hit = triangles_meet(&pair->faces[0], &pair->faces[1]);
    return asked->walk.counts->hit ? -1 : reach;
}

static double count_pair(void *context, const triangle_pair *pair, double reach)
{
    inquiry *asked = context;
    if (!triangles_meet(&pair->faces[0], &pair->faces[1]))
        return reach;
    asked->walk.counts->hit = true;
    if (asked->walk.trees[0]->has_cut_triangles || asked->walk.trees[1]->has_cut_triangles)
        array_push(&asked->found, make_key(pair->index[0], pair->index[1]));
    else
        asked->walk.counts->pairs++;
    return reach;
}

static double keep_nearest(void *context, const triangle_pair *pair, double reach)
{
    inquiry *asked = context;
    return asked->walk.counts->distance = triangles_distance(&pair->faces[0], &pair->faces[1], reach);
}

static void guess(const inquiry *asked, carom_tree_answer *answer)
{
    uint64_t pairs_left = (uint64_t)(meeting_share * asked->walk.work_left);
    answer->hit |= pairs_left > 0;
    if (asked->query == CAROM_TREE_PAIRS)
        answer->pairs += pairs_left;
    if (asked->query == CAROM_TREE_DISTANCE && (answer->hit || !answer->triangle_tests))
        answer->distance = answer->hit ? 0 : asked->walk.gap_left;
}

static carom_status ask(void *context)
{
    inquiry *asked = context;
    carom_tree_answer *answer = asked->walk.counts;
    pair_visitor *visit = asked->query == CAROM_TREE_PAIRS ? count_pair : stop_at_hit;
    answer->certain = traverse(&asked->walk, asked->placement, 0, visit, asked);
    // A hit is found sooner by itself, with no near misses to measure on the way.
    if (asked->query == CAROM_TREE_DISTANCE && answer->certain && !answer->hit)
        answer->certain = traverse(&asked->walk, asked->placement, INFINITY, keep_nearest, asked);
    sort_distinct_keys(&asked->found);
    answer->pairs += asked->found.count;
    if (!answer->certain)
        guess(asked, answer);
    return CAROM_OK;
}

carom_status carom_tree_collide(const carom_tree *a, const carom_tree *b, carom_pose placement, carom_tree_query query,
                                uint64_t budget, carom_tree_answer *answer, carom_error *error)
{
    inquiry asked = {{{a, b}, budget, .counts = answer}, placement, .query = query};
    *answer = (carom_tree_answer){0};
    if ((size_t)query > CAROM_TREE_DISTANCE)
        return fail(error, CAROM_ERROR_INVALID, "query", "must be hit, pairs or distance");
    if (!check_placement(&asked.walk, &asked.placement, error))
        return CAROM_ERROR_INVALID;
    carom_status status = guarded(ask, &asked, error);
    array_free(&asked.found);
    return status;
}
