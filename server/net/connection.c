#include "server/net/connection.h"

#include <strings.h>

#include "server/net/admission.h"
#include "server/net/exchange.h"
#include "server/net/response.h"
#include "server/net/websocket.h"

void connection_open(gateway *gate, int accepted, address peer)
{
    struct lws *socket = lws_adopt_socket_vhost(gate->vhost, accepted);
    if (!socket)
        return;
    connection *link = heap_new(connection, 1);
    *link = (connection){.gate = gate,
                         .socket = socket,
                         .descriptor = accepted,
                         .encrypted = gate->site->setting.options->certificate,
                         .peer = peer,
                         .origin = peer};
    lws_set_opaque_user_data(socket, link);
    gate->sockets++;
    address_book_find(&gate->addresses, peer)->sockets++;
}

static void release(connection *link)
{
    websocket_closed(link);
    exchange_closed(link);
    link->gate->sockets--;
    address_book_find(&link->gate->addresses, link->peer)->sockets--;
    lws_set_opaque_user_data(link->socket, NULL);
    free(link);
}

static int on_upgrade(connection *link, char *protocol)
{
    if (strcasecmp(protocol, "websocket") == 0)
        return admit_upgrade(link) ? 0 : -1;
    // The library has no way to decline HTTP/2 and go on, but it takes an upgrade that it does not know for none.
    protocol[0] = '-';
    return 0;
}

int connection_on_event(struct lws *socket, enum lws_callback_reasons event, void *user, void *bytes, size_t size)
{
    (void)user;
    connection *link = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!link)
        return 0;
    switch (event) {
    case LWS_CALLBACK_HTTP:
        admit_request(link);
        return 0;
    case LWS_CALLBACK_HTTP_BODY:
        exchange_receive(link, bytes, size);
        return 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        exchange_received(link);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return response_write(link) ? 0 : -1;
    case LWS_CALLBACK_TIMER:
        return exchange_watch(link) ? 0 : -1;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return on_upgrade(link, bytes);
    case LWS_CALLBACK_ESTABLISHED:
        websocket_open(link);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        websocket_receive(link, bytes, size);
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG:
        websocket_pong(link);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        websocket_write(link);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
    case LWS_CALLBACK_CLOSED:
        websocket_closed(link);
        return 0;
    case LWS_CALLBACK_RAW_ADOPT: // the method CONNECT
        return -1;
    case LWS_CALLBACK_WSI_DESTROY:
        release(link);
        return 0;
    default:
        return 0;
    }
}
