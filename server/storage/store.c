#include "server/storage/store.h"

#include <assert.h>
#include <stdatomic.h>
#include <uv.h>

#include "server/storage/format.h"
#include "server/storage/rows.h"
#include "server/storage/store_file.h"

// In nanoseconds.
static const uint64_t RETRY_DELAY = 1000000000;
static const uint64_t GATHERING_DELAY = 100000000; // for changes that nobody waits for, so that many share a commit

typedef ARRAY(StoreChange) ChangeQueue;
typedef ARRAY(char *) NameList;

struct Store {
    // These never change after opening.
    StoreOptions options;
    NameList names, retired_demos;
    uint32_t last_client;
    uv_thread_t thread;

    // Only the store's thread uses these.
    ChangeQueue group; // of the commit that is being tried
    bool is_in_doubt;  // a restart may or may not find the group

    uv_mutex_t file_lock;
    StoreFile file; // unless the options give a medium
    StoreMedium medium;
    DigestList damaged_meshes;

    uv_mutex_t lock; // guards all below
    uv_cond_t wake;
    ChangeQueue waiting;
    bool is_urgent, is_closing;
    atomic_bool is_failing; // may be read without the lock
    carom_error error;
};

static void free_change(StoreChange *change)
{
    free((char *)change->name);
    history_changes_free(&change->changes);
    receipt_release(change->receipt);
    receipt_release(change->depends_on);
}

static void clear_queue(ChangeQueue *queue)
{
    array_each (StoreChange, change, queue)
        free_change(change);
    array_free(queue);
}

static void write_group(Database *database, void *context)
{
    Store *store = context;
    array_each (const StoreChange, change, &store->group) {
        if (change->retires_demo)
            EXECUTE(database, "REPLACE INTO retired_demos VALUES (?)", TEXT(change->name));
        if (change->deletes)
            rows_delete(database, change->name);
        else
            rows_write(database, change->name, &change->changes, store->options.history_size, &store->damaged_meshes);
    }
}

// Rejects the changes that have receipts, and drops them with all that depends on them. The rest stay for the next try,
// so a world's rows never have a gap.
static void reject_receipts(ChangeQueue *queue, const carom_error *error)
{
    uint32_t kept = 0;
    array_each (StoreChange, change, queue) {
        if (change->receipt)
            receipt_reject(change->receipt, error);
        if (change->receipt || receipt_is(change->depends_on, RECEIPT_REJECTED))
            free_change(change);
        else
            queue->items[kept++] = *change;
    }
    queue->count = kept;
}

// While the group is in doubt its receipts stay pending, as neither answer would be sure to be true. An empty commit
// ends the doubt, by overwriting the group in the log.
static void try_commit(Store *store)
{
    carom_error error;
    bool writes_group = store->group.count && !store->is_in_doubt;
    uv_mutex_lock(&store->file_lock);
    WriteResult result = store->medium.write(store->medium.context, writes_group ? write_group : NULL, store, &error);
    uv_mutex_unlock(&store->file_lock);

    uv_mutex_lock(&store->lock);
    bool stored = result == WRITE_COMMITTED && !store->is_in_doubt;
    if (result != WRITE_COMMITTED)
        store->error = error;
    store->is_in_doubt = store->is_in_doubt ? result != WRITE_COMMITTED && result != WRITE_LOST
                                            : writes_group && result == WRITE_IN_DOUBT;
    store->is_failing = !stored;
    if (stored) {
        array_each (const StoreChange, change, &store->group)
            if (change->receipt)
                receipt_confirm(change->receipt);
    } else if (!store->is_in_doubt) {
        reject_receipts(&store->group, &store->error);
        reject_receipts(&store->waiting, &store->error);
    }
    uv_mutex_unlock(&store->lock);
    if (stored)
        clear_queue(&store->group);
}

// Waits until a commit is due, and adds what is waiting to the group. Returns whether the store is closing.
static bool gather_group(Store *store)
{
    uv_mutex_lock(&store->lock);
    while (!store->is_closing && !store->is_failing && !store->waiting.count)
        uv_cond_wait(&store->wake, &store->lock);
    uint64_t deadline = uv_hrtime() + (store->is_failing ? RETRY_DELAY : GATHERING_DELAY);
    while (!store->is_closing && (store->is_failing || !store->is_urgent)) {
        uint64_t now = uv_hrtime();
        if (now >= deadline)
            break;
        uv_cond_timedwait(&store->wake, &store->lock, deadline - now);
    }
    array_each (const StoreChange, change, &store->waiting)
        array_push(&store->group, *change);
    store->waiting.count = 0;
    store->is_urgent = false;
    bool closing = store->is_closing;
    uv_mutex_unlock(&store->lock);
    return closing;
}

