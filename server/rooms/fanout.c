#include "server/rooms/fanout.h"

#include <assert.h>
#include <math.h>

// While the whole server holds more bytes of packets than this, nobody gets a hello or a key frame.
enum { MAX_UNSENT_SIZE = 512 << 20 };

// Seconds between looks at whether viewers have read enough for a newcomer to be welcomed.
static const double WELCOME_RETRY_PERIOD = 0.1;

// A viewer is resynced once it has more entries or more bytes of notices than this queued, if the oldest notice has
// waited for MAX_NOTICE_WAIT seconds.
enum { MAX_ENTRIES = 2048, MAX_NOTICE_SIZE = 16 << 20 };
static const double MAX_NOTICE_WAIT = 1;

// A viewer with more bytes of events and feeds than this queued misses further ones.
enum { MAX_EVENTS_SIZE = 1 << 20 };

// A viewer skips to the present once its socket has held up a frame for this many seconds.
static const double MAX_FRAME_WAIT = 0.25;

// Writing to a thousand sockets evicts the viewers from the cache. This prefetches in two steps: a viewer far ahead of
// `index`, and what a nearer one, which has arrived by now, points to.
static void prefetch_viewers(const ViewerGroup *group, size_t index)
{
    enum { AHEAD = 4, CACHE_LINE = 64 };
    if (index + 2 * AHEAD >= group->list.count)
        return;
    const Viewer *near = group->list.items[index + AHEAD], *far = group->list.items[index + 2 * AHEAD];
    for (size_t offset = 0; offset < sizeof *far; offset += CACHE_LINE)
        __builtin_prefetch((const char *)far + offset);
    __builtin_prefetch(&near->client->subscription);
    __builtin_prefetch(near->outbox.entries.items);
    __builtin_prefetch(near->link.socket);
}

// A viewer that reads nothing keeps its own hello in memory, so an address gets no more until it has read some.
static bool may_welcome(const Viewer *viewer)
{
    return viewer->has_had_hello || usage_may_greet(viewer->client->usage);
}

double fanout_order(ViewerGroup *group, OutputBatch *batch, double welcome_at, double now)
{
    double retry_at = INFINITY;
    if (packet_total_size() > MAX_UNSENT_SIZE)
        welcome_at = now + WELCOME_RETRY_PERIOD;
    assert_on_loop(group->clients->services);
    batch->viewers = group->list.count;
    array_each (Viewer *, each, &group->list) {
        Viewer *viewer = *each;
        EncodedOutput *output = &batch->encodings[encoding_of(viewer->query.format)];
        output->wanted = true;
        encoded_output_subscribe(output, viewer->client->subscription);
        if (viewer->state == VIEWER_AWAITING_KEY && (now < welcome_at || !may_welcome(viewer))) {
            retry_at = fmin(retry_at, now < welcome_at ? welcome_at : now + WELCOME_RETRY_PERIOD);
        } else if (viewer->state == VIEWER_AWAITING_KEY) {
            viewer->channel = viewer_best_channel(viewer);
            batch->channels[viewer->channel].key_wanted = true;
            output->hello_wanted |= viewer->needs_hello;
        }
        // A draining viewer keeps its delta stream open too, so that the frames it misses can be counted.
        batch->channels[viewer->channel].wanted = true;
    }
    return retry_at;
}

static void stop_frames(Viewer *viewer)
{
    size_t dropped = outbox_drop(&viewer->outbox, ENTRY_FRAME);
    viewer->group->skipped_frames += dropped;
    viewer->congestion.frames -= dropped < viewer->congestion.frames ? dropped : viewer->congestion.frames;
    viewer->state = VIEWER_DRAINING;
}

// Replaces all that is queued of the world by a new hello and a key frame.
static void resync(Viewer *viewer)
{
    outbox_drop(&viewer->outbox, ENTRY_NOTICE);
    outbox_drop(&viewer->outbox, ENTRY_FRAME);
    viewer->needs_hello = true;
    if (viewer->outbox.blocked)
        viewer->state = VIEWER_DRAINING;
    if (viewer->state == VIEWER_FOLLOWING)
        viewer_await_key(viewer);
}

static void deliver_notices(Viewer *viewer, const EncodedOutput *output, double now)
{
    Outbox *outbox = &viewer->outbox;
    bool piling_up = outbox->entries.count > MAX_ENTRIES || outbox->sizes[ENTRY_NOTICE] > MAX_NOTICE_SIZE;
    if (piling_up && outbox_wait(outbox, ENTRY_NOTICE, now) > MAX_NOTICE_WAIT)
        resync(viewer);
    if (!viewer->needs_hello)
        outbox_add(outbox, output->notices, ENTRY_NOTICE, now);
}

