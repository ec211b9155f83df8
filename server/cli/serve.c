// `carom serve`: its flags, its start and its stop.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/cli/commands.h"
#include "server/cli/opening.h"
#include "server/cli/stepping.h"
#include "server/net/gateway.h"

// Milliseconds that a stop waits for steps and preparations, which cannot be broken off.
enum { STOP_GRACE = 2500 };

static const int stop_signals[] = {SIGTERM, SIGINT};

typedef struct {
    uv_loop_t loop;
    host site;
    gateway gate;
    uv_signal_t signals[length_of(stop_signals)];
    uv_timer_t grace;
    int status;
} server;

// All that was acknowledged is on disk already, so nothing promised is lost.
static void stop_at_once(uv_timer_t *timer)
{
    log_line(LOG_WARN, "stopping without waiting for the work that is under way");
    _exit(((server *)timer->data)->status);
}

static void on_host_stopped(void *context, bool saved)
{
    server *running = context;
    if (!saved) {
        log_line(LOG_ERROR, "the last changes could not be stored");
        running->status = STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < length_of(stop_signals); i++)
        uv_close((uv_handle_t *)&running->signals[i], NULL);
    uv_close((uv_handle_t *)&running->grace, NULL);
}

static void stop(server *running)
{
    gateway_close(&running->gate);
    host_stop(&running->site, on_host_stopped, running);
}

static void on_signal(uv_signal_t *handle, int number)
{
    server *running = handle->data;
    if (running->site.stopped)
        return;
    log_line(LOG_INFO, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    uv_timer_start(&running->grace, stop_at_once, STOP_GRACE, 0);
    stop(running);
}

static void watch_signals(server *running)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); // a quota on file size is then a failed write, like a full disk
    for (size_t i = 0; i < length_of(stop_signals); i++) {
        uv_signal_init(&running->loop, &running->signals[i]);
        running->signals[i].data = running;
        uv_signal_start(&running->signals[i], on_signal, stop_signals[i]);
    }
    uv_timer_init(&running->loop, &running->grace);
    running->grace.data = running;
}

static bool start(server *running, const serve_options *options, word_list scenes, const char *simd)
{
    problem why = {0};
    if (!host_start(&running->site, &running->loop, options, simd, &why) ||
        !gateway_open(&running->gate, &running->site, &why)) {
        (void)fprintf(stderr, "carom: %s\n", why.message);
        return false;
    }
    if (!host_open_worlds(&running->site, scenes))
        return false;
    printf("listening on %s\n", running->gate.url);
    if (!options->tokens[ROLE_ADMIN] && running->gate.guard.tokens[ROLE_ADMIN])
        printf("admin token: %s\n", running->gate.guard.tokens[ROLE_ADMIN]);
    (void)fflush(stdout);
    size_t count = running->site.rooms.count;
    log_line(LOG_INFO, "hosting %zu world%s at %s", count, count == 1 ? "" : "s", running->gate.url);
    return true;
}

static int serve(const void *parsed, word_list scenes)
{
    const serve_options *options = parsed;
    const char *simd = NULL;
    if (!options->certificate != !options->key)
        return complain_of_call(&serve_command, "--cert and --key go together");
    if (!simd_from_environment(&simd))
        return STATUS_WRONG_CALL;
    log_set_level((log_level)options->log_level);

    server running = {0};
    if (uv_loop_init(&running.loop) != 0)
        heap_exhausted();
    watch_signals(&running);
    if (!start(&running, options, scenes, simd)) {
        running.status = STATUS_BAD_INPUT;
        stop(&running);
    }
    uv_run(&running.loop, UV_RUN_DEFAULT);
    gateway_free(&running.gate);
    uv_loop_close(&running.loop);
    return running.status;
}

#define AT(member) offsetof(serve_options, member)
#define RANGE(least, most) .low = (least), .high = (most)

