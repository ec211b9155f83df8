// Making a body from its definition, and the definition from a body.
#include "base/error.h"
#include "shape/blocks.h"
#include "state/inertia.h"
#include "world/world.h"

enum { MAX_PIECES = 256 };

static const double heaviest = 1e15;

carom_body_def carom_body_defaults(void)
{
    return (carom_body_def){.pose = pose_identity(),
                            .density = 1000,
                            .friction = 0.5,
                            .gravity_scale = 1,
                            .group = 1,
                            .mask = UINT32_MAX,
                            .step_height = 0.3,
                            .max_slope = 0.8,
                            .pieces = 12};
}

static bool is_dynamic(const carom_body_def *def)
{
    return def->motion == CAROM_MOTION_DYNAMIC || def->motion == CAROM_MOTION_WALKER;
}

static double mass_of(const carom_body_def *def)
{
    return def->mass != 0 ? def->mass : def->density * def->shape->mass.volume;
}

static bool check_path(const carom_body_def *def, carom_error *error)
{
    if (!check_items(def->path, def->path_count, "path", error))
        return false;
    if (def->path_count && def->motion != CAROM_MOTION_KINEMATIC)
        return !fail(error, CAROM_ERROR_INVALID, "path", "is only for a kinematic body");
    for (size_t i = 0; i < def->path_count; i++) {
        const carom_path_key *key = &def->path[i];
        if (i > 0 && !(key->time > key[-1].time))
            fail(error, CAROM_ERROR_INVALID, "time", "must be later than that of the key before");
        else if (check_range(key->time, -1e15, 1e15, "time", error) &&
                 check_vector(key->pose.position, FARTHEST, "position", error) &&
                 check_rotation(key->pose.rotation, "rotation", error))
            continue;
        error_within(error, "path.keys[%zu]", i);
        return false;
    }
    return true;
}

static bool check_mass(const carom_body_def *def, carom_error *error)
{
    if (!def->shape)
        return !fail(error, CAROM_ERROR_INVALID, "shape", "is missing");
    if (!is_dynamic(def))
        return true;
    if (!(def->shape->mass.volume > 0))
        return !fail(error, CAROM_ERROR_INVALID, "motion", "must be static or kinematic for a %s",
                     def->shape->def.type == CAROM_SHAPE_PLANE ? "plane" : "shape that has no mass");
    if (!(mass_of(def) >= LIGHTEST && mass_of(def) <= heaviest))
        return !fail(error, CAROM_ERROR_INVALID, def->mass != 0 ? "mass" : "density",
                     "gives a mass of %g kg, but that must be from %g to %g", mass_of(def), LIGHTEST, heaviest);
    return true;
}

static bool check_breaking(const carom_body_def *def, carom_error *error)
{
    if (def->break_impulse > 0 && !(def->shape->mass.volume > 0))
        return !fail(error, CAROM_ERROR_INVALID, "break_impulse",
                     "is not for a plane or a heightfield, which cannot break");
    if (def->break_impulse > 0 && !(mass_of(def) >= LIGHTEST && mass_of(def) <= heaviest))
        return !fail(error, CAROM_ERROR_INVALID, "break_impulse", "needs a mass from %g to %g kg for the pieces",
                     LIGHTEST, heaviest);
    return check_range(def->break_impulse, 0, STRONGEST, "break_impulse", error) &&
           (def->break_impulse == 0 || check_range(def->pieces, 2, MAX_PIECES, "pieces", error));
}

bool check_body(const carom_body_def *def, carom_error *error)
{
    return check_range(def->motion, CAROM_MOTION_DYNAMIC, CAROM_MOTION_WALKER, "motion", error) &&
           check_mass(def, error) && check_body_fields(def, UINT32_MAX, error) && check_path(def, error) &&
           check_range(def->friction, 0, 1e6, "friction", error) &&
           check_range(def->restitution, 0, 1, "restitution", error) &&
           check_range(def->rolling_resistance, 0, 1e6, "rolling_resistance", error) &&
           check_range(def->linear_damping, 0, 1e9, "linear_damping", error) &&
           check_range(def->angular_damping, 0, 1e9, "angular_damping", error) &&
           check_range(def->gravity_scale, -1e6, 1e6, "gravity_scale", error) &&
           check_range(def->lock, 0, 63, "lock", error) &&
           check_range(def->stiffness, 0, STRONGEST, "stiffness", error) &&
           check_range(def->step_height, 0, LARGEST_SIZE, "step_height", error) &&
           check_range(def->max_slope, 0, PI / 2, "max_slope", error) && check_breaking(def, error);
}

