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

// The last operation undoes itself, so only a change before it needs a snapshot.
static bool batch_needs_guard(const operation_item *item)
{
    for (size_t i = 0; i + 1 < item->batch.count; i++)
        if (operation_item_changes_world(&item->batch.items[i]))
            return true;
    return false;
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
