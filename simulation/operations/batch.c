// The operation `batch`.
#include "simulation/operations/operation_table.h"

static bool check_batch(SchemaReader *in, Value *map, OperationItem *item)
{
    (void)map;
    for (size_t i = 0; i < item->batch.count; i++) {
        const OperationType *type = type_of(&item->batch.items[i]);
        if (!type->apply || type == &batch_operation) {
            fail(in->error, CAROM_ERROR_INVALID, "op", "a batch cannot hold a %s", type->variant.name);
            return error_within(in->error, "ops[%zu]", i);
        }
    }
    return true;
}

static bool is_sure(const OperationItem *item, const Application *call)
{
    carom_error unheard;
    Application trial = *call;
    trial.error = &unheard;
    return type_of(item)->is_sure && type_of(item)->is_sure(item, &trial);
}

// The last operation undoes itself, so only a change before it needs a snapshot, and only if anything can fail.
static bool batch_needs_guard(const OperationItem *item, const Application *call)
{
    bool changes = false, sure = true;
    for (size_t i = 0; i < item->batch.count; i++) {
        changes = changes || (i + 1 < item->batch.count && operation_item_changes_world(&item->batch.items[i]));
        sure = sure && is_sure(&item->batch.items[i], call);
    }
    return changes && !sure;
}

static bool apply_batch(const OperationItem *item, Application *call)
{
    write_array(write_key(call->reply, "replies"));
    for (size_t i = 0; i < item->batch.count; i++)
        if (!operation_item_apply(&item->batch.items[i], call))
            return error_within(call->error, "ops[%zu]", i);
    write_end(call->reply);
    return true;
}

const OperationType batch_operation = {
    {"batch", "Applies operations together in one tick, or not at all.",
     KEYS({"ops", &list_key, OPERATION_AT(batch.items), "The operations, in order.", RANGE(0, BATCH_LIMIT),
           .required = true, LIST_OF(&map_key, .schema = &operation_schema),
           .count_offset = OPERATION_AT(batch.count)})},
    ROLE_VIEW,
    .apply = apply_batch,
    .needs_guard = batch_needs_guard,
    .check = check_batch,
};
