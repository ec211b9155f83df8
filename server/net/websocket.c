#include "server/net/websocket.h"

#include <math.h>
#include <stdio.h>

#include "protocol/base/suggest.h"
#include "server/base/log.h"
#include "server/net/fields.h"

enum { CLOSE_TIMEOUT = 1 }; // s for a close frame to leave and be answered
enum { FINAL_CLOSE = 0x88 };

static bool read_query(const Connection *connection, StreamQuery *query, carom_error *error)
{
    static const char *const formats[] = {"plain", "json", "packed", NULL};
    static const char *const truths[] = {"0", "1", "false", "true", NULL};
    char text[FIELD_SIZE];

    const char *given = field_argument(connection, "format", text);
    int format = given ? word_index(formats, given) : FORMAT_PLAIN;
    if (format < 0)
        return fail(error, CAROM_ERROR_INVALID, "format", "must be plain, json or packed");

    given = field_argument(connection, "velocities", text);
    int truth = given ? word_index(truths, given) : 0;
    if (truth < 0)
        return fail(error, CAROM_ERROR_INVALID, "velocities", "must be 0 or 1");

    char *end = "";
    given = field_argument(connection, "rate", text);
    double rate = given ? strtod(given, &end) : INFINITY;
    if (*end || !(rate >= 1))
        return fail(error, CAROM_ERROR_INVALID, "rate", "must be a number of frames a second, at least 1");

    *query = (StreamQuery){(StreamFormat)format, truth % 2, rate};
    return true;
}

bool websocket_admit(Connection *connection, carom_error *error)
{
    Gateway *gateway = connection->gateway;
    uint64_t most = gateway->host->setting.options->address_connections;
    if (gateway->streams >= gateway->most_streams)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "",
                    "the server has its limit of %zu connections (--max-connections)", gateway->most_streams);
    if (address_book_find(&gateway->addresses, connection->origin)->streams >= most)
        return fail(error, CAROM_ERROR_RATE_LIMITED, "",
                    "this address has its limit of %llu connections (--max-connections-per-address)",
                    (unsigned long long)most);
    return read_query(connection, &connection->query, error);
}

// It looks at its timeouts, and at input that it has put aside, only after an event of its own.
static void wake_library(const Connection *connection)
{
    lws_cancel_service_pt(connection->socket);
}

static void close_socket(void *socket, uint16_t code, const char *reason)
{
    Connection *connection = socket;
    connection->close_code = code;
    connection->close_reason = reason;
    lws_set_timeout(connection->socket, PENDING_TIMEOUT_USER_OK, CLOSE_TIMEOUT);
    lws_callback_on_writable(connection->socket);
    wake_library(connection);
}

// Returns the bytes that the kernel took. Among many viewers the library's state for each is out of the cache, so it is
// left only what it is needed for: TLS, a remainder and errors.
static size_t send_directly(const Connection *connection, const uint8_t *bytes, size_t size)
{
    if (connection->encrypted || lws_partial_buffered(connection->socket))
        return 0;
    ssize_t sent = send(connection->descriptor, bytes, size, MSG_NOSIGNAL);
    return sent > 0 ? (size_t)sent : 0;
}

// Packets are framed already, so they go as raw bytes. To write at once, and not when the library next calls back,
// halves the cost; it is sound as long as nothing is written while the library holds a remainder.
static bool write_socket(void *socket, const uint8_t *bytes, size_t size)
{
    Connection *connection = socket;
    size_t sent = send_directly(connection, bytes, size);
    if (sent == size)
        return true;
    if (lws_write(connection->socket, (unsigned char *)bytes + sent, size - sent, LWS_WRITE_HTTP) < 0) {
        close_socket(connection, CLOSE_GOING_AWAY, "");
        return false;
    }
    if (!lws_partial_buffered(connection->socket))
        return true;
    hangups_expect(&connection->gateway->hangups, connection->socket);
    lws_callback_on_writable(connection->socket);
    return false;
}

static void listen_to_socket(void *socket, bool reading)
{
    const Connection *connection = socket;
    int change = reading ? LWS_RXFLOW_REASON_APPLIES_ENABLE : LWS_RXFLOW_REASON_APPLIES_DISABLE;
    lws_rx_flow_control(connection->socket, change | LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
    if (reading)
        wake_library(connection);
}

void websocket_open(Connection *connection)
{
    connection->gateway->streams++;
    address_book_find(&connection->gateway->addresses, connection->origin)->streams++;
    ViewerLink wire = {connection, write_socket, listen_to_socket, close_socket};
    connection->viewer =
        viewer_create(connection->room, connection->granted, connection->origin, &connection->query, wire);
    log_line(LOG_DEBUG, "world %s: client %u came from %s as %s", connection->room->name,
             connection->viewer->client->identity.client, address_name(connection->origin).text,
             role_names[connection->granted]);
}

void websocket_receive(Connection *connection, const void *bytes, size_t size)
{
    if (!connection->viewer || connection->close_code)
        return;
    Encoding format = lws_frame_is_binary(connection->socket) ? ENCODING_MESSAGEPACK : ENCODING_JSON;
    viewer_receive(connection->viewer, bytes, size, format, lws_is_final_fragment(connection->socket));
}

void websocket_pong(Connection *connection)
{
    if (connection->viewer && !connection->close_code)
        viewer_pong(connection->viewer);
}

// On libuv the library would close the socket before its own close frame had left. So we send one, and the client's
// answer or the timeout ends the connection.
static void send_close_frame(Connection *connection)
{
    uint8_t frame[128] = {FINAL_CLOSE, 0, (uint8_t)(connection->close_code >> 8), (uint8_t)connection->close_code};
    int length = snprintf((char *)frame + 4, sizeof frame - 4, "%s", connection->close_reason);
    frame[1] = (uint8_t)(2 + length);
    lws_write(connection->socket, frame, 4 + (size_t)length, LWS_WRITE_HTTP);
}

void websocket_write(Connection *connection)
{
    if (!connection->viewer)
        return;
    if (connection->close_code) {
        send_close_frame(connection);
        websocket_closed(connection);
    } else {
        viewer_unblock(connection->viewer);
    }
}

void websocket_closed(Connection *connection)
{
    if (!connection->viewer)
        return;
    log_line(LOG_DEBUG, "world %s: client %u left", connection->room->name,
             connection->viewer->client->identity.client);
    viewer_destroy(connection->viewer);
    connection->viewer = NULL;
    connection->gateway->streams--;
    address_book_find(&connection->gateway->addresses, connection->origin)->streams--;
}
