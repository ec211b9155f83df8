#include "server/net/response.h"

#include <stdio.h>
#include <string.h>

#include "server/base/log.h"

static const char SECURITY_HEADERS[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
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
        {409, "Conflict"},
        {413, "Content Too Large"},
        {422, "Unprocessable Content"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {503, "Service Unavailable"},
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

static void write_head(Connection *connection, const Response *reply)
{
    char line[64];
    (void)snprintf(line, sizeof line, "HTTP/1.1 %d %s\r\n", reply->status, reason_phrase(reply->status));
    append(&connection->head, line);
    if (reply->type) {
        (void)snprintf(line, sizeof line, "%zu", reply->size);
        append_header(&connection->head, "Content-Type", reply->type);
        append_header(&connection->head, "Content-Length", line);
    }
    if (connection->cors)
        append_header(&connection->head, "Access-Control-Allow-Origin", connection->cors);
    if (reply->status == 401)
        append_header(&connection->head, "WWW-Authenticate", "Bearer");
    append(&connection->head, reply->headers ? reply->headers : "");
    append(&connection->head, SECURITY_HEADERS);
    append(&connection->head, "Cache-Control: no-cache\r\nVary: Origin, Accept-Encoding\r\nConnection: close\r\n\r\n");
}

static void allow_time_to_read(const Connection *connection)
{
    int seconds = (int)connection->gateway->host->setting.options->stall_timeout;
    lws_set_timeout(connection->socket, PENDING_TIMEOUT_HTTP_CONTENT, seconds);
}

void response_resume(Connection *connection)
{
    allow_time_to_read(connection);
    lws_callback_on_writable(connection->socket);
}

void respond(Connection *connection, Response reply)
{
    if (reply.owned.items) {
        reply.body = reply.owned.items;
        reply.size = reply.owned.count;
    }
    write_head(connection, &reply);
    connection->responding = true;
    connection->owned = reply.owned;
    connection->body = reply.body;
    connection->body_left = connection->head_only ? 0 : reply.size;
    response_resume(connection);
}

void respond_json(Connection *connection, int status, const char *headers, Buffer json)
{
    array_push(&json, '\n');
    respond(connection, (Response){status, "application/json", headers, .owned = json});
}

void respond_error(Connection *connection, const carom_error *error, int status, const char *headers)
{
    connection->gateway->host->errors[error->code]++;
    log_line(LOG_DEBUG, "refused a request from %s: %s", address_name(connection->origin).text, error->message);
    Writer out = {.format = ENCODING_JSON};
    write_bare_error(&out, error);
    respond_json(connection, status ? status : error_http_status(error->code), headers, out.bytes);
}

static bool send_bytes(const Connection *connection, const void *bytes, size_t size)
{
    return lws_write(connection->socket, (unsigned char *)bytes, size, LWS_WRITE_HTTP) >= 0;
}

void respond_continue(const Connection *connection)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    send_bytes(connection, go_on, sizeof go_on - 1);
}

bool response_write(Connection *connection)
{
    if (!connection->responding)
        return true;
    while (!lws_partial_buffered(connection->socket)) {
        // Closing on a client that is still sending would reset the connection before it has read the response.
        if (connection->head.count == 0 && connection->body_left == 0)
            return connection->reading;
        size_t capacity_left = SOCKET_WRITE_SIZE - connection->head.count;
        size_t size = connection->body_left < capacity_left ? connection->body_left : capacity_left;
        if (size > 0) {
            buffer_append(&connection->head, connection->body, size);
            connection->body += size;
            connection->body_left -= size;
        }
        if (!send_bytes(connection, connection->head.items, connection->head.count))
            return false;
        connection->head.count = 0;
        allow_time_to_read(connection);
        if (connection->body_left > 0)
            break;
    }
    if (lws_partial_buffered(connection->socket))
        hangups_expect(&connection->gateway->hangups, connection->socket);
    lws_callback_on_writable(connection->socket);
    return true;
}

void response_free(Connection *connection)
{
    array_free(&connection->owned);
    array_free(&connection->head);
    free(connection->cors);
}
