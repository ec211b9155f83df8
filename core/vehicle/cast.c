#include "vehicle/cast.h"

#include "collision/contacts/body_pair.h"

typedef struct {
    const BodyGraph *graph;
    uint32_t body;
    Dvec3 origin, direction;
    double reach;
    WheelGround nearest;
} WheelCast;

static double cast_at_body(void *context, uint32_t other)
{
    WheelCast *cast = context;
    const BodySet *bodies = cast->graph->bodies;
    if (other == cast->body || body_has(bodies, other, BODY_SENSOR) || !bodies_may_meet(bodies, cast->body, other) ||
        joints_disable_collision(cast->graph->joints, bodies, cast->body, other))
        return cast->reach;
    const BodyMotion *motion = &bodies->motions.items[other];
    Pose frame = {motion->center, dquat_unit(widen_rotation(motion->rotation))};
    Dvec3 origin = pose_unapply(frame, cast->origin), direction = dquat_unrotate(frame.rotation, cast->direction);
    const BodyAdjacency *own = &bodies->adjacency.items[cast->body];
    for (uint32_t i = 0; i < body_section_count(bodies, other); i++) {
        BodySection section = body_section(bodies, other, i);
        RayHit hit;
        if (materials_meet((Material){.group = own->group, .mask = own->mask}, section.material, MEET_SOLIDS) &&
            shape_raycast(section.shape, origin, direction, cast->reach, &hit) &&
            (hit.distance < cast->reach || other < cast->nearest.body)) {
            cast->reach = hit.distance;
            cast->nearest = (WheelGround){other, dvec3_add_scaled(origin, direction, hit.distance), hit.normal,
                                          section.material.friction, body_surface_velocity(bodies, other)};
        }
    }
    return cast->reach;
}

WheelGround cast_wheel(const BodyGraph *graph, uint32_t body, const WheelRig *rig, float duration)
{
    const BodyMotion *motion = &graph->bodies->motions.items[body];
    Vec3 up = quat_rotate(motion->rotation, (Vec3){0, 1, 0}), hub = quat_rotate(motion->rotation, rig->hub);
    float sinking = maxf(-vec3_dot(velocity_at(motion, hub), up), 0) * duration;
    WheelCast cast = {graph,
                      body,
                      dvec3_add(motion->center, widen(vec3_add_scaled(hub, up, rig->travel))),
                      dvec3_unit(widen(vec3_negate(up))),
                      rig->travel + rig->droop + 1.5f * rig->radius + sinking,
                      {.body = NONE}};
    for (int tree = 0; tree < TREES; tree++)
        box_tree_cast(&graph->broad_phase->trees[tree], cast.origin, cast.direction, cast.reach, cast_at_body, &cast);
    return cast.nearest;
}
