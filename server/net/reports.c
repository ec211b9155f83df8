#include "server/net/reports.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "server/base/assets.h"
#include "server/base/clock.h"

Buffer report_worlds(const Endpoint *endpoint, const char *only)
{
    Writer writer = {.format = ENCODING_JSON};
    write_map(&writer);
    write_array(write_key(&writer, "worlds"));
    if (endpoint->cluster)
        cluster_write_listings(endpoint->cluster, only, &writer);
    array_each (Room *, room, &endpoint->host->rooms) {
        if (room_has_world(*room) && (!only || strcmp(only, (*room)->name) == 0))
            room_write_listing(*room, &writer);
    }
    write_end(&writer);
    write_end(&writer);
    return writer.bytes;
}

Buffer report_demos(void)
{
    Writer writer = {.format = ENCODING_JSON};
    write_map(&writer);
    write_array(write_key(&writer, "demos"));
    for (const Asset *asset = assets; asset->path; asset++) {
        if (asset->demo)
            write_string(&writer, asset->demo);
    }
    write_end(&writer);
    write_end(&writer);
    return writer.bytes;
}

typedef struct {
    const char *name, *type, *help;
    double value;
} Metric;

enum { WORLD_METRIC_COUNT = 12 };

typedef struct {
    Metric items[WORLD_METRIC_COUNT];
} WorldMetrics;

// In a cluster, `room` is the owner's and `relay` has this server's viewers. One stands in for the other if that is not
// here.
static WorldMetrics measure(const Room *room, const Room *relay)
{
    double lag = room->asleep ? 0 : tick_clock_lag(&room->tick_clock, clock_now());
    return (WorldMetrics){{
        {"carom_viewers", "gauge", "Open streams.", (double)relay->viewers.list.count},
        {"carom_players", "gauge", "Players, with bots and those who are away.", (double)room->status.players},
        {"carom_bodies", "gauge", "Rigid bodies.", (double)room->status.bodies},
        {"carom_ticks_total", "counter", "Ticks stepped by the clock.", (double)room->total_ticks},
        {"carom_step_seconds_total", "counter", "Time that those ticks took.", room->total_step_seconds},
        {"carom_step_cpu_seconds_total", "counter", "Processor time of the thread that stepped them.",
         room->total_step_processor_seconds},
        {"carom_tick_lag_seconds", "gauge", "How late the next tick is.", lag},
        {"carom_overloaded", "gauge", "1 while the world's time runs slow.", room->overloaded},
        {"carom_budget", "gauge", "Bounding-volume tests that a tick may spend on mesh contact.", (double)room->budget},
        {"carom_sent_bytes_total", "counter", "Bytes written to streams.", (double)relay->viewers.sent_bytes},
        {"carom_sent_frames_total", "counter", "Frames queued for viewers.", (double)relay->viewers.sent_frames},
        {"carom_skipped_frames_total", "counter", "Frames that slow viewers missed.",
         (double)relay->viewers.skipped_frames},
    }};
}

__attribute__((format(printf, 2, 3))) static void print(Buffer *text, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    assert(length >= 0 && (size_t)length < sizeof line);
    buffer_append(text, line, (size_t)length);
}

static void print_heading(Buffer *text, const Metric *metric)
{
    print(text, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name, metric->type);
}

static void print_world(Buffer families[WORLD_METRIC_COUNT], const Room *room, const Room *relay)
{
    WorldMetrics metrics = measure(room, relay);
    for (size_t i = 0; i < WORLD_METRIC_COUNT; i++) {
        const Metric *metric = &metrics.items[i];
        if (!families[i].count)
            print_heading(&families[i], metric);
        print(&families[i], "%s{world=\"%s\"} %.15g\n", metric->name, room->name, metric->value);
    }
}

// Prometheus's format requires all the lines of one metric to be together. Returns the number of worlds.
static size_t print_worlds(Buffer *text, const Endpoint *endpoint)
{
    Buffer families[WORLD_METRIC_COUNT] = {0};
    const Host *front = endpoint->host, *owner = endpoint->cluster ? &endpoint->cluster->ownership.host : front;
    size_t count = 0;
    array_each (Room *, room, &owner->rooms) {
        const Room *relay = host_find(front, (*room)->name);
        if (room_has_world(*room))
            print_world(families, *room, relay ? relay : *room);
        count += room_has_world(*room);
    }
    array_each (Room *, relay, &front->rooms)
        if (!host_find(owner, (*relay)->name))
            print_world(families, *relay, *relay);
    for (size_t i = 0; i < WORLD_METRIC_COUNT; i++) {
        buffer_append(text, families[i].items, families[i].count);
        array_free(&families[i]);
    }
    return count;
}

Buffer report_metrics(const Endpoint *endpoint)
{
    Buffer text = {0};
    size_t memory = 0, worlds = print_worlds(&text, endpoint);
    const Cluster *cluster = endpoint->cluster;
    uv_rusage_t usage = {0};
    uv_resident_set_memory(&memory);
    uv_getrusage(&usage);
    const Metric server[] = {
        {"carom_worlds", "gauge", "Hosted worlds.", (double)worlds},
        {"carom_sockets", "gauge", "Open sockets, of streams and of HTTP.", (double)endpoint->connections.count},
        {"carom_store_failing", "gauge", "1 while changes cannot be stored.",
         cluster ? ownership_is_failing(&cluster->ownership) : endpoint->host->store_failing},
        {"carom_servers", "gauge", "Live servers of its cluster, with itself.",
         cluster ? (double)cluster_size(cluster) : 1},
        {"carom_cut_off", "gauge", "1 while it cannot reach NATS.", cluster && bus_is_cut_off(&cluster->bus)},
        {"process_resident_memory_bytes", "gauge", "Resident memory.", (double)memory},
        {"process_cpu_seconds_total", "counter", "Processor time, of all threads.",
         (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
             1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec)},
    };
    for (size_t i = 0; i < count_of(server); i++) {
        print_heading(&text, &server[i]);
        print(&text, "%s %.15g\n", server[i].name, server[i].value);
    }
    print_heading(
        &text, &(Metric){"carom_refusals_total", "counter", .help = "Refused requests, operations and connections."});
    for (carom_status code = CAROM_OK + 1; (int)code < ERROR_CODE_COUNT; code++)
        print(&text, "carom_refusals_total{code=\"%s\"} %llu\n", error_code_name(code),
              (unsigned long long)endpoint->host->services.errors[code]);
    return text;
}
