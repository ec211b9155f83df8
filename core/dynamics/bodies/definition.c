// A body's definition: its defaults, its checks, and the traits that follow from it.
#include "dynamics/bodies/definition.h"
#include "base/error.h"

enum { MAX_PIECES = 256 };

// Principal moments within this ratio count as equal, so that rounding does not make a cube gyroscopic.
#define EVEN_INERTIA_RATIO 1.00001f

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
                            .pieces = 12,
                            .speed = 4,
                            .jump_speed = -1,
                            .air_control = 0.25,
                            .vehicle = vehicle_defaults(),
                            .water.drag = 1};
}

static bool check_path(const carom_body_def *def, carom_error *error)
{
    if (!check_items(def->path, def->path_count, "path", error))
        return false;
    if (def->path_count && def->motion != CAROM_MOTION_KINEMATIC)
        return fail(error, CAROM_ERROR_INVALID, "path", "is only for a kinematic body");
    for (size_t i = 0; i < def->path_count; i++) {
        const carom_path_key *key = &def->path[i];
        if (i > 0 && !(key->time > key[-1].time))
            error_set(error, CAROM_ERROR_INVALID, "time", "must be later than that of the key before");
        else if (check_range(key->time, -1e15, 1e15, "time", error) && check_pose(key->pose, MAX_POSITION, error))
            continue;
        error_within(error, "path.keys[%zu]", i);
        return false;
    }
    return true;
}

static bool check_breaking(const carom_body_def *def, carom_error *error)
{
    if (def->break_impulse > 0 && !(def->shape->mass.volume > 0))
        return fail(error, CAROM_ERROR_INVALID, "break_impulse",
                    "is not for a plane or a heightfield, which cannot break");
    if (def->break_impulse > 0 && !(mass_of(def) >= MIN_MASS && mass_of(def) <= MAX_MASS))
        return fail(error, CAROM_ERROR_INVALID, "break_impulse", "needs a mass from %g to %g kg for the pieces",
                    MIN_MASS, MAX_MASS);
    return check_range(def->break_impulse, 0, MAX_FORCE, "break_impulse", error) &&
           (def->break_impulse == 0 || check_range(def->pieces, 2, MAX_PIECES, "pieces", error));
}

static bool check_steering(const carom_body_def *def, carom_error *error)
{
    if (def->move_force > 0 && def->motion == CAROM_MOTION_WALKER)
        return fail(error, CAROM_ERROR_INVALID, "move_force", "is not for a walker, which has an acceleration");
    return check_range(def->speed, 0, MAX_SPEED, "speed", error) &&
           (def->jump_speed == -1 || check_range(def->jump_speed, 0, MAX_SPEED, "jump_speed", error)) &&
           check_range(def->acceleration, 0, 1e9, "acceleration", error) &&
           check_range(def->air_control, 0, 1, "air_control", error) &&
           check_range(def->move_force, 0, MAX_FORCE, "move_force", error) && check_vehicle(def, error);
}

bool is_steered(const carom_body_def *def)
{
    return def->path_count || def->motion == CAROM_MOTION_WALKER ||
           (def->motion == CAROM_MOTION_DYNAMIC && def->move_force > 0);
}

static bool check_water(const carom_body_def *def, carom_error *error)
{
    if (def->water.density == 0)
        return true;
    if (is_dynamic(def))
        return fail(error, CAROM_ERROR_INVALID, "water", "is only for a static or kinematic body");
    return check_range(def->water.density, 0, 1e12, "water.density", error) &&
           check_range(def->water.drag, 0, 1e6, "water.drag", error);
}

