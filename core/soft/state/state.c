#include "soft/state/state.h"

#include "base/sort.h"
#include "soft/state/budget.h"

SoftView soft_view_at(const SoftState *state, uint32_t index)
{
    assert(index < state->records.count && index < state->models.count);
    assert(state->records.items[index].vector_count == soft_vector_count(state->models.items[index]));
    const carom_soft_model *model = state->models.items[index];
    SoftRecord *record = &state->records.items[index];
    Dvec3 *nodes = state->vectors.items + record->first_vector, *velocities = nodes + model->node_count;
    return (SoftView){model,
                      record,
                      nodes,
                      velocities,
                      soft_is_solid(model) ? velocities + model->node_count : nodes,
                      velocities + model->node_count,
                      model->rotation_count ? state->rotations.items + record->first_rotation : NULL,
                      record->pin_count ? state->pins.items + record->first_pin : NULL};
}

static uint32_t count_before(const SoftState *state, carom_id id)
{
    return position_in_order(state->records.items, state->records.count, sizeof *state->records.items, id);
}

uint32_t soft_find(const SoftState *state, carom_id id)
{
    uint32_t index = count_before(state, id);
    return index < state->records.count && state->records.items[index].id == id ? index : NONE;
}

// Replaces `removed` items at an index with `added` zeroed ones. The array must have the capacity.
static void splice_items(void *items, uint32_t *count, size_t size, uint32_t place, uint32_t removed, uint32_t added)
{
    assert(place <= *count && removed <= *count - place);
    if (removed == added)
        return;
    char *at = (char *)items + place * size;
    memmove(at + added * size, at + removed * size, (*count - place - removed) * size);
    memset(at, 0, added * size);
    *count += added - removed;
}

#define splice(array, ...) splice_items((array)->items, &(array)->count, sizeof *(array)->items, __VA_ARGS__)

// The bodies' shares of each array follow one another in order. Those before `first` are in place already.
static void lay_out(SoftState *state, uint32_t first)
{
    assert(first <= state->records.count);
    SoftRecord before = first ? state->records.items[first - 1] : (SoftRecord){0};
    uint32_t vectors = before.first_vector + before.vector_count,
             rotations = before.first_rotation + before.rotation_count;
    uint32_t pins = before.first_pin + before.pin_count;
    for (uint32_t i = first; i < state->records.count; i++) {
        SoftRecord *record = &state->records.items[i];
        record->first_vector = vectors;
        record->first_rotation = rotations;
        record->first_pin = pins;
        vectors += record->vector_count;
        rotations += record->rotation_count;
        pins += record->pin_count;
    }
}

uint32_t soft_add(SoftState *state, carom_id id, carom_soft_model *model, const SoftPin *pins, uint32_t pin_count)
{
    assert(id != 0 && soft_find(state, id) == NONE);
    array_reserve(&state->records, state->records.count + 1);
    array_reserve(&state->models, state->models.count + 1);
    array_reserve(&state->vectors, (size_t)state->vectors.count + soft_vector_count(model));
    array_reserve(&state->rotations, (size_t)state->rotations.count + model->rotation_count);
    array_reserve(&state->pins, (size_t)state->pins.count + pin_count);

    uint32_t index = count_before(state, id);
    splice(&state->records, index, 0, 1);
    splice(&state->models, index, 0, 1);
    SoftRecord *record = &state->records.items[index];
    // A body that is over its budget from the start is paused at once.
    *record = (SoftRecord){.id = id,
                           .vector_count = soft_vector_count(model),
                           .rotation_count = model->rotation_count,
                           .pin_count = pin_count,
                           .steps = 1,
                           .tangled = true,
                           .over_budget_ticks = OVER_BUDGET_PATIENCE - 1};
    state->models.items[index] = soft_model_retain(model);
    lay_out(state, index);
    splice(&state->vectors, record->first_vector, 0, soft_vector_count(model));
    splice(&state->rotations, record->first_rotation, 0, model->rotation_count);
    splice(&state->pins, record->first_pin, 0, pin_count);
    for (uint32_t i = 0; i < pin_count; i++) {
        assert(pins[i].point < model->point_count);
        state->pins.items[record->first_pin + i] = pins[i];
    }
    return index;
}

