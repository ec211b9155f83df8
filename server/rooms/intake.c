#include "server/rooms/intake.h"

#include <assert.h>
#include <math.h>

#include "server/base/clock.h"

enum { MAX_WORK_ITEM_REQUESTS = 1024 };

// Seconds between looks at a limit that another room's clients may free.
static const double RETRY_PERIOD = 0.02;

// Seconds for which a client waits after it was refused for its rate, so that a flood backs up in its own socket.
static const double FLOOD_REST = 0.005;

// The most seconds that a request waits to begin, once it is its client's first. It is refused as soon as it is known
// that it would wait longer. An admin's are never refused so.
static const double MAX_WAIT = 10;

// Seconds after which a player's preparation is called off. Its work is bounded, but a busy machine may do it slowly.
static const double MAX_PREPARATION = 40;

// About what the loop thread spends on reading a request and sending its reply, in seconds.
static const double LOOP_SECONDS_PER_REQUEST = 20e-6;

static void charge(Client *client, QuotaKind kind, double amount, double now)
{
    token_bucket_spend(&client->quota.buckets[kind], amount, now);
    token_bucket_spend(&client->usage->quota.buckets[kind], amount, now);
}

// Seconds until neither the client nor its address is overdrawn.
static double wait_for(const Client *client, QuotaKind kind, double now)
{
    return fmax(token_bucket_wait(&client->quota.buckets[kind], now),
                token_bucket_wait(&client->usage->quota.buckets[kind], now));
}

static void prepare(void *context)
{
    Client *client = context;
    request_prepare(client->preparing, client->prepared_for, &client->group->services->settings.loading);
}

static void finish_preparing(void *context)
{
    Client *client = context;
    assert(client->group->preparation_count > 0 && client->usage->preparation_count > 0);
    charge(client, QUOTA_PREPARATION_TIME, client->preparing->preparation_seconds, clock_now());
    client->preparing = NULL;
    client->usage->preparation_count--;
    client->group->preparation_count--;
    alarm_ring_soon(client->group->alarm);
}

static bool may_prepare(const Client *client, const Request *request)
{
    const ClientGroup *group = client->group;
    return group->preparation_count < MAX_WORLD_PREPARATIONS &&
           usage_may_prepare(&group->services->usage_table, client->usage, request->size > MAX_INLINE_INPUT_SIZE);
}

// Returns when to look at the client again.
static double start_preparing(Client *client, Request *request, const WorldRunner *runner, double now)
{
    ClientGroup *group = client->group;
    double wait = group->services->stopping ? 0 : wait_for(client, QUOTA_PREPARATION_TIME, now);
    if (wait > 0 || !may_prepare(client, request))
        return now + fmax(wait, RETRY_PERIOD);

    request->parsed_size = request->size > MAX_INLINE_INPUT_SIZE && !client->usage->admin ? request->size : 0;
    group->services->usage_table.parsed += request->parsed_size;
    request->generation = runner->generation;
    client->preparing = request;
    client->prepared_for = runner->history ? history_simulation(runner->history) : NULL;
    client->preparation = (Task){.work = prepare, .finish = finish_preparing, .context = client};
    client->usage->preparation_count++;
    group->preparation_count++;
    request->deadline = client->usage->admin ? INFINITY : now + MAX_PREPARATION;
    workers_submit(group->services->preparation_pool, &client->preparation);
    return request->deadline;
}

// Returns when to look again.
static double limit_preparation(Request *request, double now)
{
    if (now < request->deadline)
        return request->deadline;
    atomic_store(&request->cancelled, true);
    return INFINITY;
}

// Tells a request what the worker cannot look up, as clients and quotas belong to the loop thread.
static void describe_sender(const Client *client, Request *request, double now)
{
    request->abandoned = !client->answer;
    request->bulk_credit = fmin(token_bucket_level(&client->quota.buckets[QUOTA_BULK], now),
                                token_bucket_level(&client->usage->quota.buckets[QUOTA_BULK], now));
    request->bulk_wait = wait_for(client, QUOTA_BULK, now);
    request->spawn_wait = request->generation ? 0 : wait_for(client, QUOTA_STEP_TIME, now);
    bool downloads = request->kind == REQUEST_SCENE || request->kind == REQUEST_HISTORY ||
                     (request->kind == REQUEST_TREE && request->state != REQUEST_DONE);
    if (downloads && !request->error.code)
        usage_check_capacity(&client->group->services->usage_table, client->usage, false, &request->error);
    if (request->state == REQUEST_SLOW && (request->error.code || request_is_moot(request)))
        request->state = REQUEST_READY;
}

