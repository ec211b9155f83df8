#include "server/net/exchange.h"

#include <poll.h>
#include <stdio.h>

#include "server/net/fields.h"
#include "server/net/response.h"

enum { WATCH_PERIOD = 200000 }; // µs

static int status_of(const connection *link, const request *done)
{
    if (done->why.code == PROBLEM_FORBIDDEN && !link->has_token && link->granted < ROLE_ADMIN)
        return problem_http_status(PROBLEM_UNAUTHORIZED); // a token would help
    return done->why.code ? problem_http_status(done->why.code) : done->created ? 201 : 200;
}

static void send_history(connection *link, buffer file)
{
    char download[128];
    (void)snprintf(download, sizeof download, "Content-Disposition: attachment; filename=\"%s.carom\"\r\n",
                   link->place->name);
    respond(link, (response){200, "application/octet-stream", download, .owned = file});
}

static void send_reply(void *context, request *done)
{
    connection *link = context;
    buffer body = done->reply;
    done->reply = (buffer){0};
    if (!done->why.code && done->kind == REQUEST_DELETE)
        respond(link, (response){.status = 204});
    else if (!done->why.code && done->kind == REQUEST_HISTORY)
        send_history(link, body);
    else
        respond_json(link, status_of(link, done), NULL, body);
}

bool exchange_expect_body(connection *link, bool takes_body, problem *why)
{
    char text[FIELD_SIZE];
    const char *length = field_header(link, WSI_TOKEN_HTTP_CONTENT_LENGTH, text);
    unsigned long long size = length ? strtoull(length, NULL, 10) : 0;
    link->reading = size > 0;
    if (!link->reading)
        lws_set_timer_usecs(link->socket, WATCH_PERIOD);
    if (takes_body && (!length || lws_hdr_total_length(link->socket, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0))
        return refuse(why, PROBLEM_INVALID, "", "the request needs a body, with a Content-Length");
    const serve_options *options = link->gate->site->setting.options;
    return size <= options->message_size || refuse_size(why, options);
}

request *exchange_begin(connection *link, request_kind kind)
{
    room_linger(link->place);
    link->asker = client_join(link->place, link->granted, ENCODING_JSON, send_reply, link);
    return client_begin(link->asker, kind, ENCODING_JSON);
}

void exchange_ask(connection *link)
{
    if (!link->reading)
        exchange_received(link);
    else if (lws_hdr_total_length(link->socket, WSI_TOKEN_HTTP_EXPECT) > 0)
        respond_continue(link);
}

void exchange_receive(connection *link, const void *bytes, size_t size)
{
    if (link->asker && link->asker->incoming)
        client_feed(link->asker, bytes, size);
}

void exchange_received(connection *link)
{
    link->reading = false;
    if (link->responding) {
        response_resume(link);
    } else if (link->asker && link->asker->incoming) {
        lws_set_timeout(link->socket, NO_PENDING_TIMEOUT, 0);
        client_submit(link->asker);
    }
}

// After a request with no body the library reads no further, so it would miss a client that has gone, and spin on
// anything that comes.
bool exchange_watch(connection *link)
{
    lws_set_timer_usecs(link->socket, WATCH_PERIOD);
    if (poll(&(struct pollfd){link->descriptor, POLLIN, 0}, 1, 0) == 0)
        return true;
    socket_cut(link->socket);
    return false;
}

void exchange_closed(connection *link)
{
    if (link->asker)
        client_leave(link->asker);
    response_free(link);
}
