#include "server/net/websocket.h"

#include <assert.h>
#include <math.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <wslay/wslay.h>

#include "protocol/base/suggest.h"
#include "server/base/log.h"
#include "server/net/response.h"
#include "server/net/tokens.h"
#include "server/rooms/viewer.h"

enum {
    CLOSE_TIMEOUT = 1, // s for a Close frame to leave and be answered
    FEED_SIZE = 512,   // bytes that wslay parses at once; a viewer that is paused may still get the messages in them
    MAX_CONTROL_PAYLOAD = 125, // bytes
    FINAL_BIT = 0x80,          // in the first byte of the last frame of a message
    UTF8_LEAD_MASK = 0xc0,
    UTF8_CONTINUATION = 0x80,
    KEY_LENGTH = 24, // of 16 bytes in base64
};

struct WebSocket {
    Transport *transport;
    bool closing; // a Close frame has been written, so nothing more may be
    Connection *connection;
    Viewer *viewer; // NULL once it has left its room

    wslay_event_context_ptr parser;
    const uint8_t *input; // that wslay has yet to fetch
    size_t input_size;
    struct wslay_event_on_frame_recv_start_arg frame; // that is arriving; its length counts down
    bool in_message;                                  // part of a message has come
    Encoding encoding;                                // of the message that is arriving
};

static void leave_room(WebSocket *websocket)
{
    Viewer *viewer = websocket->viewer;
    if (!viewer)
        return;
    Endpoint *endpoint = websocket->connection->endpoint;
    log_line(LOG_DEBUG, "world %s: client %u left", viewer->client->group->world_name, viewer->client->identity.client);
    viewer_destroy(viewer);
    websocket->viewer = NULL;
    AddressUse *use = address_book_find(&endpoint->addresses, websocket->connection->exchange.origin);
    assert(endpoint->streams > 0 && use->streams > 0);
    endpoint->streams--;
    use->streams--;
}

// Half a message holds memory, so its rest must come within the stall timeout, unless the server itself is not reading.
static void watch_for_stall(WebSocket *websocket)
{
    Transport *transport = websocket->transport;
    bool is_awaited = websocket->in_message && !transport->paused;
    if (!websocket->closing && !transport->peer_hung_up)
        transport_set_timeout(transport, is_awaited ? websocket->connection->endpoint->options->stall_timeout : 0);
}

// The three functions of the viewer's link. Each write is of whole frames, so a control frame may follow any of them.

static bool write_frames(void *socket, const uint8_t *bytes, size_t size)
{
    WebSocket *websocket = socket;
    return !websocket->closing && transport_write(websocket->transport, bytes, size);
}

static void set_reading(void *socket, bool reading)
{
    WebSocket *websocket = socket;
    transport_set_paused(websocket->transport, !reading && !websocket->closing);
    watch_for_stall(websocket);
}

// The client's own Close frame, or the timeout, then ends the connection.
static void begin_closing(void *socket, uint16_t code, const char *reason)
{
    WebSocket *websocket = socket;
    if (websocket->closing)
        return;
    // RFC 6455, section 5.5.1: two bytes of header, the status code, and the reason.
    uint8_t frame[2 + MAX_CONTROL_PAYLOAD] = {FINAL_BIT | WSLAY_CONNECTION_CLOSE, 0, (uint8_t)(code >> 8),
                                              (uint8_t)code};
    size_t length = strnlen(reason, sizeof frame - 4);
    while (((uint8_t)reason[length] & UTF8_LEAD_MASK) == UTF8_CONTINUATION) // a cut must not split a character
        length--;
    frame[1] = (uint8_t)(2 + length);
    memcpy(frame + 4, reason, length); // NOLINT(bugprone-not-null-terminated-result): a frame has no terminator
    write_frames(websocket, frame, 4 + length);
    websocket->closing = true;
    transport_set_paused(websocket->transport, false);
    transport_set_timeout(websocket->transport, CLOSE_TIMEOUT);
    transport_await_drain(websocket->transport);
}

