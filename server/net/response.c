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
    for (size_t i = 0; i < length_of(phrases); i++) {
        if (phrases[i].status == status)
            return phrases[i].phrase;
    }
    return "";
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

void response_resume(connection *link)
{
    allow_time_to_read(link);
    lws_callback_on_writable(link->socket);
}

void respond(connection *link, response reply)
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
    response_resume(link);
}

void respond_json(connection *link, int status, const char *headers, buffer json)
{
    list_push(&json, '\n');
    respond(link, (response){status, "application/json", headers, .owned = json});
}

void respond_refusal(connection *link, const problem *why, int status, const char *headers)
{
    link->gate->site->refusals[why->code]++;
    log_line(LOG_DEBUG, "refused a request from %s: %s", address_name(link->origin).text, why->message);
    writer out = {.format = ENCODING_JSON};
    write_problem(&out, why);
    respond_json(link, status ? status : problem_http_status(why->code), headers, out.bytes);
}

static bool send_bytes(const connection *link, const void *bytes, size_t size)
{
    return lws_write(link->socket, (unsigned char *)bytes, size, LWS_WRITE_HTTP) >= 0;
}

void respond_continue(const connection *link)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    send_bytes(link, go_on, sizeof go_on - 1);
}

bool response_write(connection *link)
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

void response_free(connection *link)
{
    link->gate->site->buffered -= link->owned.count;
    list_free(&link->owned);
    list_free(&link->head);
    free(link->cors);
}
