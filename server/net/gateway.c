#include "server/net/gateway.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/net/connection.h"
#include "server/rooms/viewers.h"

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

static void adopt(Gateway *gateway, int accepted, Address peer)
{
    const ServeOptions *options = gateway->host->setting.options;
    size_t its_sockets = address_book_find(&gateway->addresses, peer)->sockets;
    if (gateway->sockets >= gateway->most_sockets ||
        (!options->trust_proxy && its_sockets >= options->address_connections + SPARE_SOCKETS / 2)) {
        gateway->host->errors[CAROM_ERROR_UNAVAILABLE]++;
        close(accepted);
        return;
    }
    connection_open(gateway, accepted, peer);
}

static void accept_again(uv_timer_t *timer);

static void on_arrival(uv_poll_t *arrivals, int status, int events)
{
    (void)status, (void)events;
    Gateway *gateway = arrivals->data;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        struct sockaddr_storage peer;
        int accepted = listener_accept(&gateway->listener, &peer);
        if (accepted >= 0) {
            adopt(gateway, accepted, address_of_socket(&peer));
            continue;
        }
        if (errno != EAGAIN && errno != ECONNABORTED) {
            uv_poll_stop(arrivals);
            uv_timer_start(&gateway->timer, accept_again, ACCEPT_PAUSE, 0);
        }
        return;
    }
}

static void accept_again(uv_timer_t *timer)
{
    Gateway *gateway = timer->data;
    uv_poll_start(&gateway->arrivals, UV_READABLE, on_arrival);
}

static void size_for_open_files(Gateway *gateway)
{
    size_t streams = gateway->host->setting.options->connections, spare = SPARE_SOCKETS + SPARE_FILES;
    size_t files = limit_open_files(streams + spare);
    gateway->most_streams = files >= streams + spare ? streams : files > 2 * spare ? files - spare : files / 2;
    gateway->most_sockets = files - (files - gateway->most_streams) * SPARE_FILES / spare;
    if (gateway->most_streams < streams)
        log_line(LOG_WARN, "the limit of %zu open files leaves room for only %zu streams", files,
                 gateway->most_streams);
}

static bool is_readable(const char *path, carom_error *error)
{
    return !path || access(path, R_OK) == 0 || fail(error, CAROM_ERROR_NOT_FOUND, "", "%s: %s", path, strerror(errno));
}

static bool start_library(Gateway *gateway, carom_error *error)
{
    static const struct lws_protocols protocols[] = {
        {.name = "carom", .callback = connection_on_event, .rx_buffer_size = 4096, .tx_packet_size = SOCKET_WRITE_SIZE},
        {0}};
    static const lws_retry_bo_t no_pings_of_its_own = {0};
    const ServeOptions *options = gateway->host->setting.options;
    void *loops[] = {gateway->host->loop};
    struct lws_context_creation_info setting = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   (options->certificate ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &gateway->context,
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
    if (!(gateway->context = lws_create_context(&setting)))
        return fail(error, CAROM_ERROR_UNAVAILABLE, "",
                    "libwebsockets cannot start: is libwebsockets-evlib-uv installed?");
    if ((gateway->vhost = lws_create_vhost(gateway->context, &setting)))
        return true;
    if (!options->certificate)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "libwebsockets cannot start");
    return fail(error, CAROM_ERROR_INVALID, "", "%s and %s must be a PEM certificate and its unencrypted key",
                options->certificate, options->key);
}

static void write_url(const Gateway *gateway, const char *host, char url[URL_SIZE])
{
    bool ipv6 = strchr(host, ':'), secure = gateway->host->setting.options->certificate;
    (void)snprintf(url, URL_SIZE, "%s://%s%s%s:%u/", secure ? "https" : "http", ipv6 ? "[" : "", host, ipv6 ? "]" : "",
                   gateway->listener.port);
}

bool gateway_open(Gateway *gateway, Host *host, carom_error *error)
{
    const ServeOptions *options = host->setting.options;
    gateway->host = host;
    size_for_open_files(gateway);
    if (!is_readable(options->certificate, error) || !is_readable(options->key, error) ||
        !listener_open(&gateway->listener, options->host, (unsigned)options->port, error))
        return false;
    gateway->is_open = true;
    uv_poll_init_socket(host->loop, &gateway->arrivals, gateway->listener.socket);
    uv_timer_init(host->loop, &gateway->timer);
    gateway->arrivals.data = gateway->timer.data = gateway;
    accept_again(&gateway->timer);
    if (!hangups_open(&gateway->hangups, host->loop))
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "cannot watch sockets: %s", strerror(errno));

    const char *loopback = strchr(options->host, ':') ? "::1" : "127.0.0.1";
    write_url(gateway, options->host, gateway->url);
    write_url(gateway, gateway->listener.everywhere ? loopback : options->host, gateway->local_url);
    return guard_init(&gateway->guard, options, gateway->listener.loopback, error) && start_library(gateway, error);
}

static void close_connections(uv_timer_t *timer)
{
    Gateway *gateway = timer->data;
    uv_close((uv_handle_t *)timer, NULL);
    hangups_close(&gateway->hangups);
    if (gateway->context)
        lws_context_destroy(gateway->context);
}

void gateway_close(Gateway *gateway)
{
    if (!gateway->is_open)
        return;
    gateway->is_open = false;
    uv_close((uv_handle_t *)&gateway->arrivals, NULL);
    close(gateway->listener.socket);
    array_each (Room *, each, &gateway->host->rooms) {
        viewers_close(*each, CLOSE_GOING_AWAY, "the server is stopping");
    }
    uv_timer_start(&gateway->timer, close_connections, gateway->sockets ? GOODBYE : 0, 0);
}

// On a loop that is not its own, libwebsockets takes a second call to finish.
void gateway_free(Gateway *gateway)
{
    if (gateway->context)
        lws_context_destroy(gateway->context);
    array_free(&gateway->addresses.uses);
}