void websocket_drained(WebSocket *websocket)
{
    if (websocket->closing)
        leave_room(websocket);
    else
        viewer_unblock(websocket->viewer);
}

static ssize_t fetch_input(wslay_event_context_ptr parser, uint8_t *bytes, size_t capacity, int flags, void *context)
{
    (void)flags;
    WebSocket *websocket = context;
    size_t size = websocket->input_size < capacity ? websocket->input_size : capacity;
    if (size == 0) {
        wslay_event_set_error(parser, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(bytes, websocket->input, size);
    websocket->input += size;
    websocket->input_size -= size;
    return (ssize_t)size;
}

// wslay itself sends only pongs, and the Close frame that answers the client's own or a fault in its frames.
static ssize_t send_control(wslay_event_context_ptr parser, const uint8_t *bytes, size_t size, int flags, void *context)
{
    (void)parser, (void)flags;
    if (size > 0)
        write_frames(context, bytes, size);
    return (ssize_t)size;
}

static void on_frame(wslay_event_context_ptr parser, const struct wslay_event_on_frame_recv_start_arg *frame,
                     void *context)
{
    (void)parser;
    WebSocket *websocket = context;
    websocket->frame = *frame;
    if (frame->opcode == WSLAY_TEXT_FRAME || frame->opcode == WSLAY_BINARY_FRAME)
        websocket->encoding = frame->opcode == WSLAY_TEXT_FRAME ? ENCODING_JSON : ENCODING_MESSAGEPACK;
}

static void on_payload(wslay_event_context_ptr parser, const struct wslay_event_on_frame_recv_chunk_arg *chunk,
                       void *context)
{
    (void)parser;
    WebSocket *websocket = context;
    assert(chunk->data_length <= websocket->frame.payload_length);
    websocket->frame.payload_length -= chunk->data_length;
    if (wslay_is_ctrl_frame(websocket->frame.opcode) || websocket->closing)
        return;
    websocket->in_message = !websocket->frame.fin || websocket->frame.payload_length > 0;
    viewer_receive(websocket->viewer, chunk->data, chunk->data_length, websocket->encoding, !websocket->in_message);
    watch_for_stall(websocket);
}

static void on_message(wslay_event_context_ptr parser, const struct wslay_event_on_msg_recv_arg *message, void *context)
{
    WebSocket *websocket = context;
    if (websocket->closing)
        return;
    if (message->opcode == WSLAY_PING)
        wslay_event_send(parser);
    else if (message->opcode == WSLAY_PONG)
        viewer_pong(websocket->viewer);
    else if (message->opcode == WSLAY_CONNECTION_CLOSE && message->msg_length == 1)
        begin_closing(websocket, WSLAY_CODE_PROTOCOL_ERROR, "half a status code");
}

size_t websocket_receive(WebSocket *websocket, const uint8_t *bytes, size_t size)
{
    size = size < FEED_SIZE ? size : FEED_SIZE;
    websocket->input = bytes;
    websocket->input_size = size;
    // For a malformed header, wslay's own Close frame would have no status code.
    if (wslay_event_recv(websocket->parser) != 0)
        begin_closing(websocket, WSLAY_CODE_PROTOCOL_ERROR, "a malformed frame");
    if (wslay_event_want_read(websocket->parser)) {
        assert(websocket->input_size == 0);
        return size;
    }
    wslay_event_send(websocket->parser);
    websocket->closing = true;
    leave_room(websocket);
    transport_finish(websocket->transport, CLOSE_TIMEOUT);
    return size;
}

void websocket_destroy(WebSocket *websocket)
{
    leave_room(websocket);
    wslay_event_context_free(websocket->parser);
    free(websocket);
}

static void open_stream(Connection *connection, const StreamQuery *query)
{
    static const struct wslay_event_callbacks callbacks = {.recv_callback = fetch_input,
                                                           .send_callback = send_control,
                                                           .on_frame_recv_start_callback = on_frame,
                                                           .on_frame_recv_chunk_callback = on_payload,
                                                           .on_msg_recv_callback = on_message};
    WebSocket *websocket = connection->websocket = heap_new(WebSocket, 1);
    *websocket = (WebSocket){.transport = &connection->transport, .connection = connection};
    if (wslay_event_context_server_init(&websocket->parser, &callbacks, websocket) != 0)
        heap_exhausted();
    // The viewer gathers each message itself, and answers one that is too large without closing.
    wslay_event_config_set_no_buffering(websocket->parser, true);
    wslay_event_config_set_max_recv_msg_length(websocket->parser, UINT64_MAX);
    transport_set_timeout(websocket->transport, 0);

    const Exchange *exchange = &connection->exchange;
    connection->endpoint->streams++;
    address_book_find(&connection->endpoint->addresses, exchange->origin)->streams++;
    ViewerLink link = {websocket, write_frames, set_reading, begin_closing};
    websocket->viewer =
        viewer_create(&exchange->room->viewers, exchange->role, &exchange->credentials, exchange->origin, query, link);
    log_line(LOG_DEBUG, "world %s: client %u came from %s as %s", exchange->room->name,
             websocket->viewer->client->identity.client, address_name(exchange->origin).text,
             role_names[exchange->role]);
}

// Reads so many numbers, with commas between them.
static bool read_numbers(const char *text, double *numbers, size_t count, double low, double high)
{
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !(numbers[i] >= low && numbers[i] <= high))
            return false;
        text = end + 1;
    }
    return true;
}

