#include "server/net/connection.h"

#include <strings.h>

#include "server/net/admission.h"
#include "server/net/exchange.h"
#include "server/net/response.h"
#include "server/net/websocket.h"

void connection_open(Gateway *gateway, int accepted, Address peer)
{
    struct lws *socket = lws_adopt_socket_vhost(gateway->vhost, accepted);
    if (!socket)
        return;
    Connection *connection = heap_new(Connection, 1);
    *connection = (Connection){.gateway = gateway,
                               .socket = socket,
                               .descriptor = accepted,
                               .encrypted = gateway->host->setting.options->certificate,
                               .peer = peer,
                               .origin = peer};
    lws_set_opaque_user_data(socket, connection);
    gateway->sockets++;
    address_book_find(&gateway->addresses, peer)->sockets++;
}

static void release(Connection *connection)
{
    websocket_closed(connection);
    exchange_closed(connection);
    connection->gateway->sockets--;
    address_book_find(&connection->gateway->addresses, connection->peer)->sockets--;
    lws_set_opaque_user_data(connection->socket, NULL);
    free(connection);
}

static int on_upgrade(Connection *connection, char *protocol)
{
    if (strcasecmp(protocol, "websocket") == 0)
        return admit_upgrade(connection) ? 0 : -1;
    // The library has no way to decline HTTP/2 and go on, but it takes an upgrade that it does not know for none.
    protocol[0] = '-';
    return 0;
}

int connection_on_event(struct lws *socket, enum lws_callback_reasons event, void *user, void *bytes, size_t size)
{
    (void)user;
    Connection *connection = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!connection)
        return 0;
    switch (event) {
    case LWS_CALLBACK_HTTP:
        admit_request(connection);
        return 0;
    case LWS_CALLBACK_HTTP_BODY:
        exchange_receive(connection, bytes, size);
        return 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        exchange_received(connection);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return response_write(connection) ? 0 : -1;
    case LWS_CALLBACK_TIMER:
        return exchange_watch(connection) ? 0 : -1;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return on_upgrade(connection, bytes);
    case LWS_CALLBACK_ESTABLISHED:
        websocket_open(connection);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        websocket_receive(connection, bytes, size);
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG:
        websocket_pong(connection);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        websocket_write(connection);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
    case LWS_CALLBACK_CLOSED:
        websocket_closed(connection);
        return 0;
    case LWS_CALLBACK_RAW_ADOPT: // the method CONNECT
        return -1;
    case LWS_CALLBACK_WSI_DESTROY:
        release(connection);
        return 0;
    default:
        return 0;
    }
}
