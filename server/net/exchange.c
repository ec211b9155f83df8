#include "server/net/exchange.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "server/log.h"

static const char JSON_TYPE[] = "application/json";

enum { WATCH_PERIOD = 200000 }; // µs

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
    for (size_t i = 0; i < length_of(phrases); i++) {
        if (phrases[i].status == status)
            return phrases[i].phrase;
    }
    return "";
}

const char *exchange_header(const connection *link, enum lws_token_indexes name, char text[FIELD_SIZE])
{
    int length = lws_hdr_copy(link->socket, text, FIELD_SIZE, name);
    for (int i = 0; i < length && name != WSI_TOKEN_HTTP_AUTHORIZATION; i++) {
        if (text[i] < ' ' || text[i] > '~')
            text[i] = '?';
    }
    return length < 0 ? "?" : length > 0 ? text : NULL;
}

const char *exchange_argument(const connection *link, const char *name, char text[FIELD_SIZE])
{
    size_t length = strlen(name);
    for (int i = 0; lws_hdr_fragment_length(link->socket, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        bool fits = lws_hdr_copy_fragment(link->socket, text, FIELD_SIZE, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
        if (fits && strncmp(text, name, length) == 0 && text[length] == '=')
            return text + length + 1;
    }
    return NULL;
}

static void append(buffer *head, const char *text)
{
    buffer_append(head, text, strlen(text));
}

static void append_header(buffer *head, const char *name, const char *content)
{
    append(head, name);
    append(head, ": ");
    append(head, content);
    append(head, "\r\n");
}

static void write_head(connection *link, const response *reply)
{
    char line[64];
    (void)snprintf(line, sizeof line, "HTTP/1.1 %d %s\r\n", reply->status, reason_phrase(reply->status));
    append(&link->head, line);
    if (reply->type) {
        (void)snprintf(line, sizeof line, "%zu", reply->size);
        append_header(&link->head, "Content-Type", reply->type);
        append_header(&link->head, "Content-Length", line);
    }
    if (link->cors)
        append_header(&link->head, "Access-Control-Allow-Origin", link->cors);
    if (reply->status == 401)
        append_header(&link->head, "WWW-Authenticate", "Bearer");
    append(&link->head, reply->headers ? reply->headers : "");
    append(&link->head, SECURITY_HEADERS);
    append(&link->head, "Cache-Control: no-cache\r\nVary: Origin, Accept-Encoding\r\nConnection: close\r\n\r\n");
}

static void allow_time_to_read(const connection *link)
{
    int seconds = (int)link->gate->site->setting.options->stall_timeout;
    lws_set_timeout(link->socket, PENDING_TIMEOUT_HTTP_CONTENT, seconds);
}

void exchange_respond(connection *link, response reply)
{
    if (reply.owned.items) {
        reply.body = reply.owned.items;
        reply.size = reply.owned.count;
    }
    write_head(link, &reply);
    link->responding = true;
    link->owned = reply.owned;
    link->gate->site->buffered += reply.owned.count;
    link->body = reply.body;
    link->body_left = link->head_only ? 0 : reply.size;
    allow_time_to_read(link);
    lws_callback_on_writable(link->socket);
}

static buffer end_line(buffer json)
{
    list_push(&json, '\n');
    return json;
}

void exchange_respond_json(connection *link, buffer json)
{
    exchange_respond(link, (response){.status = 200, .type = JSON_TYPE, .owned = end_line(json)});
}

void exchange_refuse(connection *link, const problem *why, int status, const char *headers)
{
    link->gate->site->refusals[why->code]++;
    log_line(LOG_DEBUG, "refused a request: %s", why->message);
    writer out = {.format = ENCODING_JSON};
    write_problem(&out, why);
    status = status ? status : problem_http_status(why->code);
    exchange_respond(link, (response){status, JSON_TYPE, headers, .owned = end_line(out.bytes)});
}

static void send_reply(void *context, request *done)
{
    connection *link = context;
    response reply = {.status = done->created ? 201 : 200, .type = JSON_TYPE};
    char download[128];
    if (done->why.code) {
        bool token_would_help = done->why.code == PROBLEM_FORBIDDEN && !link->has_token && link->granted < ROLE_ADMIN;
        reply.status = token_would_help ? 401 : problem_http_status(done->why.code);
    } else if (done->kind == REQUEST_DELETE) {
        reply = (response){.status = 204};
    } else if (done->kind == REQUEST_HISTORY) {
        (void)snprintf(download, sizeof download, "Content-Disposition: attachment; filename=\"%s.carom\"\r\n",
                       link->place->name);
        reply = (response){.status = 200, .type = "application/octet-stream", .headers = download};
    }
    reply.owned = reply.type == JSON_TYPE ? end_line(done->reply) : done->reply;
    done->reply = (buffer){0};
    exchange_respond(link, reply);
}

bool exchange_expect_body(connection *link, bool takes_body, problem *why)
{
    char text[FIELD_SIZE];
    const char *length = exchange_header(link, WSI_TOKEN_HTTP_CONTENT_LENGTH, text);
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
    link->asker = client_join(link->place, link->granted, ENCODING_JSON, send_reply, link);
    return client_begin(link->asker, kind, ENCODING_JSON);
}

static bool send_bytes(const connection *link, const void *bytes, size_t size)
{
    return lws_write(link->socket, (unsigned char *)bytes, size, LWS_WRITE_HTTP) >= 0;
}

void exchange_ask(connection *link)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    if (!link->reading)
        exchange_received(link);
    else if (lws_hdr_total_length(link->socket, WSI_TOKEN_HTTP_EXPECT) > 0)
        send_bytes(link, go_on, sizeof go_on - 1);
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
        allow_time_to_read(link);
        lws_callback_on_writable(link->socket);
    } else if (link->asker && link->asker->incoming) {
        lws_set_timeout(link->socket, NO_PENDING_TIMEOUT, 0);
        client_submit(link->asker);
    }
}

bool exchange_write(connection *link)
{
    if (!link->responding)
        return true;
    while (!lws_partial_buffered(link->socket)) {
        // Closing on a client that is still sending would reset the connection before it has read the response.
        if (link->head.count == 0 && link->body_left == 0)
            return link->reading;
        size_t room_left = SOCKET_WRITE_SIZE - link->head.count;
        size_t size = link->body_left < room_left ? link->body_left : room_left;
        if (size > 0) {
            buffer_append(&link->head, link->body, size);
            link->body += size;
            link->body_left -= size;
        }
        if (!send_bytes(link, link->head.items, link->head.count))
            return false;
        link->head.count = 0;
        allow_time_to_read(link);
        if (link->body_left > 0)
            break;
    }
    if (lws_partial_buffered(link->socket))
        hangups_expect(&link->gate->hangups, link->socket);
    lws_callback_on_writable(link->socket);
    return true;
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
    link->gate->site->buffered -= link->owned.count;
    list_free(&link->owned);
    list_free(&link->head);
    free(link->cors);
}
