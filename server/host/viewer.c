#include "server/host/viewer.h"

#include "server/host/clock.h"
#include "server/host/gauge.h"
#include "server/log.h"

// What may wait for a viewer's socket.
enum { MOST_PARCELS = 2048, MOST_NOTICE_SIZE = 16 << 20, MOST_EXTRA_SIZE = 1 << 20, MOST_REPLY_SIZE = 2 << 20 };
static const double MOST_FRAME_WAIT = 0.25, MOST_NOTICE_WAIT = 1; // s

typedef enum {
    FOLLOWING,
    DRAINING, // behind, and reading what is on the way
    WAITING,  // for a key frame
    CLOSING,
} viewer_state;

struct viewer {
    room *place;
    size_t index; // in the room's list
    client *asker;
    stream_query query;
    viewer_link link;
    outbox box;
    gauge flow;
    allowance operations;
    viewer_state state;
    bool greeted, needs_hello, deaf;
    unsigned channel;
    size_t key_size;
};

static void close_viewer(viewer *watcher, uint16_t code, const char *reason)
{
    if (watcher->state == CLOSING)
        return;
    bool ping = false;
    outbox_flush(&watcher->box, &watcher->link, &ping);
    watcher->state = CLOSING;
    watcher->link.close(watcher->link.socket, code, reason);
}

// The fastest tier within what the viewer asked for, less its demotion.
static unsigned choose_channel(const viewer *watcher)
{
    double world_rate = watcher->place->loaded ? watcher->place->status.rate : INFINITY;
    unsigned tier = 0;
    for (unsigned demotion = watcher->flow.demotion; tier + 1 < TIER_COUNT; tier++) {
        if ((tier > 0 && tier_rates[tier] >= world_rate) || fmin(tier_rates[tier], world_rate) > watcher->query.rate)
            continue;
        if (demotion-- == 0)
            break;
    }
    return channel_index((channel){watcher->query.format, watcher->query.velocities, tier});
}

static void await_key(viewer *watcher)
{
    watcher->state = WAITING;
    watcher->channel = choose_channel(watcher);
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
    update_listening(watcher);
}

static void resume_if_drained(viewer *watcher)
{
    if (watcher->state == DRAINING && !watcher->box.blocked && gauge_is_drained(&watcher->flow))
        await_key(watcher);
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
    await_key(watcher);
    log_line(LOG_DEBUG, "world %s: client %u came as %s", place->name, watcher->asker->identity.client,
             role_names[granted]);
    return watcher;
}

void viewer_destroy(viewer *watcher)
{
    room *place = watcher->place;
    log_line(LOG_DEBUG, "world %s: client %u left", place->name, watcher->asker->identity.client);
    viewer *last = place->viewers.items[--place->viewers.count];
    last->index = watcher->index;
    place->viewers.items[last->index] = last;
    client_leave(watcher->asker);
    outbox_free(&watcher->box);
    free(watcher);
}