static uint32_t flags_of(const carom_body_def *def)
{
    vec3 inertia = def->shape->principal_inertia;
    bool walker = def->motion == CAROM_MOTION_WALKER,
         uneven = vec3_largest(inertia) > 1.00001f * vec3_smallest(inertia);
    bool driven = walker || def->lock || def->linear_damping > 0 || def->angular_damping > 0 ||
                  dvec3_length_squared(def->force) + dvec3_length_squared(def->torque) > 0;
    uint32_t dynamic = BODY_DYNAMIC | (walker ? BODY_WALKER : 0) | (driven ? BODY_DRIVEN : 0) |
                       (uneven && !walker && def->lock < CAROM_LOCK_RX ? BODY_TUMBLES : 0);
    return (is_dynamic(def) ? dynamic : 0) | (def->motion == CAROM_MOTION_KINEMATIC ? BODY_KINEMATIC : 0) |
           (def->sensor ? BODY_SENSOR : 0) | (def->stiffness > 0 || def->rolling_resistance > 0 ? BODY_YIELDS : 0);
}

body_traits traits_of(const carom_body_def *def)
{
    const carom_shape *shape = def->shape;
    // A walker's feet are its steering: friction would only catch it on walls.
    body_traits traits = {.flags = flags_of(def),
                          .friction = def->motion == CAROM_MOTION_WALKER ? 0 : (float)def->friction,
                          .restitution = (float)def->restitution,
                          .radius = shape->radius,
                          .inner_radius = shape->inner_radius,
                          .margin = shape->margin};
    if (!is_dynamic(def))
        return traits;
    double mass = mass_of(def);
    dvec3 inertia =
        traits.flags & BODY_TUMBLES ? widen(shape->principal_inertia) : dvec3_splat(shape->principal_inertia.x);
    traits.mass = (float)mass;
    traits.inverse_mass = (float)(1 / mass);
    traits.inverse_root_inertia =
        narrow((dvec3){1 / sqrt(mass * inertia.x), 1 / sqrt(mass * inertia.y), 1 / sqrt(mass * inertia.z)});
    traits.gravity_scale = (float)def->gravity_scale;
    return traits;
}

static body_settings settings_of(const carom_body_def *def)
{
    return (body_settings){.density = def->density,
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

static body_path *copy_path(const carom_body_def *def)
{
    if (def->path_count == 0)
        return NULL;
    body_path *path = memory_allocate(1, sizeof *path + def->path_count * sizeof *path->keys);
    path->references = 1;
    for (; path->count < def->path_count; path->count++) {
        carom_path_key key = def->path[path->count];
        path->keys[path->count] = (carom_path_key){key.time, {key.pose.position, dquat_unit(key.pose.rotation)}};
    }
    return path;
}

uint32_t add_body(carom_world *world, const carom_body_def *def)
{
    body_set *bodies = &world->bodies;
    bitset_cover(&world->changed, bodies->traits.count + 1);
    body_path *path = copy_path(def);
    uint32_t body = bodies_take_slot(bodies);
    bodies->assets.items[body] = (body_assets){carom_shape_retain(def->shape), path};
    bodies->traits.items[body] = traits_of(def);
    bodies->traits.items[body].id = directory_add(&world->ids, def->id, CAROM_KIND_BODY, body);
    bodies->settings.items[body] = settings_of(def);
    bodies->links.items[body] = (body_links){aabb_empty(), aabb_empty(), def->group, def->mask, NONE, NONE};
    bitset_put(&bodies->awake, body, def->motion != CAROM_MOTION_STATIC);
    bitset_put(&bodies->steered, body, path || def->motion == CAROM_MOTION_WALKER);
    bitset_put(&bodies->breakable, body, def->break_impulse > 0);
    set_body_pose(bodies, body, path ? path_pose(path, def->path_loop, world_time(world)) : def->pose);
    set_body_velocities(bodies, body, def->velocity, def->angular_velocity);
    tick_settings tick = tick_settings_of(world);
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
} body_request;

static carom_status create_body(void *context)
{
    body_request *request = context;
    carom_world *world = request->world;
    if (world->settings.max_bodies && body_count(&world->bodies) >= world->settings.max_bodies)
        return fail(request->error, CAROM_ERROR_LIMIT, "", "the world is at its limit of %u bodies",
                    world->settings.max_bodies);
    if (request->def->break_impulse > 0)
        blocks_prepare(request->def->shape);
    carom_status status = directory_reserve(&world->ids, request->def->id, request->error);
    if (status == CAROM_OK)
        request->id = body_id(world, add_body(world, request->def));
    return status;
}

carom_id carom_body_create(carom_world *world, const carom_body_def *def, carom_error *error)
{
    body_request request = {world, def, error, 0};
    if (check_body(def, error))
        guarded(create_body, &request, error);
    return request.id;
}

carom_body_def body_definition(const body_set *bodies, uint32_t body)
{
    const body_settings *given = &bodies->settings.items[body];
    const body_motion *motion = &bodies->motions.items[body];
    body_assets assets = bodies->assets.items[body];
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
                            .group = bodies->links.items[body].group,
                            .mask = bodies->links.items[body].mask,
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
