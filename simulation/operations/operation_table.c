#include "simulation/operations/operation_table.h"

#include <assert.h>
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
    &spawn_operation.variant,     &remove_operation.variant,
    &set_operation.variant,       &get_operation.variant,
    &batch_operation.variant,     &impulse_operation.variant,
    &grab_operation.variant,      &drag_operation.variant,
    &release_operation.variant,   &raycast_operation.variant,
    &sweep_operation.variant,     &overlap_operation.variant,
    &closest_operation.variant,   &subscribe_operation.variant,
    &ping_operation.variant,      &pointer_operation.variant,
    &configure_operation.variant, &step_operation.variant,
    &reset_operation.variant,     &rewind_operation.variant,
    &input_operation.variant,     &send_operation.variant,
    &join_operation.variant,      &leave_operation.variant,
    &kick_operation.variant,      &jump_operation.variant,
    &explode_operation.variant,   &set_rules_operation.variant,
    &set_state_operation.variant, &get_state_operation.variant,
    &view_operation.variant,      NULL,
};

// Key i sets bit i of OperationItem.given.
static const char *const optional_keys[] = {"position", "rotation", "velocity", "angular_velocity",
                                            "walk",     "force",    "torque",   "color",
                                            "data",     "point",    "speed",    "paused"};

_Static_assert(GIVEN_PAUSED == 1U << (count_of(optional_keys) - 1), "each optional key has a bit");

const OperationType *type_of(const OperationItem *item)
{
    assert(item->type >= 0 && operations[item->type]);
    return (const OperationType *)operations[item->type];
}

const OperationType *operation_type_named(const char *name)
{
    for (const SchemaVariant *const *row = operations; name && *row; row++)
        if (strcmp((*row)->name, name) == 0)
            return (const OperationType *)*row;
    return NULL;
}

_Static_assert(count_of(operations) <= MAX_OPERATION_TYPES, "a scene's `players.ops` has a bit for each operation");

const OperationType *operation_type_at(size_t index)
{
    assert(index < count_of(operations));
    return (const OperationType *)operations[index];
}

size_t operation_index(const OperationType *type)
{
    size_t index = 0;
    while (operation_type_at(index) != type)
        index++;
    return index;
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
         {"time", &real_key, OPERATION_AT(time), "When it runs, in seconds.", RANGE(0, TIME_LIMIT), .required = true},
         {"every", &real_key, OPERATION_AT(every), "It runs again at this period, in seconds.",
          RANGE(1e-4, TIME_LIMIT)}),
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

bool resolve_subject(const OperationItem *item, const Application *application, carom_id *id)
{
    assert(reference_is_given(item->body) + reference_is_given(item->joint) + reference_is_given(item->soft) <= 1);
    Reference reference = item->body;
    carom_kind kind = CAROM_KIND_BODY;
    if (reference_is_given(item->joint)) {
        reference = item->joint;
        kind = CAROM_KIND_JOINT;
    } else if (reference_is_given(item->soft)) {
        reference = item->soft;
        kind = CAROM_KIND_SOFT;
    }
    Sight sight = sight_of(application->simulation, rights_of(application));
    return resolve(&sight, reference, kind, kind_key(kind), id, application->error) &&
           (!type_of(item)->changes_world ||
            check_may_change(application->simulation, rights_of(application), *id, kind_key(kind), application->error));
}

Actor rights_of(const Application *application)
{
    return (Actor){application->sender.client, application->replayed ? ROLE_ADMIN : application->sender.role};
}

bool claim_size(const Application *application, uint64_t bytes, const char *key)
{
    return application->replayed || application->sender.client == SCRIPT_ACTOR.client ||
           reserve_size(application->simulation, bytes, key, application->error);
}

bool operation_item_apply(const OperationItem *item, Application *application)
{
    const OperationType *type = type_of(item);
    if (!type->apply)
        return fail(application->error, CAROM_ERROR_INVALID, "op", "%s needs a world with a history",
                    type->variant.name);
    bool takes_snapshot = !application->has_snapshot && type->needs_snapshot && type->needs_snapshot(item, application);
    Snapshot *before = takes_snapshot ? snapshot_take(application->simulation) : NULL;
    application->outcome->work +=
        takes_snapshot ? application->simulation->entities.all.count / SNAPSHOT_ENTITIES_PER_UNIT : 0;
    size_t notices = application->outcome->notices.count;
    uint32_t resets = application->simulation->resets, queued = application->simulation->rules_host.queue.count;
    Application inner = *application;
    inner.has_snapshot |= takes_snapshot;

    begin_ok(application->reply, item->seq);
    bool applied = type->apply(item, &inner);
    if (applied) {
        end_ok(application->reply, carom_world_definition(application->simulation->physics).tick);
    } else if (before) {
        snapshot_restore(application->simulation, before);
        application->simulation->resets = resets;
    }
    if (!applied) { // a batch may have sent messages without changing the world
        notices_truncate(application->outcome, notices);
        rules_truncate_queue(application->simulation, queued);
    }
    snapshot_release(before);
    report_size(application->simulation);
    return applied;
}