bool refuse_rate(problem *why, const serve_options *options)
{
    return refuse(why, PROBLEM_RATE_LIMITED, "",
                  "over the limit of %llu operations a second (--max-operations-per-second)",
                  (unsigned long long)options->operation_rate);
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

void viewers_order(room *place, bulletin *news)
{
    news->viewers = place->viewers.count;
    list_each (viewer *, each, &place->viewers) {
        viewer *watcher = *each;
        edition *part = &news->editions[encoding_of(watcher->query.format)];
        part->wanted = true;
        edition_subscribe(part, watcher->asker->subscription);
        if (watcher->state == WAITING) {
            watcher->channel = choose_channel(watcher);
            news->channels[watcher->channel].key_wanted = true;
            part->hello_wanted |= watcher->needs_hello;
        }
        // One that is behind keeps its chain going, which counts the frames that it misses.
        news->channels[watcher->channel].wanted = true;
    }
}

static void stop_frames(viewer *watcher)
{
    watcher->place->counters.skipped_frames += outbox_drop(&watcher->box, PARCEL_FRAME);
    watcher->state = DRAINING;
}

static void start_afresh(viewer *watcher)
{
    outbox_drop(&watcher->box, PARCEL_NOTICE);
    outbox_drop(&watcher->box, PARCEL_FRAME);
    watcher->needs_hello = true;
    if (watcher->box.blocked)
        watcher->state = DRAINING;
    if (watcher->state == FOLLOWING)
        await_key(watcher);
}

static void deliver_notices(viewer *watcher, const edition *part, double now)
{
    outbox *box = &watcher->box;
    bool piling_up = box->parcels.count > MOST_PARCELS || box->sizes[PARCEL_NOTICE] > MOST_NOTICE_SIZE;
    if (piling_up && outbox_wait(box, PARCEL_NOTICE, now) > MOST_NOTICE_WAIT)
        start_afresh(watcher);
    if (!watcher->needs_hello)
        outbox_add(box, part->notices, PARCEL_NOTICE, now);
}

static void deliver_extras(viewer *watcher, const edition *part, double now)
{
    outbox *box = &watcher->box;
    uint32_t subscription = watcher->asker->subscription;
    if (!subscription || !watcher->greeted || box->sizes[PARCEL_EXTRA] > MOST_EXTRA_SIZE)
        return;
    const event_issue *issue = edition_find_events(part, subscription);
    if (issue)
        outbox_add(box, issue->events, PARCEL_EXTRA, now);
    for (unsigned feed = 0; feed < FEED_COUNT && watcher->state == FOLLOWING; feed++) {
        if (subscription & FEED_STATS << feed)
            outbox_add(box, part->feeds[feed], PARCEL_EXTRA, now);
    }
}

static void deliver_key(viewer *watcher, const edition *part, packet *key, double now)
{
    if (!key || (watcher->needs_hello && !part->hello))
        return;
    if (watcher->needs_hello) {
        packet *end = hello_end(encoding_of(watcher->query.format), watcher->asker->identity);
        outbox_add(&watcher->box, part->hello, PARCEL_HELLO, now);
        outbox_add(&watcher->box, end, PARCEL_HELLO, now);
        packet_release(end);
    }
    outbox_add(&watcher->box, key, PARCEL_FRAME, now);
    watcher->place->counters.frames++;
    watcher->key_size = key->bytes.count;
    watcher->needs_hello = false;
    watcher->greeted = true;
    watcher->state = FOLLOWING;
}

static void deliver_frame(viewer *watcher, packet *frame, double now)
{
    outbox *box = &watcher->box;
    bool stuck = box->sizes[PARCEL_FRAME] > watcher->key_size && outbox_wait(box, PARCEL_FRAME, now) > MOST_FRAME_WAIT;
    if (watcher->state == FOLLOWING && (stuck || gauge_is_behind(&watcher->flow, watcher->key_size, now))) {
        gauge_note_skip(&watcher->flow, now);
        stop_frames(watcher);
    }
    if (watcher->state != FOLLOWING) {
        watcher->place->counters.skipped_frames++;
        return;
    }
    outbox_add(box, frame, PARCEL_FRAME, now);
    watcher->place->counters.frames++;
    if (!box->blocked && gauge_promote(&watcher->flow, now) && choose_channel(watcher) != watcher->channel)
        await_key(watcher);
}

void viewers_deliver(room *place, const bulletin *news, double now)
{
    list_each (viewer *, each, &place->viewers) {
        viewer *watcher = *each;
        if (watcher->state == CLOSING)
            continue;
        const edition *part = &news->editions[encoding_of(watcher->query.format)];
        packet *frame = news->channels[watcher->channel].frame;
        if (news->afresh)
            start_afresh(watcher);
        deliver_notices(watcher, part, now);
        deliver_extras(watcher, part, now);
        if (watcher->state == WAITING)
            deliver_key(watcher, part, news->channels[watcher->channel].key, now);
        else if (frame)
            deliver_frame(watcher, frame, now);
    }
}

static bool is_dead(const viewer *watcher, double now)
{
    const gauge *flow = &watcher->flow;
    bool awaited = watcher->box.blocked || flow->pinged_at > 0;
    return awaited &&
           now > fmax(flow->progress_at, flow->pinged_at) + watcher->place->site->setting.options->stall_timeout;
}

void viewers_flush(room *place, double now)
{
    list_each (viewer *, each, &place->viewers) {
        flush(*each, now);
        resume_if_drained(*each);
        if (is_dead(*each, now))
            close_viewer(*each, CLOSE_POLICY, "it stopped reading");
    }
    if (!room_has_world(place))
        viewers_close(place, CLOSE_WORLD_ENDED, "the world has ended");
}

void viewers_close(room *place, uint16_t code, const char *reason)
{
    list_each (viewer *, each, &place->viewers) {
        close_viewer(*each, code, reason);
    }
}
