#include "server/rooms/host.h"

#include <string.h>

#include "server/base/log.h"
#include "server/base/processors.h"
#include "server/import/mesh_readers.h"
#include "server/rooms/room.h"

// A busy world needs a thread of its own so as not to hold up others. Preparations take much memory, so few run at
// once.
enum { MOST_RUNNER_THREADS = 256, LEAST_PREPARATION_THREADS = MOST_PREPARING + 1, MOST_STEP_THREADS = 8 };

static void on_commit(uv_async_t *handle)
{
    Host *host = handle->data;
    carom_error error = {0};
    bool failing = store_is_failing(host->setting.store, &error);
    if (failing != host->store_failing)
        log_line(failing ? LOG_ERROR : LOG_INFO, "%s", failing ? error.message : "the store works again");
    host->store_failing = failing;
    array_each (Room *, each, &host->rooms) {
        room_follow_store(*each);
    }
}

static void signal_commit(void *context)
{
    uv_async_send(context);
}

static bool open_store(Host *host, carom_error *error)
{
    const ServeOptions *options = host->setting.options;
    StoreOptions wanted = {options->data, options->history_size, signal_commit, &host->committed};
    host->setting.store = store_open(&wanted, error);
    if (host->setting.store)
        host->last_client = store_last_client(host->setting.store);
    return host->setting.store;
}

// By default the loop keeps a core to itself.
static unsigned step_threads(const ServeOptions *options)
{
    unsigned spare = processor_count() - 1;
    return options->threads ? (unsigned)options->threads : spare < MOST_STEP_THREADS ? spare : MOST_STEP_THREADS;
}

// Half of the memory is left for contacts, histories and connections.
static uint64_t total_size_limit(const ServeOptions *options)
{
    uint64_t machine = uv_get_total_memory(), container = uv_get_constrained_memory();
    return options->total_size ? options->total_size : (container && container < machine ? container : machine) / 2;
}

bool host_start(Host *host, uv_loop_t *loop, const ServeOptions *options, const char *simd, carom_error *error)
{
    *host = (Host){.loop = loop,
                   .setting = {.options = options,
                               .loading = {.limits = options->limits, .simd = simd, .mesh_readers = &mesh_readers}}};
    usage_table_init(&host->usage_table, options);
    host->total_size.limit = total_size_limit(options);
    host->setting.loading.total_size = &host->total_size;
    host->runners = workers_create(loop, MOST_RUNNER_THREADS, false);
    host->preparations = workers_create(loop, LEAST_PREPARATION_THREADS + processor_count() / 2, true);
    uv_async_init(loop, &host->committed, on_commit);
    host->committed.data = host;

    if (step_threads(options) > 1 && !(host->setting.jobs = carom_jobs_create(step_threads(options), error)))
        return false;
    return !options->data || open_store(host, error);
}

static void finish_stopping(Host *host)
{
    bool saved = !host->setting.store || store_close(host->setting.store);
    uv_close((uv_handle_t *)&host->committed, NULL);
    workers_destroy(host->runners);
    workers_destroy(host->preparations);
    if (host->setting.jobs)
        carom_jobs_destroy(host->setting.jobs);
    array_free(&host->rooms);
    usage_table_free(&host->usage_table);
    host->stopped(host->stop_context, saved);
}

void host_stop(Host *host, void (*stopped)(void *context, bool saved), void *context)
{
    host->stopped = stopped;
    host->stop_context = context;
    array_each (Room *, each, &host->rooms) {
        room_wake(*each);
    }
    if (host->rooms.count == 0)
        finish_stopping(host);
}

// The index of the first room whose name is not before `name`.
static size_t place_of(const Host *host, const char *name)
{
    size_t low = 0, high = host->rooms.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(host->rooms.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Room *host_find(const Host *host, const char *name)
{
    size_t place = place_of(host, name);
    bool found = place < host->rooms.count && strcmp(host->rooms.items[place]->name, name) == 0;
    return found ? host->rooms.items[place] : NULL;
}

Room *host_add(Host *host, const char *name, carom_error *error)
{
    uint64_t most = host->setting.options->worlds, count = 0;
    array_each (Room *, each, &host->rooms) {
        count += room_has_world(*each) || (*each)->client_count > 0;
    }
    if (count >= most) {
        fail(error, CAROM_ERROR_LIMIT, "", "the server holds its limit of %llu worlds (--max-worlds)",
             (unsigned long long)most);
        return NULL;
    }
    return host_add_stored(host, name);
}

Room *host_add_stored(Host *host, const char *name)
{
    size_t place = place_of(host, name);
    array_insert(&host->rooms, place, room_create(host, name));
    return host->rooms.items[place];
}

void host_remove(Host *host, const Room *closed)
{
    array_erase(&host->rooms, place_of(host, closed->name), 1);
    if (host->stopped && host->rooms.count == 0)
        finish_stopping(host);
}

bool is_world_name(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-");
    return length >= 1 && length <= MOST_NAME_LENGTH && !name[length];
}
