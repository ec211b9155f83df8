#include "server/net/http.h"

#include <assert.h>

#include "server/net/admission.h"
#include "server/net/exchange.h"
#include "server/net/response.h"
#include "server/net/routes.h"
#include "server/net/websocket.h"

// A client that has gone looks like one that has only closed its sending side. So a hang-up leaves this many seconds
// for a response to move on, or for the last messages to be taken, and then the connection is closed.
static const double HANGUP_GRACE = 1;

static void on_head(void *context)
{
    admit_request(context);
}

static void on_body(void *context, const uint8_t *bytes, size_t size)
{
    exchange_receive(context, bytes, size);
}

// Gives the client the stall timeout to send or to read more.
static void await_client(Connection *connection)
{
    double patience = connection->endpoint->options->stall_timeout;
    transport_set_timeout(&connection->transport, connection->transport.peer_hung_up ? HANGUP_GRACE : patience);
}

static void begin_request(Connection *connection)
{
    static const HttpHandlers handlers = {on_head, on_body};
    http_request_init(&connection->request, &handlers, connection);
    connection->exchange = (Exchange){.origin = connection->peer};
    await_client(connection);
    transport_set_paused(&connection->transport, false);
}

static void end_request(Connection *connection)
{
    exchange_leave(connection);
    array_free(&connection->exchange.form);
    response_free(connection);
    http_request_free(&connection->request);
}

// The next request is read only when this one has been both received and answered, so responses keep their order.
static void advance(Connection *connection)
{
    if (connection->exchange.response != RESPONSE_SENT)
        return;
    if (connection->exchange.is_last || connection->transport.peer_ended) {
        end_request(connection);
        transport_finish(&connection->transport, connection->endpoint->options->stall_timeout);
    } else if (connection->request.progress == HTTP_COMPLETE) {
        end_request(connection);
        begin_request(connection);
    }
}

// Answers a request that cannot be read to its end, unless it has its answer, and closes the connection after that.
static void abandon_request(Connection *connection, int status, const char *fault)
{
    exchange_leave(connection);
    transport_set_paused(&connection->transport, true);
    connection->exchange.is_last = true;
    if (connection->exchange.response == RESPONSE_AWAITED) {
        carom_error error = {0};
        fail(&error, status == 414 || status == 431 ? CAROM_ERROR_TOO_LARGE : CAROM_ERROR_INVALID, "",
             "the HTTP request cannot be read: %s", fault);
        respond_error(connection, &error, status, NULL);
    }
    await_client(connection);
    advance(connection);
}

static size_t on_receive(void *context, const uint8_t *bytes, size_t size)
{
    Connection *connection = context;
    if (connection->websocket)
        return websocket_receive(connection->websocket, bytes, size);

    HttpRequest *request = &connection->request;
    uint64_t received_before = connection->exchange.received;
    size_t taken = http_request_feed(request, bytes, size);
    if (connection->websocket) {
        assert(request->progress == HTTP_COMPLETE);
        end_request(connection);
    } else if (request->progress == HTTP_MALFORMED) {
        abandon_request(connection, request->status, request->fault);
    } else if (request->progress == HTTP_COMPLETE) {
        transport_set_paused(&connection->transport, true);
        if (connection->exchange.response == RESPONSE_AWAITED) {
            // While the client is there, the world may take as long as it needs.
            transport_set_timeout(&connection->transport, connection->transport.peer_hung_up ? HANGUP_GRACE : 0);
            if (connection->exchange.form_route)
                route_answer_form(connection);
            else
                exchange_submit(connection);
        }
        advance(connection);
    } else if (connection->exchange.received > received_before) {
        await_client(connection);
    }
    return taken;
}

static void on_drained(void *context)
{
    Connection *connection = context;
    if (connection->websocket) {
        websocket_drained(connection->websocket);
    } else if (connection->exchange.response == RESPONSE_SENDING) {
        response_resume(connection);
        await_client(connection);
        advance(connection);
    }
}

static void on_hung_up(void *context)
{
    Connection *connection = context;
    bool may_respond =
        connection->request.progress == HTTP_COMPLETE || connection->exchange.response == RESPONSE_SENDING;
    if (connection->transport.peer_ended && (connection->websocket || !may_respond))
        transport_finish(&connection->transport, HANGUP_GRACE);
    else
        await_client(connection);
}

static void on_expired(void *context)
{
    Connection *connection = context;
    const HttpRequest *request = &connection->request;
    bool is_partial = !connection->websocket && request->head_size > 0 && request->progress != HTTP_COMPLETE;
    if (is_partial && connection->exchange.response == RESPONSE_AWAITED)
        abandon_request(connection, 408, "the rest of it did not come in time (--stall-timeout)");
    else
        transport_close(&connection->transport);
}

static void on_closed(void *context)
{
    Connection *connection = context;
    Endpoint *endpoint = connection->endpoint;
    if (connection->websocket)
        websocket_destroy(connection->websocket);
    end_request(connection);

    assert(endpoint->connections.items[connection->index] == connection);
    Connection *last = array_pop(&endpoint->connections);
    last->index = connection->index;
    endpoint->connections.items[last->index] = last;
    AddressUse *use = address_book_find(&endpoint->addresses, connection->peer);
    assert(use->sockets > 0);
    use->sockets--;
    free(connection);
}

void http_serve(Endpoint *endpoint, int socket, Address peer, SSL_CTX *tls)
{
    static const TransportHandlers handlers = {on_receive, on_drained, on_hung_up, on_expired, on_closed};
    Connection *connection = heap_new(Connection, 1);
    *connection = (Connection){.endpoint = endpoint, .index = endpoint->connections.count, .peer = peer};
    array_push(&endpoint->connections, connection);
    address_book_find(&endpoint->addresses, peer)->sockets++;
    transport_open(&connection->transport, endpoint->host->services.loop, socket, tls, &handlers, connection);
    begin_request(connection);
}
