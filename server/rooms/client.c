#include "server/rooms/client.h"

#include <assert.h>

#include "server/base/clock.h"
#include "server/base/log.h"

// A client's connection is not read while it has this many requests unanswered. More may queue behind one that is being
// prepared, so that a player's pongs and closing are still seen meanwhile.
enum { MAX_UNANSWERED = 64, MAX_UNANSWERED_WHILE_PREPARING = 4096 };

Client *client_join(Room *room, Role role, uint64_t address, Encoding reply_format,
                    void (*answer)(void *context, Request *request), void *context)
{
    Host *host = room->host;
    host->last_client += host->last_client == UINT32_MAX ? 2 : 1;
    Client *client = heap_new(Client, 1);
    *client = (Client){.room = room,
                       .identity = {host->last_client, role},
                       .reply_format = reply_format,
                       .usage = usage_join(&host->usage_table, address, role, clock_now()),
                       .quota = quota_of_connection(host->setting.options, role),
                       .answer = answer,
                       .context = context};
    room->client_count++;
    return client;
}

static void free_client(Client *client)
{
    assert(!client->incoming && !client->preparing && client->unanswered == 0 && client->unsent_size == 0);
    usage_leave(client->usage);
    client->room->client_count--;
    room_wake(client->room);
    free(client);
}

static Request *create_request(Client *client, RequestKind kind, Encoding input_format)
{
    assert(!client->incoming);
    Request *request = heap_new(Request, 1);
    request->kind = kind;
    request->sender = client->identity;
    request->input_format = input_format;
    request->reply_format = client->reply_format;
    request->owner = client;
    usage_hold(&client->room->host->usage_table, client->usage, sizeof *request);
    return client->incoming = request;
}

static void destroy_request(Request *request)
{
    UsageTable *table = &request->owner->room->host->usage_table;
    assert(request->parsed_size <= table->parsed);
    table->parsed -= request->parsed_size;
    usage_release(table, request->owner->usage, sizeof *request + request->size);
    request_destroy(request);
}

void client_leave(Client *client)
{
    assert(client->answer);
    client->answer = NULL;
    client_set_unsent_size(client, 0);
    if (client->incoming)
        destroy_request(client->incoming);
    client->incoming = NULL;
    if (client->has_asked || client->unanswered) {
        create_request(client, REQUEST_LEAVE, client->reply_format);
        client_submit(client);
    } else {
        free_client(client);
    }
}

Request *client_begin(Client *client, RequestKind kind, Encoding input_format)
{
    assert(client->answer && kind != REQUEST_LEAVE);
    Request *request = create_request(client, kind, input_format);
    take_message(&client->quota, &client->usage->quota, clock_now(), &request->error);
    return request;
}

void client_feed(Client *client, const void *bytes, size_t size)
{
    Request *request = client->incoming;
    UsageTable *table = &client->room->host->usage_table;
    if (request->unread)
        return;
    size_t total = request->size + size;
    request->unread = !check_message_size(table->options, client->identity.role, total, &request->error) ||
                      !usage_check_capacity(table, client->usage, total <= BULK_UNIT_SIZE, &request->error) ||
                      (request->error.code && total > MAX_INLINE_INPUT_SIZE);
    if (request->unread) {
        usage_release(table, client->usage, request->size);
        request->size = 0;
        array_free(&request->input);
        return;
    }
    buffer_append(&request->input, bytes, size);
    request->size = total;
    usage_hold(table, client->usage, size);
}

void client_submit(Client *client)
{
    Request *request = client->incoming;
    client->incoming = NULL;
    bool slow = request->kind == REQUEST_REPLACE || request->size > MAX_INLINE_INPUT_SIZE;
    request->state = slow && !request->error.code ? REQUEST_SLOW : REQUEST_READY;
    client->has_asked |= request->kind == REQUEST_OPERATION;
    client->unanswered++;
    client->unanswered_size += request->size;
    if (client->pending.count == 0)
        array_push(&client->room->waiting, client);
    queue_push(&client->pending, request);
    room_wake(client->room);
}

void client_set_unsent_size(Client *client, size_t size)
{
    UsageTable *table = &client->room->host->usage_table;
    usage_release(table, client->usage, client->unsent_size);
    usage_hold(table, client->usage, size);
    if (client->unsent_size > MAX_UNSENT_REPLY_SIZE && size <= MAX_UNSENT_REPLY_SIZE)
        room_wake(client->room);
    client->unsent_size = size;
}

bool client_is_swamped(const Client *client)
{
    uint64_t max_size = message_size_limit(client->room->host->setting.options, client->identity.role);
    size_t max_count = client->preparing ? MAX_UNANSWERED_WHILE_PREPARING : MAX_UNANSWERED;
    return client->unanswered >= max_count || (client->unanswered > 1 && client->unanswered_size > max_size);
}

void client_answer(Request *request)
{
    Client *client = request->owner;
    assert(request->state == REQUEST_DONE && client->unanswered > 0);
    bool last = request->kind == REQUEST_LEAVE;
    client->unanswered--;
    client->unanswered_size -= request->size;
    if (client->answer && request->error.code) {
        client->room->host->errors[request->error.code]++;
        log_line(LOG_DEBUG, "world %s: refused client %u: %s", client->room->name, client->identity.client,
                 request->error.message);
    }
    if (client->answer) {
        client_set_unsent_size(client, client->unsent_size + request->reply.count);
        client->answer(client->context, request);
    }
    destroy_request(request);
    if (last)
        free_client(client);
}
