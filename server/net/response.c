#include "server/net/response.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "server/base/log.h"

enum { PIECE_SIZE = 64 << 10 }; // bytes of a body in one write, and so about the most that a transport has to copy

static const char SECURITY_HEADERS[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src "
    "'self' data: blob:; "
    "connect-src 'self' blob: data:; worker-src 'self' blob:; font-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: no-referrer\r\n";

static const char *reason_phrase(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},
        {201, "Created"},
        {204, "No Content"},
        {304, "Not Modified"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {408, "Request Timeout"},
        {409, "Conflict"},
        {412, "Precondition Failed"},
        {413, "Content Too Large"},
        {414, "URI Too Long"},
        {417, "Expectation Failed"},
        {422, "Unprocessable Content"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {431, "Request Header Fields Too Large"},
        {501, "Not Implemented"},
        {503, "Service Unavailable"},
        {505, "HTTP Version Not Supported"},
        {507, "Insufficient Storage"},
    };
    for (size_t i = 0; i < count_of(phrases); i++) {
        if (phrases[i].status == status)
            return phrases[i].phrase;
    }
    return "";
}

static void append(Buffer *head, const char *text)
{
    buffer_append(head, text, strlen(text));
}

static void append_header(Buffer *head, const char *name, const char *content)
{
    append(head, name);
    append(head, ": ");
    append(head, content);
    append(head, "\r\n");
}

// An idle connection holds a socket, so connections are kept only while half of the spare ones would still be free.
static bool has_sockets_to_spare(Connection *connection)
{
    Endpoint *endpoint = connection->endpoint;
    const AddressUse *use = address_book_find(&endpoint->addresses, connection->peer);
    return endpoint->connections.count - endpoint->streams <= (endpoint->max_connections - endpoint->max_streams) / 2 &&
           (endpoint->options->trust_proxy || use->sockets <= use->streams + SPARE_SOCKETS_OF_ADDRESS / 2);
}

// The rest of a request that is answered early must be skipped to reach the next one. That is done only for a body that
// is sure to come and known to be short.
static bool can_keep_alive(Connection *connection)
{
    const HttpRequest *request = &connection->request;
    bool can_skip = !request->chunked && !request->expects_continue && request->body_size <= PIECE_SIZE;
    return request->keep_alive && (request->progress == HTTP_COMPLETE || can_skip) &&
           !connection->endpoint->host->services.stopping && has_sockets_to_spare(connection);
}

static Buffer write_head(const Connection *connection, const Response *response)
{
    Buffer head = {0};
    char text[64];
    (void)snprintf(text, sizeof text, "HTTP/1.1 %d %s\r\n", response->status, reason_phrase(response->status));
    append(&head, text);
    time_t now = time(NULL);
    (void)strftime(text, sizeof text, "%a, %d %b %Y %T GMT", gmtime_r(&now, &(struct tm){0}));
    append_header(&head, "Date", text);
    if (response->type) {
        (void)snprintf(text, sizeof text, "%zu", response->size);
        append_header(&head, "Content-Type", response->type);
        append_header(&head, "Content-Length", text);
    }
    if (connection->exchange.allowed_origin)
        append_header(&head, "Access-Control-Allow-Origin", connection->exchange.allowed_origin);
    if (response->status == 401)
        append_header(&head, "WWW-Authenticate", "Bearer");
    append(&head, response->headers ? response->headers : "");
    append(&head, SECURITY_HEADERS);
    append(&head, "Cache-Control: no-cache\r\nVary: Origin, Accept-Encoding\r\n");
    append_header(&head, "Connection", connection->exchange.is_last ? "close" : "keep-alive");
    if (!connection->exchange.is_last) {
        (void)snprintf(text, sizeof text, "timeout=%d", (int)connection->endpoint->options->stall_timeout);
        append_header(&head, "Keep-Alive", text);
    }
    append(&head, "\r\n");
    return head;
}

static const uint8_t *take_piece(Exchange *exchange, size_t *size)
{
    assert(exchange->unsent_size > 0);
    *size = exchange->unsent_size < PIECE_SIZE ? exchange->unsent_size : PIECE_SIZE;
    exchange->unsent += *size;
    exchange->unsent_size -= *size;
    return exchange->unsent - *size;
}

void respond(Connection *connection, Response response)
{
    Exchange *exchange = &connection->exchange;
    assert(exchange->response == RESPONSE_AWAITED);
    // On a connection that stays open, only these two statuses end without a Content-Length.
    assert(!response.type == (response.status == 204 || response.status == 304));
    if (response.owned.items) {
        response.body = response.owned.items;
        response.size = response.owned.count;
    }
    exchange->response = RESPONSE_SENDING;
    exchange->is_last |= !can_keep_alive(connection);
    exchange->owned = response.owned;
    exchange->unsent = response.body;
    exchange->unsent_size = strcmp(connection->request.method, "HEAD") == 0 ? 0 : response.size;

    Buffer start = write_head(connection, &response);
    if (exchange->unsent_size) {
        size_t size = 0;
        const uint8_t *piece = take_piece(exchange, &size);
        buffer_append(&start, piece, size);
    }
    transport_write(&connection->transport, start.items, start.count);
    array_free(&start);
    if (!connection->transport.peer_hung_up)
        transport_set_timeout(&connection->transport, connection->endpoint->options->stall_timeout);
    transport_await_drain(&connection->transport);
}

void response_resume(Connection *connection)
{
    Exchange *exchange = &connection->exchange;
    assert(exchange->response == RESPONSE_SENDING);
    if (!exchange->unsent_size) {
        exchange->response = RESPONSE_SENT;
        return;
    }
    size_t size = 0;
    const uint8_t *piece = take_piece(exchange, &size);
    transport_write(&connection->transport, piece, size);
    transport_await_drain(&connection->transport);
}

void respond_json(Connection *connection, int status, const char *headers, Buffer json)
{
    array_push(&json, '\n');
    respond(connection, (Response){status, "application/json", headers, .owned = json});
}

void respond_error(Connection *connection, const carom_error *error, int status, const char *headers)
{
    assert(error->code != CAROM_OK);
    connection->endpoint->host->services.errors[error->code]++;
    log_line(LOG_DEBUG, "refused a request from %s: %s", address_name(connection->exchange.origin).text,
             error->message);
    Writer writer = {.format = ENCODING_JSON};
    write_bare_error(&writer, error);
    respond_json(connection, status ? status : error_http_status(error->code), headers, writer.bytes);
}

void respond_continue(Connection *connection)
{
    static const char line[] = "HTTP/1.1 100 Continue\r\n\r\n";
    transport_write(&connection->transport, line, strlen(line));
}

void response_free(Connection *connection)
{
    array_free(&connection->exchange.owned);
}
