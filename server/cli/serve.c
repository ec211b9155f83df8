// `carom serve`: its flags, its start and its stop.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/cli/commands.h"
#include "server/cli/nats_flags.h"
#include "server/cli/opening.h"
#include "server/cli/stepping.h"
#include "server/net/gateway.h"

// How long a stop waits, in ms, for steps and preparations that are under way. They cannot be interrupted.
enum { STOP_GRACE = 2500 };

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct {
    uv_loop_t loop;
    Host host;       // that clients reach
    Cluster cluster; // with --nats
    ServeOptions relay_options;
    Gateway gateway;
    RulesWatch watch;
    uv_signal_t signals[count_of(handled_signals)];
    uv_timer_t grace;
    int status;
} Server;

// Every operation that was acknowledged is already on disk, so exiting here loses none of them.
static void stop_at_once(uv_timer_t *timer)
{
    log_line(LOG_WARN, "stopping without waiting for the work that is under way");
    _exit(((Server *)timer->data)->status);
}

static void on_host_stopped(void *context, bool saved)
{
    Server *server = context;
    if (!saved) {
        log_line(LOG_ERROR, "the last changes could not be stored");
        server->status = STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < count_of(handled_signals); i++)
        uv_close((uv_handle_t *)&server->signals[i], NULL);
    uv_close((uv_handle_t *)&server->grace, NULL);
}

static void stop(Server *server)
{
    rules_watch_close(&server->watch);
    gateway_close(&server->gateway);
    if (server->cluster.front)
        cluster_stop(&server->cluster, on_host_stopped, server);
    else
        host_stop(&server->host, on_host_stopped, server);
}

static void reload_certificate(Gateway *gateway)
{
    carom_error error = {0};
    if (!gateway->tls)
        log_line(LOG_INFO, "SIGHUP: there is no certificate to reload");
    else if (gateway_load_certificate(gateway, &error))
        log_line(LOG_INFO, "SIGHUP: reloaded the certificate");
    else
        log_line(LOG_ERROR, "SIGHUP: kept the old certificate: %s", error.message);
}

static void on_signal(uv_signal_t *handle, int number)
{
    Server *server = handle->data;
    if (server->host.services.stopping)
        return;
    if (number == SIGHUP) {
        reload_certificate(&server->gateway);
        return;
    }
    log_line(LOG_INFO, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    uv_timer_start(&server->grace, stop_at_once, STOP_GRACE, 0);
    stop(server);
}

static void watch_signals(Server *server)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); // a quota on file size is then a failed write, like a full disk
    for (size_t i = 0; i < count_of(handled_signals); i++) {
        uv_signal_init(&server->loop, &server->signals[i]);
        server->signals[i].data = server;
        uv_signal_start(&server->signals[i], on_signal, handled_signals[i]);
    }
    uv_timer_init(&server->loop, &server->grace);
    server->grace.data = server;
}

static bool start(Server *server, const ServeOptions *options, WordList scenes, const char *simd)
{
    carom_error error = {0};
    Cluster *cluster = options->nats.url ? &server->cluster : NULL;
    Host *owner = cluster ? &cluster->ownership.host : &server->host;
    server->relay_options = *options;
    server->relay_options.threads = 1; // relays step nothing
    if (!host_start(&server->host, &server->loop, cluster ? &server->relay_options : options, simd, &error) ||
        (cluster && !cluster_start(cluster, &server->host, options, simd, &error)) ||
        !gateway_open(&server->gateway, &server->host, options, &error)) {
        (void)fprintf(stderr, "carom: %s\n", error.message);
        return false;
    }
    server->gateway.endpoint.cluster = cluster;
    if (!host_open_worlds(owner, cluster, scenes, &server->watch))
        return false;
    if (cluster)
        cluster_announce(cluster);
    printf("listening on %s\n", server->gateway.url);
    // A browser never sends an address's fragment, so the token reaches no proxy's log.
    const char *token = server->gateway.endpoint.guard.tokens[ROLE_ADMIN];
    if (!options->tokens[ROLE_ADMIN])
        printf("admin token: %s\nopen as admin: %s#token=%s\n", token, server->gateway.local_url, token);
    (void)fflush(stdout);
    size_t count = owner->rooms.count;
    log_line(LOG_INFO, "hosting %zu world%s at %s", count, count == 1 ? "" : "s", server->gateway.url);
    return true;
}

