#include "collision/contacts/body_pair.h"

#include "base/work_meter.h"

static bool is_sectioned(BodyPair pair)
{
    return body_has(pair.bodies, pair.a, BODY_SECTIONED) || body_has(pair.bodies, pair.b, BODY_SECTIONED);
}

// A walk over the pairs of sections that meet. A zeroed one is at the start.
typedef struct {
    uint32_t next, index_a, index_b;
    const carom_shape *a, *b;
} SectionWalk;

static bool walk_on(SectionWalk *walk, BodyPair pair, Meeting meeting)
{
    uint32_t of_b = body_section_count(pair.bodies, pair.b), count = body_section_count(pair.bodies, pair.a) * of_b;
    while (walk->next < count) {
        work_charge(1);
        walk->index_a = walk->next / of_b;
        walk->index_b = walk->next++ % of_b;
        BodySection a = body_section(pair.bodies, pair.a, walk->index_a),
                    b = body_section(pair.bodies, pair.b, walk->index_b);
        walk->a = a.shape;
        walk->b = b.shape;
        if (materials_meet(a.material, b.material, meeting))
            return true;
    }
    return false;
}

static ShapePair narrowed(ShapePair shapes, const SectionWalk *walk)
{
    shapes.a = walk->a;
    shapes.b = walk->b;
    return shapes;
}

float collide_bodies(BodyPair pair, const ShapePair *shapes, float margin, TestBudget *budget, CollideScratch *scratch)
{
    if (!is_sectioned(pair))
        return collide_shapes(shapes, margin, budget, scratch);
    LocalManifoldArray *manifolds = &scratch->local_manifolds;
    float least =
        margin + shapes->b->radius; // if none meet, any bound will do that has the pair looked at now and then
    for (SectionWalk walk = {0}; walk_on(&walk, pair, MEET_SOLIDS);) {
        ShapePair sections = narrowed(*shapes, &walk);
        uint32_t first = manifolds->count;
        least = minf(least, collide_shapes(&sections, margin, budget, scratch));
        for (; first < manifolds->count; first++) {
            manifolds->items[first].section_a = (uint8_t)walk.index_a;
            manifolds->items[first].section_b = (uint8_t)walk.index_b;
        }
    }
    return least;
}

float body_distance(BodyPair pair, Meeting meeting, const ShapePair *shapes, float limit, CollideScratch *scratch)
{
    if (!is_sectioned(pair))
        return shape_distance(shapes, limit, scratch);
    float least = limit;
    for (SectionWalk walk = {0}; least > 0 && walk_on(&walk, pair, meeting);) {
        ShapePair sections = narrowed(*shapes, &walk);
        least = minf(least, shape_distance(&sections, least, scratch));
    }
    return least;
}

ToiResult body_time_of_impact(BodyPair pair, Meeting meeting, const Trajectory *a, const Trajectory *b,
                              const ToiInput *input, CollideScratch *scratch, double *time)
{
    if (!is_sectioned(pair))
        return time_of_impact(a, b, input, scratch, time);
    ToiResult first = TOI_NONE;
    Trajectory of_a = *a, of_b = *b;
    for (SectionWalk walk = {0}; walk_on(&walk, pair, meeting);) {
        of_a.shape = walk.a;
        of_b.shape = walk.b;
        double when;
        ToiResult result = time_of_impact(&of_a, &of_b, input, scratch, &when);
        if (result != TOI_NONE && (first == TOI_NONE || when < *time)) {
            first = result;
            *time = when;
        }
    }
    return first;
}

PairMaterial manifold_material(BodyPair pair, const LocalManifold *manifold)
{
    bool sectioned = is_sectioned(pair);
    Material a = body_section(pair.bodies, pair.a, sectioned ? manifold->section_a : 0).material,
             b = body_section(pair.bodies, pair.b, sectioned ? manifold->section_b : 0).material;
    return (PairMaterial){sqrtf(a.friction * b.friction), maxf(a.restitution, b.restitution)};
}

float friction_near(const BodySet *bodies, uint32_t body, Dvec3 point)
{
    float friction = (float)bodies->settings.items[body].friction;
    if (!body_has(bodies, body, BODY_SECTIONED))
        return friction;
    const carom_shape *shape = body_shape(bodies, body);
    const BodyMotion *motion = &bodies->motions.items[body];
    Dvec3 local = pose_unapply((Pose){motion->center, dquat_unit(widen_rotation(motion->rotation))}, point);
    SurfaceDistance nearest = {.distance = (float)dvec3_length(local) + shape->radius}, near;
    for (uint32_t i = 0; i < shape->section_count; i++) {
        Material material = material_within(&shape->sections[i], bodies->assets.items[body].options->material);
        if (!material.sensor && shape_nearest(shape->sections[i].shape, local, maxf(nearest.distance, 0), &near) &&
            near.distance < nearest.distance) {
            nearest = near;
            friction = material.friction;
        }
    }
    return friction;
}
