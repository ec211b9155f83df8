#include "server/net/websocket.h"

#include <math.h>
#include <stdio.h>

#include "protocol/base/suggest.h"
#include "server/base/log.h"
#include "server/net/fields.h"

enum { CLOSE_TIMEOUT = 1 }; // s for a close frame to leave and be answered
enum { FINAL_CLOSE = 0x88 };

static bool read_query(const connection *link, stream_query *query, problem *why)
{
    static const char *const formats[] = {"plain", "json", "packed", NULL};
    static const char *const truths[] = {"0", "1", "false", "true", NULL};
    char text[FIELD_SIZE];

    const char *given = field_argument(link, "format", text);
    int format = given ? word_index(formats, given) : FORMAT_PLAIN;
    if (format < 0)
        return refuse(why, PROBLEM_INVALID, "format", "must be plain, json or packed");

    given = field_argument(link, "velocities", text);
    int truth = given ? word_index(truths, given) : 0;
    if (truth < 0)
        return refuse(why, PROBLEM_INVALID, "velocities", "must be 0 or 1");

    char *end = "";
    given = field_argument(link, "rate", text);
    double rate = given ? strtod(given, &end) : INFINITY;
    if (*end || !(rate >= 1))
        return refuse(why, PROBLEM_INVALID, "rate", "must be a number of frames a second, at least 1");

    *query = (stream_query){(stream_format)format, truth % 2, rate};
    return true;
}

bool websocket_admit(connection *link, problem *why)
{
    gateway *gate = link->gate;
    uint64_t most = gate->site->setting.options->address_connections;
    if (gate->streams >= gate->most_streams)
        return refuse(why, PROBLEM_UNAVAILABLE, "", "the server has its limit of %zu connections (--max-connections)",
                      gate->most_streams);
    if (address_book_find(&gate->addresses, link->origin)->streams >= most)
        return refuse(why, PROBLEM_RATE_LIMITED, "",
                      "this address has its limit of %llu connections (--max-connections-per-address)",
                      (unsigned long long)most);
    return read_query(link, &link->query, why);
}

// It looks at its timeouts, and at input that it has put aside, only after an event of its own.
static void wake_library(const connection *link)
{
    lws_cancel_service_pt(link->socket);
}

static void close_socket(void *socket, uint16_t code, const char *reason)
{
    connection *link = socket;
    link->close_code = code;
    link->close_reason = reason;
    lws_set_timeout(link->socket, PENDING_TIMEOUT_USER_OK, CLOSE_TIMEOUT);
    lws_callback_on_writable(link->socket);
    wake_library(link);
}

// Returns the bytes that the kernel took. Among many viewers the library's state for each is out of the cache, so it is
// left only what it is needed for: TLS, a remainder and errors.
static size_t send_directly(const connection *link, const uint8_t *bytes, size_t size)
{
    if (link->encrypted || lws_partial_buffered(link->socket))
        return 0;
    ssize_t sent = send(link->descriptor, bytes, size, MSG_NOSIGNAL);
    return sent > 0 ? (size_t)sent : 0;
}

// Packets are framed already, so they go as raw bytes. To write at once, and not when the library next calls back,
// halves the cost; it is sound as long as nothing is written while the library holds a remainder.
static bool write_socket(void *socket, const uint8_t *bytes, size_t size)
{
    connection *link = socket;
    size_t sent = send_directly(link, bytes, size);
    if (sent == size)
        return true;
    if (lws_write(link->socket, (unsigned char *)bytes + sent, size - sent, LWS_WRITE_HTTP) < 0) {
        close_socket(link, CLOSE_GOING_AWAY, "");
        return false;
    }
    if (!lws_partial_buffered(link->socket))
        return true;
    hangups_expect(&link->gate->hangups, link->socket);
    lws_callback_on_writable(link->socket);
    return false;
}

static void listen_to_socket(void *socket, bool reading)
{
    const connection *link = socket;
    int change = reading ? LWS_RXFLOW_REASON_APPLIES_ENABLE : LWS_RXFLOW_REASON_APPLIES_DISABLE;
    lws_rx_flow_control(link->socket, change | LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
    if (reading)
        wake_library(link);
}

void websocket_open(connection *link)
{
    link->gate->streams++;
    address_book_find(&link->gate->addresses, link->origin)->streams++;
    viewer_link wire = {link, write_socket, listen_to_socket, close_socket};
    link->watcher = viewer_create(link->place, link->granted, &link->query, wire);
    log_line(LOG_DEBUG, "world %s: client %u came from %s as %s", link->place->name,
             link->watcher->asker->identity.client, address_name(link->origin).text, role_names[link->granted]);
}

void websocket_receive(connection *link, const void *bytes, size_t size)
{
    if (!link->watcher || link->close_code)
        return;
    encoding format = lws_frame_is_binary(link->socket) ? ENCODING_MESSAGEPACK : ENCODING_JSON;
    viewer_receive(link->watcher, bytes, size, format, lws_is_final_fragment(link->socket));
}

void websocket_pong(connection *link)
{
    if (link->watcher && !link->close_code)
        viewer_pong(link->watcher);
}

// On libuv the library would close the socket before its own close frame had left. So we send one, and the client's
// answer or the timeout ends the connection.
static void send_close_frame(connection *link)
{
    uint8_t frame[128] = {FINAL_CLOSE, 0, (uint8_t)(link->close_code >> 8), (uint8_t)link->close_code};
    int length = snprintf((char *)frame + 4, sizeof frame - 4, "%s", link->close_reason);
    frame[1] = (uint8_t)(2 + length);
    lws_write(link->socket, frame, 4 + (size_t)length, LWS_WRITE_HTTP);
}

void websocket_write(connection *link)
{
    if (!link->watcher)
        return;
    if (link->close_code) {
        send_close_frame(link);
        websocket_closed(link);
    } else {
        viewer_unblock(link->watcher);
    }
}

void websocket_closed(connection *link)
{
    if (!link->watcher)
        return;
    log_line(LOG_DEBUG, "world %s: client %u left", link->place->name, link->watcher->asker->identity.client);
    viewer_destroy(link->watcher);
    link->watcher = NULL;
    link->gate->streams--;
    address_book_find(&link->gate->addresses, link->origin)->streams--;
}
