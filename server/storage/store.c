#include "server/storage/store.h"

#include <stdatomic.h>
#include <uv.h>

#include "server/base/clock.h"
#include "server/storage/rows.h"

static const uint64_t SECOND = 1000000000; // nanoseconds
static const uint64_t RETRY_DELAY = SECOND;
static const uint64_t GATHERING_DELAY = SECOND / 10; // for changes that nobody waits for, so that many share a commit

typedef struct {
    char *name;
    bool deletes;
    HistoryChanges changes;
} QueuedChange;

typedef ARRAY(QueuedChange) ChangeQueue;

struct Store {
    StoreOptions options;
    ARRAY(char *) names;
    uint32_t last_client;
    uv_thread_t thread;

    uv_mutex_t file_lock;
    Database file;

    uv_mutex_t lock; // of all below
    uv_cond_t wake;
    ChangeQueue waiting;
    bool is_urgent, is_closing;
    StoreTicket issued;
    _Atomic StoreTicket committed;
    atomic_bool is_failing;
    carom_error fault;
};

static void clear_queue(ChangeQueue *queue)
{
    array_each (QueuedChange, change, queue) {
        free(change->name);
        history_changes_free(&change->changes);
    }
    array_free(queue);
}

static carom_error commit(Store *store, const ChangeQueue *group)
{
    Database *database = &store->file;
    uv_mutex_lock(&store->file_lock);
    database->fault = (carom_error){0};
    database_run(database, "BEGIN IMMEDIATE");
    for (size_t i = 0; i < group->count && database_is_sound(database); i++) {
        const QueuedChange *change = &group->items[i];
        if (change->deletes)
            rows_delete(database, change->name);
        else
            rows_write(database, change->name, &change->changes, store->options.history_size);
    }
    database_run(database, "COMMIT");
    if (!database_is_sound(database)) // emptying the log may make the room that the next try needs
        sqlite3_exec(database->connection,
                     sqlite3_get_autocommit(database->connection) ? "PRAGMA wal_checkpoint" : "ROLLBACK", NULL, NULL,
                     NULL);
    carom_error fault = database->fault;
    uv_mutex_unlock(&store->file_lock);
    return fault;
}

// Waits, with the lock held, until a commit is due.
static void await_work(Store *store)
{
    while (!store->is_closing && !store->is_failing && !store->waiting.count)
        uv_cond_wait(&store->wake, &store->lock);
    uint64_t deadline = uv_hrtime() + (store->is_failing ? RETRY_DELAY : GATHERING_DELAY);
    for (uint64_t now = 0;
         !store->is_closing && (store->is_failing || !store->is_urgent) && (now = uv_hrtime()) < deadline;)
        uv_cond_timedwait(&store->wake, &store->lock, deadline - now);
}

// A group that fails is kept whole and tried again with what came since, so the file never has a gap.
static void write_groups(void *context)
{
    Store *store = context;
    ChangeQueue group = {0};
    for (bool closing = false; !closing;) {
        uv_mutex_lock(&store->lock);
        await_work(store);
        closing = store->is_closing;
        StoreTicket ticket = store->issued;
        array_each (const QueuedChange, change, &store->waiting)
            array_push(&group, *change);
        store->waiting.count = 0;
        store->is_urgent = false;
        uv_mutex_unlock(&store->lock);
        if (!group.count)
            continue;

        carom_error fault = commit(store, &group);
        uv_mutex_lock(&store->lock);
        store->fault = fault;
        store->is_failing = fault.code != CAROM_OK;
        store->committed = store->is_failing ? store->committed : ticket;
        uv_mutex_unlock(&store->lock);
        if (store->options.committed && !closing)
            store->options.committed(store->options.context);
        if (fault.code == CAROM_OK)
            clear_queue(&group);
    }
    clear_queue(&group);
}

static void free_store(Store *store)
{
    database_close(&store->file);
    array_each (char *, name, &store->names)
        free(*name);
    array_free(&store->names);
    clear_queue(&store->waiting);
    uv_cond_destroy(&store->wake);
    uv_mutex_destroy(&store->lock);
    uv_mutex_destroy(&store->file_lock);
    free(store);
}

static bool list_worlds(Store *store)
{
    sqlite3_stmt *rows = database_prepare(&store->file, "SELECT name, last_client FROM worlds ORDER BY name", NULL);
    while (database_next(&store->file, rows)) {
        const char *name = (const char *)sqlite3_column_text(rows, 0);
        uint32_t client = (uint32_t)sqlite3_column_int64(rows, 1);
        array_push(&store->names, heap_copy_text(name ? name : ""));
        store->last_client = client > store->last_client ? client : store->last_client;
    }
    array_push(&store->names, NULL);
    return database_is_sound(&store->file);
}

Store *store_open(const StoreOptions *options, carom_error *error)
{
    Store *store = heap_new(Store, 1);
    store->options = *options;
    if (uv_mutex_init(&store->lock) || uv_mutex_init(&store->file_lock) || uv_cond_init(&store->wake))
        heap_exhausted();
    if (!database_open(&store->file, options->folder) || !list_worlds(store)) {
        *error = store->file.fault;
        free_store(store);
        return NULL;
    }
    if (uv_thread_create(&store->thread, write_groups, store))
        heap_exhausted();
    return store;
}

bool store_close(Store *store)
{
    uv_mutex_lock(&store->lock);
    store->is_closing = true;
    uv_cond_signal(&store->wake);
    uv_mutex_unlock(&store->lock);
    uv_thread_join(&store->thread);
    bool complete = !store->is_failing;
    free_store(store);
    return complete;
}

const char *const *store_names(const Store *store)
{
    return (const char *const *)store->names.items;
}

uint32_t store_last_client(const Store *store)
{
    return store->last_client;
}

History *store_load(Store *store, const char *name, const SimulationOptions *options, size_t memory, carom_error *error)
{
    uv_mutex_lock(&store->file_lock);
    History *history = rows_read(&store->file, name, options, memory);
    *error = store->file.fault;
    uv_mutex_unlock(&store->file_lock);
    return history;
}

static StoreTicket enqueue(Store *store, const char *name, QueuedChange change)
{
    change.name = heap_copy_text(name);
    uv_mutex_lock(&store->lock);
    StoreTicket ticket = ++store->issued;
    array_push(&store->waiting, change);
    store->is_urgent |= change.deletes || change.changes.is_promised;
    if (store->is_urgent || store->waiting.count == 1)
        uv_cond_signal(&store->wake);
    uv_mutex_unlock(&store->lock);
    return ticket;
}

StoreTicket store_save(Store *store, const char *name, History *history, bool closing)
{
    SaveEffort effort = store->is_failing ? SAVE_SPARINGLY : SAVE_AS_DUE;
    QueuedChange change = {0};
    if (history_take_changes(history, clock_now(), closing ? SAVE_EVERYTHING : effort, &change.changes)) {
        StoreTicket ticket = enqueue(store, name, change);
        if (change.changes.is_promised)
            *history_ticket(history) = ticket;
    }
    return *history_ticket(history);
}

StoreTicket store_delete(Store *store, const char *name)
{
    return enqueue(store, name, (QueuedChange){.deletes = true});
}

StoreTicket store_committed(Store *store)
{
    return store->committed;
}

bool store_is_failing(Store *store, carom_error *error)
{
    if (!store->is_failing)
        return false;
    uv_mutex_lock(&store->lock);
    *error = store->fault;
    uv_mutex_unlock(&store->lock);
    return error->code != CAROM_OK;
}
