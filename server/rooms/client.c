#include "server/rooms/client.h"

#include "server/base/log.h"
#include "server/rooms/limits.h"

enum {
    SMALL_INPUT = 64 << 10, // bytes that a world's own turn may parse
    MOST_UNANSWERED = 64,
    MOST_BEHIND_A_SLOW_ONE = 4096,
};

Client *client_join(Room *room, Role granted, Encoding reply_format, void (*answer)(void *context, Request *request),
                    void *context)
{
    Host *host = room->host;
    host->last_client += host->last_client == UINT32_MAX ? 2 : 1;
    Client *client = heap_new(Client, 1);
    *client = (Client){.room = room,
                       .identity = {host->last_client, granted},
                       .reply_format = reply_format,
                       .answer = answer,
                       .context = context};
    room->client_count++;
    return client;
}

static void free_client(Client *gone)
{
    gone->room->client_count--;
    room_wake(gone->room);
    free(gone);
}

static void discard(Request *request)
{
    request->owner->room->host->buffered -= request->size;
    request_destroy(request);
}

void client_leave(Client *client)
{
    client->answer = NULL;
    if (client->incoming)
        discard(client->incoming);
    if (client->has_asked || client->unanswered) {
        client_begin(client, REQUEST_LEAVE, client->reply_format);
        client_submit(client);
    } else {
        free_client(client);
    }
}

Request *client_begin(Client *client, RequestKind kind, Encoding input_format)
{
    Request *request = heap_new(Request, 1);
    request->kind = kind;
    request->sender = client->identity;
    request->input_format = input_format;
    request->reply_format = client->reply_format;
    request->owner = client;
    client->incoming = request;
    return request;
}

void client_feed(Client *client, const void *bytes, size_t size)
{
    Request *request = client->incoming;
    Host *host = client->room->host;
    const ServeOptions *options = host->setting.options;
    if (request->unread)
        return;
    size_t total = request->size + size;
    if (total > options->message_size)
        request->unread = !fail_size(&request->error, options);
    else if (total > SMALL_INPUT)
        request->unread = !host_can_buffer(host, &request->error);
    if (request->unread) {
        host->buffered -= request->size;
        request->size = 0;
        array_free(&request->input);
        return;
    }
    buffer_append(&request->input, bytes, size);
    request->size = total;
    host->buffered += size;
}

void client_submit(Client *client)
{
    Request *request = client->incoming;
    client->incoming = NULL;
    request->state = request->kind == REQUEST_REPLACE || request->size > SMALL_INPUT ? REQUEST_SLOW : REQUEST_READY;
    client->has_asked |= request->kind == REQUEST_OPERATION;
    client->unanswered++;
    client->unanswered_size += request->size;
    if (client->pending.count == 0)
        array_push(&client->room->waiting, client);
    queue_push(&client->pending, request);
    room_wake(client->room);
}

bool client_is_swamped(const Client *client)
{
    uint64_t most_size = client->room->host->setting.options->message_size;
    size_t most = client->preparing ? MOST_BEHIND_A_SLOW_ONE : MOST_UNANSWERED;
    return client->unanswered >= most || (client->unanswered > 1 && client->unanswered_size > most_size);
}

void client_answer(Request *request)
{
    Client *client = request->owner;
    bool last = request->kind == REQUEST_LEAVE;
    client->unanswered--;
    client->unanswered_size -= request->size;
    if (client->answer && request->error.code) {
        client->room->host->errors[request->error.code]++;
        log_line(LOG_DEBUG, "world %s: refused client %u: %s", client->room->name, client->identity.client,
                 request->error.message);
    }
    if (client->answer)
        client->answer(client->context, request);
    discard(request);
    if (last)
        free_client(client);
}