bool check_body_fields(const carom_body_def *values, uint32_t fields, carom_error *error)
{
    return (!(fields & CAROM_SET_POSITION) || check_vector(values->pose.position, MAX_POSITION, "position", error)) &&
           (!(fields & CAROM_SET_ROTATION) || check_rotation(values->pose.rotation, "rotation", error)) &&
           (!(fields & CAROM_SET_VELOCITY) || check_vector(values->velocity, MAX_SPEED, "velocity", error)) &&
           (!(fields & CAROM_SET_ANGULAR_VELOCITY) ||
            check_vector(values->angular_velocity, MAX_SPEED, "angular_velocity", error)) &&
           (!(fields & CAROM_SET_WALK) ||
            check_vector((Dvec3){values->walk[0], 0, values->walk[1]}, MAX_SPEED, "walk", error)) &&
           (!(fields & CAROM_SET_FORCE) || check_vector(values->force, MAX_FORCE, "force", error)) &&
           (!(fields & CAROM_SET_TORQUE) || check_vector(values->torque, MAX_FORCE, "torque", error));
}

bool check_body(const carom_body_def *def, carom_error *error)
{
    return check_range(def->motion, CAROM_MOTION_DYNAMIC, CAROM_MOTION_WALKER, "motion", error) &&
           check_mass(def, error) && check_steering(def, error) && check_body_fields(def, UINT32_MAX, error) &&
           check_path(def, error) && check_range(def->friction, 0, 1e6, "friction", error) &&
           check_range(def->restitution, 0, 1, "restitution", error) &&
           check_range(def->rolling_resistance, 0, 1e6, "rolling_resistance", error) &&
           check_range(def->linear_damping, 0, 1e9, "linear_damping", error) &&
           check_range(def->angular_damping, 0, 1e9, "angular_damping", error) &&
           check_range(def->gravity_scale, -1e6, 1e6, "gravity_scale", error) &&
           check_range(def->lock, 0, 63, "lock", error) &&
           check_range(def->stiffness, 0, MAX_FORCE, "stiffness", error) &&
           check_range(def->step_height, 0, LARGEST_SIZE, "step_height", error) &&
           check_range(def->max_slope, 0, PI / 2, "max_slope", error) && check_breaking(def, error) &&
           check_vector(def->surface_velocity, MAX_SPEED, "surface_velocity", error) &&
           check_vector(def->local_force, MAX_FORCE, "local_force", error) &&
           check_vector(def->local_torque, MAX_FORCE, "local_torque", error) && check_water(def, error);
}

static bool has_local_forces(const carom_body_def *def)
{
    return dvec3_length_squared(def->local_force) + dvec3_length_squared(def->local_torque) > 0;
}

static bool is_conveyor(const carom_body_def *def)
{
    return dvec3_length_squared(def->surface_velocity) > 0;
}

static Material given_material(const carom_body_def *def)
{
    return (Material){(float)def->friction, (float)def->restitution, def->group, def->mask, def->sensor};
}

// What covers all of a body's parts: the largest restitution, and every group and mask. It is a sensor if they all are.
static Material covering_material(const carom_body_def *def, bool *has_sensor)
{
    Material given = given_material(def), all = {.friction = given.friction, .sensor = true};
    *has_sensor = false;
    for (uint32_t i = 0; i < maxu(def->shape->section_count, 1); i++) {
        Material each = def->shape->section_count ? material_within(&def->shape->sections[i], given) : given;
        each.sensor |= def->water.density > 0;
        all.restitution = maxf(all.restitution, each.restitution);
        all.group |= each.group;
        all.mask |= each.mask;
        all.sensor &= each.sensor;
        *has_sensor |= each.sensor;
    }
    return all;
}

bool has_filter_of(const BodyAdjacency *adjacency, const carom_body_def *def)
{
    Material all = covering_material(def, &(bool){false});
    return adjacency->group == all.group && adjacency->mask == all.mask;
}

bool is_forcing(const carom_body_def *def)
{
    return def->water.density > 0 || is_conveyor(def) || (is_dynamic(def) && has_local_forces(def));
}

