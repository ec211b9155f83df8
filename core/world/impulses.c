// Impulses between steps: on one body, and from an explosion on all that is near.
#include "base/error.h"
#include "dynamics/bodies/inertia.h"
#include "world/world.h"

static Dvec3 velocity_after(const BodySet *bodies, uint32_t body, Dvec3 impulse)
{
    return dvec3_add(widen(bodies->motions.items[body].velocity),
                     dvec3_multiply(widen(body_inverse_mass(bodies, body)), impulse));
}

typedef struct {
    carom_world *world;
    uint32_t body;
    const carom_body_def *values;
} Push;

static carom_status push_body(void *context)
{
    const Push *push = context;
    change_velocities(push->world, push->body, push->values->velocity, push->values->angular_velocity);
    return CAROM_OK;
}

carom_status carom_body_push(carom_world *world, carom_id id, carom_vector impulse, const carom_vector *point,
                             carom_vector angular, carom_error *error)
{
    const BodySet *bodies = &world->bodies;
    uint32_t body = find_body_to_edit(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!body_has(bodies, body, BODY_DYNAMIC))
        return error_set(error, CAROM_ERROR_INVALID, "body", "is not dynamic, so no impulse moves it");
    if (!check_vector(impulse, MAX_FORCE, "impulse", error) || !check_vector(angular, MAX_FORCE, "angular", error) ||
        (point && !check_vector(*point, MAX_POSITION, "point", error)))
        return CAROM_ERROR_INVALID;
    const BodyMotion *motion = &bodies->motions.items[body];
    Dvec3 moment = point ? dvec3_add(angular, dvec3_cross(dvec3_sub(*point, motion->center), impulse)) : angular;
    Vec3 turn = mat3_apply(body_inverse_inertia(bodies, body, motion->rotation), narrow(moment));
    carom_body_def values = {.velocity = velocity_after(bodies, body, impulse),
                             .angular_velocity = widen(vec3_add(motion->angular_velocity, turn))};
    uint32_t fields = CAROM_SET_VELOCITY | CAROM_SET_ANGULAR_VELOCITY;
    if (!check_body_fields(&values, fields, NULL))
        return error_set(error, CAROM_ERROR_INVALID, dvec3_length_squared(impulse) > 0 ? "impulse" : "angular",
                         "would take the body past the speed limit of %g", MAX_SPEED);
    return guarded(push_body, &(Push){world, body, &values}, error);
}

carom_status carom_body_impulse(carom_world *world, carom_id id, carom_vector impulse, const carom_vector *point,
                                carom_error *error)
{
    return carom_body_push(world, id, impulse, point, (Dvec3){0}, error);
}

typedef struct {
    carom_world *world;
    const carom_explosion *explosion;
} Blast;

// What is right at the centre goes up.
static Dvec3 blast_at(const Blast *blast, Dvec3 point)
{
    const carom_explosion *explosion = blast->explosion;
    Dvec3 away = dvec3_sub(point, explosion->position);
    Dvec3 up = dvec3_unit_or(dvec3_negate(blast->world->settings.gravity), dvec3_axis(1));
    double share = maxd(1 - dvec3_length(away) / explosion->radius, 0);
    return dvec3_scale(dvec3_unit_or(away, up), explosion->impulse * share);
}

static bool is_spared(const Blast *blast, carom_id id)
{
    return blast->explosion->spares && blast->explosion->spares(blast->explosion->context, id);
}

static carom_status explode(void *context)
{
    const Blast *blast = context;
    carom_world *world = blast->world;
    const BodySet *bodies = &world->bodies;
    Aabb reach = aabb_around((Vec3){0}, vec3_splat((float)blast->explosion->radius));
    broad_phase_collect_some(&world->broad_phase, box_in_world(blast->explosion->position, reach), TREE_AWAKE,
                             TREE_ASLEEP, UINT32_MAX, &world->found);
    array_each (const uint32_t, body, &world->found) {
        const BodyMotion *motion = &bodies->motions.items[*body];
        Dvec3 impulse = blast_at(blast, motion->center);
        if (is_spared(blast, body_id(bodies, *body)) || dvec3_length_squared(impulse) == 0)
            continue;
        Vec3 velocity = within_speed_limit(narrow(velocity_after(bodies, *body, impulse)));
        change_velocities(world, *body, widen(velocity), widen(motion->angular_velocity));
    }
    return CAROM_OK;
}

carom_status carom_world_explode(carom_world *world, const carom_explosion *explosion, carom_error *error)
{
    if (!check_vector(explosion->position, MAX_POSITION, "position", error) ||
        !check_range(explosion->radius, SMALLEST_SIZE, MAX_POSITION, "radius", error) ||
        !check_range(explosion->impulse, -MAX_FORCE, MAX_FORCE, "impulse", error))
        return CAROM_ERROR_INVALID;
    return guarded(explode, &(Blast){world, explosion}, error);
}
