#include "simulation/operations/operation_table.h"

#include <string.h>

#include "simulation/scene/footprint.h"
#include "simulation/scene/reading.h"
#include "simulation/state/capacity.h"
#include "simulation/state/notices.h"
#include "simulation/state/permission.h"
#include "simulation/state/snapshot.h"

// A snapshot copies about this many things in the time of one `set`.
enum { SNAPSHOT_ENTITIES_PER_UNIT = 16 };

static const SchemaVariant *const operations[] = {
    &spawn_operation.variant,     &remove_operation.variant,  &set_operation.variant,     &get_operation.variant,
    &batch_operation.variant,     &impulse_operation.variant, &grab_operation.variant,    &drag_operation.variant,
    &release_operation.variant,   &raycast_operation.variant, &sweep_operation.variant,   &overlap_operation.variant,
    &subscribe_operation.variant, &ping_operation.variant,    &pointer_operation.variant, &configure_operation.variant,
    &step_operation.variant,      &reset_operation.variant,   &rewind_operation.variant,  NULL,
};

// In the order of the bits of `given`.
static const char *const optional_keys[] = {
    "position", "rotation", "velocity", "angular_velocity", "walk", "force", "torque", "color", "data",
    "motor",    "limits",   "point",    "gravity",          "wind", "paused"};

const OperationType *type_of(const OperationItem *item)
{
    return (const OperationType *)operations[item->type];
}

const OperationType *operation_type_named(const char *name)
{
    for (const SchemaVariant *const *row = operations; name && *row; row++)
        if (strcmp((*row)->name, name) == 0)
            return (const OperationType *)*row;
    return NULL;
}

static void start_operation(void *record, int variant)
{
    const OperationType *type = (const OperationType *)operations[variant];
    if (type->start)
        type->start(record);
}

static bool finish_operation(SchemaReader *in, Value *map, void *record)
{
    OperationItem *item = record;
    for (size_t i = 0; i < count_of(optional_keys); i++)
        item->given |= value_get(map, optional_keys[i]) ? 1U << i : 0;
    return (!type_of(item)->check || type_of(item)->check(in, map, item)) &&
           (!in->reading || spend_bytes(in, ITEM_MEMORY));
}

static bool finish_script_entry(SchemaReader *in, Value *map, void *record)
{
    const OperationType *type = type_of(record);
    if (!type->apply)
        return fail(in->error, CAROM_ERROR_INVALID, "op", "a script cannot %s its own world", type->variant.name);
    return finish_operation(in, map, record);
}

#define SEQ_KEY ROW("seq", &data_key, OPERATION_AT(seq), .help = "Comes back in the reply.")

const Schema operation_schema = {
    "operation", sizeof(OperationItem), KEYS(SEQ_KEY),    "op", OPERATION_AT(type),
    operations,  start_operation,       finish_operation,
};

const Schema script_schema = {
    "script_entry",
    sizeof(OperationItem),
    KEYS(SEQ_KEY,
         {"time", &real_key, OPERATION_AT(time), "When it runs, in seconds.", RANGE(0, LATEST), .required = true},
         {"every", &real_key, OPERATION_AT(every), "It runs again at this period, in seconds.", RANGE(1e-4, LATEST)}),
    "op",
    OPERATION_AT(type),
    operations,
    start_operation,
    finish_script_entry,
};

bool operation_item_changes_world(const OperationItem *item)
{
    for (size_t i = 0; type_of(item) == &batch_operation && i < item->batch.count; i++)
        if (operation_item_changes_world(&item->batch.items[i]))
            return true;
    return type_of(item)->changes_world;
}

bool check_one_subject(SchemaReader *in, Value *map, OperationItem *item)
{
    (void)item;
    return require_one_of(in, map, (const char *const[]){"body", "joint", "soft", NULL});
}

bool resolve_subject(const OperationItem *item, const Application *call, carom_id *id)
{
    Reference target = item->body;
    carom_kind kind = CAROM_KIND_BODY;
    if (reference_is_given(item->joint)) {
        target = item->joint;
        kind = CAROM_KIND_JOINT;
    } else if (reference_is_given(item->soft)) {
        target = item->soft;
        kind = CAROM_KIND_SOFT;
    }
    return resolve(call->world, target, kind, kind_key(kind), id, call->error) &&
           (!type_of(item)->changes_world ||
            check_may_change(call->world, rights_of(call), *id, kind_key(kind), call->error));
}

Actor rights_of(const Application *call)
{
    return (Actor){call->sender.client, call->replayed ? ROLE_ADMIN : call->sender.role};
}

bool claim_size(const Application *call, uint64_t bytes, const char *key)
{
    return call->replayed || call->sender.client == SCRIPT_ACTOR.client ||
           reserve_size(call->world, bytes, key, call->error);
}

bool operation_item_apply(const OperationItem *item, Application *call)
{
    const OperationType *type = type_of(item);
    if (!type->apply)
        return fail(call->error, CAROM_ERROR_INVALID, "op", "%s needs a world with a history", type->variant.name);
    bool guards = !call->guarded && type->needs_guard && type->needs_guard(item, call);
    Snapshot *before = guards ? snapshot_take(call->world) : NULL;
    call->result->work += guards ? call->world->entities.all.count / SNAPSHOT_ENTITIES_PER_UNIT : 0;
    size_t notices = call->result->notices.count;
    uint32_t resets = call->world->resets;
    Application inner = *call;
    inner.guarded |= guards;

    begin_ok(call->reply, item->seq);
    bool applied = type->apply(item, &inner);
    if (applied) {
        end_ok(call->reply, carom_world_definition(call->world->physics).tick);
    } else if (before) {
        snapshot_restore(call->world, before);
        notices_truncate(call->result, notices);
        call->world->resets = resets;
    }
    snapshot_release(before);
    report_size(call->world);
    return applied;
}
