// The operation `batch`.
#include <inttypes.h>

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

// A thousand small operations can each ask for megabytes.
static bool check_output(const Application *call, uint64_t replies, uint64_t notices)
{
    const WorldLimits *limits = &call->world->limits;
    ByteShare share = replies > byte_limit(limits, SHARE_REPLIES) ? SHARE_REPLIES : SHARE_OUTPUT;
    uint64_t bytes = share == SHARE_REPLIES ? replies : replies + notices;
    return bytes <= byte_limit(limits, share) ||
           fail(call->error, CAROM_ERROR_LIMIT, "",
                "follows %" PRIu64 " bytes of output, over the limit of %" PRIu64 " a batch; send smaller batches",
                bytes, byte_limit(limits, share));
}

static bool apply_batch(const OperationItem *item, Application *call)
{
    uint64_t replies = call->reply->bytes.count, notices = call->result->output;
    bool may_fail = true; // false once it has changed the world with no snapshot; such a batch has little output
    write_array(write_key(call->reply, "replies"));
    for (size_t i = 0; i < item->batch.count; i++) {
        const OperationItem *member = &item->batch.items[i];
        if ((may_fail && !check_output(call, call->reply->bytes.count - replies, call->result->output - notices)) ||
            !operation_item_apply(member, call))
            return error_within(call->error, "ops[%zu]", i);
        may_fail = may_fail && (call->guarded || !operation_item_changes_world(member));
    }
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
