#include "server/host/client.h"

#include <math.h>

#include "server/log.h"

enum {
    SMALL_INPUT = 64 << 10, // bytes that a world's own turn may parse
    MOST_UNANSWERED = 64,
    MOST_BEHIND_A_SLOW_ONE = 4096,
    MOST_IN_A_TURN = 1024,
};

static const double FLOOD_REST = 0.005; // s between turns for requests while some client is over its rate

client *client_join(room *place, role granted, encoding reply_format, void (*answer)(void *context, request *done),
                    void *context)
{
    host *site = place->site;
    site->last_client += site->last_client == UINT32_MAX ? 2 : 1;
    client *joining = heap_new(client, 1);
    *joining = (client){.place = place,
                        .identity = {site->last_client, granted},
                        .reply_format = reply_format,
                        .answer = answer,
                        .context = context};
    place->client_count++;
    return joining;
}

static void free_client(client *gone)
{
    gone->place->client_count--;
    room_wake(gone->place);
    free(gone);
}

static void discard(request *job)
{
    job->owner->place->site->buffered -= job->size;
    request_destroy(job);
}

void client_leave(client *leaving)
{
    leaving->answer = NULL;
    if (leaving->incoming)
        discard(leaving->incoming);
    if (leaving->has_asked || leaving->unanswered) {
        client_begin(leaving, REQUEST_LEAVE, leaving->reply_format);
        client_submit(leaving);
    } else {
        free_client(leaving);
    }
}

request *client_begin(client *sender, request_kind kind, encoding input_format)
{
    request *job = heap_new(request, 1);
    job->kind = kind;
    job->sender = sender->identity;
    job->input_format = input_format;
    job->reply_format = sender->reply_format;
    job->owner = sender;
    sender->incoming = job;
    return job;
}

bool refuse_size(problem *why, const serve_options *options)
{
    return refuse(why, PROBLEM_TOO_LARGE, "", "the message is over the limit of %llu bytes (--max-message-size)",
                  (unsigned long long)options->message_size);
}

void client_feed(client *sender, const void *bytes, size_t size)
{
    request *job = sender->incoming;
    host *site = sender->place->site;
    const serve_options *options = site->setting.options;
    if (job->unread)
        return;
    size_t total = job->size + size;
    if (total > options->message_size)
        job->unread = !refuse_size(&job->why, options);
    else if (total > SMALL_INPUT)
        job->unread = !host_has_room(site, &job->why);
    if (job->unread) {
        site->buffered -= job->size;
        job->size = 0;
        list_free(&job->input);
        return;
    }
    buffer_append(&job->input, bytes, size);
    job->size = total;
    site->buffered += size;
}

void client_submit(client *sender)
{
    request *job = sender->incoming;
    sender->incoming = NULL;
    job->state = job->kind == REQUEST_REPLACE || job->size > SMALL_INPUT ? REQUEST_SLOW : REQUEST_READY;
    sender->has_asked |= job->kind == REQUEST_OPERATION;
    sender->unanswered++;
    sender->unanswered_size += job->size;
    if (sender->pending.count == 0)
        list_push(&sender->place->waiting, sender);
    queue_push(&sender->pending, job);
    room_wake(sender->place);
}

bool client_is_swamped(const client *sender)
{
    uint64_t most_size = sender->place->site->setting.options->message_size;
    size_t most = sender->preparing ? MOST_BEHIND_A_SLOW_ONE : MOST_UNANSWERED;
    return sender->unanswered >= most || (sender->unanswered > 1 && sender->unanswered_size > most_size);
}

static void prepare(void *context)
{
    client *sender = context;
    request_prepare(sender->preparing, sender->prepared_for, &sender->place->site->setting.loading);
}

static void finish_preparing(void *context)
{
    client *sender = context;
    sender->preparing = NULL;
    sender->place->preparing--;
    room_wake(sender->place);
}

static void start_preparing(client *sender, request *job)
{
    room *place = sender->place;
    job->generation = place->world.generation;
    sender->preparing = job;
    sender->prepared_for = place->world.past ? history_simulation(place->world.past) : NULL;
    sender->preparation = (task){.work = prepare, .finish = finish_preparing, .context = sender};
    place->preparing++;
    workers_submit(place->site->preparations, &sender->preparation);
}

static void gather(client *sender, turn *work)
{
    request *job = sender->pending.first;
    if (job->state == REQUEST_SLOW && !sender->answer) {
        job->unread = !refuse(&job->why, PROBLEM_UNAVAILABLE, "", "its sender has gone");
        job->state = REQUEST_READY;
    }
    // What a built-in world's first turn loads is what its requests are prepared for.
    if (job->state == REQUEST_SLOW && sender->place->unopened) {
        sender->place->publish_at = 0;
        return;
    }
    if (job->state == REQUEST_SLOW) {
        start_preparing(sender, job);
        return;
    }
    for (; job && job->state != REQUEST_SLOW; job = job->next)
        list_push(&work->requests, job);
}

bool clients_gather(room *place)
{
    const request *unfinished = place->world.unfinished;
    turn *work = &place->work;
    work->requests.count = 0;
    work->interrupt = unfinished && !unfinished->owner->answer;
    list_each (client *, each, &place->waiting) {
        bool fits = work->requests.count < MOST_IN_A_TURN || (*each)->pending.first == unfinished;
        if (fits && !(*each)->preparing)
            gather(*each, work);
    }
    return work->requests.count > 0;
}

// Returns whether any request was done.
static bool collect(client *sender, double *rest)
{
    size_t before = sender->pending.count;
    while (sender->pending.count && !sender->preparing && sender->pending.first->state == REQUEST_DONE) {
        request *done = sender->pending.first;
        queue_drop_first(&sender->pending);
        if (done->change.subscribes) {
            sender->subscription = done->change.subscription;
            sender->place->publish_at = 0;
        }
        if (done->why.code == PROBLEM_RATE_LIMITED)
            *rest = fmax(*rest, FLOOD_REST);
        queue_push(&sender->place->replies, done);
    }
    return sender->pending.count < before;
}

// Those who were served go to the back of the line. Requests then rest for as long as they took, so that they never
// have more than half of a world's time.
void clients_collect(room *place, double now)
{
    double rest = place->work.request_seconds;
    size_t count = place->waiting.count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        client *sender = place->waiting.items[i];
        if (!collect(sender, &rest))
            place->waiting.items[kept++] = sender;
        else if (sender->pending.count)
            list_push(&place->waiting, sender);
    }
    list_erase(&place->waiting, kept, count - kept);
    place->requests_at = rest > 1e-3 ? now + rest : 0;
}

void client_answer(request *done)
{
    client *sender = done->owner;
    bool last = done->kind == REQUEST_LEAVE;
    sender->unanswered--;
    sender->unanswered_size -= done->size;
    if (sender->answer && done->why.code) {
        sender->place->site->refusals[done->why.code]++;
        log_line(LOG_DEBUG, "world %s: refused client %u: %s", sender->place->name, sender->identity.client,
                 done->why.message);
    }
    if (sender->answer)
        sender->answer(sender->context, done);
    discard(done);
    if (last)
        free_client(sender);
}
