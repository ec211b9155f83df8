// The bodies that a shape overlaps.
#include "collision/dispatch/collide.h"
#include "query/candidates.h"

typedef struct {
    const QueryScene *scene;
    const carom_shape *shape;
    Dvec3 center;
    Quat rotation;
    CollideScratch *scratch;
    KeyArray *ids;
} Overlap;

static bool overlaps(const Overlap *overlap, uint32_t body, const carom_shape *shape)
{
    QueryPlace place = query_place_of(overlap->scene, body);
    Dvec3 offset = dvec3_sub(overlap->center, place.center);
    ShapePair pair =
        shape->radius >= overlap->shape->radius
            ? (ShapePair){shape, overlap->shape, place.rotation, overlap->rotation, .offset = offset}
            : (ShapePair){overlap->shape, shape, overlap->rotation, place.rotation, .offset = dvec3_negate(offset)};
    return shape_distance(&pair, pair.b->margin, overlap->scratch) <= 0;
}

static bool overlap_body(void *context, uint32_t body)
{
    const Overlap *overlap = context;
    if (!query_shape_sees(overlap->scene, overlap->shape, body))
        return true;
    for (uint32_t i = 0; i < body_section_count(overlap->scene->bodies, body); i++) {
        const carom_shape *shape = query_section(overlap->scene, body, i);
        if (shape && overlaps(overlap, body, shape)) {
            array_push(overlap->ids, query_body_id(overlap->scene, body));
            break;
        }
    }
    return true;
}

void query_overlap(const QueryScene *scene, const carom_shape *shape, Pose pose, CollideScratch *scratch, KeyArray *ids)
{
    Overlap overlap = {scene, shape, pose.position, narrow_rotation(pose.rotation), scratch, ids};
    Aabb box = box_in_world(pose.position, shape_bounds(shape, overlap.rotation));
    for (int tree = 0; query_tree(scene, tree); tree++)
        box_tree_visit(query_tree(scene, tree), box, overlap_body, &overlap);
}

static bool misses_soft_body(void *target, const PlacedShape *leaf)
{
    return !soft_overlaps(target, leaf);
}

void query_overlap_soft(const QueryScene *scene, const carom_shape *shape, Pose pose, KeyArray *ids)
{
    PlacedShape placed = {shape, pose, .lineage.part = NONE};
    SoftTarget target;
    for (uint32_t i = 0, count = query_soft_count(scene); i < count; i++) {
        if (!query_soft_target(scene, i, &target))
            continue;
        Dvec3 center;
        double radius = soft_target_sphere(&target, &center);
        if (!visit_leaves_near(&placed, center, radius, misses_soft_body, &target))
            array_push(ids, target.view.record->id);
    }
}
