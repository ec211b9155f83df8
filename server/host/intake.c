#include "server/host/intake.h"

#include <math.h>

#include "server/host/client.h"

enum { MOST_IN_A_TURN = 1024 };

static const double FLOOD_REST = 0.005; // s between turns for requests while some client is over its rate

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
        if (sender->place->preparing < MOST_PREPARING)
            start_preparing(sender, job);
        return;
    }
    for (; job && job->state != REQUEST_SLOW; job = job->next)
        list_push(&work->requests, job);
}

bool intake_gather(room *place)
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
void intake_collect(room *place, double now)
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