static const flag flags[] = {
    {"host", FLAG_TEXT, AT(host), "ADDRESS", "127.0.0.1", .help = "Where to listen; 0.0.0.0 or :: is everywhere"},
    {"port", FLAG_INTEGER, AT(port), "N", "8080", "The port; 0 takes any free one", RANGE(0, 65535)},
    {"threads", FLAG_INTEGER, AT(threads), "N", NULL, "Threads for one step; by default the cores but one, up to 8",
     RANGE(1, 256)},
    {"data", FLAG_TEXT, AT(data), "DIR", .help = "Keeps every world there, and resumes it at the next start"},
    {"view-token", FLAG_TEXT, AT(tokens[ROLE_VIEW]), "TOKEN", .help = "Locks watching, and all above it"},
    {"play-token", FLAG_TEXT, AT(tokens[ROLE_PLAY]), "TOKEN", .help = "Locks playing, and all above it"},
    {"admin-token", FLAG_TEXT, AT(tokens[ROLE_ADMIN]), "TOKEN",
     .help = "Locks administering. If none is given, one is made up beyond loopback or behind a proxy"},
    {"allow-origin", FLAG_LIST, AT(allowed_origins), "ORIGIN",
     .help = "Admits pages from there, such as https://example.com; * admits all"},
    {"allow-host", FLAG_LIST, AT(allowed_hosts), "NAME",
     .help = "Admits requests addressed to that name; * admits all"},
    {"trust-proxy", FLAG_SWITCH, AT(trust_proxy), .help = "Takes a client's address from X-Forwarded-For"},
    {"cert", FLAG_TEXT, AT(certificate), "FILE", .help = "Serves TLS with this PEM certificate chain"},
    {"key", FLAG_TEXT, AT(key), "FILE", .help = "The certificate's PEM private key"},
    {"log-level", FLAG_CHOICE, AT(log_level), "LEVEL", "info", "The most detail to log", .choices = log_level_names},
    {"max-message-size", FLAG_BYTES, AT(message_size), "SIZE", "32M", "The largest message or HTTP body",
     RANGE(64, 1 << 30)},
    {"max-operations-per-second", FLAG_INTEGER, AT(operation_rate), "N", "300",
     "Operations of each connection, with two seconds' worth at once", RANGE(1, 1e9)},
    {"max-connections", FLAG_INTEGER, AT(connections), "N", "10000", "Streams in all", RANGE(1, 1e6)},
    {"max-connections-per-address", FLAG_INTEGER, AT(address_connections), "N", "1024", "Streams from one address",
     RANGE(1, 1e6)},
    {"max-worlds", FLAG_INTEGER, AT(worlds), "N", "1000", "Worlds in all", RANGE(1, 1e6)},
    {"max-bodies", FLAG_INTEGER, AT(limits.bodies), "N", "250000", "Bodies in each world", RANGE(1, MOST_BODIES)},
    {"max-triangles", FLAG_INTEGER, AT(limits.triangles), "N", "4000000", "Triangles in each world",
     RANGE(1, MOST_TRIANGLES)},
    {"max-soft-points", FLAG_INTEGER, AT(limits.soft_points), "N", "250000", "Soft bodies' points in each world",
     RANGE(1, MOST_SOFT_POINTS)},
    {"max-spawned", FLAG_INTEGER, AT(limits.spawned), "N", NULL,
     "Spawned bodies that a world keeps, the oldest going first, if its scene sets no cap", RANGE(1, 1e7)},
    {"stall-timeout", FLAG_REAL, AT(stall_timeout), "SECONDS", "30", "Drops a client that reads nothing for so long",
     RANGE(1, 86400)},
    {"rewind-memory", FLAG_BYTES, AT(rewind_memory), "SIZE", "64M", .help = "Memory for each world's past"},
    {"history-size", FLAG_BYTES, AT(history_size), "SIZE", "64M", .help = "Room for each world's past in --data"},
    {0},
};

const command serve_command = {
    .name = "serve",
    .usage = "[SCENE…] [FLAG…]",
    .summary = "Hosts worlds for browsers and other clients.",
    .details = "Each scene is a world, named after its file. With none, it hosts the built-in demos.",
    .examples = "carom serve\n"
                "carom serve arena.json --port 9000\n"
                "CAROM_ADMIN_TOKEN=SECRET carom serve --host 0.0.0.0 --data worlds\n",
    .flags = flags,
    .options_size = sizeof(serve_options),
    .most_arguments = SIZE_MAX,
    .reads_variables = true,
    .run = serve,
};
