#include "server/rooms/client.h"

#include <assert.h>

#include "server/base/clock.h"
#include "server/base/log.h"

// A client's connection is not read while it has this many requests unanswered. More may queue behind one that is being
// prepared, so that a player's pongs are still seen meanwhile.
enum { MAX_UNANSWERED = 64, MAX_UNANSWERED_WHILE_PREPARING = 4096 };

enum { MAX_REMEMBERED_PLAYERS = 4096 };

// The most seconds for which slow steps keep an address from spawning, since it may stand for many people.
static const double MAX_SPAWN_BAN = 60;

static UsageTable *usage_table_of(const Client *client)
{
    return &client->group->services->usage_table;
}

Client *client_join(ClientGroup *group, Role role, uint64_t address, Encoding reply_encoding, AnswerFunction *answer,
                    void *context)
{
    Services *services = group->services;
    assert_on_loop(services);
    services->last_client = services->last_client < FIRST_BOT_ID - 1 ? services->last_client + 1 : 1;
    Client *client = heap_new(Client, 1);
    *client = (Client){.group = group,
                       .index = group->all.count,
                       .address = address,
                       .identity = {services->last_client, role},
                       .id = services->last_client,
                       .reply_encoding = reply_encoding,
                       .usage = usage_join(&services->usage_table, address, role, clock_now()),
                       .quota = quota_of_connection(services->settings.options, role),
                       .answer = answer,
                       .context = context};
    array_push(&group->all, client);
    return client;
}

static void free_client(Client *client)
{
    assert(!client->incoming && !client->preparing && client->unanswered_count == 0 && client->unsent_size == 0);
    assert(client->group->all.items[client->index] == client);
    usage_leave(client->usage);
    Client *last = array_pop(&client->group->all);
    last->index = client->index;
    client->group->all.items[last->index] = last;
    client->group->playing_count -= client->login && client->identity.role == ROLE_PLAY;
    alarm_ring_soon(client->group->alarm);
    free(client->login);
    free(client);
}

static Request *create_request(Client *client, RequestKind kind, Encoding input_encoding)
{
    assert(!client->incoming);
    Request *request = heap_new(Request, 1);
    request->kind = kind;
    request->sender = client->identity;
    request->login = client->login;
    request->input_encoding = input_encoding;
    request->reply_encoding = client->reply_encoding;
    request->owner = client;
    usage_hold(usage_table_of(client), client->usage, sizeof *request);
    return client->incoming = request;
}

static void destroy_request(Client *client, Request *request)
{
    UsageTable *table = usage_table_of(client);
    assert(request->owner == client && request->parsed_size <= table->parsed);
    table->parsed -= request->parsed_size;
    usage_release(table, client->usage, sizeof *request + request->size);
    request_destroy(request);
}

void client_log_in(Client *client, const Credentials *credentials, Joining joining)
{
    assert(!client->login && client->unanswered_count == 0 && credentials_name_player(credentials));
    client->login = heap_new(Login, 1);
    *client->login = (Login){credentials->ticket.identity, joining, .stay = credentials->ticket.stay};
    client->group->playing_count += client->identity.role == ROLE_PLAY;
    create_request(client, REQUEST_LOGIN, client->reply_encoding);
    client_submit(client);
}

void client_group_log_in_again(ClientGroup *group)
{
    array_each (Client *, each, &group->all) {
        Client *client = *each;
        const Request *first = client->pending.count ? client->pending.first : NULL;
        if (!client->login || (first && (first->kind == REQUEST_LOGIN || first->kind == REQUEST_LEAVE)))
            continue;
        Request *arriving = client->incoming;
        client->incoming = NULL;
        Request *login = create_request(client, REQUEST_LOGIN, client->reply_encoding);
        client->incoming = arriving;
        client->unanswered_count++;
        if (!first)
            array_push(&group->waiting, client);
        queue_push_first(&client->pending, login);
    }
}

void client_leave(Client *client)
{
    assert_on_loop(client->group->services);
    assert(client->answer);
    client->answer = NULL;
    client_set_unsent_size(client, 0);
    if (client->incoming)
        destroy_request(client, client->incoming);
    client->incoming = NULL;
    if (client->has_sent_operation || client->login || client->unanswered_count) {
        create_request(client, REQUEST_LEAVE, client->reply_encoding);
        client_submit(client);
    } else {
        free_client(client);
    }
}

Request *client_begin(Client *client, RequestKind kind, Encoding input_encoding)
{
    assert_on_loop(client->group->services);
    assert(client->answer && kind != REQUEST_LEAVE);
    Request *request = create_request(client, kind, input_encoding);
    take_message(&client->quota, &client->usage->quota, clock_now(), &request->error);
    return request;
}

static void drop_input(Client *client, Request *request)
{
    usage_release(usage_table_of(client), client->usage, request->size);
    request->input_dropped = true;
    request->size = 0;
    array_free(&request->input);
}

// The input of a refused request is kept while it is small, so that the reply can have its `seq`.
void client_feed(Client *client, const void *bytes, size_t size)
{
    Request *request = client->incoming;
    UsageTable *table = usage_table_of(client);
    assert(request);
    if (request->input_dropped)
        return;
    size_t total = request->size + size;
    request->input_dropped = !check_message_size(table->options, client->identity.role, total, &request->error) ||
                             !usage_check_capacity(table, client->usage, total <= BULK_UNIT_SIZE, &request->error) ||
                             (request->error.code && total > MAX_INLINE_INPUT_SIZE);
    if (request->input_dropped) {
        drop_input(client, request);
        return;
    }
    buffer_append(&request->input, bytes, size);
    request->size = total;
    usage_hold(table, client->usage, size);
}

