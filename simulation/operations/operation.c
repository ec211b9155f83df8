#include "simulation/operations/operation.h"

#include <assert.h>
#include <string.h>

#include "protocol/messages/portable.h"
#include "simulation/operations/players.h"
#include "simulation/operations/request.h"
#include "simulation/scene/reading.h"

// Finding and writing this much of a reply takes about the time of one `set`.
enum { REPLY_BYTES_PER_UNIT = 256 };

static bool is_refused(const Operation *operation)
{
    return operation->error.code != CAROM_OK;
}

// Checks the `op` of a message, and those of a batch, against the role before any slow work is spent on it.
static bool check_role(Operation *operation, Value *map, bool in_batch)
{
    SchemaReader in = {&operation->memory, .error = &operation->error};
    const OperationType *type = operation_type_named(value_text(value_get(map, "op")));
    if (!type) {
        schema_read(&in, &operation_schema, map, &operation->item);
        operation->error.code = value_text(value_get(map, "op")) ? CAROM_ERROR_UNKNOWN_OP : CAROM_ERROR_INVALID;
        return false;
    }
    if (type->role > operation->sender.role)
        return fail(in.error, CAROM_ERROR_FORBIDDEN, "op", "%s needs the role %s, and this client has %s",
                    type->variant.name, role_names[type->role], role_names[operation->sender.role]);
    operation->needed = type->role > operation->needed ? type->role : operation->needed;
    operation->is_input = type == &input_operation && !in_batch;
    const Value *ops = type == &batch_operation && !in_batch ? value_get(map, "ops") : NULL;
    for (uint32_t i = 0; ops && ops->type == VALUE_ARRAY && i < ops->count; i++)
        if (!check_role(operation, &ops->items[i], true))
            return error_within(in.error, "ops[%u]", i);
    return true;
}

static Operation *read_root(Operation *operation, bool is_new)
{
    operation->cost = cost_of_message(operation->root) - 1;
    Value *seq = value_get(operation->root, "seq");
    SchemaReader in = {&operation->memory, .error = &operation->error};
    if (seq && ((is_new && !check_portable(seq, in.error)) || !data_key.read(&in, NULL, seq, &operation->seq))) {
        operation->seq.size = 0;
        error_within(&operation->error, "seq");
        return operation;
    }
    if (check_role(operation, operation->root, false) && is_new)
        check_portable(operation->root, in.error);
    return operation;
}

static Operation *read_message(const void *bytes, size_t size, Encoding format, Actor sender, bool is_new)
{
    Operation *operation = heap_new(Operation, 1);
    operation->sender = sender;
    operation->root =
        (is_new ? value_parse_message : value_parse)(&operation->memory, bytes, size, format, &operation->error);
    return operation->root ? read_root(operation, is_new) : operation;
}

Operation *operation_from_value(Value *message, Actor sender)
{
    Operation *operation = heap_new(Operation, 1);
    operation->sender = sender;
    operation->root = message;
    return read_root(operation, true);
}

Operation *operation_read(const void *bytes, size_t size, Encoding format, Actor sender)
{
    return read_message(bytes, size, format, sender, true);
}

Operation *operation_read_stored(EncodedValue message, Actor sender)
{
    return read_message(message.bytes, message.size, ENCODING_MESSAGEPACK, sender, false);
}

void operation_destroy(Operation *operation)
{
    if (!operation)
        return;
    arena_free(&operation->memory);
    mesh_list_free(&operation->meshes);
    array_free(&operation->reply);
    free(operation);
}

Role operation_role(const Operation *operation)
{
    return is_refused(operation) ? ROLE_VIEW : operation->needed;
}

uint64_t operation_cost(const Operation *operation)
{
    return 1 + operation->cost;
}

bool operation_is_input(const Operation *operation)
{
    return operation->is_input;
}

size_t operation_count_of(const Operation *operation, size_t index)
{
    assert(operation->prepared);
    const OperationItem *item = &operation->item;
    size_t count = (size_t)item->type == index;
    for (size_t i = 0; type_of(item) == &batch_operation && i < item->batch.count; i++)
        count += (size_t)item->batch.items[i].type == index;
    return count;
}

const char *operation_name_at(size_t index)
{
    return operation_type_at(index)->variant.name;
}

static bool is_slow(const char *key, const Value *item)
{
    static const char *const slow_keys[] = {"meshes", "soft", "mesh", "points", "field", "heights", "noise", "filled"};
    for (size_t i = 0; i < count_of(slow_keys); i++)
        if (strcmp(key, slow_keys[i]) == 0 &&
            (value_is_list(item) || item->type == VALUE_MAP || strcmp(key, "mesh") == 0))
            return true;
    for (uint32_t i = 0; item->type >= VALUE_ARRAY && strcmp(key, "data") != 0 && i < item->count; i++)
        if (item->type == VALUE_MAP ? is_slow(item->members[i].key, &item->members[i].content)
                                    : is_slow("", &item->items[i]))
            return true;
    return false;
}

