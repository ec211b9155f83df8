#include "server/rooms/viewers.h"

// While the whole server holds more bytes of packets than this, nobody gets a hello or a key frame.
enum { MAX_UNSENT_SIZE = 512 << 20 };

// Seconds between looks at whether viewers have read enough for a newcomer to be welcomed.
static const double WELCOME_RETRY_PERIOD = 0.1;

// What may wait for a viewer's socket.
enum { MAX_ENTRIES = 2048, MAX_NOTICE_SIZE = 16 << 20, MAX_EXTRA_SIZE = 1 << 20 };
static const double MAX_FRAME_WAIT = 0.25, MAX_NOTICE_WAIT = 1; // s

// The kernel's work on a thousand sockets leaves no viewer in the cache. This fetches those after the one at `index`.
static void prefetch_viewers(const Room *room, size_t index)
{
    enum { AHEAD = 4, CACHE_LINE = 64 };
    if (index + 2 * AHEAD >= room->viewers.count)
        return;
    const Viewer *near = room->viewers.items[index + AHEAD], *far = room->viewers.items[index + 2 * AHEAD];
    for (size_t offset = 0; offset < sizeof *far; offset += CACHE_LINE)
        __builtin_prefetch((const char *)far + offset);
    __builtin_prefetch(&near->client->subscription);
    __builtin_prefetch(near->outbox.entries.items);
    __builtin_prefetch(near->link.socket);
}

// A viewer that reads nothing keeps its own hello in memory, so an address gets no more until it has read some.
static bool may_welcome(const Viewer *viewer)
{
    return viewer->greeted || usage_may_greet(viewer->client->usage);
}

double viewers_order(Room *room, OutputBatch *batch, double welcome_at, double now)
{
    double retry_at = INFINITY;
    if (packet_total_size() > MAX_UNSENT_SIZE)
        welcome_at = now + WELCOME_RETRY_PERIOD;
    batch->viewers = room->viewers.count;
    array_each (Viewer *, each, &room->viewers) {
        Viewer *viewer = *each;
        EncodedOutput *output = &batch->encodings[encoding_of(viewer->query.format)];
        output->wanted = true;
        encoded_output_subscribe(output, viewer->client->subscription);
        if (viewer->state == WAITING && (now < welcome_at || !may_welcome(viewer))) {
            retry_at = fmin(retry_at, now < welcome_at ? welcome_at : now + WELCOME_RETRY_PERIOD);
        } else if (viewer->state == WAITING) {
            viewer->channel = viewer_best_channel(viewer);
            batch->channels[viewer->channel].key_wanted = true;
            output->hello_wanted |= viewer->needs_hello;
        }
        // One that is behind keeps its chain going, which counts the frames that it misses.
        batch->channels[viewer->channel].wanted = true;
    }
    return retry_at;
}

static void stop_frames(Viewer *viewer)
{
    size_t dropped = outbox_drop(&viewer->outbox, ENTRY_FRAME);
    viewer->room->counters.skipped_frames += dropped;
    viewer->congestion.frames -= dropped < viewer->congestion.frames ? dropped : viewer->congestion.frames;
    viewer->state = DRAINING;
}

static void start_afresh(Viewer *viewer)
{
    outbox_drop(&viewer->outbox, ENTRY_NOTICE);
    outbox_drop(&viewer->outbox, ENTRY_FRAME);
    viewer->needs_hello = true;
    if (viewer->outbox.blocked)
        viewer->state = DRAINING;
    if (viewer->state == FOLLOWING)
        viewer_await_key(viewer);
}

static void deliver_notices(Viewer *viewer, const EncodedOutput *output, double now)
{
    Outbox *outbox = &viewer->outbox;
    bool piling_up = outbox->entries.count > MAX_ENTRIES || outbox->sizes[ENTRY_NOTICE] > MAX_NOTICE_SIZE;
    if (piling_up && outbox_wait(outbox, ENTRY_NOTICE, now) > MAX_NOTICE_WAIT)
        start_afresh(viewer);
    if (!viewer->needs_hello)
        outbox_add(outbox, output->notices, ENTRY_NOTICE, now);
}

