// The API of grabs, on rigid and soft bodies.
#include "base/error.h"
#include "world/soft.h"

typedef struct {
    carom_world *world;
    Grab held;
    carom_id soft; // if it is a soft body that is held
} GrabRequest;

static carom_status add_grab(void *context)
{
    const GrabRequest *request = context;
    array_reserve(&request->world->grabs, request->world->grabs.count + 1);
    SoftState *soft = &request->world->soft.state;
    array_reserve(&soft->grabs, soft->grabs.count + 1);
    carom_world_let_go(request->world, request->held.holder);
    if (request->soft) {
        grab_soft(soft, request->held.holder, request->soft, request->held.target);
        return CAROM_OK;
    }
    array_push(&request->world->grabs, request->held);
    wake_body(&request->world->graph, request->held.body);
    return CAROM_OK;
}

carom_status carom_world_grab(carom_world *world, uint32_t holder, carom_id id, carom_vector point, carom_error *error)
{
    if (!check_vector(point, MAX_POSITION, "point", error))
        return CAROM_ERROR_INVALID;
    if (carom_world_kind(world, id) == CAROM_KIND_SOFT)
        return guarded(add_grab, &(GrabRequest){world, {.target = point, .holder = holder}, id}, error);
    uint32_t body = find_body_to_edit(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!body_has(&world->bodies, body, BODY_DYNAMIC))
        return error_set(error, CAROM_ERROR_INVALID, "body", "is not dynamic, so it cannot be held");
    // A viewer sees a moving body a little late, so its point may be off the body by now.
    const BodyMotion *motion = &world->bodies.motions.items[body];
    Aabb bounds = body_shape(&world->bodies, body)->bounds;
    Vec3 anchor = quat_unrotate(motion->rotation, narrow(dvec3_sub(point, motion->center)));
    Grab grab = {
        .target = point, .anchor = vec3_min(vec3_max(anchor, bounds.low), bounds.high), .holder = holder, .body = body};
    return guarded(add_grab, &(GrabRequest){world, grab, 0}, error);
}

carom_status carom_world_drag(carom_world *world, uint32_t holder, carom_vector target, carom_error *error)
{
    Grab *grab = grab_of(&world->grabs, holder);
    SoftGrab *held_soft = soft_grab_of(&world->soft.state, holder);
    if (!grab && !held_soft)
        return error_set(error, CAROM_ERROR_NOT_FOUND, "holder", "%u holds nothing; grab something first", holder);
    if (!check_vector(target, MAX_POSITION, "target", error))
        return CAROM_ERROR_INVALID;
    *(grab ? &grab->target : &held_soft->target) = target;
    return CAROM_OK;
}

void carom_world_let_go(carom_world *world, uint32_t holder)
{
    Grab *grab = grab_of(&world->grabs, holder);
    if (grab)
        let_go(&world->grabs, &world->bodies, grab);
    SoftGrab *held_soft = soft_grab_of(&world->soft.state, holder);
    if (held_soft)
        *held_soft = array_pop(&world->soft.state.grabs);
}