static bool read_view(HttpRequest *request, View *view, carom_error *error)
{
    const char *radius = http_argument(request, "radius"), *position = http_argument(request, "position");
    double at[3] = {0};
    if (radius ? !read_numbers(radius, &view->radius, 1, LEAST_LENGTH, LENGTH_LIMIT) : position != NULL)
        return fail(error, CAROM_ERROR_INVALID, "radius", "must be from %g to %g metres", LEAST_LENGTH, LENGTH_LIMIT);
    if (position && !read_numbers(position, at, 3, -POSITION_LIMIT, POSITION_LIMIT))
        return fail(error, CAROM_ERROR_INVALID, "position", "must be X,Y,Z, each within %g metres", POSITION_LIMIT);
    view->has_position = position;
    view->position = (carom_vector){at[0], at[1], at[2]};
    return true;
}

static bool read_query(HttpRequest *request, StreamQuery *query, carom_error *error)
{
    static const char *const formats[] = {"plain", "json", "packed", NULL};
    static const char *const truths[] = {"0", "1", "false", "true", NULL};

    const char *given = http_argument(request, "format");
    int format = given ? word_index(formats, given) : FORMAT_PLAIN;
    if (format < 0)
        return fail(error, CAROM_ERROR_INVALID, "format", "must be plain, json or packed");

    given = http_argument(request, "velocities");
    int truth = given ? word_index(truths, given) : 0;
    if (truth < 0)
        return fail(error, CAROM_ERROR_INVALID, "velocities", "must be 0 or 1");

    char *end = "";
    given = http_argument(request, "rate");
    double rate = given ? strtod(given, &end) : INFINITY;
    if (*end || !(rate >= 1))
        return fail(error, CAROM_ERROR_INVALID, "rate", "must be a number of frames a second, at least 1");

    *query = (StreamQuery){(StreamFormat)format, truth % 2, .rate = rate};
    return read_view(request, &query->view, error);
}

