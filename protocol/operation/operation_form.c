#include "protocol/operation/operation_form.h"

#include <string.h>

#include "protocol/state/notices.h"
#include "protocol/state/snapshot.h"

static const form_variant *const operations[] = {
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

const operation_type *type_of(const operation_item *item)
{
    return (const operation_type *)operations[item->type];
}

const operation_type *operation_type_named(const char *name)
{
    for (const form_variant *const *row = operations; name && *row; row++)
        if (strcmp((*row)->name, name) == 0)
            return (const operation_type *)*row;
    return NULL;
}

static void start_operation(void *record, int variant)
{
    const operation_type *type = (const operation_type *)operations[variant];
    if (type->start)
        type->start(record);
}

static bool finish_operation(form_reader *in, value *map, void *record)
{
    operation_item *item = record;
    for (size_t i = 0; i < length_of(optional_keys); i++)
        item->given |= value_get(map, optional_keys[i]) ? 1U << i : 0;
    return !type_of(item)->check || type_of(item)->check(in, map, item);
}

static bool finish_script_entry(form_reader *in, value *map, void *record)
{
    const operation_type *type = type_of(record);
    if (!type->apply)
        return refuse(in->why, PROBLEM_INVALID, "op", "a script cannot %s its own world", type->variant.name);
    return finish_operation(in, map, record);
}

#define SEQ_KEY ROW("seq", &data_key, OPERATION_AT(seq), .help = "Comes back in the reply.")

const form operation_form = {
    "operation", sizeof(operation_item), KEYS(SEQ_KEY),    "op", OPERATION_AT(type),
    operations,  start_operation,        finish_operation,
};

const form script_form = {
    "script_entry",
    sizeof(operation_item),
    KEYS(SEQ_KEY,
         {"time", &real_key, OPERATION_AT(time), "When it runs, in seconds.", RANGE(0, LATEST), .required = true},
         {"every", &real_key, OPERATION_AT(every), "It runs again at this period, in seconds.", RANGE(1e-4, LATEST)}),
    "op",
    OPERATION_AT(type),
    operations,
    start_operation,
    finish_script_entry,
};

bool operation_item_changes_world(const operation_item *item)
{
    for (size_t i = 0; type_of(item) == &batch_operation && i < item->batch.count; i++)
        if (operation_item_changes_world(&item->batch.items[i]))
            return true;
    return type_of(item)->changes_world;
}

bool check_one_subject(form_reader *in, value *map, operation_item *item)
{
    (void)item;
    return require_one_of(in, map, (const char *const[]){"body", "joint", "soft", NULL});
}

bool resolve_subject(const operation_item *item, const application *call, carom_id *id)
{
    reference target = item->body;
    carom_kind kind = CAROM_KIND_BODY;
    if (reference_is_given(item->joint)) {
        target = item->joint;
        kind = CAROM_KIND_JOINT;
    } else if (reference_is_given(item->soft)) {
        target = item->soft;
        kind = CAROM_KIND_SOFT;
    }
    if (!type_of(item)->changes_world)
        return resolve(call->world, target, kind, kind_key(kind), id, call->why);
    return resolve_changeable(call->world, call->sender, target, kind, kind_key(kind), id, call->why);
}

bool accepted(carom_status status, const carom_error *error, const application *call)
{
    return status == CAROM_OK || refuse_as_core(call->why, error);
}

bool operation_item_apply(const operation_item *item, application *call)
{
    const operation_type *type = type_of(item);
    if (!type->apply)
        return refuse(call->why, PROBLEM_INVALID, "op", "%s needs a world with a history", type->variant.name);
    bool guards = !call->guarded && type->needs_guard && type->needs_guard(item, call);
    snapshot *before = guards ? snapshot_take(call->world) : NULL;
    size_t notices = call->result->notices.count;
    uint32_t resets = call->world->resets;
    application inner = *call;
    inner.guarded |= guards;

    begin_ok(call->reply, item->seq);
    bool applied = type->apply(item, &inner);
    if (applied) {
        end_ok(call->reply, call->world);
    } else if (before) {
        snapshot_restore(call->world, before);
        notices_truncate(call->result, notices);
        call->world->resets = resets;
    }
    snapshot_release(before);
    return applied;
}
