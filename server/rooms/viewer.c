#include "server/rooms/viewer.h"

#include <math.h>

void viewer_close(Viewer *viewer, uint16_t code, const char *reason)
{
    if (viewer->state == CLOSING)
        return;
    bool ping = false;
    outbox_flush(&viewer->outbox, &viewer->link, &ping);
    viewer->state = CLOSING;
    viewer->link.close(viewer->link.socket, code, reason);
}

unsigned viewer_best_channel(const Viewer *viewer)
{
    double world_rate = viewer->room->loaded ? viewer->room->status.rate : INFINITY;
    double most = fmin(viewer->query.rate, viewer->congestion.rate);
    unsigned tier = 0;
    while (fmin(tier_rates[tier], world_rate) > most)
        tier++;
    return channel_index((Channel){viewer->query.format, viewer->query.velocities, tier});
}

void viewer_await_key(Viewer *viewer)
{
    viewer->state = WAITING;
    viewer->channel = viewer_best_channel(viewer);
    viewer->room->publish_at = 0;
    room_wake(viewer->room);
}

// A client that asks faster than it is answered, or than it reads the answers, is left to TCP's own back pressure.
static void update_listening(Viewer *viewer)
{
    bool deaf = client_is_swamped(viewer->client) || viewer->unsent_reply_size > MAX_UNSENT_REPLY_SIZE;
    // Its pongs go unread too, through no fault of its own.
    if (client_is_swamped(viewer->client) && !viewer->outbox.blocked)
        viewer->congestion.progress_at = clock_now();
    if (deaf != viewer->deaf)
        viewer->link.listen(viewer->link.socket, !deaf);
    viewer->deaf = deaf;
}

// Tells the usage table of the packets that are held for this viewer alone. It seldom has to, which keeps the client
// and its usage out of the path of a frame.
static void account_for_outbox(Viewer *viewer)
{
    size_t hello_size = outbox_memory(&viewer->outbox, ENTRY_HELLO),
           reply_size = outbox_memory(&viewer->outbox, ENTRY_REPLY);
    if (hello_size != viewer->unsent_hello_size)
        viewer->client->usage->unsent_hellos += hello_size - viewer->unsent_hello_size;
    if (reply_size != viewer->unsent_reply_size)
        client_set_unsent_size(viewer->client, reply_size);
    viewer->unsent_hello_size = hello_size;
    viewer->unsent_reply_size = reply_size;
}

static void flush(Viewer *viewer, double now)
{
    if (viewer->state == CLOSING)
        return;
    CongestionEstimator *congestion = &viewer->congestion;
    bool checking = viewer->state == DRAINING && !congestion_is_drained(congestion) && congestion->pinged_at == 0;
    bool wanted = checking || congestion_wants_ping(congestion, now), ping = wanted;
    size_t size = outbox_flush(&viewer->outbox, &viewer->link, &ping);
    if (checking && ping && !viewer->outbox.blocked) {
        viewer->outbox.blocked = !viewer->link.write(viewer->link.socket, ping_frame, PING_SIZE);
        ping = false;
    }
    // Replies and notices go on flowing to a viewer that is behind, and must not keep it so.
    congestion_note_write(congestion, viewer->state == DRAINING ? 0 : size, wanted && !ping, now);
    viewer->room->counters.bytes += size;
    account_for_outbox(viewer);
    if (viewer->deaf || viewer->outbox.blocked)
        update_listening(viewer);
}

static void resume_if_drained(Viewer *viewer)
{
    if (viewer->state == DRAINING && !viewer->outbox.blocked && congestion_is_drained(&viewer->congestion)) {
        congestion_note_skip(&viewer->congestion, clock_now());
        viewer_await_key(viewer);
    }
}

static void send_reply(void *context, Request *request)
{
    Viewer *viewer = context;
    Packet *reply = NULL;
    packet_add_part(&reply, request->reply.items, request->reply.count, request->reply_format, MESSAGE_WHOLE);
    double now = clock_now();
    outbox_add(&viewer->outbox, reply, ENTRY_REPLY, now);
    packet_release(reply);
    viewer->unsent_reply_size = viewer->client->unsent_size;
    flush(viewer, now);
}

Viewer *viewer_create(Room *room, Role role, uint64_t address, const StreamQuery *query, ViewerLink link)
{
    Viewer *viewer = heap_new(Viewer, 1);
    *viewer = (Viewer){.room = room, .index = room->viewers.count, .query = *query, .link = link};
    viewer->client = client_join(room, role, address, encoding_of(query->format), send_reply, viewer);
    viewer->congestion = congestion_start(clock_now(), viewer->client->identity.client % 32 / 32.0);
    viewer->needs_hello = true;
    array_push(&room->viewers, viewer);
    viewer_await_key(viewer);
    return viewer;
}

void viewer_destroy(Viewer *viewer)
{
    Room *room = viewer->room;
    Viewer *last = room->viewers.items[--room->viewers.count];
    last->index = viewer->index;
    room->viewers.items[last->index] = last;
    viewer->client->usage->unsent_hellos -= viewer->unsent_hello_size;
    client_leave(viewer->client);
    outbox_free(&viewer->outbox);
    free(viewer);
}

void viewer_receive(Viewer *viewer, const void *bytes, size_t size, Encoding encoding, bool last_piece)
{
    if (!viewer->client->incoming)
        client_begin(viewer->client, REQUEST_OPERATION, encoding);
    client_feed(viewer->client, bytes, size);
    // A pong may be stuck behind a long message.
    if (!last_piece) {
        viewer->congestion.progress_at = clock_now();
        return;
    }
    client_submit(viewer->client);
    update_listening(viewer);
}

void viewer_pong(Viewer *viewer)
{
    double now = clock_now();
    congestion_note_pong(&viewer->congestion, now);
    resume_if_drained(viewer);
    if (viewer->state == DRAINING)
        flush(viewer, now);
}

void viewer_unblock(Viewer *viewer)
{
    double now = clock_now();
    viewer->outbox.blocked = false;
    viewer->congestion.progress_at = now;
    flush(viewer, now);
    resume_if_drained(viewer);
}

static bool is_dead(const Viewer *viewer, double now)
{
    const CongestionEstimator *congestion = &viewer->congestion;
    bool awaited = viewer->outbox.blocked || congestion->pinged_at > 0;
    return awaited && now > fmax(congestion->progress_at, congestion->pinged_at) +
                                viewer->room->host->setting.options->stall_timeout;
}

void viewer_flush(Viewer *viewer, double now)
{
    flush(viewer, now);
    resume_if_drained(viewer);
    if (is_dead(viewer, now))
        viewer_close(viewer, CLOSE_POLICY, "it stopped reading");
}
