// Making a body from its definition, and the definition from a body.
#include "base/error.h"
#include "dynamics/bodies/inertia.h"
#include "fracture/blocks.h"
#include "world/world.h"

static BodySettings settings_of(const carom_body_def *def)
{
    return (BodySettings){.density = def->density,
                          .mass = def->mass,
                          .friction = def->friction,
                          .restitution = def->restitution,
                          .rolling_resistance = def->rolling_resistance,
                          .linear_damping = def->linear_damping,
                          .angular_damping = def->angular_damping,
                          .gravity_scale = def->gravity_scale,
                          .stiffness = def->stiffness,
                          .break_impulse = def->break_impulse,
                          .walk = {def->walk[0], def->walk[1]},
                          .step_height = def->step_height,
                          .max_slope = def->max_slope,
                          .force = def->force,
                          .torque = def->torque,
                          .motion = def->motion,
                          .lock = def->lock,
                          .pieces = def->pieces,
                          .path_loop = def->path_loop};
}

static BodyPath *copy_path(const carom_body_def *def)
{
    if (def->path_count == 0)
        return NULL;
    BodyPath *path = memory_allocate(1, sizeof *path + def->path_count * sizeof *path->keys);
    path->references = 1;
    for (; path->count < def->path_count; path->count++) {
        carom_path_key key = def->path[path->count];
        path->keys[path->count] = (carom_path_key){key.time, {key.pose.position, dquat_unit(key.pose.rotation)}};
    }
    return path;
}

uint32_t add_body(carom_world *world, const carom_body_def *def)
{
    BodySet *bodies = &world->bodies;
    bitset_cover(&world->changed, bodies->traits.count + 1);
    BodyPath *path = copy_path(def);
    uint32_t body = bodies_take_slot(bodies);
    bodies->assets.items[body] = (BodyAssets){carom_shape_retain(def->shape), path};
    bodies->traits.items[body] = traits_of(def);
    bodies->traits.items[body].id = id_map_add(&world->ids, def->id, CAROM_KIND_BODY, body);
    bodies->settings.items[body] = settings_of(def);
    bodies->adjacency.items[body] = (BodyAdjacency){aabb_empty(), aabb_empty(), def->group, def->mask, NONE, NONE};
    bitset_put(&bodies->awake, body, def->motion != CAROM_MOTION_STATIC);
    bitset_put(&bodies->steered, body, path || def->motion == CAROM_MOTION_WALKER);
    bitset_put(&bodies->breakable, body, def->break_impulse > 0);
    set_body_pose(bodies, body, path ? path_pose(path, def->path_loop, world_time(world)) : def->pose);
    set_body_velocities(bodies, body, def->velocity, def->angular_velocity);
    TickSettings tick = tick_settings_of(world);
    forecast_travel(bodies, body, &tick);
    fit_box(bodies, body);
    broad_phase_add(&world->broad, bodies, body);
    bitset_add(&bodies->unpaired, body);
    bitset_add(&world->changed, body);
    return body;
}

typedef struct {
    carom_world *world;
    const carom_body_def *def;
    carom_error *error;
    carom_id id;
} BodyRequest;

static carom_status create_body(void *context)
{
    BodyRequest *request = context;
    carom_world *world = request->world;
    if (world->settings.max_bodies && body_count(&world->bodies) >= world->settings.max_bodies)
        return error_set(request->error, CAROM_ERROR_LIMIT, "", "the world is at its limit of %u bodies",
                         world->settings.max_bodies);
    if (request->def->break_impulse > 0)
        blocks_prepare(request->def->shape);
    carom_status status = id_map_reserve(&world->ids, request->def->id, request->error);
    if (status == CAROM_OK)
        request->id = body_id(world, add_body(world, request->def));
    return status;
}

carom_id carom_body_create(carom_world *world, const carom_body_def *def, carom_error *error)
{
    BodyRequest request = {world, def, error, 0};
    if (check_body(def, error))
        guarded(create_body, &request, error);
    return request.id;
}

carom_body_def body_definition(const BodySet *bodies, uint32_t body)
{
    const BodySettings *given = &bodies->settings.items[body];
    const BodyMotion *motion = &bodies->motions.items[body];
    BodyAssets assets = bodies->assets.items[body];
    return (carom_body_def){.id = body_traits_of(bodies, body)->id,
                            .motion = given->motion,
                            .shape = assets.shape,
                            .pose = body_pose(bodies, body),
                            .velocity = widen(motion->velocity),
                            .angular_velocity = widen(motion->angular_velocity),
                            .density = given->density,
                            .mass = given->mass,
                            .friction = given->friction,
                            .restitution = given->restitution,
                            .rolling_resistance = given->rolling_resistance,
                            .linear_damping = given->linear_damping,
                            .angular_damping = given->angular_damping,
                            .gravity_scale = given->gravity_scale,
                            .force = given->force,
                            .torque = given->torque,
                            .lock = given->lock,
                            .group = bodies->adjacency.items[body].group,
                            .mask = bodies->adjacency.items[body].mask,
                            .stiffness = given->stiffness,
                            .sensor = body_has(bodies, body, BODY_SENSOR),
                            .path = assets.path ? assets.path->keys : NULL,
                            .path_count = assets.path ? assets.path->count : 0,
                            .path_loop = given->path_loop,
                            .walk = {given->walk[0], given->walk[1]},
                            .step_height = given->step_height,
                            .max_slope = given->max_slope,
                            .break_impulse = given->break_impulse,
                            .pieces = given->pieces};
}

carom_status carom_body_definition(const carom_world *world, carom_id id, carom_body_def *def)
{
    uint32_t body = find_body(world, id, "", NULL);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    *def = body_definition(&world->bodies, body);
    return CAROM_OK;
}
