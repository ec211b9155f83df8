#include "server/net/exchange.h"

#include <assert.h>
#include <stdio.h>

#include "server/net/response.h"
#include "server/rooms/limits.h"

// Bytes of a body that the loop thread itself parses.
enum { MAX_FORM_SIZE = 4096 };

static int status_of(const Exchange *exchange, const Request *request)
{
    if (request->error.code == CAROM_ERROR_FORBIDDEN && !exchange->has_token)
        return error_http_status(CAROM_ERROR_UNAUTHORIZED); // a token would help
    if (request->error.code == CAROM_ERROR_CONFLICT && request->only_creates)
        return 412;
    return request->error.code ? error_http_status(request->error.code) : request->created ? 201 : 200;
}

static void send_history(Connection *connection, Buffer file)
{
    char disposition[64 + MAX_WORLD_NAME_LENGTH];
    (void)snprintf(disposition, sizeof disposition, "Content-Disposition: attachment; filename=\"%s.carom\"\r\n",
                   connection->exchange.room->name);
    respond(connection, (Response){200, "application/octet-stream", disposition, .owned = file});
}

static void send_reply(void *context, Request *request)
{
    Connection *connection = context;
    if (request->kind == REQUEST_LOGIN)
        return; // if it was refused, so is the request itself
    Buffer body = request->reply;
    request->reply = (Buffer){0};
    if (!request->error.code && request->kind == REQUEST_DELETE)
        respond(connection, (Response){.status = 204});
    else if (!request->error.code && request->kind == REQUEST_HISTORY)
        send_history(connection, body);
    else
        respond_json(connection, status_of(&connection->exchange, request),
                     request->kind == REQUEST_SEAT ? NO_STORE : NULL, body);
}

Request *exchange_begin(Connection *connection, RequestKind kind)
{
    Exchange *exchange = &connection->exchange;
    assert(exchange->room && !exchange->client && exchange->response == RESPONSE_AWAITED);
    if (connection->request.expects_continue && kind != REQUEST_SEAT)
        respond_continue(connection);
    room_linger(exchange->room);
    exchange->client =
        client_join(&exchange->room->clients, exchange->role, exchange->origin, ENCODING_JSON, send_reply, connection);
    bool depends_on_player = kind == REQUEST_OPERATION || kind == REQUEST_SCENE || kind == REQUEST_TREE;
    if (depends_on_player && credentials_name_player(&exchange->credentials))
        client_log_in(exchange->client, &exchange->credentials, JOINS_BY_ACTING);
    return client_begin(exchange->client, kind, ENCODING_JSON);
}

static void receive_form(Connection *connection, const uint8_t *bytes, size_t size)
{
    Exchange *exchange = &connection->exchange;
    if (exchange->received <= MAX_FORM_SIZE) {
        buffer_append(&exchange->form, bytes, size);
        return;
    }
    carom_error error = {0};
    fail(&error, CAROM_ERROR_TOO_LARGE, "", "the body is over the limit of %d bytes for this route", MAX_FORM_SIZE);
    exchange->form_route = NULL;
    respond_error(connection, &error, 0, NULL);
}

void exchange_receive(Connection *connection, const uint8_t *bytes, size_t size)
{
    Exchange *exchange = &connection->exchange;
    exchange->received += size;
    if (exchange->form_route)
        receive_form(connection, bytes, size);
    if (!exchange->client)
        return;
    // A body with a stated size was checked at its head. A chunked one may never end, so it is refused here.
    carom_error error = {0};
    if (check_message_size(connection->endpoint->options, exchange->role, exchange->received, &error)) {
        client_feed(exchange->client, bytes, size);
        return;
    }
    exchange_leave(connection);
    respond_error(connection, &error, 0, NULL);
}

void exchange_submit(Connection *connection)
{
    assert(connection->exchange.client && connection->exchange.client->incoming);
    client_submit(connection->exchange.client);
}

void exchange_leave(Connection *connection)
{
    if (connection->exchange.client)
        client_leave(connection->exchange.client);
    connection->exchange.client = NULL;
}
