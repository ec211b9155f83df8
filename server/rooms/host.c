#include "server/rooms/host.h"

#include <assert.h>
#include <string.h>

#include "server/base/log.h"
#include "server/base/processors.h"
#include "server/import/mesh_readers.h"
#include "server/rooms/intake.h"
#include "server/scripting/engine.h"

// Each busy world needs a thread of its own, so as not to hold up the others.
enum { MAX_RUNNER_THREADS = 256 };

// Preparations take much memory, so few run at once, but always more than one world may have.
enum { MIN_PREPARATION_THREADS = MAX_WORLD_PREPARATIONS + 1 };

// For one step, unless --threads asks for more.
enum { MAX_STEP_THREADS = 8 };

static void on_commit(uv_async_t *handle)
{
    Host *host = handle->data;
    carom_error error = {0};
    bool failing = host->services.settings.store && store_is_failing(host->services.settings.store, &error);
    if (failing != host->store_failing)
        log_line(failing ? LOG_ERROR : LOG_INFO, "%s", failing ? error.message : "the store works again");
    host->store_failing = failing;
    array_each (Room *, room, &host->rooms) {
        room_follow_store(*room);
    }
}

void host_signal_commit(void *host)
{
    uv_async_send(&((Host *)host)->committed);
}

static bool open_store(Host *host, carom_error *error)
{
    const ServeOptions *options = host->services.settings.options;
    StoreOptions store_options = {options->data, options->history_size, host_signal_commit, .context = host};
    host->services.settings.store = store_open(&store_options, error);
    if (host->services.settings.store)
        host->services.last_client = store_last_client(host->services.settings.store);
    return host->services.settings.store;
}

// By default the loop keeps a core to itself.
static unsigned step_threads(const ServeOptions *options)
{
    unsigned spare = processor_count() - 1;
    return options->threads ? (unsigned)options->threads : spare < MAX_STEP_THREADS ? spare : MAX_STEP_THREADS;
}

// Half of the memory is left for contacts, histories and connections.
static uint64_t total_size_limit(const ServeOptions *options)
{
    uint64_t machine = uv_get_total_memory(), container = uv_get_constrained_memory();
    return options->total_size ? options->total_size : (container && container < machine ? container : machine) / 2;
}

bool host_start(Host *host, uv_loop_t *loop, const ServeOptions *options, const char *simd, carom_error *error)
{
    *host = (Host){0};
    host->services.loop = loop;
    host->services.settings = (RunnerSettings){
        .options = options,
        .loop_thread = uv_thread_self(),
        .loading = {
            .limits = options->limits, .simd = simd, .mesh_readers = &mesh_readers, .rules_engine = &lua_engine}};
    host->total_size.limit = total_size_limit(options);
    host->services.settings.loading.total_size = &host->total_size;
    usage_table_init(&host->services.usage_table, options);
    host->services.runner_pool = workers_create(loop, MAX_RUNNER_THREADS, false);
    host->services.preparation_pool = workers_create(loop, MIN_PREPARATION_THREADS + processor_count() / 2, true);
    uv_async_init(loop, &host->committed, on_commit);
    host->committed.data = host;

    if (step_threads(options) > 1 && !(host->services.settings.jobs = carom_jobs_create(step_threads(options), error)))
        return false;
    return (!options->data || open_store(host, error)) &&
           ticket_secret_open(&host->services.ticket_secret, options->ticket_secret, options->data, error);
}

static void finish_stopping(Host *host)
{
    assert(host->services.stopping && host->rooms.count == 0);
    bool saved = !host->services.settings.store || store_close(host->services.settings.store);
    uv_close((uv_handle_t *)&host->committed, NULL);
    workers_destroy(host->services.runner_pool);
    workers_destroy(host->services.preparation_pool);
    if (host->services.settings.jobs)
        carom_jobs_destroy(host->services.settings.jobs);
    array_free(&host->rooms);
    usage_table_free(&host->services.usage_table);
    host->stopped(host->stop_context, saved);
}

void host_stop(Host *host, void (*stopped)(void *context, bool saved), void *context)
{
    assert(!host->services.stopping);
    host->services.stopping = true;
    host->stopped = stopped;
    host->stop_context = context;
    array_each (Room *, room, &host->rooms) {
        room_wake(*room);
    }
    if (host->rooms.count == 0)
        finish_stopping(host);
}

// The index of the first room whose name is not before `name`.
static size_t position_of(const Host *host, const char *name)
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
    size_t position = position_of(host, name);
    bool found = position < host->rooms.count && strcmp(host->rooms.items[position]->name, name) == 0;
    return found ? host->rooms.items[position] : NULL;
}

static void remove_room(void *context, const Room *room)
{
    Host *host = context;
    size_t position = position_of(host, room->name);
    assert(position < host->rooms.count && host->rooms.items[position] == room);
    array_erase(&host->rooms, position, 1);
    if (host->observer.removed)
        host->observer.removed(host->observer.context, room);
    if (host->services.stopping && host->rooms.count == 0)
        finish_stopping(host);
}

Room *host_add(Host *host, const char *name, carom_error *error)
{
    uint64_t limit = host->services.settings.options->worlds, count = 0;
    array_each (Room *, room, &host->rooms) {
        count += room_has_world(*room) || (*room)->clients.all.count > 0;
    }
    if (count >= limit) {
        fail(error, CAROM_ERROR_LIMIT, "", "the server holds its limit of %llu worlds (--max-worlds)",
             (unsigned long long)limit);
        return NULL;
    }
    if (host->observer.may_add && !host->observer.may_add(host->observer.context, name)) {
        fail(error, CAROM_ERROR_UNAVAILABLE, "", "the world is just moving or closing; try again");
        return NULL;
    }
    return host_add_stored(host, name);
}

Room *host_add_stored(Host *host, const char *name)
{
    assert(!host->services.stopping && !host_find(host, name));
    size_t position = position_of(host, name);
    Room *room = room_create(&host->services, name, remove_room, host);
    array_insert(&host->rooms, position, room);
    if (host->observer.added)
        host->observer.added(host->observer.context, room);
    return room;
}
