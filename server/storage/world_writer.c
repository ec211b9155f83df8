#include "server/storage/world_writer.h"

#include <assert.h>

#include "server/base/assets.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "simulation/history/savepoint.h"

// A rejection takes all later changes with it, so the newest receipt tells whether there has been any.
static Receipt *newest_submitted(const WorldWriter *writer)
{
    return writer->submitted.count ? writer->submitted.items[writer->submitted.count - 1] : NULL;
}

static void release_submitted(WorldWriter *writer, uint32_t count)
{
    assert(count <= writer->submitted.count);
    for (uint32_t i = 0; i < count; i++) {
        writer->submitted.items[i]->is_settled = true;
        receipt_release(writer->submitted.items[i]);
    }
    if (count)
        array_erase(&writer->submitted, 0, count);
}

void world_writer_free(WorldWriter *writer)
{
    release_submitted(writer, writer->submitted.count);
    array_free(&writer->submitted);
    receipt_release(writer->open);
    receipt_release(writer->replacement);
    history_destroy(writer->successor);
    *writer = (WorldWriter){writer->store, .name = writer->name};
}

bool world_writer_check(const WorldWriter *writer, carom_error *error)
{
    const Receipt *newest = newest_submitted(writer);
    if (!receipt_is(newest, RECEIPT_REJECTED))
        return !writer->store || !store_is_failing(writer->store, error);
    *error = newest->error;
    return false;
}

Receipt *world_writer_begin(WorldWriter *writer, History *history)
{
    assert(!writer->replacement);
    if (writer->store && !writer->open) {
        writer->open = receipt_create();
        history_add_savepoint(history);
    }
    return writer->open;
}

void world_writer_save(WorldWriter *writer, History *history, bool closing)
{
    if (!writer->store || !history || writer->replacement || history_is_rewinding(history))
        return;
    if (writer->open && !history_changed_since_savepoint(history)) {
        history_drop_newest_savepoint(history);
        receipt_release(writer->open);
        writer->open = NULL;
    }
    // While the disk fails, steps stay in the history, whose memory is capped, and do not pile up in the queue.
    if (!writer->open && !closing && store_is_failing(writer->store, NULL))
        return;
    StoreChange change = {writer->name, .receipt = writer->open, .depends_on = newest_submitted(writer)};
    SaveEffort effort = closing ? SAVE_EVERYTHING : writer->open ? SAVE_JOURNAL : SAVE_AS_DUE;
    if (history_take_changes(history, clock_now(), effort, &change.changes) || change.receipt)
        store_submit(writer->store, change);
    if (writer->open)
        array_push(&writer->submitted, writer->open);
    writer->open = NULL;
}

Receipt *world_writer_replace(WorldWriter *writer, History *history, History *successor)
{
    assert(writer->store && !writer->replacement);
    world_writer_save(writer, history, false);
    assert(!writer->open);
    writer->replacement = receipt_create();
    writer->successor = successor;
    StoreChange change = {writer->name, .deletes = !successor, .retires_demo = asset_find_demo(writer->name) != NULL,
                          .receipt = writer->replacement, .depends_on = newest_submitted(writer)};
    if (successor)
        history_take_changes(successor, clock_now(), SAVE_EVERYTHING, &change.changes);
    store_submit(writer->store, change);
    return writer->replacement;
}

bool world_writer_take_successor(WorldWriter *writer, History **successor)
{
    if (!writer->replacement || world_writer_is_waiting(writer))
        return false;
    bool stored = receipt_is(writer->replacement, RECEIPT_STORED);
    if (stored) {
        release_submitted(writer, writer->submitted.count); // their savepoints go with the old history
        *successor = writer->successor;
    } else {
        history_destroy(writer->successor);
    }
    writer->replacement->is_settled = true;
    receipt_release(writer->replacement);
    writer->replacement = NULL;
    writer->successor = NULL;
    return stored;
}

bool world_writer_settle(WorldWriter *writer, History *history, carom_jobs *jobs, Outcome *outcome)
{
    uint32_t stored = 0;
    bool rejected = receipt_is(newest_submitted(writer), RECEIPT_REJECTED);
    while (stored < writer->submitted.count && receipt_is(writer->submitted.items[stored], RECEIPT_STORED))
        stored++;
    if (stored && history)
        history_drop_oldest_savepoints(history, stored);
    release_submitted(writer, stored);
    if (rejected && !history) // the world has ended, so there is nothing to undo
        release_submitted(writer, writer->submitted.count);
    if (!rejected || !history)
        return false;
    if (history_is_busy(history)) { // its receipt will be rejected too, once it has ended
        history_interrupt(history);
        return false;
    }
    assert(!writer->open);
    history_roll_back(history, jobs, outcome);
    uint64_t tick = simulation_get_status(history_simulation(history)).tick;
    array_each (Receipt *, receipt, &writer->submitted) {
        assert(receipt_is(*receipt, RECEIPT_REJECTED));
        (*receipt)->tick = tick;
    }
    release_submitted(writer, writer->submitted.count);
    log_line(LOG_WARN, "world %s: back at tick %llu, as its last changes could not be stored", writer->name,
             (unsigned long long)tick);
    return true;
}

bool world_writer_is_waiting(const WorldWriter *writer)
{
    return receipt_is(writer->replacement, RECEIPT_PENDING);
}

bool world_writer_has_news(const WorldWriter *writer)
{
    return writer->replacement ? !world_writer_is_waiting(writer)
                               : receipt_is(newest_submitted(writer), RECEIPT_REJECTED);
}
