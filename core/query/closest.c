// The closest point of a world. The trees find what overlaps a box, so the search looks within ever larger ones until
// it has a point that nothing outside could beat.
#include "collision/dispatch/collide.h"
#include "query/candidates.h"

static const double FIRST_REACH = 0.25; // m
static const double REACH_GROWTH = 2;

typedef struct {
    const QueryScene *scene;
    Dvec3 point;
    carom_id body; // that is being tested
    carom_hit nearest;
    PlacedShape leaf; // that has it, unless it is on a soft body
} ClosestSearch;

// From inside a solid, only other solids that hold the point are still of interest.
static double reach_of(const ClosestSearch *search)
{
    return maxd(search->nearest.distance, 0);
}

static void offer(ClosestSearch *search, carom_hit hit, const PlacedShape *leaf)
{
    if (!hit.body || hit.distance > search->nearest.distance ||
        !comes_first(hit.distance, hit.body, search->nearest.distance, search->nearest.body))
        return;
    search->nearest = hit;
    search->leaf = leaf ? *leaf : (PlacedShape){0};
}

static bool search_leaf(void *context, const PlacedShape *leaf)
{
    ClosestSearch *search = context;
    SurfaceDistance near;
    if (query_sees_material(search->scene, leaf->lineage.material) &&
        shape_nearest(leaf->shape, pose_unapply(leaf->frame, search->point),
                      (float)(reach_of(search) * (1 + 4 * FLT_EPSILON)), &near)) {
        Dvec3 normal = dquat_rotate(leaf->frame.rotation, widen(near.normal));
        carom_hit hit = hit_of(search->body, dvec3_add_scaled(search->point, normal, -near.distance), normal);
        hit.distance = near.distance;
        hit.part = leaf->lineage.part;
        offer(search, hit, leaf);
    }
    return true;
}

static bool search_body(void *context, uint32_t body)
{
    ClosestSearch *search = context;
    if (query_sees(search->scene, body)) {
        PlacedShape placed = query_placed(search->scene, body);
        search->body = query_body_id(search->scene, body);
        visit_leaves_near(&placed, search->point, reach_of(search), search_leaf, search);
    }
    return true;
}

static void search_within(ClosestSearch *search, double reach)
{
    search->nearest.distance = reach;
    Aabb box = box_in_world(search->point, aabb_around((Vec3){0}, vec3_splat((float)(reach * (1 + FLT_EPSILON)))));
    for (int tree = 0; query_tree(search->scene, tree); tree++)
        box_tree_visit(query_tree(search->scene, tree), box, search_body, search);
    SoftTarget target;
    for (uint32_t i = 0, count = query_soft_count(search->scene); i < count; i++)
        if (query_soft_target(search->scene, i, &target))
            offer(search, soft_closest(&target, search->point, reach_of(search)), NULL);
}

carom_hit query_closest(const QueryScene *scene, Dvec3 point, double max_distance)
{
    assert(max_distance >= 0 && isfinite(max_distance));
    ClosestSearch search = {scene, .point = point};
    double reach = mind(FIRST_REACH, max_distance);
    search_within(&search, reach);
    while (!search.nearest.body && reach < max_distance) {
        reach = mind(REACH_GROWTH * reach, max_distance);
        search_within(&search, reach);
    }
    if (search.leaf.shape)
        search.nearest.triangle = surface_triangle_at(&search.leaf, search.nearest.point, NONE);
    return search.nearest.body ? search.nearest : (carom_hit){0};
}
