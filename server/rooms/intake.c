#include "server/rooms/intake.h"

#include <math.h>

#include "server/rooms/client.h"

enum { MOST_IN_A_WORK_ITEM = 1024 };

static const double FLOOD_REST = 0.005; // s between turns for requests while some client is over its rate

static void prepare(void *context)
{
    Client *client = context;
    request_prepare(client->preparing, client->prepared_for, &client->room->host->setting.loading);
}

static void finish_preparing(void *context)
{
    Client *client = context;
    client->preparing = NULL;
    client->room->preparing--;
    room_wake(client->room);
}

static void start_preparing(Client *client, Request *request)
{
    Room *room = client->room;
    request->generation = room->world.generation;
    client->preparing = request;
    client->prepared_for = room->world.history ? history_simulation(room->world.history) : NULL;
    client->preparation = (Task){.work = prepare, .finish = finish_preparing, .context = client};
    room->preparing++;
    workers_submit(room->host->preparations, &client->preparation);
}

static void gather(Client *client, WorkItem *work)
{
    Request *request = client->pending.first;
    if (request->state == REQUEST_SLOW && !client->answer) {
        request->unread = !fail(&request->error, CAROM_ERROR_UNAVAILABLE, "", "its sender has gone");
        request->state = REQUEST_READY;
    }
    // What a built-in world's first turn loads is what its requests are prepared for.
    if (request->state == REQUEST_SLOW && client->room->unopened) {
        client->room->publish_at = 0;
        return;
    }
    if (request->state == REQUEST_SLOW) {
        if (client->room->preparing < MOST_PREPARING)
            start_preparing(client, request);
        return;
    }
    for (; request && request->state != REQUEST_SLOW; request = request->next)
        array_push(&work->requests, request);
}

bool intake_gather(Room *room)
{
    const Request *unfinished = room->world.unfinished;
    WorkItem *work = &room->work;
    work->requests.count = 0;
    work->interrupt = unfinished && !unfinished->owner->answer;
    array_each (Client *, each, &room->waiting) {
        bool fits = work->requests.count < MOST_IN_A_WORK_ITEM || (*each)->pending.first == unfinished;
        if (fits && !(*each)->preparing)
            gather(*each, work);
    }
    return work->requests.count > 0;
}

// Returns whether any request was done.
static bool collect(Client *client, double *rest)
{
    size_t before = client->pending.count;
    while (client->pending.count && !client->preparing && client->pending.first->state == REQUEST_DONE) {
        Request *request = client->pending.first;
        queue_drop_first(&client->pending);
        if (request->change.subscribes) {
            client->subscription = request->change.subscription;
            client->room->publish_at = 0;
        }
        if (request->error.code == CAROM_ERROR_RATE_LIMITED)
            *rest = fmax(*rest, FLOOD_REST);
        queue_push(&client->room->replies, request);
    }
    return client->pending.count < before;
}

// Those who were served go to the back of the line. Requests then rest for as long as they took, so that they never
// have more than half of a world's time.
void intake_collect(Room *room, double now)
{
    double rest = room->work.request_seconds;
    size_t count = room->waiting.count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        Client *client = room->waiting.items[i];
        if (!collect(client, &rest))
            room->waiting.items[kept++] = client;
        else if (client->pending.count)
            array_push(&room->waiting, client);
    }
    array_erase(&room->waiting, kept, count - kept);
    room->requests_at = rest > 1e-3 ? now + rest : 0;
}
