#include "protocol/operation/operation.h"

#include <string.h>

#include "protocol/operation/request.h"
#include "protocol/scene/reading.h"

static bool is_refused(const operation *request)
{
    return request->why.code != PROBLEM_NONE;
}

// Checks the `op` of a message, and those of a batch, against the role before any slow work is spent on it.
static bool check_role(operation *request, value *map, bool in_batch)
{
    form_reader in = {&request->memory, .why = &request->why};
    const operation_type *type = operation_type_named(value_text(value_get(map, "op")));
    if (!type) {
        form_read(&in, &operation_form, map, &request->item);
        request->why.code = value_text(value_get(map, "op")) ? PROBLEM_UNKNOWN_OP : PROBLEM_INVALID;
        return false;
    }
    if (type->role > request->sender.role)
        return refuse(in.why, PROBLEM_FORBIDDEN, "op", "%s needs the role %s, and this client has %s",
                      type->variant.name, role_names[type->role], role_names[request->sender.role]);
    request->needed = type->role > request->needed ? type->role : request->needed;
    const value *ops = type == &batch_operation && !in_batch ? value_get(map, "ops") : NULL;
    for (uint32_t i = 0; ops && ops->type == VALUE_ARRAY && i < ops->count; i++)
        if (!check_role(request, &ops->items[i], true))
            return refuse_within(in.why, "ops[%u]", i);
    return true;
}

operation *operation_read(const void *bytes, size_t size, encoding format, actor sender)
{
    operation *request = heap_new(operation, 1);
    request->sender = sender;
    request->root = value_parse(&request->memory, bytes, size, format, &request->why);
    if (!request->root)
        return request;
    value *seq = value_get(request->root, "seq");
    if (seq && !data_key.read(&(form_reader){&request->memory, .why = &request->why}, NULL, seq, &request->seq)) {
        request->seq.size = 0;
        refuse_within(&request->why, "seq");
        return request;
    }
    check_role(request, request->root, false);
    return request;
}

void operation_destroy(operation *request)
{
    if (!request)
        return;
    arena_free(&request->memory);
    mesh_list_free(&request->meshes);
    list_free(&request->reply);
    free(request);
}

role operation_role(const operation *request)
{
    return is_refused(request) ? ROLE_VIEW : request->needed;
}

static bool is_slow(const char *key, const value *item)
{
    static const char *const slow_keys[] = {"meshes", "soft", "mesh", "points", "field", "heights", "noise", "filled"};
    for (size_t i = 0; i < length_of(slow_keys); i++)
        if (strcmp(key, slow_keys[i]) == 0 && (item->type >= VALUE_ARRAY || strcmp(key, "mesh") == 0))
            return true;
    for (uint32_t i = 0; item->type >= VALUE_ARRAY && strcmp(key, "data") != 0 && i < item->count; i++)
        if (item->type == VALUE_MAP ? is_slow(item->members[i].key, &item->members[i].content)
                                    : is_slow("", &item->items[i]))
            return true;
    return false;
}

bool operation_is_slow(const operation *request)
{
    return !is_refused(request) && is_slow("", request->root);
}

static void prepare(operation *request, simulation *world, mesh_list *archive)
{
    scene_reading reading = {&request->memory, &world->shared, archive ? world->limits : world->input_limits,
                             .archive = archive, .in_operation = true};
    scene_read(&reading, &operation_form, request->root, &request->item, &request->why);
    mesh_list_free(&request->meshes);
    request->meshes = reading.meshes;
    request->prepared = true;
}

void operation_prepare(operation *request, simulation *world)
{
    if (!is_refused(request) && !request->prepared)
        prepare(request, world, NULL);
}

void operation_prepare_archived(operation *request, simulation *world, mesh_list *archive)
{
    if (!is_refused(request))
        prepare(request, world, archive);
}

// Whether the world's meshes changed under it since it was prepared. The result must not depend on that moment.
static bool is_stale(const operation *request, const simulation *world)
{
    list_each (const named_mesh, entry, &request->meshes) {
        const named_mesh *present = mesh_list_find(&world->shared.meshes, entry->name, NULL);
        if (present ? present->mesh != entry->mesh : entry->borrowed)
            return true;
    }
    return false;
}

void operation_apply(operation *request, simulation *world, outcome *result)
{
    operation_prepare(request, world);
    if (!is_refused(request) && is_stale(request, world)) {
        mesh_list own = request->meshes;
        request->meshes = (mesh_list){0};
        prepare(request, world, &own);
        mesh_list_free(&own);
    }
    if (is_refused(request))
        return;
    writer reply = {.format = ENCODING_MESSAGEPACK};
    problem why;
    application call = {world, request->sender, result, &reply, &request->change, .why = &why};
    if (!operation_item_apply(&request->item, &call))
        request->why = why;
    request->reply = reply.bytes;
}

void operation_refuse(operation *request, const problem *why)
{
    request->why = *why;
}

const problem *operation_problem(const operation *request)
{
    return &request->why;
}

connection_change operation_connection_change(const operation *request)
{
    return is_refused(request) ? (connection_change){0} : request->change;
}

void operation_write_reply(const operation *request, writer *out)
{
    if (is_refused(request))
        write_error(out, request->seq, &request->why);
    else
        write_encoded(out, request->reply.items, request->reply.count);
}

void write_problem(writer *out, const problem *why)
{
    write_error(out, (encoded_value){0}, why);
}
