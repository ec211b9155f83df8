// Checks of the soft bodies: their shares of the arrays, their points and their pins.
#include "dynamics/bodies/definition.h"
#include "snapshot/validation/numbers.h"
#include "snapshot/validation/validation.h"

enum { MAX_STEPS_IN_A_RECORD = 1024 }; // well over what a substep is ever cut into

static bool shares_follow_in_order(const SoftState *state)
{
    uint64_t vectors = 0, rotations = 0, pins = 0;
    for (uint32_t i = 0; i < state->records.count; i++) {
        const SoftRecord *record = &state->records.items[i];
        const carom_soft_model *model = state->models.items[i];
        if ((i > 0 && record->id <= record[-1].id) || record->vector_count != soft_vector_count(model) ||
            record->rotation_count != model->rotation_count || record->first_vector != vectors ||
            record->first_rotation != rotations || record->first_pin != pins)
            return false;
        vectors += record->vector_count;
        rotations += record->rotation_count;
        pins += record->pin_count;
    }
    return vectors == state->vectors.count && rotations == state->rotations.count && pins == state->pins.count;
}

static bool record_is_valid(const SoftRecord *record)
{
    return record->steps > 0 &&
           maxu(record->steps, maxu(record->next_steps, record->demand)) <= MAX_STEPS_IN_A_RECORD &&
           isfinite(record->demand_time + record->overstretch_time + record->sleep_time) &&
           is_within_reach(record->low, MAX_STATE_POSITION) && is_within_reach(record->high, MAX_STATE_POSITION);
}

static bool pin_is_valid(const SoftPin *pin, const carom_soft_model *model, const BodySet *bodies)
{
    return pin->point < model->point_count && (pin->slot == NONE || is_live_body(bodies, pin->slot)) &&
           is_within_reach(pin->anchor, MAX_STATE_POSITION) && is_within_reach(pin->direction, 2) &&
           isfinite(pin->depth);
}

// Hair begins with a root for each strand, all on one body.
static bool pins_are_valid(const SoftView *view, const BodySet *bodies)
{
    const carom_soft_def *def = &view->model->def;
    uint32_t roots = def->type == CAROM_SOFT_HAIR ? def->strands : 0;
    for (uint32_t i = 0; i < view->record->pin_count; i++) {
        const SoftPin *pin = &view->pins[i];
        if (!pin_is_valid(pin, view->model, bodies) ||
            (i < roots &&
             (pin->slot == NONE || pin->slot != view->pins->slot || pin->point != i * (def->segments + 1))))
            return false;
    }
    return view->record->pin_count >= roots;
}

static bool grab_is_valid(const SoftState *state, const SoftGrab *grab)
{
    uint32_t index = soft_find(state, grab->id);
    return index != NONE && grab->point < state->models.items[index]->point_count &&
           is_within_reach(grab->offset, MAX_STATE_POSITION) && is_within_reach(grab->target, MAX_POSITION);
}

bool soft_bodies_are_valid(const WorldState *world)
{
    const SoftState *state = world->soft;
    if (!shares_follow_in_order(state))
        return false;
    for (uint32_t i = 0; i < state->records.count; i++) {
        SoftView view = soft_view_at(state, i);
        if (!record_is_valid(view.record) || !pins_are_valid(&view, world->bodies))
            return false;
    }
    array_each (const Dvec3, vector, &state->vectors)
        if (!is_within_reach(*vector, MAX_STATE_POSITION))
            return false;
    array_each (const Dquat, rotation, &state->rotations)
        if (!is_unit(dquat_dot(*rotation, *rotation)))
            return false;
    array_each (const SoftGrab, grab, &state->grabs)
        if (!grab_is_valid(state, grab))
            return false;
    return true;
}
