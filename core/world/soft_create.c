// Putting a soft body into a world: its pins, its roots if it is hair, and its state.
#include "base/error.h"
#include "soft/anchors.h"
#include "world/soft.h"

typedef struct {
    carom_world *world;
    const carom_soft_def *def;
    carom_soft_model *model;
    carom_error *error;
    SoftPin *pins;
    uint32_t pin_count;
    Dvec3 *grown; // hair's points and then their velocities, as it stands on its body
    Dvec3 *given; // a copy of the definition's points, which may be those of another soft body of this world
    carom_id id;
} SoftCreation;

static bool check_values(const Dvec3 *values, size_t count, double limit, const char *name, carom_error *error)
{
    for (size_t i = 0; values && i < count; i++) {
        if (!check_vector(values[i], limit, "", error)) {
            error_within(error, "%s[%zu]", name, i);
            return false;
        }
    }
    return true;
}

static bool check_state(const carom_soft_def *def, const carom_soft_model *model, carom_error *error)
{
    if (def->type != model->def.type)
        return !error_set(error, CAROM_ERROR_INVALID, "type", "is not that of the model");
    if ((def->points || def->velocities) && def->point_count != model->point_count)
        return !error_set(error, CAROM_ERROR_INVALID, def->points ? "points" : "velocities",
                          "has %zu items, but the body has %u points", def->point_count, model->point_count);
    if (def->pin_count > 2 * (size_t)CAROM_MAX_SOFT_POINTS)
        return !error_set(error, CAROM_ERROR_LIMIT, "pins", "has %zu items; the limit is %d", def->pin_count,
                          2 * CAROM_MAX_SOFT_POINTS);
    return check_items(def->pins, def->pin_count, "pins", error) &&
           check_vector(def->velocity, FASTEST_POINT, "velocity", error) &&
           check_values(def->points, def->point_count, FARTHEST_POINT, "points", error) &&
           check_values(def->velocities, def->point_count, 2 * FASTEST_POINT, "velocities", error);
}

static carom_status add_pin(SoftCreation *task, const carom_pin *pin)
{
    if (pin->point >= task->model->point_count)
        return error_set(task->error, CAROM_ERROR_INVALID, "point", "is %u, but the body's points go from 0 to %u",
                         pin->point, task->model->point_count - 1);
    if (pin->anchored && !check_vector(pin->anchor, FARTHEST_POINT, "anchor", task->error))
        return CAROM_ERROR_INVALID;
    uint32_t slot = pin->body ? find_body(task->world, pin->body, "body", task->error) : NONE;
    if (pin->body && slot == NONE)
        return CAROM_ERROR_NOT_FOUND;
    task->pins[task->pin_count++] = (SoftPin){.point = pin->point, .slot = slot};
    return CAROM_OK;
}

static carom_status grow_hair(SoftCreation *task)
{
    const carom_soft_model *model = task->model;
    uint32_t body = find_body(task->world, task->def->body, "body", task->error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    const carom_shape *shape = body_shape(&task->world->bodies, body);
    if (shape->def.type == CAROM_SHAPE_PLANE)
        return error_set(task->error, CAROM_ERROR_INVALID, "body",
                         "is a plane, which has no end; hair needs a body with a size");
    task->grown = allocate(Dvec3, 2 * model->point_count);
    soft_root_hair(model, &task->world->bodies, body, task->pins, task->grown, task->grown + model->point_count);
    task->pin_count = model->def.strands;
    return CAROM_OK;
}

static carom_status gather_pins(SoftCreation *task)
{
    const carom_soft_def *def = task->def;
    bool hair = task->model->def.type == CAROM_SOFT_HAIR;
    task->pins = allocate(SoftPin, def->pin_count + (hair ? task->model->def.strands : 0));
    carom_status status = hair ? grow_hair(task) : CAROM_OK;
    for (size_t i = 0; status == CAROM_OK && i < def->pin_count; i++)
        if ((status = add_pin(task, &def->pins[i])) != CAROM_OK)
            error_within(task->error, "pins[%zu]", i);
    return status;
}

static carom_status create_soft(void *context)
{
    SoftCreation *task = context;
    const carom_soft_def *def = task->def;
    SoftState *state = &task->world->soft.state;
    carom_status status = gather_pins(task);
    if (status != CAROM_OK || (status = id_map_reserve(&task->world->ids, def->id, task->error)) != CAROM_OK)
        return status;
    task->given = def->points ? duplicate(Dvec3, def->points, def->point_count) : NULL;
    carom_id id = def->id ? def->id : task->world->ids.next_id;
    SoftView view = soft_view_at(state, soft_add(state, id, task->model, task->pins, task->pin_count));
    task->id = id;
    const Dvec3 *carried = task->grown && !def->points ? task->grown + task->model->point_count : NULL;
    soft_place(&view, def->points ? task->given : task->grown, def->velocities ? def->velocities : carried,
               def->velocity);
    for (size_t i = 0; i < def->pin_count; i++)
        soft_anchor_pin(&task->world->bodies, &def->pins[i], view.points[def->pins[i].point],
                        &view.pins[task->pin_count - def->pin_count + i]);
    id_map_add(&task->world->ids, id, CAROM_KIND_SOFT, NONE);
    return CAROM_OK;
}

carom_id carom_soft_create(carom_world *world, const carom_soft_def *def, carom_soft_model *model, carom_error *error)
{
    SoftCreation task = {world, def, model ? soft_model_retain(model) : carom_soft_model_create(def, error),
                         .error = error};
    bool made = task.model && check_state(def, task.model, error) && guarded(create_soft, &task, error) == CAROM_OK;
    if (!made && task.id)
        soft_remove(&world->soft.state, soft_find(&world->soft.state, task.id));
    carom_soft_model_release(task.model);
    memory_free(task.pins);
    memory_free(task.grown);
    memory_free(task.given);
    return made ? task.id : 0;
}
