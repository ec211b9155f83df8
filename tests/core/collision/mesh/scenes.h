// Small worlds, through the public API.
#pragma once

#include "carom/carom.h"
#include "core/collision/mesh/samples.h"

static inline carom_world *world_with(double gravity, uint64_t budget)
{
    carom_world_def def = carom_world_defaults();
    def.gravity = (Dvec3){0, -gravity, 0};
    def.budget = budget;
    return carom_world_create(&def, NULL);
}

static inline carom_body_def body_at(carom_shape *shape, Dvec3 position)
{
    carom_body_def def = carom_body_defaults();
    def.shape = shape;
    def.pose.position = position;
    return def;
}

// Takes over the caller's hold on the shape.
static inline carom_id add(carom_world *world, carom_body_def def)
{
    carom_error error = {0};
    carom_id id = carom_body_create(world, &def, &error);
    cr_assert_neq(id, 0, "%s %s", error.path, error.message);
    carom_shape_release(def.shape);
    return id;
}

static inline carom_id add_static(carom_world *world, carom_shape *shape, Dvec3 position)
{
    carom_body_def def = body_at(shape, position);
    def.motion = CAROM_MOTION_STATIC;
    return add(world, def);
}

static inline void add_floor(carom_world *world)
{
    add_static(world, shape_from((carom_shape_def){.type = CAROM_SHAPE_PLANE}), (Dvec3){0});
}

static inline void run(carom_world *world, int ticks)
{
    for (int tick = 0; tick < ticks; tick++)
        cr_assert_eq(carom_world_step(world, NULL), CAROM_OK);
}

static inline carom_body_state state_of(const carom_world *world, carom_id id)
{
    carom_body_state state;
    cr_assert_eq(carom_body_get(world, id, &state), CAROM_OK);
    return state;
}