static uint32_t flags_of(const carom_body_def *def, const carom_shape *shape)
{
    Vec3 inertia = shape->principal_inertia;
    bool compliant = def->stiffness > 0 || def->rolling_resistance > 0 || is_conveyor(def);
    bool character = def->motion == CAROM_MOTION_WALKER,
         uneven = vec3_largest(inertia) > EVEN_INERTIA_RATIO * vec3_smallest(inertia);
    bool driven = character || def->move_force > 0 || def->lock || def->linear_damping > 0 ||
                  def->angular_damping > 0 || dvec3_length_squared(def->force) + dvec3_length_squared(def->torque) > 0;
    uint32_t dynamic = BODY_DYNAMIC | (character ? BODY_CHARACTER : 0) | (driven ? BODY_HAS_EXTRAS : 0) |
                       (uneven && !character && def->lock < CAROM_LOCK_RX ? BODY_GYROSCOPIC : 0);
    return (is_dynamic(def) ? dynamic : 0) | (def->motion == CAROM_MOTION_KINEMATIC ? BODY_KINEMATIC : 0) |
           (shape->section_count ? BODY_SECTIONED : 0) | (def->water.density > 0 ? BODY_WATER : 0) |
           (compliant ? BODY_COMPLIANT : 0);
}

BodyTraits traits_of(const carom_body_def *def, const carom_shape *shape)
{
    assert(shape_is_balanced_for(shape, def));
    bool has_sensor;
    Material all = covering_material(def, &has_sensor);
    // A character's velocity is set directly, so friction would only catch it on walls.
    BodyTraits traits = {.flags =
                             flags_of(def, shape) | (all.sensor ? BODY_SENSOR : 0) | (has_sensor ? BODY_SENSES : 0),
                         .friction = def->motion == CAROM_MOTION_WALKER ? 0 : all.friction,
                         .restitution = all.restitution,
                         .radius = shape->radius,
                         .inner_radius = shape->inner_radius,
                         .margin = shape->margin};
    if (!is_dynamic(def))
        return traits;
    double mass = mass_of(def);
    Dvec3 inertia =
        traits.flags & BODY_GYROSCOPIC ? widen(shape->principal_inertia) : dvec3_splat(shape->principal_inertia.x);
    traits.mass = (float)mass;
    traits.inverse_mass = (float)(1 / mass);
    traits.inverse_root_inertia =
        narrow((Dvec3){1 / sqrt(mass * inertia.x), 1 / sqrt(mass * inertia.y), 1 / sqrt(mass * inertia.z)});
    traits.gravity_scale = (float)def->gravity_scale;
    return traits;
}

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
                          .speed = def->speed,
                          .jump_speed = def->jump_speed,
                          .acceleration = def->acceleration,
                          .air_control = def->air_control,
                          .move_force = def->move_force,
                          .throttle = def->throttle,
                          .steer = def->steer,
                          .brake = def->brake,
                          .force = def->force,
                          .torque = def->torque,
                          .motion = def->motion,
                          .lock = def->lock,
                          .pieces = def->pieces,
                          .path_loop = def->path_loop};
}

static KinematicPath *copy_path(const carom_body_def *def)
{
    if (def->path_count == 0)
        return NULL;
    KinematicPath *path = memory_allocate(1, sizeof *path + def->path_count * sizeof *path->keys);
    path->references = 1;
    for (; path->count < def->path_count; path->count++) {
        carom_path_key key = def->path[path->count];
        path->keys[path->count] = (carom_path_key){key.time, {key.pose.position, dquat_unit(key.pose.rotation)}};
    }
    return path;
}

static carom_shape *soft_shape_of(const carom_shape *shape, Material given)
{
    uint64_t chosen = 0;
    for (uint32_t i = 0; i < shape->section_count; i++)
        chosen |= (uint64_t)meets_soft_bodies(material_within(&shape->sections[i], given)) << i;
    return join_sections(shape, chosen);
}

static BodyOptions *copy_options(const carom_body_def *def, const carom_shape *shape)
{
    if (!has_given_inertia(def) && !def->has_center_of_mass && !is_conveyor(def) && !shape->section_count &&
        !has_local_forces(def) && def->water.density == 0)
        return NULL;
    BodyOptions *options = allocate(BodyOptions, 1);
    options->references = 1;
    memcpy(options->inertia, def->inertia, sizeof options->inertia);
    options->has_center_of_mass = def->has_center_of_mass;
    options->center_of_mass = def->has_center_of_mass ? def->center_of_mass : (Dvec3){0};
    options->surface_velocity = def->surface_velocity;
    options->local_force = def->local_force;
    options->local_torque = def->local_torque;
    options->water = def->water.density > 0 ? def->water : carom_body_defaults().water;
    options->material = given_material(def);
    options->soft_shape = soft_shape_of(shape, options->material);
    return options;
}

