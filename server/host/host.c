#include "server/host/host.h"

#include <string.h>

#include "server/base/log.h"
#include "server/host/room.h"

// A busy world needs a thread of its own so as not to hold up others. Preparations take much memory, so few run at
// once.
enum { MOST_TURN_THREADS = 256, LEAST_PREPARATION_THREADS = MOST_PREPARING + 1, MOST_STEP_THREADS = 8 };

// All clients together may have this many bytes buffered, plus this many messages of the largest size.
enum { BUFFER_ROOM = 256 << 20, MESSAGES_AT_ONCE = 4 };

static void on_commit(uv_async_t *handle)
{
    host *site = handle->data;
    problem why = {0};
    bool failing = store_is_failing(site->setting.disk, &why);
    if (failing != site->store_failing)
        log_line(failing ? LOG_ERROR : LOG_INFO, "%s", failing ? why.message : "the store works again");
    site->store_failing = failing;
    list_each (room *, each, &site->rooms) {
        room_send_replies(*each);
    }
}

static void signal_commit(void *context)
{
    uv_async_send(context);
}

static bool open_store(host *site, problem *why)
{
    const serve_options *options = site->setting.options;
    store_options wanted = {options->data, options->history_size, signal_commit, &site->committed};
    site->setting.disk = store_open(&wanted, why);
    if (site->setting.disk)
        site->last_client = store_last_client(site->setting.disk);
    return site->setting.disk;
}

// By default the loop keeps a core to itself.
static unsigned step_threads(const serve_options *options)
{
    unsigned spare = uv_available_parallelism() - 1;
    return options->threads ? (unsigned)options->threads : spare < MOST_STEP_THREADS ? spare : MOST_STEP_THREADS;
}

bool host_start(host *site, uv_loop_t *loop, const serve_options *options, const char *simd, problem *why)
{
    *site = (host){.loop = loop, .setting = {.options = options, .loading = {.limits = options->limits, .simd = simd}}};
    site->turns = workers_create(loop, MOST_TURN_THREADS, false);
    site->preparations = workers_create(loop, LEAST_PREPARATION_THREADS + uv_available_parallelism() / 2, true);
    uv_async_init(loop, &site->committed, on_commit);
    site->committed.data = site;

    carom_error error;
    if (step_threads(options) > 1 && !(site->setting.jobs = carom_jobs_create(step_threads(options), &error)))
        return refuse_as_core(why, &error);
    return !options->data || open_store(site, why);
}

static void finish_stopping(host *site)
{
    bool saved = !site->setting.disk || store_close(site->setting.disk);
    uv_close((uv_handle_t *)&site->committed, NULL);
    workers_destroy(site->turns);
    workers_destroy(site->preparations);
    if (site->setting.jobs)
        carom_jobs_destroy(site->setting.jobs);
    list_free(&site->rooms);
    site->stopped(site->stop_context, saved);
}

void host_stop(host *site, void (*stopped)(void *context, bool saved), void *context)
{
    site->stopped = stopped;
    site->stop_context = context;
    list_each (room *, each, &site->rooms) {
        room_wake(*each);
    }
    if (site->rooms.count == 0)
        finish_stopping(site);
}

// The index of the first room whose name is not before `name`.
static size_t place_of(const host *site, const char *name)
{
    size_t low = 0, high = site->rooms.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(site->rooms.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

room *host_find(const host *site, const char *name)
{
    size_t place = place_of(site, name);
    bool found = place < site->rooms.count && strcmp(site->rooms.items[place]->name, name) == 0;
    return found ? site->rooms.items[place] : NULL;
}

room *host_add(host *site, const char *name, problem *why)
{
    uint64_t most = site->setting.options->worlds, count = 0;
    list_each (room *, each, &site->rooms) {
        count += room_has_world(*each) || (*each)->client_count > 0;
    }
    if (count >= most) {
        refuse(why, PROBLEM_LIMIT, "", "the server holds its limit of %llu worlds (--max-worlds)",
               (unsigned long long)most);
        return NULL;
    }
    size_t place = place_of(site, name);
    list_insert(&site->rooms, place, room_create(site, name));
    return site->rooms.items[place];
}

bool host_has_room(const host *site, problem *why)
{
    return site->buffered < BUFFER_ROOM + MESSAGES_AT_ONCE * site->setting.options->message_size ||
           refuse(why, PROBLEM_UNAVAILABLE, "", "the server has too many large messages under way; try again");
}

void host_remove(host *site, const room *closed)
{
    list_erase(&site->rooms, place_of(site, closed->name), 1);
    if (site->stopped && site->rooms.count == 0)
        finish_stopping(site);
}

bool is_world_name(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-");
    return length >= 1 && length <= MOST_NAME_LENGTH && !name[length];
}
