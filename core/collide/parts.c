#include "collide/parts.h"

typedef struct {
    const shape_pair *whole;
    bool opens_a;
    part_visitor *visit;
    void *context;
} unfolding;

static bool visit_part(void *context, uint32_t index)
{
    const unfolding *open = context;
    shape_pair pair = *open->whole;
    const carom_shape **shape = open->opens_a ? &pair.a : &pair.b;
    quat *rotation = open->opens_a ? &pair.rotation_a : &pair.rotation_b;
    const shape_part *part = &(*shape)->parts[index];
    vec3 shift = quat_rotate(*rotation, part->place.position);
    *shape = part->shape;
    *rotation = quat_multiply(*rotation, part->place.rotation);
    pair.offset = dvec3_add_scaled(pair.offset, widen(shift), open->opens_a ? -1 : 1);
    open->visit(open->context, &pair, open->opens_a ? (vec3){0} : shift);
    return true;
}

void visit_parts(const shape_pair *pair, float reach, part_visitor *visit, void *context)
{
    bool opens_a = pair->a->form == FORM_PARTS && (pair->b->form != FORM_PARTS || pair->a->radius >= pair->b->radius);
    const carom_shape *opened = opens_a ? pair->a : pair->b, *other = opens_a ? pair->b : pair->a;
    quat frame = quat_inverse(opens_a ? pair->rotation_a : pair->rotation_b);
    vec3 center = quat_rotate(frame, vec3_scale(narrow(pair->offset), opens_a ? 1 : -1));
    aabb bounds = shape_bounds(other, quat_multiply(frame, opens_a ? pair->rotation_b : pair->rotation_a));
    bounds = aabb_inflate((aabb){vec3_add(bounds.low, center), vec3_add(bounds.high, center)}, reach);
    box_tree_visit(&opened->part_tree, bounds, visit_part, &(unfolding){pair, opens_a, visit, context});
}
