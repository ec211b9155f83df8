#include "query/placed_shape.h"

#include "base/work_meter.h"
#include "shapes/concave.h"

PartLineage lineage_of_body(const BodySet *bodies, uint32_t body)
{
    return (PartLineage){NONE, body_has(bodies, body, BODY_SECTIONED) ? bodies->assets.items[body].options->material
                                                                      : body_section(bodies, body, 0).material};
}

// The parts of a mesh's collider are not the user's, so they have no index.
PartLineage lineage_of_part(PartLineage outer, const carom_shape *compound, uint32_t index)
{
    assert(index < compound->part_count);
    if (compound->def.type != CAROM_SHAPE_COMPOUND || !compound->def.parts)
        return outer;
    return (PartLineage){outer.part == NONE ? index : outer.part,
                         part_material(&compound->def.parts[index], outer.material)};
}

PlacedShape placed_body(const BodySet *bodies, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    return (PlacedShape){body_shape(bodies, body),
                         {motion->center, dquat_unit(widen_rotation(motion->rotation))},
                         lineage_of_body(bodies, body)};
}

PlacedShape placed_part(const PlacedShape *compound, uint32_t index)
{
    work_charge(WORK_SHAPE);
    const ShapePart *part = &compound->shape->parts[index];
    Pose frame = pose_multiply(compound->frame, widen_transform(part->place));
    frame.rotation = dquat_unit(frame.rotation);
    return (PlacedShape){part->shape, frame, lineage_of_part(compound->lineage, compound->shape, index)};
}

typedef struct {
    const PlacedShape *compound;
    Dvec3 point;
    double reach;
    LeafVisitor *visit;
    void *context;
    bool goes_on;
} LeafSearch;

static bool visit_part(void *context, uint32_t index)
{
    LeafSearch *search = context;
    PlacedShape part = placed_part(search->compound, index);
    search->goes_on = visit_leaves_near(&part, search->point, search->reach, search->visit, search->context);
    return search->goes_on;
}

bool visit_leaves_near(const PlacedShape *placed, Dvec3 point, double reach, LeafVisitor *visit, void *context)
{
    assert(reach >= 0);
    if (placed->shape->category != CATEGORY_COMPOUND)
        return visit(context, placed);
    Dvec3 local = pose_unapply(placed->frame, point);
    double rounding = 4 * FLT_EPSILON * (reach + dvec3_length(local));
    LeafSearch search = {placed, point, reach, visit, context, true};
    box_tree_visit(&placed->shape->part_tree, aabb_around(narrow(local), vec3_splat((float)(reach + rounding))),
                   visit_part, &search);
    return search.goes_on;
}

// For a small convex mesh, which collides as its hull and so has no tree.
static uint32_t closest_of_few(const carom_surface *surface, Dvec3 point)
{
    uint32_t closest = NONE;
    double least = INFINITY;
    work_charge(WORK_TRIANGLE * surface->triangle_count);
    for (uint32_t i = 0; i < surface->triangle_count; i++) {
        const uint32_t *corners = surface->triangles[i].corners;
        Triangle face = {{surface->vertices[corners[0]], surface->vertices[corners[1]], surface->vertices[corners[2]]}};
        double distance = dvec3_distance(triangle_closest(&face, point).point, point);
        if (distance < least) {
            least = distance;
            closest = i;
        }
    }
    return closest;
}

uint32_t surface_triangle_at(const PlacedShape *leaf, Dvec3 point, uint32_t known)
{
    const carom_shape *shape = leaf->shape;
    assert(shape->category != CATEGORY_COMPOUND);
    Dvec3 local = pose_unapply(leaf->frame, point);
    if (shape->category == CATEGORY_CONVEX)
        return shape->def.type == CAROM_SHAPE_MESH
                   ? closest_of_few(&shape->surface, dvec3_add(local, shape->mass.center))
                   : NONE;
    const ConcaveShape *concave = shape->concave;
    if (shape->def.type == CAROM_SHAPE_MESH && shape->def.collider == CAROM_COLLIDER_VOXELS)
        return NONE;
    if (known == NONE)
        known = mesh_index_closest(&concave->model->index, concave_to_mesh(concave, local), mesh_size(concave->mesh))
                    .triangle;
    return known < shape->surface.triangle_count ? known : NONE; // the caps of holes come after the mesh's own
}