// When a request may go on. One that was prepared holds much memory, and one that is left over from a
// client that has gone takes no time, so neither waits.
static double ready_at(const Client *client, const Request *request, const WorldRunner *runner, double now)
{
    bool left_over = !client->answer && (request->error.code || !request_may_change_world(request));
    if (request->generation || request->gave_up || left_over || request == runner->unfinished ||
        client->group->services->stopping)
        return now;
    if (client->unsent_size > MAX_UNSENT_REPLY_SIZE ||
        (client->awaits_hello && client->answer && request->kind != REQUEST_LOGIN))
        return INFINITY;
    return fmax(client->resume_at, now + wait_for(client, QUOTA_WORLD_TIME, now));
}

// Refuses the client's first request if it cannot begin by its deadline.
static void limit_wait(Client *client, const WorldRunner *runner, double now)
{
    Request *request = client->pending.first;
    if (client->usage->admin || request->generation || request->gave_up || request->kind == REQUEST_LEAVE ||
        client->awaits_hello || client->unsent_size > MAX_UNSENT_REPLY_SIZE || runner->first_scene ||
        client->group->services->stopping)
        return;
    request->deadline = request->deadline ? request->deadline : now + MAX_WAIT;
    bool slow = request->state == REQUEST_SLOW;
    double wait =
        fmax(wait_for(client, QUOTA_WORLD_TIME, now), slow ? wait_for(client, QUOTA_PREPARATION_TIME, now) : 0);
    carom_error error = {0};
    if (wait > 0 && now + wait > request->deadline)
        fail(&error, CAROM_ERROR_RATE_LIMITED, "",
             "this address is over its share of processor time; try again in %.0f s", ceil(wait));
    else if (slow && now > request->deadline && !may_prepare(client, request))
        fail(&error, CAROM_ERROR_UNAVAILABLE, "", "the server is busy with other meshes and large messages; try again");
    if (error.code)
        client_refuse_first(client, request->error.code ? &request->error : &error);
}

// Returns when to look at the client again, or INFINITY if there is no need.
static double gather(Client *client, const WorldRunner *runner, WorkItem *work, double now)
{
    Request *request = client->pending.first;
    limit_wait(client, runner, now);
    double at = ready_at(client, request, runner, now);
    if (at > now)
        return at;
    describe_sender(client, request, now);
    if (request->state == REQUEST_SLOW && runner->first_scene) {
        // A request is prepared for a world, so a work item must first load this built-in one.
        client->group->wants_work_item = true;
        return INFINITY;
    }
    if (request->state == REQUEST_SLOW)
        return start_preparing(client, request, runner, now);
    for (size_t count = 0; request->state != REQUEST_SLOW && count < MAX_WORK_ITEM_REQUESTS; count++) {
        array_push(&work->requests, request);
        if (!(request = request->next) || ready_at(client, request, runner, now) > now)
            break;
        describe_sender(client, request, now);
    }
    return INFINITY;
}

double intake_gather(ClientGroup *group, const WorldRunner *runner, WorkItem *work, double now)
{
    assert_on_loop(group->services);
    const Request *unfinished = runner->unfinished;
    work->requests.count = 0;
    work->interrupt = unfinished && !unfinished->owner->answer;
    double retry_at = INFINITY;
    array_each (Client *, each, &group->waiting) {
        Client *client = *each;
        assert(client->pending.count > 0);
        bool fits = work->requests.count < MAX_WORK_ITEM_REQUESTS || client->pending.first == unfinished;
        if (client->preparing)
            retry_at = fmin(retry_at, limit_preparation(client->preparing, now));
        else if (fits)
            retry_at = fmin(retry_at, gather(client, runner, work, now));
    }
    return retry_at;
}

// Returns whether any request was done.
static bool collect(Client *client, double now)
{
    size_t before = client->pending.count;
    while (client->pending.count && !client->preparing && client->pending.first->state == REQUEST_DONE) {
        Request *request = client->pending.first;
        queue_drop_first(&client->pending);
        charge(client, QUOTA_BULK, request->bulk, now);
        charge(client, QUOTA_WORLD_TIME, request->world_seconds + LOOP_SECONDS_PER_REQUEST, now);
        if (request->change.subscribes) {
            request->previous_subscription = client->subscription;
            client->subscription = request->change.subscription;
            client->group->wants_work_item = true;
        }
        if (request->change.views) {
            client->view = request->change.view;
            client->group->wants_work_item = true;
        }
        if (request->error.code == CAROM_ERROR_RATE_LIMITED)
            client->resume_at = now + FLOOD_REST;
        queue_push(&client->group->replies, request);
    }
    return client->pending.count < before;
}

// Clients that were served go to the back of the line.
void intake_collect(ClientGroup *group, double now)
{
    size_t count = group->waiting.count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        Client *client = group->waiting.items[i];
        if (!collect(client, now))
            group->waiting.items[kept++] = client;
        else if (client->pending.count)
            array_push(&group->waiting, client);
    }
    array_erase(&group->waiting, kept, count - kept);
}