static void remember_player(const Client *client)
{
    ClientGroup *group = client->group;
    ClientAddress player = {client->id, client->usage->address};
    if (group->players.count < MAX_REMEMBERED_PLAYERS)
        array_push(&group->players, player);
    else
        group->players.items[group->player_count % MAX_REMEMBERED_PLAYERS] = player;
    group->player_count++;
}

void client_submit(Client *client)
{
    Request *request = client->incoming;
    assert(request);
    client->incoming = NULL;
    bool slow = request->kind == REQUEST_REPLACE || request->size > MAX_INLINE_INPUT_SIZE;
    request->state = slow && !request->error.code ? REQUEST_SLOW : REQUEST_READY;
    if (request->kind == REQUEST_OPERATION && !request->error.code && !client->has_sent_operation) {
        client->has_sent_operation = true;
        if (client->identity.role == ROLE_PLAY)
            remember_player(client);
    }
    client->unanswered_count++;
    client->unanswered_size += request->size;
    if (client->pending.count == 0)
        array_push(&client->group->waiting, client);
    queue_push(&client->pending, request);
    alarm_ring_soon(client->group->alarm);
}

void client_refuse_first(Client *client, const carom_error *error)
{
    Request *request = client->pending.first;
    assert(!client->preparing && !request->generation && request->kind != REQUEST_LEAVE);
    request->error = *error;
    request->state = REQUEST_READY;
    request->gave_up = true;
    if (request->size > MAX_INLINE_INPUT_SIZE) {
        client->unanswered_size -= request->size;
        drop_input(client, request);
    }
}

void client_set_unsent_size(Client *client, size_t size)
{
    usage_release(usage_table_of(client), client->usage, client->unsent_size);
    usage_hold(usage_table_of(client), client->usage, size);
    if (client->unsent_size > MAX_UNSENT_REPLY_SIZE && size <= MAX_UNSENT_REPLY_SIZE)
        alarm_ring_soon(client->group->alarm);
    client->unsent_size = size;
}

bool client_is_swamped(const Client *client)
{
    uint64_t max_size = message_size_limit(usage_table_of(client)->options, client->identity.role);
    size_t max_count = client->preparing ? MAX_UNANSWERED_WHILE_PREPARING : MAX_UNANSWERED;
    return client->unanswered_count >= max_count ||
           (client->unanswered_count > 1 && client->unanswered_size > max_size);
}

// Sends the reply and frees the request, and after its last request the client too.
static void answer(Client *client, Request *request)
{
    assert(request->state == REQUEST_DONE && client->unanswered_count > 0 && client->unanswered_size >= request->size);
    bool last = request->kind == REQUEST_LEAVE;
    client->unanswered_count--;
    client->unanswered_size -= request->size;
    if (request->kind == REQUEST_LOGIN && client->login->client)
        client->id = client->login->client;
    if (client->answer && request->error.code) {
        client->group->services->errors[request->error.code]++;
        log_line(LOG_DEBUG, "world %s: refused client %u: %s", client->group->world_name, client->identity.client,
                 request->error.message);
    }
    if (client->answer) {
        client_set_unsent_size(client, client->unsent_size + request->reply.count);
        client->answer(client->context, request);
    }
    destroy_request(client, request);
    if (last)
        free_client(client);
}

// A client's replies go in order, so one that waits holds up the rest of that client's, and no others. A server that is
// stopping does not wait on behalf of a client that has gone.
void client_group_send_replies(ClientGroup *group, bool runner_is_idle)
{
    assert_on_loop(group->services);
    for (size_t count = group->replies.count; count > 0; count--) {
        Request *request = group->replies.first;
        Client *client = request->owner;
        queue_drop_first(&group->replies);
        bool unheard = group->services->stopping && !client->answer;
        client->awaits_store |= !unheard && request_awaits_store(request, runner_is_idle);
        if (client->awaits_store) {
            queue_push(&group->replies, request);
            continue;
        }
        if (!unheard)
            request_apply_receipt(request);
        if (request->error.code && request->change.subscribes && client->subscription == request->change.subscription)
            client->subscription = request->previous_subscription;
        answer(client, request);
    }
    Request *request = group->replies.first;
    for (size_t i = 0; i < group->replies.count; i++, request = request->next)
        request->owner->awaits_store = false;
}

void client_group_charge_player(ClientGroup *group, uint32_t client, double seconds, double now)
{
    array_each (const ClientAddress, player, &group->players) {
        if (player->client != client)
            continue;
        Usage *usage = usage_join(&group->services->usage_table, player->address, ROLE_PLAY, now);
        TokenBucket *bucket = &usage->quota.buckets[QUOTA_STEP_TIME];
        token_bucket_spend(bucket, fmin(seconds, token_bucket_level(bucket, now) + MAX_SPAWN_BAN * bucket->rate), now);
        usage_leave(usage);
        return;
    }
}

void client_group_free(ClientGroup *group)
{
    assert(group->all.count == 0 && group->preparation_count == 0 && group->waiting.count == 0);
    assert(group->replies.count == 0);
    array_free(&group->all);
    array_free(&group->waiting);
    array_free(&group->players);
}
