#include "server/host/viewer.h"

#include <math.h>

enum { MOST_REPLY_SIZE = 2 << 20 }; // that may wait for the socket

void viewer_close(viewer *watcher, uint16_t code, const char *reason)
{
    if (watcher->state == CLOSING)
        return;
    bool ping = false;
    outbox_flush(&watcher->box, &watcher->link, &ping);
    watcher->state = CLOSING;
    watcher->link.close(watcher->link.socket, code, reason);
}

unsigned viewer_best_channel(const viewer *watcher)
{
    double world_rate = watcher->place->loaded ? watcher->place->status.rate : INFINITY;
    double most = fmin(watcher->query.rate, watcher->flow.rate);
    unsigned tier = 0;
    while (fmin(tier_rates[tier], world_rate) > most)
        tier++;
    return channel_index((channel){watcher->query.format, watcher->query.velocities, tier});
}

void viewer_await_key(viewer *watcher)
{
    watcher->state = WAITING;
    watcher->channel = viewer_best_channel(watcher);
    watcher->place->publish_at = 0;
    room_wake(watcher->place);
}

// A client that asks faster than it is answered, or than it reads the answers, is left to TCP's own back pressure.
static void update_listening(viewer *watcher)
{
    bool deaf = client_is_swamped(watcher->asker) || watcher->box.sizes[PARCEL_REPLY] > MOST_REPLY_SIZE;
    // Its pongs go unread too, through no fault of its own.
    if (client_is_swamped(watcher->asker) && !watcher->box.blocked)
        watcher->flow.progress_at = clock_now();
    if (deaf != watcher->deaf)
        watcher->link.listen(watcher->link.socket, !deaf);
    watcher->deaf = deaf;
}

static void flush(viewer *watcher, double now)
{
    if (watcher->state == CLOSING)
        return;
    gauge *flow = &watcher->flow;
    bool checking = watcher->state == DRAINING && !gauge_is_drained(flow) && flow->pinged_at == 0;
    bool wanted = checking || gauge_wants_ping(flow, now), ping = wanted;
    size_t size = outbox_flush(&watcher->box, &watcher->link, &ping);
    if (checking && ping && !watcher->box.blocked) {
        watcher->box.blocked = !watcher->link.write(watcher->link.socket, ping_frame, PING_SIZE);
        ping = false;
    }
    // Replies and notices go on flowing to a viewer that is behind, and must not keep it so.
    gauge_note_write(flow, watcher->state == DRAINING ? 0 : size, wanted && !ping, now);
    watcher->place->counters.bytes += size;
    if (watcher->deaf || watcher->box.blocked)
        update_listening(watcher);
}

static void resume_if_drained(viewer *watcher)
{
    if (watcher->state == DRAINING && !watcher->box.blocked && gauge_is_drained(&watcher->flow)) {
        gauge_note_skip(&watcher->flow, clock_now());
        viewer_await_key(watcher);
    }
}

static void send_reply(void *context, request *done)
{
    viewer *watcher = context;
    packet *reply = NULL;
    packet_add_part(&reply, done->reply.items, done->reply.count, done->reply_format, MESSAGE_WHOLE);
    double now = clock_now();
    outbox_add(&watcher->box, reply, PARCEL_REPLY, now);
    packet_release(reply);
    flush(watcher, now);
}

viewer *viewer_create(room *place, role granted, const stream_query *query, viewer_link link)
{
    viewer *watcher = heap_new(viewer, 1);
    *watcher = (viewer){.place = place, .index = place->viewers.count, .query = *query, .link = link};
    watcher->asker = client_join(place, granted, encoding_of(query->format), send_reply, watcher);
    watcher->flow = gauge_start(clock_now(), watcher->asker->identity.client % 32 / 32.0);
    watcher->needs_hello = true;
    list_push(&place->viewers, watcher);
    viewer_await_key(watcher);
    return watcher;
}

void viewer_destroy(viewer *watcher)
{
    room *place = watcher->place;
    viewer *last = place->viewers.items[--place->viewers.count];
    last->index = watcher->index;
    place->viewers.items[last->index] = last;
    client_leave(watcher->asker);
    outbox_free(&watcher->box);
    free(watcher);
}

void viewer_receive(viewer *watcher, const void *bytes, size_t size, encoding format, bool last_piece)
{
    const serve_options *options = watcher->place->site->setting.options;
    if (!watcher->asker->incoming) {
        request *job = client_begin(watcher->asker, REQUEST_OPERATION, format);
        if (!allowance_take(&watcher->operations, (double)options->operation_rate, clock_now()))
            refuse_rate(&job->why, options);
    }
    client_feed(watcher->asker, bytes, size);
    // A pong may be stuck behind a long message.
    if (!last_piece) {
        watcher->flow.progress_at = clock_now();
        return;
    }
    client_submit(watcher->asker);
    update_listening(watcher);
}

void viewer_pong(viewer *watcher)
{
    double now = clock_now();
    gauge_note_pong(&watcher->flow, now);
    resume_if_drained(watcher);
    if (watcher->state == DRAINING)
        flush(watcher, now);
}

void viewer_unblock(viewer *watcher)
{
    double now = clock_now();
    watcher->box.blocked = false;
    watcher->flow.progress_at = now;
    flush(watcher, now);
    resume_if_drained(watcher);
}

static bool is_dead(const viewer *watcher, double now)
{
    const gauge *flow = &watcher->flow;
    bool awaited = watcher->box.blocked || flow->pinged_at > 0;
    return awaited &&
           now > fmax(flow->progress_at, flow->pinged_at) + watcher->place->site->setting.options->stall_timeout;
}

void viewer_flush(viewer *watcher, double now)
{
    flush(watcher, now);
    resume_if_drained(watcher);
    if (is_dead(watcher, now))
        viewer_close(watcher, CLOSE_POLICY, "it stopped reading");
}