static void deliver_extras(Viewer *viewer, const EncodedOutput *output, double now)
{
    Outbox *outbox = &viewer->outbox;
    uint32_t subscription = viewer->client->subscription;
    if (!subscription || !viewer->greeted || outbox->sizes[ENTRY_EVENTS] > MAX_EXTRA_SIZE)
        return;
    const EventPacket *entry = encoded_output_find_events(output, subscription);
    if (entry)
        outbox_add(outbox, entry->packet, ENTRY_EVENTS, now);
    for (unsigned feed = 0; feed < FEED_COUNT && viewer->state == FOLLOWING; feed++) {
        if (subscription & feed_bit(feed))
            outbox_add(outbox, output->feeds[feed], ENTRY_EVENTS, now);
    }
}

static void deliver_key(Viewer *viewer, const EncodedOutput *output, Packet *key, double now)
{
    if (!key || (viewer->needs_hello && !output->hello) || !may_welcome(viewer))
        return;
    if (viewer->needs_hello) {
        const ServeOptions *options = viewer->room->host->setting.options;
        Actor identity = viewer->client->identity;
        ViewerTerms terms = {identity, message_size_limit(options, identity.role), options->operation_rate};
        Packet *end = hello_end(encoding_of(viewer->query.format), terms);
        outbox_add(&viewer->outbox, output->hello, ENTRY_HELLO, now);
        outbox_add(&viewer->outbox, end, ENTRY_HELLO, now);
        packet_release(end);
    }
    outbox_add(&viewer->outbox, key, viewer->needs_hello ? ENTRY_HELLO : ENTRY_FRAME, now);
    viewer->room->counters.frames++;
    congestion_note_key(&viewer->congestion, now);
    viewer->key_size = key->bytes.count;
    viewer->needs_hello = false;
    viewer->greeted = true;
    viewer->state = FOLLOWING;
}

static void deliver_frame(Viewer *viewer, Packet *packet, double now)
{
    Outbox *outbox = &viewer->outbox;
    bool stuck =
        outbox->sizes[ENTRY_FRAME] > viewer->key_size && outbox_wait(outbox, ENTRY_FRAME, now) > MAX_FRAME_WAIT;
    if (viewer->state == FOLLOWING && (stuck || congestion_is_behind(&viewer->congestion, viewer->key_size, now)))
        stop_frames(viewer);
    if (viewer->state != FOLLOWING) {
        viewer->room->counters.skipped_frames++;
        return;
    }
    outbox_add(outbox, packet, ENTRY_FRAME, now);
    viewer->congestion.frames++;
    viewer->room->counters.frames++;
    if (!outbox->blocked && congestion_promote(&viewer->congestion, now) &&
        viewer_best_channel(viewer) != viewer->channel)
        viewer_await_key(viewer);
}

void viewers_deliver(Room *room, const OutputBatch *batch, double now)
{
    array_each (Viewer *, each, &room->viewers) {
        Viewer *viewer = *each;
        prefetch_viewers(room, viewer->index);
        if (viewer->state == CLOSING)
            continue;
        const EncodedOutput *output = &batch->encodings[encoding_of(viewer->query.format)];
        Packet *packet = batch->channels[viewer->channel].frame;
        if (batch->afresh)
            start_afresh(viewer);
        deliver_notices(viewer, output, now);
        deliver_extras(viewer, output, now);
        if (viewer->state == WAITING)
            deliver_key(viewer, output, batch->channels[viewer->channel].key, now);
        else if (packet)
            deliver_frame(viewer, packet, now);
    }
}

void viewers_flush(Room *room, double now)
{
    for (size_t i = 0; i < room->viewers.count; i++) {
        prefetch_viewers(room, i);
        viewer_flush(room->viewers.items[i], now);
    }
    if (!room_has_world(room) || room->open_error.code)
        viewers_close(room, CLOSE_WORLD_ENDED, "the world has ended");
}

void viewers_close(Room *room, uint16_t code, const char *reason)
{
    array_each (Viewer *, each, &room->viewers) {
        viewer_close(*each, code, reason);
    }
}