void soft_remove(SoftState *state, uint32_t index)
{
    assert(index < state->records.count);
    SoftRecord record = state->records.items[index];
    carom_soft_model *model = state->models.items[index];
    splice(&state->vectors, record.first_vector, record.vector_count, 0);
    splice(&state->rotations, record.first_rotation, record.rotation_count, 0);
    splice(&state->pins, record.first_pin, record.pin_count, 0);
    splice(&state->records, index, 1, 0);
    splice(&state->models, index, 1, 0);
    for (uint32_t i = state->grabs.count; i--;)
        if (state->grabs.items[i].id == record.id)
            splice(&state->grabs, i, 1, 0);
    carom_soft_model_release(model);
    lay_out(state, index);
}

void soft_unpin(SoftState *state, uint32_t index, uint32_t slot)
{
    assert(slot != NONE);
    SoftView view = soft_view_at(state, index);
    uint32_t roots = view.model->def.type == CAROM_SOFT_HAIR ? view.model->def.strands : 0, kept = roots;
    assert(!roots || (view.pins && view.pins->slot != slot)); // hair goes with the body that it grows on
    for (uint32_t i = roots; i < view.record->pin_count; i++)
        if (view.pins[i].slot != slot)
            view.pins[kept++] = view.pins[i];
    if (kept == view.record->pin_count)
        return;
    splice(&state->pins, view.record->first_pin + kept, view.record->pin_count - kept, 0);
    view.record->pin_count = kept;
    soft_wake(view.record);
    lay_out(state, index);
}

size_t soft_weight(const SoftState *state, uint32_t index)
{
    SoftView view = soft_view_at(state, index);
    const carom_soft_model *model = view.model;
    double factor = model->kind == SOFT_STRANDS ? (double)model->def.segments / PLAIN_SEGMENTS
                                                : (double)model->modes.count / PLAIN_MODES;
    uint32_t parts = maxu(view.record->pin_count, (uint32_t)model->def.spring_count);
    return (size_t)maxd(model->point_count * maxd(factor, 1), maxu(parts, MIN_WEIGHT));
}

void soft_models_assign(SoftModels *models, const SoftModels *from)
{
    assert(from->count <= models->capacity);
    for (uint32_t i = 0; i < from->count; i++)
        soft_model_retain(from->items[i]);
    for (uint32_t i = 0; i < models->count; i++)
        carom_soft_model_release(models->items[i]);
    for (models->count = 0; models->count < from->count; models->count++)
        models->items[models->count] = from->items[models->count];
}

void soft_models_free(SoftModels *models)
{
    soft_models_assign(models, &(SoftModels){0});
    array_free(models);
}

Dvec3 soft_mean_velocity(const SoftView *view)
{
    if (view->model->kind == SOFT_MODAL)
        return view->velocities[MODAL_CENTER];
    uint32_t count = view->model->node_count;
    Dvec3 sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = dvec3_add(sum, view->velocities[i]);
    return dvec3_scale(sum, 1.0 / count);
}

void soft_wake(SoftRecord *record)
{
    record->asleep = false;
    record->sleep_time = 0;
}

uint32_t soft_awake_count(const SoftState *state)
{
    uint32_t count = 0;
    array_each (const SoftRecord, record, &state->records)
        count += !record->asleep;
    return count;
}

void soft_update_box(const SoftView *view)
{
    Dvec3 low = view->points[0], high = low;
    for (uint32_t i = 1; i < view->model->point_count; i++) {
        low = dvec3_min(low, view->points[i]);
        high = dvec3_max(high, view->points[i]);
    }
    view->record->low = low;
    view->record->high = high;
}
