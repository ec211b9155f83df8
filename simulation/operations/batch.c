// The operation `batch`.
#include <assert.h>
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

static bool cannot_fail(const OperationItem *item, const Application *application)
{
    carom_error ignored;
    Application trial = *application;
    trial.error = &ignored;
    return type_of(item)->cannot_fail && type_of(item)->cannot_fail(item, &trial);
}

// An operation that fails changes nothing itself. So a batch needs a snapshot only if some operation may fail, and one
// before the last changes the world.
static bool batch_needs_snapshot(const OperationItem *item, const Application *application)
{
    bool changes = false, all_succeed = true;
    for (size_t i = 0; i < item->batch.count; i++) {
        changes = changes || (i + 1 < item->batch.count && operation_item_changes_world(&item->batch.items[i]));
        all_succeed = all_succeed && cannot_fail(&item->batch.items[i], application);
    }
    return changes && !all_succeed;
}

// Each of a thousand small operations can produce megabytes, so their sum is checked as the batch goes.
static bool check_output(const Application *application, uint64_t replies, uint64_t notices)
{
    const WorldLimits *limits = &application->simulation->limits;
    ByteShare share = replies > byte_limit(limits, SHARE_REPLIES) ? SHARE_REPLIES : SHARE_OUTPUT;
    uint64_t bytes = share == SHARE_REPLIES ? replies : replies + notices;
    return bytes <= byte_limit(limits, share) ||
           fail(application->error, CAROM_ERROR_LIMIT, "",
                "follows %" PRIu64 " bytes of output, over the limit of %" PRIu64 " a batch; send smaller batches",
                bytes, byte_limit(limits, share));
}

static bool apply_batch(const OperationItem *item, Application *application)
{
    assert(item->batch.count <= BATCH_LIMIT);
    uint64_t replies = application->reply->bytes.count, notices = application->outcome->output;
    bool may_fail = true; // false once it has changed the world with no snapshot; such a batch has little output
    write_array(write_key(application->reply, "replies"));
    for (size_t i = 0; i < item->batch.count; i++) {
        const OperationItem *member = &item->batch.items[i];
        if ((may_fail && !check_output(application, application->reply->bytes.count - replies,
                                       application->outcome->output - notices)) ||
            !operation_item_apply(member, application))
            return error_within(application->error, "ops[%zu]", i);
        may_fail = may_fail && (application->has_snapshot || !operation_item_changes_world(member));
    }
    write_end(application->reply);
    return true;
}

const OperationType batch_operation = {
    {"batch", "Applies operations together in one tick, or not at all.",
     KEYS({"ops", &list_key, OPERATION_AT(batch.items), "The operations, in order.", RANGE(0, BATCH_LIMIT),
           .required = true, LIST_OF(&map_key, .schema = &operation_schema),
           .count_offset = OPERATION_AT(batch.count)})},
    ROLE_VIEW,
    .apply = apply_batch,
    .needs_snapshot = batch_needs_snapshot,
    .check = check_batch,
};
