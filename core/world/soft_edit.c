// Reading and removing soft bodies.
#include "base/error.h"
#include "soft/phases.h"
#include "world/soft.h"

carom_status carom_soft_get(const carom_world *world, carom_id id, carom_soft_state *state)
{
    uint32_t index = soft_find(&world->soft.state, id);
    if (index == NONE)
        return CAROM_ERROR_NOT_FOUND;
    SoftView view = soft_view_at(&world->soft.state, index);
    const carom_soft_model *model = view.model;
    *state = (carom_soft_state){
        id, view.record->asleep, {view.points, model->point_count, model->faces.items, model->faces.count}};
    return CAROM_OK;
}

size_t carom_soft_weight(const carom_world *world, carom_id id)
{
    uint32_t index = soft_find(&world->soft.state, id);
    return index == NONE ? 0 : soft_weight(&world->soft.state, index);
}

typedef struct {
    carom_world *world;
    uint32_t index;
    carom_soft_def *def;
} SoftDescription;

static carom_status describe_soft(void *context)
{
    const SoftDescription *description = context;
    carom_world *world = description->world;
    SoftView view = soft_view_at(&world->soft.state, description->index);
    while (world->soft.definition_arrays.count <= description->index)
        array_push(&world->soft.definition_arrays, (SoftDefinitionArrays){0});
    SoftDefinitionArrays *arrays = &world->soft.definition_arrays.items[description->index];
    array_resize(&arrays->velocities, view.model->point_count);
    soft_point_velocities(&view, arrays->velocities.items);

    uint32_t roots = view.model->def.type == CAROM_SOFT_HAIR ? view.model->def.strands : 0;
    arrays->pins.count = 0;
    for (uint32_t i = roots; i < view.record->pin_count; i++) {
        const SoftPin *pin = &view.pins[i];
        carom_pin given = {pin->point, 0, true, pin->anchor};
        if (pin->slot != NONE) {
            given.body = body_id(&world->bodies, pin->slot);
            given.anchor = dvec3_add(pin->anchor, body_shape(&world->bodies, pin->slot)->mass.center);
        }
        array_push(&arrays->pins, given);
    }
    carom_soft_def *def = description->def;
    *def = view.model->def;
    def->id = view.record->id;
    def->body = roots ? body_id(&world->bodies, view.pins->slot) : 0;
    def->points = view.points;
    def->velocities = arrays->velocities.items;
    def->point_count = view.model->point_count;
    def->pins = arrays->pins.items;
    def->pin_count = arrays->pins.count;
    return CAROM_OK;
}

carom_status carom_soft_definition(carom_world *world, carom_id id, carom_soft_def *def)
{
    uint32_t index = soft_find(&world->soft.state, id);
    return index == NONE ? CAROM_ERROR_NOT_FOUND : guarded(describe_soft, &(SoftDescription){world, index, def}, NULL);
}

void remove_soft(carom_world *world, carom_id id, bool announce)
{
    uint32_t index = soft_find(&world->soft.state, id);
    soft_wake_around(&world->soft, &world->graph, index);
    soft_remove(&world->soft.state, index);
    world->soft.has_spare_scratch = true;
    soft_bounds_erase(&world->soft_bounds, index);
    forget_id(world, id, announce);
}

void drop_pins(carom_world *world, uint32_t body, bool announce)
{
    SoftState *state = &world->soft.state;
    for (uint32_t index = state->records.count; index--;) {
        SoftView view = soft_view_at(state, index);
        if (view.model->def.type == CAROM_SOFT_HAIR && view.pins->slot == body)
            remove_soft(world, view.record->id, announce);
        else
            soft_unpin(state, index, body);
    }
}
