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

static bool overlap_body(void *context, uint32_t body)
{
    const Overlap *overlap = context;
    if (!query_shape_sees(overlap->scene, overlap->shape, body))
        return true;
    const carom_shape *shape = body_shape(overlap->scene->bodies, body);
    const BodyMotion *motion = &overlap->scene->bodies->motions.items[body];
    Dvec3 offset = dvec3_sub(overlap->center, motion->center);
    ShapePair pair =
        shape->radius >= overlap->shape->radius
            ? (ShapePair){shape, overlap->shape, motion->rotation, overlap->rotation, offset}
            : (ShapePair){overlap->shape, shape, overlap->rotation, motion->rotation, dvec3_negate(offset)};
    if (shape_distance(&pair, pair.b->margin, overlap->scratch) <= 0)
        array_push(overlap->ids, query_body_id(overlap->scene, body));
    return true;
}

void query_overlap(const QueryScene *scene, const carom_shape *shape, Pose pose, CollideScratch *scratch, KeyArray *ids)
{
    Overlap overlap = {scene, shape, pose.position, narrow_rotation(pose.rotation), scratch, ids};
    Aabb box = box_in_world(pose.position, shape_bounds(shape, overlap.rotation));
    for (int tree = 0; tree < TREES; tree++)
        box_tree_visit(&scene->broad_phase->trees[tree], box, overlap_body, &overlap);
}