static void run_writer(void *context)
{
    Store *store = context;
    while (!gather_group(store)) {
        try_commit(store);
        if (store->options.committed)
            store->options.committed(store->options.context);
    }
    if (store->is_in_doubt)
        try_commit(store);
    if (store->group.count || store->is_failing)
        try_commit(store);
}

static void free_names(NameList *names)
{
    array_each (char *, name, names)
        free(*name);
    array_free(names);
}

static void free_store(Store *store)
{
    if (store->options.folder)
        store_file_close(&store->file);
    free_names(&store->names);
    free_names(&store->retired_demos);
    array_free(&store->damaged_meshes);
    clear_queue(&store->group);
    clear_queue(&store->waiting);
    uv_cond_destroy(&store->wake);
    uv_mutex_destroy(&store->lock);
    uv_mutex_destroy(&store->file_lock);
    free(store);
}

static void read_names(Database *database, const char *sql, NameList *names)
{
    sqlite3_stmt *rows = database_prepare(database, sql, NULL);
    while (database_next(database, rows))
        array_push(names, heap_copy_text(database_text(rows, 0)));
}

static bool read_catalogue(Store *store, carom_error *error)
{
    Database *database = store->medium.database;
    read_names(database, "SELECT name FROM worlds ORDER BY name", &store->names);
    array_push(&store->names, NULL);
    store->last_client = (uint32_t)database_number(database, "SELECT max(last_client) FROM worlds");
    if (format_version(database) == STORE_VERSION) // a full disk puts the migration off
        read_names(database, "SELECT name FROM retired_demos", &store->retired_demos);
    *error = database_take_error(database);
    return error->code == CAROM_OK;
}

static WriteResult write_to_file(void *file, WriteFunction *write, void *context, carom_error *error)
{
    return store_file_write(file, write, context, error);
}

Store *store_open(const StoreOptions *options, carom_error *error)
{
    Store *store = heap_new(Store, 1);
    store->options = *options;
    if (uv_mutex_init(&store->lock) || uv_mutex_init(&store->file_lock) || uv_cond_init(&store->wake))
        heap_exhausted();
    store->medium =
        options->folder ? (StoreMedium){&store->file.database, write_to_file, &store->file} : options->medium;
    if ((options->folder && !store_file_open(&store->file, options->folder, error)) || !read_catalogue(store, error)) {
        free_store(store);
        return NULL;
    }
    if (uv_thread_create(&store->thread, run_writer, store))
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

bool store_demo_is_retired(const Store *store, const char *name)
{
    array_each (char *const, retired, &store->retired_demos)
        if (strcmp(*retired, name) == 0)
            return true;
    return false;
}

History *store_load(Store *store, const char *name, const SimulationOptions *options, size_t memory_cap,
                    carom_error *error)
{
    uv_mutex_lock(&store->file_lock);
    History *history = rows_read(store->medium.database, store->options.folder, name, options, memory_cap,
                                 &store->damaged_meshes, error);
    uv_mutex_unlock(&store->file_lock);
    return history;
}

void store_submit(Store *store, StoreChange change)
{
    change.name = heap_copy_text(change.name);
    receipt_retain(change.receipt);
    receipt_retain(change.depends_on);
    uv_mutex_lock(&store->lock);
    assert(!store->is_closing);
    bool rejected = receipt_is(change.depends_on, RECEIPT_REJECTED);
    if (!rejected) {
        array_push(&store->waiting, change);
        store->is_urgent |= change.receipt || change.changes.drops_past;
        if (store->is_urgent || store->waiting.count == 1)
            uv_cond_signal(&store->wake);
    } else if (change.receipt) {
        receipt_reject(change.receipt, &change.depends_on->error);
    }
    uv_mutex_unlock(&store->lock);
    if (rejected)
        free_change(&change);
}

bool store_is_failing(Store *store, carom_error *error)
{
    if (!store->is_failing)
        return false;
    uv_mutex_lock(&store->lock);
    bool failing = store->is_failing;
    if (failing && error)
        *error = store->error;
    uv_mutex_unlock(&store->lock);
    return failing;
}