bool operation_is_slow(const Operation *operation)
{
    return !is_refused(operation) && is_slow("", operation->root);
}

static bool adds_load(const Value *message)
{
    const Value *ops = value_get(message, "ops");
    for (uint32_t i = 0; ops && ops->type == VALUE_ARRAY && i < ops->count; i++)
        if (adds_load(&ops->items[i]))
            return true;
    const OperationType *type = operation_type_named(value_text(value_get(message, "op")));
    return type == &spawn_operation || (type == &set_operation && value_get(message, "shape"));
}

bool operation_adds_load(const Operation *operation)
{
    return !is_refused(operation) && adds_load(operation->root);
}

static void prepare(Operation *operation, Simulation *simulation, MeshList *archive, const atomic_bool *cancelled)
{
    assert(operation->root && !is_refused(operation));
    ShapeBudget budget = shape_budget_of(SHAPE_WORK, cancelled);
    SceneReading reading = {&operation->memory,
                            &simulation->library,
                            archive ? simulation->limits : simulation->input_limits,
                            .archive = archive,
                            .shape_budget = operation->accepted_before ? NULL : &budget,
                            .in_operation = true};
    if (operation->needed == ROLE_VIEW)
        reading.limits.bytes /= SHARE_QUERY;
    scene_read(&reading, &operation_schema, operation->root, &operation->item, &operation->error);
    mesh_list_free(&operation->meshes);
    operation->meshes = reading.meshes;
    operation->cost += cost_of_preparing(&reading) + cost_of_geometry(&budget.slice);
    operation->prepared = true;
}

void operation_prepare_until(Operation *operation, Simulation *simulation, const atomic_bool *cancelled)
{
    if (is_refused(operation) || operation->prepared)
        return;
    if (operation->sender.role != ROLE_PLAY ||
        check_open_to_players(&simulation->origin.item.players, operation->root, &operation->error))
        prepare(operation, simulation, NULL, cancelled);
}

void operation_prepare(Operation *operation, Simulation *simulation)
{
    operation_prepare_until(operation, simulation, NULL);
}

void operation_prepare_archived(Operation *operation, Simulation *simulation, MeshList *archive)
{
    operation->accepted_before = true;
    if (!is_refused(operation))
        prepare(operation, simulation, archive, NULL);
}

// Whether the world's meshes have changed since the operation was prepared. It is then prepared again, since its result
// must not depend on when another thread did that.
static bool is_stale(const Operation *operation, const Simulation *simulation)
{
    array_each (const NamedMesh, entry, &operation->meshes) {
        const NamedMesh *present = mesh_list_find(&simulation->library.meshes, entry->name, NULL);
        if (present ? present->mesh != entry->mesh : entry->borrowed)
            return true;
    }
    return false;
}

void operation_apply(Operation *operation, Simulation *simulation, Outcome *outcome)
{
    operation_prepare(operation, simulation);
    if (!is_refused(operation) && is_stale(operation, simulation)) {
        MeshList own = operation->meshes;
        operation->meshes = (MeshList){0};
        prepare(operation, simulation, &own, NULL);
        mesh_list_free(&own);
    }
    if (is_refused(operation))
        return;
    Writer reply = {.format = ENCODING_MESSAGEPACK};
    carom_error error;
    uint64_t work = outcome->work;
    Application application = {simulation, operation->sender, outcome, &reply, &operation->change, .error = &error};
    carom_work_budget budget = {.allowed = QUERY_WORK};
    application.replayed = operation->accepted_before;
    application.query_budget = operation->accepted_before ? NULL : &budget;
    double placed_triangles = 0;
    application.placed_triangles = rights_of(&application).role == ROLE_ADMIN ? NULL : &placed_triangles;
    Crowding crowding = {.limits_work = rights_of(&application).role != ROLE_ADMIN};
    application.crowding = operation->accepted_before || !operation->sender.client ? NULL : &crowding;
    if (!operation_item_apply(&operation->item, &application))
        operation->error = error;
    operation->reply = reply.bytes;
    operation->cost += outcome->work - work + cost_of_geometry(&budget) + reply.bytes.count / REPLY_BYTES_PER_UNIT;
}

void operation_fail(Operation *operation, const carom_error *error)
{
    assert(error->code != CAROM_OK);
    operation->error = *error;
}

const carom_error *operation_error(const Operation *operation)
{
    return &operation->error;
}

ConnectionChange operation_connection_change(const Operation *operation)
{
    return is_refused(operation) ? (ConnectionChange){0} : operation->change;
}

void operation_write_reply(const Operation *operation, Writer *out)
{
    if (is_refused(operation))
        write_error(out, operation->seq, &operation->error);
    else
        write_encoded(out, operation->reply.items, operation->reply.count);
}

void write_bare_error(Writer *out, const carom_error *error)
{
    write_error(out, (EncodedValue){0}, error);
}