static void read_options(const BodyOptions *options, carom_body_def *def)
{
    memcpy(def->inertia, options->inertia, sizeof def->inertia);
    def->has_center_of_mass = options->has_center_of_mass;
    def->center_of_mass = options->center_of_mass;
    def->surface_velocity = options->surface_velocity;
    def->local_force = options->local_force;
    def->local_torque = options->local_torque;
    def->water = options->water;
    def->group = options->material.group;
    def->mask = options->material.mask;
    def->sensor = options->material.sensor;
}

BodyAssets assets_of(const carom_body_def *def, carom_shape *present)
{
    BodyAssets assets = {.path = copy_path(def)};
    assets.vehicle = copy_vehicle(&def->vehicle);
    assets.shape =
        present && shape_is_balanced_for(present, def) ? carom_shape_retain(present) : balanced_shape_of(def);
    assets.options = copy_options(def, assets.shape);
    return assets;
}

void define_body(BodySet *bodies, uint32_t body, const carom_body_def *def, BodyAssets assets)
{
    bodies->assets.items[body] = assets;
    bodies->traits.items[body] = traits_of(def, assets.shape);
    bodies->traits.items[body].id = def->id;
    bodies->settings.items[body] = settings_of(def);
    Material all = covering_material(def, &(bool){false});
    bodies->adjacency.items[body].group = all.group;
    bodies->adjacency.items[body].mask = all.mask;
    bitset_put(&bodies->awake, body, def->motion != CAROM_MOTION_STATIC);
    bitset_put(&bodies->steered, body, is_steered(def));
    bitset_put(&bodies->breakable, body, def->break_impulse > 0);
    bitset_put(&bodies->forcing, body, is_forcing(def));
}

carom_body_def body_definition(const BodySet *bodies, uint32_t body)
{
    const BodySettings *settings = &bodies->settings.items[body];
    const BodyMotion *motion = &bodies->motions.items[body];
    BodyAssets assets = bodies->assets.items[body];
    carom_body_def def = {.id = body_traits_of(bodies, body)->id,
                          .motion = settings->motion,
                          .shape = body_given_shape(bodies, body),
                          .pose = body_pose(bodies, body),
                          .velocity = widen(motion->velocity),
                          .angular_velocity = widen(motion->angular_velocity),
                          .density = settings->density,
                          .mass = settings->mass,
                          .friction = settings->friction,
                          .restitution = settings->restitution,
                          .rolling_resistance = settings->rolling_resistance,
                          .linear_damping = settings->linear_damping,
                          .angular_damping = settings->angular_damping,
                          .gravity_scale = settings->gravity_scale,
                          .force = settings->force,
                          .torque = settings->torque,
                          .lock = settings->lock,
                          .group = bodies->adjacency.items[body].group,
                          .mask = bodies->adjacency.items[body].mask,
                          .stiffness = settings->stiffness,
                          .sensor = body_has(bodies, body, BODY_SENSOR),
                          .path = assets.path ? assets.path->keys : NULL,
                          .path_count = assets.path ? assets.path->count : 0,
                          .path_loop = settings->path_loop,
                          .walk = {settings->walk[0], settings->walk[1]},
                          .step_height = settings->step_height,
                          .max_slope = settings->max_slope,
                          .speed = settings->speed,
                          .jump_speed = settings->jump_speed,
                          .acceleration = settings->acceleration,
                          .air_control = settings->air_control,
                          .move_force = settings->move_force,
                          .throttle = settings->throttle,
                          .steer = settings->steer,
                          .brake = settings->brake,
                          .vehicle = assets.vehicle ? assets.vehicle->def : vehicle_defaults(),
                          .break_impulse = settings->break_impulse,
                          .pieces = settings->pieces,
                          .water.drag = 1};
    if (assets.options)
        read_options(assets.options, &def);
    return def;
}
