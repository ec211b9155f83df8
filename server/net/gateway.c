#include "server/net/gateway.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/net/http.h"

enum {
    SPARE_FILES = 64,     // for the store and the loop
    ACCEPTS_AT_ONCE = 64, // so that a rush of connections does not hold up the frames
    ACCEPT_PAUSE = 100,   // ms without accepting, when the system has no sockets left
    CLOSE_GRACE = 100,    // ms for Close frames to leave when the server stops
};

static void adopt(Gateway *gateway, int socket, Address peer)
{
    Endpoint *endpoint = &gateway->endpoint;
    size_t peer_sockets = address_book_find(&endpoint->addresses, peer)->sockets;
    size_t max_peer_sockets = endpoint->options->address_connections + SPARE_SOCKETS_OF_ADDRESS;
    if (endpoint->connections.count >= endpoint->max_connections ||
        (!endpoint->options->trust_proxy && peer_sockets >= max_peer_sockets)) {
        endpoint->host->services.errors[CAROM_ERROR_UNAVAILABLE]++;
        close(socket);
        return;
    }
    http_serve(endpoint, socket, peer, gateway->tls);
}

static void accept_again(uv_timer_t *timer);

static void on_arrival(uv_poll_t *arrivals, int status, int events)
{
    (void)status, (void)events;
    Gateway *gateway = arrivals->data;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        struct sockaddr_storage peer;
        int socket = listener_accept(&gateway->listener, &peer);
        if (socket >= 0) {
            adopt(gateway, socket, address_of_socket(&peer));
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

// If the system allows too few open files, the streams give way first. The spare ones shrink, in proportion, only where
// they would take more than half.
static void size_for_open_files(Endpoint *endpoint)
{
    size_t streams = endpoint->options->connections, spare = SPARE_SOCKETS + SPARE_FILES;
    size_t files = reserve_open_files(streams + spare);
    endpoint->max_streams = files >= streams + spare ? streams : files > 2 * spare ? files - spare : files / 2;
    endpoint->max_connections = files - (files - endpoint->max_streams) * SPARE_FILES / spare;
    assert(endpoint->max_streams <= streams && endpoint->max_streams <= endpoint->max_connections);
    if (endpoint->max_streams < streams)
        log_line(LOG_WARN, "the limit of %zu open files allows only %zu streams", files, endpoint->max_streams);
}

static void write_url(const Gateway *gateway, const char *host, char url[URL_SIZE])
{
    bool ipv6 = strchr(host, ':'), secure = gateway->tls;
    (void)snprintf(url, URL_SIZE, "%s://%s%s%s:%u/", secure ? "https" : "http", ipv6 ? "[" : "", host, ipv6 ? "]" : "",
                   gateway->listener.port);
}

bool gateway_load_certificate(Gateway *gateway, carom_error *error)
{
    const ServeOptions *options = gateway->endpoint.options;
    assert(options->certificate && options->key);
    SSL_CTX *tls = tls_load(options->certificate, options->key, error);
    if (!tls)
        return false;
    SSL_CTX_free(gateway->tls);
    gateway->tls = tls;
    return true;
}

bool gateway_open(Gateway *gateway, Host *host, const ServeOptions *options, carom_error *error)
{
    gateway->endpoint = (Endpoint){.host = host, .options = options};
    size_for_open_files(&gateway->endpoint);
    if ((options->certificate && !gateway_load_certificate(gateway, error)) ||
        !listener_open(&gateway->listener, options->host, (unsigned)options->port, error))
        return false;
    gateway->is_open = true;
    uv_poll_init_socket(host->services.loop, &gateway->arrivals, gateway->listener.socket);
    uv_timer_init(host->services.loop, &gateway->timer);
    gateway->arrivals.data = gateway->timer.data = gateway;
    accept_again(&gateway->timer);

    const char *loopback = strchr(options->host, ':') ? "::1" : "127.0.0.1";
    write_url(gateway, options->host, gateway->url);
    write_url(gateway, gateway->listener.everywhere ? loopback : options->host, gateway->local_url);
    return guard_init(&gateway->endpoint.guard, options, gateway->listener.loopback, error);
}

static void close_connections(uv_timer_t *timer)
{
    Gateway *gateway = timer->data;
    uv_close((uv_handle_t *)timer, NULL);
    array_each (Connection *, connection, &gateway->endpoint.connections) {
        transport_close(&(*connection)->transport);
    }
}

void gateway_close(Gateway *gateway)
{
    if (!gateway->is_open)
        return;
    gateway->is_open = false;
    uv_close((uv_handle_t *)&gateway->arrivals, NULL);
    close(gateway->listener.socket);
    array_each (Room *, room, &gateway->endpoint.host->rooms) {
        fanout_close(&(*room)->viewers, CLOSE_GOING_AWAY, "the server is stopping");
    }
    uv_timer_start(&gateway->timer, close_connections, gateway->endpoint.connections.count ? CLOSE_GRACE : 0, 0);
}

void gateway_free(Gateway *gateway)
{
    assert(gateway->endpoint.connections.count == 0 && gateway->endpoint.streams == 0);
    SSL_CTX_free(gateway->tls);
    array_free(&gateway->endpoint.connections);
    array_free(&gateway->endpoint.addresses.uses);
}
