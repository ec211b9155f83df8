#include "server/net/gateway.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/host/audience.h"
#include "server/net/connection.h"

enum {
    SPARE_SOCKETS = 256, // beyond the limits on streams: for HTTP, and to tell the others why they are refused
    SPARE_FILES = 64,    // for the store and the loop
    ACCEPTS_AT_ONCE = 64,
    ACCEPT_PAUSE = 100,  // ms, when the system has no sockets left
    GOODBYE = 100,       // ms for close frames to leave
    HEADER_SIZE = 16384, // of a request
    HEADER_TIMEOUT = 20, // s
    READ_SIZE = 65536,   // over a TLS record: the library would leave the end of a body's last one unread
};

static void adopt(gateway *gate, int accepted, address peer)
{
    const serve_options *options = gate->site->setting.options;
    size_t its_sockets = address_book_find(&gate->addresses, peer)->sockets;
    if (gate->sockets >= gate->most_sockets ||
        (!options->trust_proxy && its_sockets >= options->address_connections + SPARE_SOCKETS / 2)) {
        gate->site->refusals[PROBLEM_UNAVAILABLE]++;
        close(accepted);
        return;
    }
    connection_open(gate, accepted, peer);
}

static void accept_again(uv_timer_t *timer);

static void on_arrival(uv_poll_t *arrivals, int status, int events)
{
    (void)status, (void)events;
    gateway *gate = arrivals->data;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        struct sockaddr_storage peer;
        int accepted = listener_accept(&gate->entrance, &peer);
        if (accepted >= 0) {
            adopt(gate, accepted, address_of_socket(&peer));
            continue;
        }
        if (errno != EAGAIN && errno != ECONNABORTED) {
            uv_poll_stop(arrivals);
            uv_timer_start(&gate->timer, accept_again, ACCEPT_PAUSE, 0);
        }
        return;
    }
}

static void accept_again(uv_timer_t *timer)
{
    gateway *gate = timer->data;
    uv_poll_start(&gate->arrivals, UV_READABLE, on_arrival);
}

static void size_for_open_files(gateway *gate)
{
    size_t streams = gate->site->setting.options->connections, spare = SPARE_SOCKETS + SPARE_FILES;
    size_t files = limit_open_files(streams + spare);
    gate->most_streams = files >= streams + spare ? streams : files > 2 * spare ? files - spare : files / 2;
    gate->most_sockets = files - (files - gate->most_streams) * SPARE_FILES / spare;
    if (gate->most_streams < streams)
        log_line(LOG_WARN, "the limit of %zu open files leaves room for only %zu streams", files, gate->most_streams);
}

static bool is_readable(const char *path, problem *why)
{
    return !path || access(path, R_OK) == 0 || refuse(why, PROBLEM_NOT_FOUND, "", "%s: %s", path, strerror(errno));
}

static bool start_library(gateway *gate, problem *why)
{
    static const struct lws_protocols protocols[] = {
        {.name = "carom", .callback = connection_on_event, .rx_buffer_size = 4096, .tx_packet_size = SOCKET_WRITE_SIZE},
        {0}};
    static const lws_retry_bo_t no_pings_of_its_own = {0};
    const serve_options *options = gate->site->setting.options;
    void *loops[] = {gate->site->loop};
    struct lws_context_creation_info setting = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   (options->certificate ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &gate->context,
        .uid = -1,
        .gid = -1,
        .ssl_cert_filepath = options->certificate,
        .ssl_private_key_filepath = options->key,
        .alpn = "http/1.1",
        .pt_serv_buf_size = READ_SIZE,
        .max_http_header_data = HEADER_SIZE,
        .timeout_secs = HEADER_TIMEOUT,
        .retry_and_idle_policy = &no_pings_of_its_own,
    };
    // Its log quotes URLs, which may hold tokens.
    lws_set_log_level(0, NULL);
    if (!(gate->context = lws_create_context(&setting)))
        return refuse(why, PROBLEM_UNAVAILABLE, "", "libwebsockets cannot start: is libwebsockets-evlib-uv installed?");
    if ((gate->vhost = lws_create_vhost(gate->context, &setting)))
        return true;
    if (!options->certificate)
        return refuse(why, PROBLEM_UNAVAILABLE, "", "libwebsockets cannot start");
    return refuse(why, PROBLEM_INVALID, "", "%s and %s must be a PEM certificate and its unencrypted key",
                  options->certificate, options->key);
}

bool gateway_open(gateway *gate, host *site, problem *why)
{
    const serve_options *options = site->setting.options;
    gate->site = site;
    size_for_open_files(gate);
    if (!is_readable(options->certificate, why) || !is_readable(options->key, why) ||
        !listener_open(&gate->entrance, options->host, (unsigned)options->port, why))
        return false;
    gate->is_open = true;
    uv_poll_init_socket(site->loop, &gate->arrivals, gate->entrance.socket);
    uv_timer_init(site->loop, &gate->timer);
    gate->arrivals.data = gate->timer.data = gate;
    accept_again(&gate->timer);
    if (!hangups_open(&gate->hangups, site->loop))
        return refuse(why, PROBLEM_UNAVAILABLE, "", "cannot watch sockets: %s", strerror(errno));

    bool ipv6 = strchr(options->host, ':');
    (void)snprintf(gate->url, sizeof gate->url, "%s://%s%s%s:%u/", options->certificate ? "https" : "http",
                   ipv6 ? "[" : "", options->host, ipv6 ? "]" : "", gate->entrance.port);
    return guard_init(&gate->guard, options, gate->entrance.loopback, why) && start_library(gate, why);
}

static void close_connections(uv_timer_t *timer)
{
    gateway *gate = timer->data;
    uv_close((uv_handle_t *)timer, NULL);
    hangups_close(&gate->hangups);
    if (gate->context)
        lws_context_destroy(gate->context);
}

void gateway_close(gateway *gate)
{
    if (!gate->is_open)
        return;
    gate->is_open = false;
    uv_close((uv_handle_t *)&gate->arrivals, NULL);
    close(gate->entrance.socket);
    list_each (room *, each, &gate->site->rooms) {
        audience_close(*each, CLOSE_GOING_AWAY, "the server is stopping");
    }
    uv_timer_start(&gate->timer, close_connections, gate->sockets ? GOODBYE : 0, 0);
}

// On a loop that is not its own, libwebsockets takes a second call to finish.
void gateway_free(gateway *gate)
{
    if (gate->context)
        lws_context_destroy(gate->context);
    list_free(&gate->addresses.uses);
}
