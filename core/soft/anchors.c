#include "soft/anchors.h"

#include "collision/dispatch/collide.h"

static Pose centred_pose(const BodySet *bodies, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    return (Pose){motion->center, dquat_unit(widen_rotation(motion->rotation))};
}

void soft_anchor_pin(const BodySet *bodies, const carom_pin *given, Dvec3 point, SoftPin *pin)
{
    pin->anchor = given->anchored ? given->anchor : point;
    if (pin->slot == NONE)
        return;
    const carom_shape *shape = body_shape(bodies, pin->slot);
    pin->anchor = given->anchored ? dvec3_sub(given->anchor, shape->mass.center)
                                  : pose_unapply(centred_pose(bodies, pin->slot), point);
    SurfaceDistance nearest;
    pin->depth = shape_nearest(shape, pin->anchor, (float)LARGEST_SIZE, &nearest) ? -nearest.distance : -LARGEST_SIZE;
}

// A root is where a ray from outside towards the centre meets the surface. If the ray slips through a hole, it is the
// nearest point of the surface instead.
static SoftPin find_root(const carom_shape *shape, Dvec3 direction)
{
    Dvec3 outside = dvec3_scale(direction, 2 * shape->radius);
    RayHit hit;
    if (shape_raycast(shape, outside, dvec3_negate(direction), 2 * shape->radius, &hit))
        return (SoftPin){.anchor = dvec3_add_scaled(outside, direction, -hit.distance), .direction = widen(hit.normal)};
    SurfaceDistance nearest = {0, narrow(direction)};
    Dvec3 near = dvec3_scale(outside, 0.25);
    shape_nearest(shape, near, 2 * shape->radius, &nearest);
    return (SoftPin){.anchor = dvec3_add_scaled(near, widen(nearest.normal), -nearest.distance),
                     .direction = widen(nearest.normal)};
}

// Hair spreads about the middle of the shape, wherever the body's centre of mass is.
static SoftPin root_of(const carom_shape *shape, uint32_t strand, uint32_t strands)
{
    const carom_shape *given = shape->original ? shape->original : shape;
    SoftPin root = find_root(given, hair_direction(strand, strands));
    root.anchor = dvec3_add(root.anchor, dvec3_sub(given->mass.center, shape->mass.center));
    return root;
}

void soft_root_hair(const carom_soft_model *model, const BodySet *bodies, uint32_t body, SoftPin *roots, Dvec3 *points,
                    Dvec3 *velocities)
{
    const carom_shape *shape = body_shape(bodies, body);
    assert(model->def.type == CAROM_SOFT_HAIR && shape->def.type != CAROM_SHAPE_PLANE);
    uint32_t length = model->def.segments + 1;
    Pose place = centred_pose(bodies, body);
    for (uint32_t strand = 0; strand < model->def.strands; strand++) {
        SoftPin root = root_of(shape, strand, model->def.strands);
        root.point = strand * length;
        root.slot = body;
        roots[strand] = root;
        Vec3 velocity = velocity_at(&bodies->motions.items[body], narrow(dquat_rotate(place.rotation, root.anchor)));
        for (uint32_t i = 0; i < length; i++) {
            points[root.point + i] =
                pose_apply(place, dvec3_add_scaled(root.anchor, root.direction, i * model->spacing));
            velocities[root.point + i] = widen(velocity);
        }
    }
}

void soft_anchor_again(SoftState *state, const BodySet *bodies, uint32_t body, Dvec3 shift)
{
    const carom_shape *shape = body_shape(bodies, body);
    for (uint32_t index = 0; index < state->records.count; index++) {
        SoftView view = soft_view_at(state, index);
        uint32_t roots = view.model->def.type == CAROM_SOFT_HAIR ? view.model->def.strands : 0;
        for (uint32_t i = 0; i < view.record->pin_count; i++) {
            SoftPin *pin = &view.pins[i];
            if (pin->slot != body)
                continue;
            if (i < roots) {
                SoftPin root = root_of(shape, i, roots);
                pin->anchor = root.anchor;
                pin->direction = root.direction;
            } else {
                Dvec3 anchor = dvec3_add(dvec3_sub(pin->anchor, shift), shape->mass.center);
                soft_anchor_pin(bodies, &(carom_pin){.anchored = true, .anchor = anchor}, anchor, pin);
            }
            soft_wake(view.record);
        }
    }
}

bool has_hair(const SoftState *state, uint32_t body)
{
    for (uint32_t index = 0; index < state->records.count; index++) {
        SoftView view = soft_view_at(state, index);
        if (view.model->def.type == CAROM_SOFT_HAIR && view.pins->slot == body)
            return true;
    }
    return false;
}

void grab_soft(SoftState *state, uint32_t holder, carom_id id, Dvec3 point)
{
    assert(!soft_grab_of(state, holder));
    SoftView view = soft_view_at(state, soft_find(state, id));
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < view.model->point_count; i++)
        if (dvec3_distance(view.points[i], point) < dvec3_distance(view.points[nearest], point))
            nearest = i;
    // A viewer sees a moving body a little late, so the point that it gives may be off the body by now.
    Dvec3 offset = limited(dvec3_sub(point, view.points[nearest]), view.model->spacing);
    array_push(&state->grabs, (SoftGrab){holder, id, nearest, 0, offset, point});
    soft_wake(view.record);
}

SoftGrab *soft_grab_of(const SoftState *state, uint32_t holder)
{
    array_each (SoftGrab, grab, &state->grabs)
        if (grab->holder == holder)
            return grab;
    return NULL;
}