static void deliver_events(Viewer *viewer, const EncodedOutput *output, double now)
{
    Outbox *outbox = &viewer->outbox;
    uint32_t subscription = viewer->client->subscription;
    if (!subscription || !viewer->has_had_hello || outbox->sizes[ENTRY_EVENTS] > MAX_EVENTS_SIZE)
        return;
    const EventPacket *entry = encoded_output_find_events(output, subscription);
    if (entry)
        outbox_add(outbox, entry->packet, ENTRY_EVENTS, now);
    for (unsigned feed = 0; feed < FEED_COUNT && viewer->state == VIEWER_FOLLOWING; feed++) {
        if (subscription & feed_bit(feed))
            outbox_add(outbox, output->feeds[feed], ENTRY_EVENTS, now);
    }
}

static void deliver_key(Viewer *viewer, const EncodedOutput *output, Packet *key, double now)
{
    assert(viewer->state == VIEWER_AWAITING_KEY);
    if (!key || (viewer->needs_hello && !output->hello) || !may_welcome(viewer))
        return;
    if (viewer->needs_hello) {
        const ServeOptions *options = viewer->group->clients->services->settings.options;
        Actor identity = viewer->client->identity;
        ViewerTerms terms = {identity, message_size_limit(options, identity.role), options->operation_rate};
        Packet *end = hello_end(encoding_of(viewer->query.format), terms);
        outbox_add(&viewer->outbox, output->hello, ENTRY_HELLO, now);
        outbox_add(&viewer->outbox, end, ENTRY_HELLO, now);
        packet_release(end);
    }
    outbox_add(&viewer->outbox, key, viewer->needs_hello ? ENTRY_HELLO : ENTRY_FRAME, now);
    viewer->group->sent_frames++;
    congestion_note_key(&viewer->congestion, now);
    viewer->key_size = key->bytes.count;
    viewer->needs_hello = viewer->client->awaits_hello = false;
    viewer->has_had_hello = true;
    viewer->state = VIEWER_FOLLOWING;
}

static void deliver_frame(Viewer *viewer, Packet *packet, double now)
{
    Outbox *outbox = &viewer->outbox;
    bool stuck =
        outbox->sizes[ENTRY_FRAME] > viewer->key_size && outbox_wait(outbox, ENTRY_FRAME, now) > MAX_FRAME_WAIT;
    if (viewer->state == VIEWER_FOLLOWING &&
        (stuck || congestion_is_behind(&viewer->congestion, viewer->key_size, now)))
        stop_frames(viewer);
    if (viewer->state != VIEWER_FOLLOWING) {
        viewer->group->skipped_frames++;
        return;
    }
    outbox_add(outbox, packet, ENTRY_FRAME, now);
    viewer->congestion.frames++;
    viewer->group->sent_frames++;
    if (!outbox->blocked && congestion_promote(&viewer->congestion, now) &&
        viewer_best_channel(viewer) != viewer->channel)
        viewer_await_key(viewer);
}

void fanout_deliver(ViewerGroup *group, const OutputBatch *batch, double now)
{
    array_each (Viewer *, each, &group->list) {
        Viewer *viewer = *each;
        prefetch_viewers(group, viewer->index);
        if (viewer->state == VIEWER_CLOSING)
            continue;
        const EncodedOutput *output = &batch->encodings[encoding_of(viewer->query.format)];
        Packet *packet = batch->channels[viewer->channel].frame;
        if (batch->resync)
            resync(viewer);
        deliver_notices(viewer, output, now);
        deliver_events(viewer, output, now);
        if (viewer->state == VIEWER_AWAITING_KEY)
            deliver_key(viewer, output, batch->channels[viewer->channel].key, now);
        else if (packet)
            deliver_frame(viewer, packet, now);
    }
}

void fanout_flush(ViewerGroup *group, double now)
{
    for (size_t i = 0; i < group->list.count; i++) {
        prefetch_viewers(group, i);
        viewer_flush(group->list.items[i], now);
    }
}

void fanout_close(ViewerGroup *group, uint16_t code, const char *reason)
{
    array_each (Viewer *, each, &group->list) {
        viewer_close(*each, code, reason);
    }
}