// A client that asks for a lower role than it has can watch a game without taking a seat.
static bool choose_role(Connection *connection, carom_error *error)
{
    const char *given = http_argument(&connection->request, "role");
    int role = given ? word_index(role_names, given) : (int)connection->exchange.role;
    if (role < 0)
        return fail(error, CAROM_ERROR_INVALID, "role", "must be view, play or admin");
    if (role > (int)connection->exchange.role)
        return fail(error, CAROM_ERROR_FORBIDDEN, "role", "is above the role of this client, which is %s",
                    role_names[connection->exchange.role]);
    if (role == ROLE_VIEW && connection->exchange.credentials.ticket.stay)
        return fail(error, CAROM_ERROR_UNAUTHORIZED, "", "the ticket has expired");
    connection->exchange.role = (Role)role;
    return true;
}

static bool check_stream_limits(Connection *connection, carom_error *error)
{
    Endpoint *endpoint = connection->endpoint;
    uint64_t most = endpoint->options->address_connections;
    if (endpoint->streams >= endpoint->max_streams)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "",
                    "the server has its limit of %zu connections (--max-connections)", endpoint->max_streams);
    return address_book_find(&endpoint->addresses, connection->exchange.origin)->streams < most ||
           fail(error, CAROM_ERROR_RATE_LIMITED, "",
                "this address has its limit of %llu connections (--max-connections-per-address)",
                (unsigned long long)most);
}

bool websocket_is_requested(HttpRequest *request)
{
    return strcmp(request->method, "GET") == 0 && !request->is_http_1_0 &&
           http_header_has(request, "Connection", "Upgrade") && http_header_has(request, "Upgrade", "websocket");
}

static bool is_key(const char *key)
{
    uint8_t decoded[KEY_LENGTH];
    return key && strlen(key) == KEY_LENGTH && strcmp(key + strcspn(key, "="), "==") == 0 &&
           EVP_DecodeBlock(decoded, (const uint8_t *)key, KEY_LENGTH) > 0;
}

// A subprotocol's name is case-sensitive.
static bool offers_protocol(HttpRequest *request)
{
    const char *protocols = http_header(request, "Sec-WebSocket-Protocol"), *protocol;
    while ((protocol = http_next_item(request, &protocols)) && strcmp(protocol, WEBSOCKET_PROTOCOL) != 0)
        continue;
    return protocol;
}

// RFC 6455, section 4.2.2.
static void accept_handshake(Connection *connection, const char *key)
{
    char text[256];
    uint8_t digest[SHA_DIGEST_LENGTH], accept[2 * SHA_DIGEST_LENGTH];
    int length = snprintf(text, sizeof text, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    EVP_EncodeBlock(accept, SHA1((const uint8_t *)text, (size_t)length, digest), sizeof digest);
    length =
        snprintf(text, sizeof text,
                 "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                 "Sec-WebSocket-Accept: %s\r\n%s\r\n",
                 (const char *)accept,
                 offers_protocol(&connection->request) ? "Sec-WebSocket-Protocol: " WEBSOCKET_PROTOCOL "\r\n" : "");
    transport_write(&connection->transport, text, (size_t)length);
}

bool websocket_upgrade(Connection *connection, carom_error *error)
{
    HttpRequest *request = &connection->request;
    StreamQuery query;
    if (!check_stream_limits(connection, error) || !read_query(request, &query, error) ||
        !choose_role(connection, error))
        return false;
    if (!websocket_is_requested(request) || !http_header_has(request, "Sec-WebSocket-Version", "13")) {
        fail(error, CAROM_ERROR_INVALID, "", "this route needs a WebSocket, of version 13");
        respond_error(connection, error, 426,
                      "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n");
        return true;
    }
    const char *key = http_header(request, "Sec-WebSocket-Key");
    if (!is_key(key))
        return fail(error, CAROM_ERROR_INVALID, "", "Sec-WebSocket-Key must be 16 bytes in base64");
    if (request->chunked || request->body_size > 0)
        return fail(error, CAROM_ERROR_INVALID, "", "the request for a WebSocket must have no body");
    accept_handshake(connection, key);
    if (connection->exchange.role > ROLE_VIEW)
        token_make_guest(connection, NULL);
    open_stream(connection, &query);
    return true;
}
