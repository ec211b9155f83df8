// The operation `batch`.
#include "protocol/operation/operation_form.h"

static bool check_batch(form_reader *in, value *map, operation_item *item)
{
    (void)map;
    for (size_t i = 0; i < item->batch.count; i++) {
        const operation_type *type = type_of(&item->batch.items[i]);
        if (!type->apply || type == &batch_operation) {
            refuse(in->why, PROBLEM_INVALID, "op", "a batch cannot hold a %s", type->variant.name);
            return refuse_within(in->why, "ops[%zu]", i);
        }
    }
    return true;
}

static bool is_sure(const operation_item *item, const application *call)
{
    problem unheard;
    application trial = *call;
    trial.why = &unheard;
    return type_of(item)->is_sure && type_of(item)->is_sure(item, &trial);
}

// The last operation undoes itself, so only a change before it needs a snapshot, and only if anything can fail.
static bool batch_needs_guard(const operation_item *item, const application *call)
{
    bool changes = false, sure = true;
    for (size_t i = 0; i < item->batch.count; i++) {
        changes = changes || (i + 1 < item->batch.count && operation_item_changes_world(&item->batch.items[i]));
        sure = sure && is_sure(&item->batch.items[i], call);
    }
    return changes && !sure;
}

static bool apply_batch(const operation_item *item, application *call)
{
    write_array(write_key(call->reply, "replies"));
    for (size_t i = 0; i < item->batch.count; i++)
        if (!operation_item_apply(&item->batch.items[i], call))
            return refuse_within(call->why, "ops[%zu]", i);
    write_end(call->reply);
    return true;
}

const operation_type batch_operation = {
    {"batch", "Applies operations together in one tick, or not at all.",
     KEYS({"ops", &list_key, OPERATION_AT(batch.items), "The operations, in order.", RANGE(0, BATCH_LIMIT),
           .required = true, LIST_OF(&map_key, .form = &operation_form), .count_offset = OPERATION_AT(batch.count)})},
    ROLE_VIEW,
    .apply = apply_batch,
    .needs_guard = batch_needs_guard,
    .check = check_batch,
};
