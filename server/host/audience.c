#include "server/host/audience.h"

// What may wait for a viewer's socket.
enum { MOST_PARCELS = 2048, MOST_NOTICE_SIZE = 16 << 20, MOST_EXTRA_SIZE = 1 << 20 };
static const double MOST_FRAME_WAIT = 0.25, MOST_NOTICE_WAIT = 1; // s

// The kernel's work on a thousand sockets leaves no viewer in the cache. This fetches those after the one at `index`.
static void prefetch_viewers(const room *place, size_t index)
{
    enum { AHEAD = 4, CACHE_LINE = 64 };
    if (index + 2 * AHEAD >= place->viewers.count)
        return;
    const viewer *near = place->viewers.items[index + AHEAD], *far = place->viewers.items[index + 2 * AHEAD];
    for (size_t offset = 0; offset < sizeof *far; offset += CACHE_LINE)
        __builtin_prefetch((const char *)far + offset);
    __builtin_prefetch(&near->asker->subscription);
    __builtin_prefetch(near->box.parcels.items);
    __builtin_prefetch(near->link.socket);
}

void audience_order(room *place, bulletin *news)
{
    news->viewers = place->viewers.count;
    list_each (viewer *, each, &place->viewers) {
        viewer *watcher = *each;
        edition *part = &news->editions[encoding_of(watcher->query.format)];
        part->wanted = true;
        edition_subscribe(part, watcher->asker->subscription);
        if (watcher->state == WAITING) {
            watcher->channel = viewer_best_channel(watcher);
            news->channels[watcher->channel].key_wanted = true;
            part->hello_wanted |= watcher->needs_hello;
        }
        // One that is behind keeps its chain going, which counts the frames that it misses.
        news->channels[watcher->channel].wanted = true;
    }
}

static void stop_frames(viewer *watcher)
{
    size_t dropped = outbox_drop(&watcher->box, PARCEL_FRAME);
    watcher->place->counters.skipped_frames += dropped;
    watcher->flow.frames -= dropped < watcher->flow.frames ? dropped : watcher->flow.frames;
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
        viewer_await_key(watcher);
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
    outbox_add(&watcher->box, key, watcher->needs_hello ? PARCEL_HELLO : PARCEL_FRAME, now);
    watcher->place->counters.frames++;
    gauge_note_key(&watcher->flow, now);
    watcher->key_size = key->bytes.count;
    watcher->needs_hello = false;
    watcher->greeted = true;
    watcher->state = FOLLOWING;
}

static void deliver_frame(viewer *watcher, packet *frame, double now)
{
    outbox *box = &watcher->box;
    bool stuck = box->sizes[PARCEL_FRAME] > watcher->key_size && outbox_wait(box, PARCEL_FRAME, now) > MOST_FRAME_WAIT;
    if (watcher->state == FOLLOWING && (stuck || gauge_is_behind(&watcher->flow, watcher->key_size, now)))
        stop_frames(watcher);
    if (watcher->state != FOLLOWING) {
        watcher->place->counters.skipped_frames++;
        return;
    }
    outbox_add(box, frame, PARCEL_FRAME, now);
    watcher->flow.frames++;
    watcher->place->counters.frames++;
    if (!box->blocked && gauge_promote(&watcher->flow, now) && viewer_best_channel(watcher) != watcher->channel)
        viewer_await_key(watcher);
}

void audience_deliver(room *place, const bulletin *news, double now)
{
    list_each (viewer *, each, &place->viewers) {
        viewer *watcher = *each;
        prefetch_viewers(place, watcher->index);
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

void audience_flush(room *place, double now)
{
    for (size_t i = 0; i < place->viewers.count; i++) {
        prefetch_viewers(place, i);
        viewer_flush(place->viewers.items[i], now);
    }
    if (!room_has_world(place))
        audience_close(place, CLOSE_WORLD_ENDED, "the world has ended");
}

void audience_close(room *place, uint16_t code, const char *reason)
{
    list_each (viewer *, each, &place->viewers) {
        viewer_close(*each, code, reason);
    }
}
