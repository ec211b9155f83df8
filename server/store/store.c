#include "server/store/store.h"

#include <stdatomic.h>
#include <uv.h>

#include "server/base/clock.h"
#include "server/store/rows.h"

static const uint64_t SECOND = 1000000000; // nanoseconds
static const uint64_t RETRY_DELAY = SECOND;
static const uint64_t GATHERING_DELAY = SECOND / 10; // for changes that nobody waits for, so that many share a commit

typedef struct {
    char *name;
    bool deletes;
    history_changes changes;
} queued_change;

typedef LIST(queued_change) change_queue;

struct store {
    store_options options;
    LIST(char *) names;
    uint32_t last_client;
    uv_thread_t thread;

    uv_mutex_t file_lock;
    database file;

    uv_mutex_t lock; // of all below
    uv_cond_t wake;
    change_queue waiting;
    bool is_urgent, is_closing;
    store_ticket issued;
    _Atomic store_ticket committed;
    atomic_bool is_failing;
    problem fault;
};

static void clear_queue(change_queue *queue)
{
    list_each (queued_change, change, queue) {
        free(change->name);
        history_changes_free(&change->changes);
    }
    list_free(queue);
}

static problem commit(store *disk, const change_queue *group)
{
    database *file = &disk->file;
    uv_mutex_lock(&disk->file_lock);
    file->fault = (problem){0};
    database_run(file, "BEGIN IMMEDIATE");
    for (size_t i = 0; i < group->count && database_is_sound(file); i++) {
        const queued_change *change = &group->items[i];
        if (change->deletes)
            rows_delete(file, change->name);
        else
            rows_write(file, change->name, &change->changes, disk->options.history_size);
    }
    database_run(file, "COMMIT");
    if (!database_is_sound(file)) // emptying the log may make the room that the next try needs
        sqlite3_exec(file->connection, sqlite3_get_autocommit(file->connection) ? "PRAGMA wal_checkpoint" : "ROLLBACK",
                     NULL, NULL, NULL);
    problem fault = file->fault;
    uv_mutex_unlock(&disk->file_lock);
    return fault;
}

// Waits, with the lock held, until a commit is due.
static void await_work(store *disk)
{
    while (!disk->is_closing && !disk->is_failing && !disk->waiting.count)
        uv_cond_wait(&disk->wake, &disk->lock);
    uint64_t deadline = uv_hrtime() + (disk->is_failing ? RETRY_DELAY : GATHERING_DELAY);
    for (uint64_t now = 0;
         !disk->is_closing && (disk->is_failing || !disk->is_urgent) && (now = uv_hrtime()) < deadline;)
        uv_cond_timedwait(&disk->wake, &disk->lock, deadline - now);
}

// A group that fails is kept whole and tried again with what came since, so the file never has a gap.
static void write_groups(void *context)
{
    store *disk = context;
    change_queue group = {0};
    for (bool closing = false; !closing;) {
        uv_mutex_lock(&disk->lock);
        await_work(disk);
        closing = disk->is_closing;
        store_ticket ticket = disk->issued;
        list_each (const queued_change, change, &disk->waiting)
            list_push(&group, *change);
        disk->waiting.count = 0;
        disk->is_urgent = false;
        uv_mutex_unlock(&disk->lock);
        if (!group.count)
            continue;

        problem fault = commit(disk, &group);
        uv_mutex_lock(&disk->lock);
        disk->fault = fault;
        disk->is_failing = fault.code != PROBLEM_NONE;
        disk->committed = disk->is_failing ? disk->committed : ticket;
        uv_mutex_unlock(&disk->lock);
        if (disk->options.committed && !closing)
            disk->options.committed(disk->options.context);
        if (fault.code == PROBLEM_NONE)
            clear_queue(&group);
    }
    clear_queue(&group);
}

static void free_store(store *disk)
{
    database_close(&disk->file);
    list_each (char *, name, &disk->names)
        free(*name);
    list_free(&disk->names);
    clear_queue(&disk->waiting);
    uv_cond_destroy(&disk->wake);
    uv_mutex_destroy(&disk->lock);
    uv_mutex_destroy(&disk->file_lock);
    free(disk);
}

static bool list_worlds(store *disk)
{
    sqlite3_stmt *rows = database_prepare(&disk->file, "SELECT name, last_client FROM worlds ORDER BY name", NULL);
    while (database_next(&disk->file, rows)) {
        const char *name = (const char *)sqlite3_column_text(rows, 0);
        uint32_t client = (uint32_t)sqlite3_column_int64(rows, 1);
        list_push(&disk->names, heap_copy_text(name ? name : ""));
        disk->last_client = client > disk->last_client ? client : disk->last_client;
    }
    list_push(&disk->names, NULL);
    return database_is_sound(&disk->file);
}

store *store_open(const store_options *options, problem *why)
{
    store *disk = heap_new(store, 1);
    disk->options = *options;
    if (uv_mutex_init(&disk->lock) || uv_mutex_init(&disk->file_lock) || uv_cond_init(&disk->wake))
        heap_exhausted();
    if (!database_open(&disk->file, options->folder) || !list_worlds(disk)) {
        *why = disk->file.fault;
        free_store(disk);
        return NULL;
    }
    if (uv_thread_create(&disk->thread, write_groups, disk))
        heap_exhausted();
    return disk;
}

bool store_close(store *disk)
{
    uv_mutex_lock(&disk->lock);
    disk->is_closing = true;
    uv_cond_signal(&disk->wake);
    uv_mutex_unlock(&disk->lock);
    uv_thread_join(&disk->thread);
    bool complete = !disk->is_failing;
    free_store(disk);
    return complete;
}

const char *const *store_names(const store *disk)
{
    return (const char *const *)disk->names.items;
}

uint32_t store_last_client(const store *disk)
{
    return disk->last_client;
}

history *store_load(store *disk, const char *name, const simulation_options *options, size_t memory, problem *why)
{
    uv_mutex_lock(&disk->file_lock);
    history *past = rows_read(&disk->file, name, options, memory);
    *why = disk->file.fault;
    uv_mutex_unlock(&disk->file_lock);
    return past;
}

static store_ticket enqueue(store *disk, const char *name, queued_change change)
{
    change.name = heap_copy_text(name);
    uv_mutex_lock(&disk->lock);
    store_ticket ticket = ++disk->issued;
    list_push(&disk->waiting, change);
    disk->is_urgent |= change.deletes || change.changes.is_promised;
    if (disk->is_urgent || disk->waiting.count == 1)
        uv_cond_signal(&disk->wake);
    uv_mutex_unlock(&disk->lock);
    return ticket;
}

store_ticket store_save(store *disk, const char *name, history *past, bool closing)
{
    save_effort effort = disk->is_failing ? SAVE_SPARINGLY : SAVE_AS_DUE;
    queued_change change = {0};
    if (history_take_changes(past, clock_now(), closing ? SAVE_EVERYTHING : effort, &change.changes)) {
        store_ticket ticket = enqueue(disk, name, change);
        if (change.changes.is_promised)
            *history_ticket(past) = ticket;
    }
    return *history_ticket(past);
}

store_ticket store_delete(store *disk, const char *name)
{
    return enqueue(disk, name, (queued_change){.deletes = true});
}

store_ticket store_committed(store *disk)
{
    return disk->committed;
}

bool store_is_failing(store *disk, problem *why)
{
    if (!disk->is_failing)
        return false;
    uv_mutex_lock(&disk->lock);
    *why = disk->fault;
    uv_mutex_unlock(&disk->lock);
    return why->code != PROBLEM_NONE;
}
