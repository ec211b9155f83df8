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
    Dvec3 *grown; // hair's points and then their velocities, as it stands on its rigid body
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
           check_vector(def->velocity, MAX_SOFT_SPEED, "velocity", error) &&
           check_values(def->points, def->point_count, MAX_SOFT_POSITION, "points", error) &&
           check_values(def->velocities, def->point_count, 2 * MAX_SOFT_SPEED, "velocities", error);
}

static carom_status add_pin(SoftCreation *creation, const carom_pin *pin)
{
    if (pin->point >= creation->model->point_count)
        return error_set(creation->error, CAROM_ERROR_INVALID, "point", "is %u, but the body's points go from 0 to %u",
                         pin->point, creation->model->point_count - 1);
    if (pin->anchored && !check_vector(pin->anchor, MAX_SOFT_POSITION, "anchor", creation->error))
        return CAROM_ERROR_INVALID;
    uint32_t slot = pin->body ? find_body(creation->world, pin->body, "body", creation->error) : NONE;
    if (pin->body && slot == NONE)
        return CAROM_ERROR_NOT_FOUND;
    creation->pins[creation->pin_count++] = (SoftPin){.point = pin->point, .slot = slot};
    return CAROM_OK;
}

static carom_status grow_hair(SoftCreation *creation)
{
    const carom_soft_model *model = creation->model;
    uint32_t body = find_body(creation->world, creation->def->body, "body", creation->error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    const carom_shape *shape = body_shape(&creation->world->bodies, body);
    if (shape->def.type == CAROM_SHAPE_PLANE)
        return error_set(creation->error, CAROM_ERROR_INVALID, "body",
                         "is a plane, which has no end; hair needs a body with a size");
    creation->grown = allocate(Dvec3, 2 * model->point_count);
    soft_root_hair(model, &creation->world->bodies, body, creation->pins, creation->grown,
                   creation->grown + model->point_count);
    creation->pin_count = model->def.strands;
    return CAROM_OK;
}

static carom_status gather_pins(SoftCreation *creation)
{
    const carom_soft_def *def = creation->def;
    bool hair = creation->model->def.type == CAROM_SOFT_HAIR;
    creation->pins = allocate(SoftPin, def->pin_count + (hair ? creation->model->def.strands : 0));
    carom_status status = hair ? grow_hair(creation) : CAROM_OK;
    for (size_t i = 0; status == CAROM_OK && i < def->pin_count; i++)
        if ((status = add_pin(creation, &def->pins[i])) != CAROM_OK)
            error_within(creation->error, "pins[%zu]", i);
    return status;
}

static carom_status create_soft(void *context)
{
    SoftCreation *creation = context;
    const carom_soft_def *def = creation->def;
    SoftState *state = &creation->world->soft.state;
    carom_status status = gather_pins(creation);
    if (status != CAROM_OK || (status = id_map_reserve(&creation->world->ids, def->id, creation->error)) != CAROM_OK)
        return status;
    creation->given = def->points ? duplicate(Dvec3, def->points, def->point_count) : NULL;
    carom_id id = def->id ? def->id : creation->world->ids.next_id;
    SoftView view = soft_view_at(state, soft_add(state, id, creation->model, creation->pins, creation->pin_count));
    creation->id = id;
    const Dvec3 *carried = creation->grown && !def->points ? creation->grown + creation->model->point_count : NULL;
    soft_place(&view, def->points ? creation->given : creation->grown, def->velocities ? def->velocities : carried,
               def->velocity);
    for (size_t i = 0; i < def->pin_count; i++)
        soft_anchor_pin(&creation->world->bodies, &def->pins[i], view.points[def->pins[i].point],
                        &view.pins[creation->pin_count - def->pin_count + i]);
    soft_bounds_insert(&creation->world->soft_bounds, state, soft_find(state, id));
    id_map_add(&creation->world->ids, id, CAROM_KIND_SOFT, NONE);
    return CAROM_OK;
}

carom_id carom_soft_create(carom_world *world, const carom_soft_def *def, carom_soft_model *model, carom_error *error)
{
    SoftCreation creation = {world, def, model ? soft_model_retain(model) : carom_soft_model_create(def, error),
                             .error = error};
    bool made =
        creation.model && check_state(def, creation.model, error) && guarded(create_soft, &creation, error) == CAROM_OK;
    if (!made && creation.id)
        soft_remove(&world->soft.state, soft_find(&world->soft.state, creation.id));
    carom_soft_model_release(creation.model);
    memory_free(creation.pins);
    memory_free(creation.grown);
    memory_free(creation.given);
    return made ? creation.id : 0;
}
