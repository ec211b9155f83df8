// Inputs, jumps and the readings of wheels.
#include "base/error.h"
#include "character/steering.h"
#include "world/world.h"

// A vehicle jumps from its wheels, if they bear it and it is not already on its way up.
static bool find_wheel_springboard(const carom_world *world, uint32_t body, float speed, Springboard *board)
{
    const BodySet *bodies = &world->bodies;
    const BodyMotion *motion = &bodies->motions.items[body];
    uint32_t first = first_wheel(&world->vehicles.wheels, body);
    for (uint32_t i = first; i < first + wheel_count(bodies, body); i++) {
        const Wheel *wheel = &world->vehicles.wheels.items[i];
        uint32_t ground = wheel->load > 0 ? id_map_find(&world->ids, wheel->ground, CAROM_KIND_BODY) : NONE;
        if (ground == NONE)
            continue;
        const BodyMotion *under = &bodies->motions.items[ground];
        *board =
            (Springboard){ground, .velocity = velocity_at(under, narrow(dvec3_sub(motion->center, under->center)))};
        return motion->velocity.y - board->velocity.y < speed;
    }
    return false;
}

typedef struct {
    carom_world *world;
    uint32_t body;
    const carom_input *input; // may be NULL
    double jump_speed;
} Driving;

// Returns whether that changed it.
static bool assign(double *setting, double value)
{
    bool changes = *setting != value;
    *setting = value + 0.0; // with no negative zero, so that equal inputs give equal bytes
    return changes;
}

static bool take_input(BodySet *bodies, uint32_t body, const carom_input *input)
{
    BodySettings *settings = &bodies->settings.items[body];
    // Dividing by the larger part first keeps the length finite.
    double larger = maxd(maxd(fabs(input->move[0]), fabs(input->move[1])), 1);
    Dvec3 move = {input->move[0] / larger, 0, input->move[1] / larger};
    move = dvec3_scale(move, 1 / maxd(dvec3_length(move), 1));
    bool changes = false;
    if (settings->motion == CAROM_MOTION_WALKER) {
        changes |= assign(&settings->walk[0], settings->speed * move.x);
        changes |= assign(&settings->walk[1], settings->speed * move.z);
    } else if (settings->move_force > 0) {
        changes |= vec3_distance(settings->move, narrow(move)) > 0;
        settings->move = vec3_add(narrow(move), (Vec3){0});
    }
    if (vehicle_model(bodies, body)) {
        changes |= assign(&settings->throttle, clampd(input->throttle, -1, 1));
        changes |= assign(&settings->steer, clampd(input->steer, -1, 1));
        changes |= assign(&settings->brake, clampd(input->brake, 0, 1));
    }
    return changes;
}

static carom_status drive(void *context)
{
    const Driving *request = context;
    carom_world *world = request->world;
    uint32_t body = request->body;
    if (request->input && take_input(&world->bodies, body, request->input))
        wake_body(&world->graph, body);
    if (request->jump_speed <= 0)
        return CAROM_OK;
    CharacterScene scene = character_scene_of(world);
    Springboard board;
    float speed = (float)request->jump_speed;
    if (find_wheel_springboard(world, body, speed, &board) || find_springboard(&scene, body, &board))
        jump_from(&scene, body, &board, speed);
    return CAROM_OK;
}

carom_status carom_body_input(carom_world *world, carom_id id, const carom_input *input, carom_error *error)
{
    uint32_t body = find_body_to_edit(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!check_vector((Dvec3){input->move[0], 0, input->move[1]}, DBL_MAX, "move", error) ||
        !check_range(input->throttle, -DBL_MAX, DBL_MAX, "throttle", error) ||
        !check_range(input->steer, -DBL_MAX, DBL_MAX, "steer", error) ||
        !check_range(input->brake, -DBL_MAX, DBL_MAX, "brake", error))
        return CAROM_ERROR_INVALID;
    if (!body_has(&world->bodies, body, BODY_DYNAMIC))
        return CAROM_OK;
    double jump_speed = world->bodies.settings.items[body].jump_speed;
    if (jump_speed < 0 && body_has(&world->bodies, body, BODY_CHARACTER))
        jump_speed = WALKER_JUMP_SPEED;
    return guarded(drive, &(Driving){world, body, input, input->jump ? jump_speed : 0}, error);
}

carom_status carom_body_jump(carom_world *world, carom_id id, double speed, carom_error *error)
{
    uint32_t body = find_body_to_edit(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    if (!body_has(&world->bodies, body, BODY_DYNAMIC))
        return error_set(error, CAROM_ERROR_INVALID, "body", "is not dynamic, so it cannot jump");
    if (!check_range(speed, 0, MAX_SPEED, "speed", error))
        return CAROM_ERROR_INVALID;
    return guarded(drive, &(Driving){world, body, NULL, speed}, error);
}

carom_status carom_body_wheels(const carom_world *world, carom_id id, carom_wheel_state *states, size_t capacity,
                               size_t *count, carom_error *error)
{
    uint32_t body = find_body(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    uint32_t first = first_wheel(&world->vehicles.wheels, body);
    *count = wheel_count(&world->bodies, body);
    for (uint32_t i = 0; i < *count && i < capacity; i++) {
        const Wheel *wheel = &world->vehicles.wheels.items[first + i];
        bool stands = wheel->load > 0 && id_map_find(&world->ids, wheel->ground, CAROM_KIND_BODY) != NONE;
        states[i] = (carom_wheel_state){stands ? wheel->ground : 0,
                                        wheel->compression,
                                        wheel->steer,
                                        wheel->angle,
                                        wheel->spin,
                                        wheel->load,
                                        wheel->slip};
    }
    return CAROM_OK;
}
