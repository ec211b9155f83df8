#include "server/net/exchange.h"

#include <poll.h>
#include <stdio.h>

#include "server/net/fields.h"
#include "server/net/response.h"

enum { WATCH_PERIOD = 200000 }; // µs

static int status_of(const Connection *connection, const Request *request)
{
    if (request->error.code == CAROM_ERROR_FORBIDDEN && !connection->has_token && connection->granted < ROLE_ADMIN)
        return error_http_status(CAROM_ERROR_UNAUTHORIZED); // a token would help
    return request->error.code ? error_http_status(request->error.code) : request->created ? 201 : 200;
}

static void send_history(Connection *connection, Buffer file)
{
    char download[128];
    (void)snprintf(download, sizeof download, "Content-Disposition: attachment; filename=\"%s.carom\"\r\n",
                   connection->room->name);
    respond(connection, (Response){200, "application/octet-stream", download, .owned = file});
}

static void send_reply(void *context, Request *request)
{
    Connection *connection = context;
    Buffer body = request->reply;
    request->reply = (Buffer){0};
    if (!request->error.code && request->kind == REQUEST_DELETE)
        respond(connection, (Response){.status = 204});
    else if (!request->error.code && request->kind == REQUEST_HISTORY)
        send_history(connection, body);
    else
        respond_json(connection, status_of(connection, request), NULL, body);
}

bool exchange_expect_body(Connection *connection, bool takes_body, carom_error *error)
{
    char text[FIELD_SIZE];
    const char *length = field_header(connection, WSI_TOKEN_HTTP_CONTENT_LENGTH, text);
    unsigned long long size = length ? strtoull(length, NULL, 10) : 0;
    connection->reading = size > 0;
    if (!connection->reading)
        lws_set_timer_usecs(connection->socket, WATCH_PERIOD);
    if (takes_body && (!length || lws_hdr_total_length(connection->socket, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0))
        return fail(error, CAROM_ERROR_INVALID, "", "the request needs a body, with a Content-Length");
    const ServeOptions *options = connection->gateway->host->setting.options;
    return check_message_size(options, ROLE_ADMIN, size, error);
}

Request *exchange_begin(Connection *connection, RequestKind kind)
{
    room_linger(connection->room);
    connection->client =
        client_join(connection->room, connection->granted, connection->origin, ENCODING_JSON, send_reply, connection);
    return client_begin(connection->client, kind, ENCODING_JSON);
}

void exchange_ask(Connection *connection)
{
    if (!connection->reading)
        exchange_received(connection);
    else if (lws_hdr_total_length(connection->socket, WSI_TOKEN_HTTP_EXPECT) > 0)
        respond_continue(connection);
}

void exchange_receive(Connection *connection, const void *bytes, size_t size)
{
    if (connection->client && connection->client->incoming)
        client_feed(connection->client, bytes, size);
}

void exchange_received(Connection *connection)
{
    connection->reading = false;
    if (connection->responding) {
        response_resume(connection);
    } else if (connection->client && connection->client->incoming) {
        lws_set_timeout(connection->socket, NO_PENDING_TIMEOUT, 0);
        client_submit(connection->client);
    }
}

// After a request with no body the library reads no further, so it would miss a client that has gone, and spin on
// anything that comes.
bool exchange_watch(Connection *connection)
{
    lws_set_timer_usecs(connection->socket, WATCH_PERIOD);
    if (poll(&(struct pollfd){connection->descriptor, POLLIN, 0}, 1, 0) == 0)
        return true;
    socket_cut(connection->socket);
    return false;
}

void exchange_closed(Connection *connection)
{
    if (connection->client)
        client_leave(connection->client);
    response_free(connection);
}