static int serve(const void *parsed, WordList scenes)
{
    const ServeOptions *options = parsed;
    const char *simd = NULL;
    if (!options->certificate != !options->key)
        return complain_of_call(&serve_command, "--cert and --key go together");
    if (options->data && options->nats.url)
        return complain_of_call(&serve_command, "a cluster keeps its worlds in NATS, so --data cannot go with --nats; "
                                                "`carom restore` moves a store's worlds there");
    for (Role role = ROLE_VIEW; role <= ROLE_ADMIN; role++) {
        carom_error error = {0};
        if (options->tokens[role] && !guard_can_present(options->tokens[role], &error))
            return complain_of_call(&serve_command, "the %s token %s", role_names[role], error.message);
    }
    if (options->ticket_secret && strlen(options->ticket_secret) < MIN_TICKET_SECRET_SIZE)
        return complain_of_call(&serve_command, "the ticket secret needs at least %d bytes; try `openssl rand -hex 32`",
                                MIN_TICKET_SECRET_SIZE);
    if (!simd_from_environment(&simd))
        return STATUS_WRONG_CALL;
    log_set_level((LogLevel)options->log_level);

    Server server = {0};
    if (uv_loop_init(&server.loop) != 0)
        heap_exhausted();
    watch_signals(&server);
    if (!start(&server, options, scenes, simd)) {
        server.status = STATUS_BAD_INPUT;
        stop(&server);
    }
    uv_run(&server.loop, UV_RUN_DEFAULT);
    gateway_free(&server.gateway);
    if (server.cluster.front)
        cluster_free(&server.cluster);
    uv_loop_close(&server.loop);
    return server.status;
}

#define AT(member) offsetof(ServeOptions, member)
#define RANGE(least, most) .low = (least), .high = (most)

static const Flag flags[] = {
    {"host", FLAG_TEXT, AT(host), "ADDRESS", "127.0.0.1", .help = "Where to listen; 0.0.0.0 or :: is everywhere"},
    {"port", FLAG_INTEGER, AT(port), "N", "8080", "The port; 0 takes any free one", RANGE(0, 65535)},
    {"threads", FLAG_INTEGER, AT(threads), "N", NULL,
     "Threads for one step; by default the processors but one, up to 8", RANGE(1, 256)},
    {"data", FLAG_TEXT, AT(data), "DIR", .help = "Keeps every world there, and resumes it at the next start"},
    {"nats", FLAG_TEXT, AT(nats.url), "URL",
     .help = "Joins a cluster, whose worlds are kept in NATS; commas part its nodes"},
    NATS_FLAGS(AT(nats)),
    {"watch", FLAG_SWITCH, AT(watch), .help = "Reloads a scene's file of rules whenever it changes"},
    {"view-token", FLAG_TEXT, AT(tokens[ROLE_VIEW]), "TOKEN", .help = "Locks watching, and all above it"},
    {"play-token", FLAG_TEXT, AT(tokens[ROLE_PLAY]), "TOKEN", .help = "Locks playing, and all above it"},
    {"admin-token", FLAG_TEXT, AT(tokens[ROLE_ADMIN]), "TOKEN",
     .help = "Locks administering. If none is given, one is made up and printed"},
    {"ticket-secret", FLAG_TEXT, AT(ticket_secret), "SECRET",
     .help = "Signs players' tickets; share it with your backend. If none is given, one is made up"},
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
    {"max-world-size", FLAG_BYTES, AT(limits.bytes), "SIZE", "2G", "Memory that each world's contents may take",
     RANGE(1 << 20, MOST_WORLD_BYTES)},
    {"max-total-size", FLAG_BYTES, AT(total_size), "SIZE", NULL,
     "The same for all worlds together; by default, half of the memory", RANGE(1 << 20, 1e15)},
    {"max-spawned", FLAG_INTEGER, AT(limits.spawned), "N", NULL,
     "Spawned bodies that a world keeps, if its scene sets no cap", RANGE(1, 1e7)},
    {"stall-timeout", FLAG_REAL, AT(stall_timeout), "SECONDS", "30", "Drops a client that reads nothing for so long",
     RANGE(1, 86400)},
    {"rewind-memory", FLAG_BYTES, AT(rewind_memory), "SIZE", "64M", .help = "Memory for each world's past"},
    {"history-size", FLAG_BYTES, AT(history_size), "SIZE", "64M", .help = "Room for each world's past in --data"},
    {0},
};

const Command serve_command = {
    .name = "serve",
    .usage = "[SCENE…] [FLAG…]",
    .summary = "Hosts worlds for browsers and other clients.",
    .details = "Each scene is a world, named after its file. With none, it hosts the built-in demos.",
    .examples = "carom serve\n"
                "carom serve arena.json --port 9000\n"
                "CAROM_ADMIN_TOKEN=SECRET carom serve --host 0.0.0.0 --data worlds\n",
    .flags = flags,
    .options_size = sizeof(ServeOptions),
    .max_arguments = SIZE_MAX,
    .reads_variables = true,
    .run = serve,
};
