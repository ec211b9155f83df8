// A body's definition: its defaults, its checks, and the traits that follow from it.
#include "dynamics/bodies/definition.h"
#include "base/error.h"

enum { MAX_PIECES = 256 };

#define MAX_MASS 1e15 // kg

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
                            .pieces = 12};
}

static bool is_dynamic(const carom_body_def *def)
{
    return def->motion == CAROM_MOTION_DYNAMIC || def->motion == CAROM_MOTION_WALKER;
}

double mass_of(const carom_body_def *def)
{
    return def->mass != 0 ? def->mass : def->density * def->shape->mass.volume;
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

static bool check_mass(const carom_body_def *def, carom_error *error)
{
    if (!def->shape)
        return fail(error, CAROM_ERROR_INVALID, "shape", "is missing");
    if (!is_dynamic(def))
        return true;
    if (!(def->shape->mass.volume > 0))
        return fail(error, CAROM_ERROR_INVALID, "motion", "must be static or kinematic for a %s",
                    def->shape->def.type == CAROM_SHAPE_PLANE ? "plane" : "shape that has no mass");
    if (!(mass_of(def) >= MIN_MASS && mass_of(def) <= MAX_MASS))
        return fail(error, CAROM_ERROR_INVALID, def->mass != 0 ? "mass" : "density",
                    "gives a mass of %g kg, but that must be from %g to %g", mass_of(def), MIN_MASS, MAX_MASS);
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
           check_mass(def, error) && check_body_fields(def, UINT32_MAX, error) && check_path(def, error) &&
           check_range(def->friction, 0, 1e6, "friction", error) &&
           check_range(def->restitution, 0, 1, "restitution", error) &&
           check_range(def->rolling_resistance, 0, 1e6, "rolling_resistance", error) &&
           check_range(def->linear_damping, 0, 1e9, "linear_damping", error) &&
           check_range(def->angular_damping, 0, 1e9, "angular_damping", error) &&
           check_range(def->gravity_scale, -1e6, 1e6, "gravity_scale", error) &&
           check_range(def->lock, 0, 63, "lock", error) &&
           check_range(def->stiffness, 0, MAX_FORCE, "stiffness", error) &&
           check_range(def->step_height, 0, LARGEST_SIZE, "step_height", error) &&
           check_range(def->max_slope, 0, PI / 2, "max_slope", error) && check_breaking(def, error);
}

static uint32_t flags_of(const carom_body_def *def)
{
    Vec3 inertia = def->shape->principal_inertia;
    bool character = def->motion == CAROM_MOTION_WALKER,
         uneven = vec3_largest(inertia) > EVEN_INERTIA_RATIO * vec3_smallest(inertia);
    bool driven = character || def->lock || def->linear_damping > 0 || def->angular_damping > 0 ||
                  dvec3_length_squared(def->force) + dvec3_length_squared(def->torque) > 0;
    uint32_t dynamic = BODY_DYNAMIC | (character ? BODY_CHARACTER : 0) | (driven ? BODY_HAS_EXTRAS : 0) |
                       (uneven && !character && def->lock < CAROM_LOCK_RX ? BODY_GYROSCOPIC : 0);
    return (is_dynamic(def) ? dynamic : 0) | (def->motion == CAROM_MOTION_KINEMATIC ? BODY_KINEMATIC : 0) |
           (def->sensor ? BODY_SENSOR : 0) | (def->stiffness > 0 || def->rolling_resistance > 0 ? BODY_COMPLIANT : 0);
}

BodyTraits traits_of(const carom_body_def *def)
{
    assert(def->shape);
    const carom_shape *shape = def->shape;
    // A character's velocity is set directly, so friction would only catch it on walls.
    BodyTraits traits = {.flags = flags_of(def),
                         .friction = def->motion == CAROM_MOTION_WALKER ? 0 : (float)def->friction,
                         .restitution = (float)def->restitution,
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

BodySettings settings_of(const carom_body_def *def)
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

KinematicPath *copy_path(const carom_body_def *def)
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

carom_body_def body_definition(const BodySet *bodies, uint32_t body)
{
    const BodySettings *settings = &bodies->settings.items[body];
    const BodyMotion *motion = &bodies->motions.items[body];
    BodyAssets assets = bodies->assets.items[body];
    return (carom_body_def){.id = body_traits_of(bodies, body)->id,
                            .motion = settings->motion,
                            .shape = assets.shape,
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
                            .break_impulse = settings->break_impulse,
                            .pieces = settings->pieces};
}
