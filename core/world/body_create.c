// Making a body from its definition, and the definition from a body.
#include "base/error.h"
#include "dynamics/bodies/kinematic_path.h"
#include "dynamics/bodies/travel.h"
#include "fracture/blocks.h"
#include "world/world.h"

uint32_t add_body(carom_world *world, const carom_body_def *def)
{
    assert(def->shape);
    BodySet *bodies = &world->bodies;
    reserve_wheels(&world->vehicles.wheels, def);
    BodyAssets assets = assets_of(def, NULL);
    const KinematicPath *path = assets.path;
    uint32_t body = bodies_take_slot(bodies);
    bodies->adjacency.items[body] = (BodyAdjacency){aabb_empty(), aabb_empty(), 0, 0, NONE, NONE};
    define_body(bodies, body, def, assets);
    bodies->traits.items[body].id = id_map_add(&world->ids, def->id, CAROM_KIND_BODY, body);
    set_body_pose(bodies, body, path ? path_pose(path, def->path_loop, world_time(world)) : def->pose);
    set_body_velocities(bodies, body, def->velocity, def->angular_velocity);
    fit_wheels(&world->vehicles.wheels, bodies, body);
    TickSettings tick = tick_settings_of(world);
    forecast_travel(bodies, body, &tick);
    fit_box(bodies, body);
    broad_phase_add(&world->broad_phase, bodies, body);
    bitset_add(&bodies->unpaired, body);
    bitset_add(&world->bodies.changed, body);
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
        request->id = body_id(&world->bodies, add_body(world, request->def));
    return status;
}

carom_id carom_body_create(carom_world *world, const carom_body_def *def, carom_error *error)
{
    BodyRequest request = {world, def, error, 0};
    if (check_body(def, error))
        guarded(create_body, &request, error);
    return request.id;
}

carom_status carom_body_definition(const carom_world *world, carom_id id, carom_body_def *def)
{
    uint32_t body = find_body(world, id, "", NULL);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    *def = body_definition(&world->bodies, body);
    return CAROM_OK;
}
