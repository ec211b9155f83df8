#include "server/rooms/fanout.h"

#include <assert.h>
#include <math.h>

#include "protocol/base/id_set.h"
#include "protocol/base/prefetch.h"
#include "server/base/log.h"

// While the whole server holds more bytes of packets than this, nobody gets a hello or a key frame.
enum { MAX_UNSENT_SIZE = 512 << 20 };

// Seconds between looks at whether viewers have read enough for a newcomer to be welcomed.
static const double WELCOME_RETRY_PERIOD = 0.1;

// A viewer is resynced once it has more entries or more bytes of notices than this queued, if the oldest notice has
// waited for MAX_NOTICE_WAIT seconds.
enum { MAX_ENTRIES = 2048, MAX_NOTICE_SIZE = 16 << 20 };
static const double MAX_NOTICE_WAIT = 1;

// A viewer with more bytes of events, messages and feeds than this queued misses further ones.
enum { MAX_EVENTS_SIZE = 1 << 20 };

// The packets of messages that are kept for a player who waits for their first hello.
enum { MAX_EARLY_MESSAGES = 64 };

// A viewer skips to the present once its socket has held up a frame for this many seconds.
static const double MAX_FRAME_WAIT = 0.25;

// Writing to a thousand sockets evicts the viewers from the cache. This prefetches in two steps: a viewer far ahead of
// `index`, and what a nearer one, which has arrived by now, points to.
static void prefetch_viewers(const ViewerGroup *group, size_t index)
{
    enum { AHEAD = 4 };
    if (index + 2 * AHEAD >= group->list.count)
        return;
    const Viewer *near = group->list.items[index + AHEAD], *far = group->list.items[index + 2 * AHEAD];
    prefetch_bytes(far, sizeof *far);
    __builtin_prefetch(&near->client->subscription);
    __builtin_prefetch(near->outbox.entries.items);
    __builtin_prefetch(near->link.socket);
}

// A viewer that reads nothing keeps its own hello in memory, so an address gets no more until it has read some.
static bool may_welcome(const Viewer *viewer)
{
    return viewer->has_had_hello || usage_may_greet(viewer->client->usage);
}

static void stop_frames(Viewer *viewer)
{
    log_line(LOG_DEBUG, "world %s: client %u skips frames, behind %zu bytes of them and %zu of notices",
             viewer->group->clients->world_name, viewer->client->identity.client, viewer->congestion.unread.frames,
             viewer->congestion.unread.notices);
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
    if (viewer->outbox.blocked && viewer->state != VIEWER_LOGGING_IN && viewer->state != VIEWER_CLOSING)
        viewer->state = VIEWER_DRAINING;
    if (viewer->state == VIEWER_FOLLOWING)
        viewer_await_key(viewer);
}

// The worker is idle whenever this is asked, so the id that it has just given the player can be read.
static uint32_t player_of(const Viewer *viewer)
{
    return viewer->client->login ? viewer->client->login->client : 0;
}

static bool may_have_whole_world(const Viewer *viewer)
{
    return !viewer->group->has_secrets || viewer->client->identity.role == ROLE_ADMIN;
}

static PerspectiveKey perspective_for(const Viewer *viewer)
{
    if (viewer->client->view.radius > 0)
        return PERSPECTIVE_OF_CONNECTION + viewer->client->identity.client;
    return may_have_whole_world(viewer) ? PERSPECTIVE_WHOLE : PERSPECTIVE_OF_PLAYER + player_of(viewer);
}

static PerspectiveOutput *order_perspective(Viewer *viewer, OutputBatch *batch)
{
    const Client *client = viewer->client;
    PerspectiveKey key = perspective_for(viewer);
    if (key != viewer->perspective && !viewer->needs_hello)
        resync(viewer);
    if (key != viewer->perspective)
        viewer->ordered_in = NOT_ORDERED;
    viewer->perspective = key;
    viewer->output_index =
        output_batch_include(batch, key, (Actor){player_of(viewer), client->identity.role}, client->view);
    return &batch->perspectives.items[viewer->output_index];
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
        PerspectiveOutput *part = order_perspective(viewer, batch);
        EncodedOutput *output = &part->encodings[encoding_of(viewer->query.format)];
        output->wanted = batch->encodings[encoding_of(viewer->query.format)] = true;
        batch->subscriptions |= viewer->client->subscription;
        encoded_output_subscribe(output, viewer->client->subscription);
        if (viewer->state == VIEWER_AWAITING_KEY && (now < welcome_at || !may_welcome(viewer))) {
            retry_at = fmin(retry_at, now < welcome_at ? welcome_at : now + WELCOME_RETRY_PERIOD);
        } else if (viewer->state == VIEWER_AWAITING_KEY) {
            if (viewer->channel != viewer_best_channel(viewer))
                viewer_await_key(viewer);
            part->keys_wanted |= channel_bit(viewer->channel);
            output->hello_wanted |= viewer->needs_hello;
        }
        // A draining viewer keeps its delta stream open too, so that the frames it misses can be counted.
        part->channels |= channel_bit(viewer->channel);
    }
    return retry_at;
}

static void deliver_notices(Viewer *viewer, const EncodedOutput *output, double now)
{
    Outbox *outbox = &viewer->outbox;
    bool piling_up = outbox->entries.count > MAX_ENTRIES || outbox->sizes[ENTRY_NOTICE] > MAX_NOTICE_SIZE;
    if (piling_up && outbox_wait(outbox, ENTRY_NOTICE, now) > MAX_NOTICE_WAIT)
        resync(viewer);
    if (viewer->needs_hello || !output->notices)
        return;
    outbox_add(outbox, output->notices, ENTRY_NOTICE, now);
    viewer->congestion.unread.notices += output->notices->bytes.count;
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

static bool is_addressed_to(const AddressedMessage *message, const Viewer *viewer)
{
    if (message->audience == AUDIENCE_PLAYERS)
        return id_set_has(&message->players, player_of(viewer));
    return message->audience == AUDIENCE_ALL || viewer->client->identity.role == ROLE_ADMIN;
}

// The rules may greet a player as they join, which is before their hello.
static void deliver_messages(Viewer *viewer, const OutputBatch *batch, double now)
{
    array_each (const AddressedMessage, message, &batch->messages) {
        Packet *packet = message->packets[encoding_of(viewer->query.format)];
        if (!packet || !is_addressed_to(message, viewer))
            continue;
        if (viewer->has_had_hello && viewer->outbox.sizes[ENTRY_EVENTS] <= MAX_EVENTS_SIZE)
            outbox_add(&viewer->outbox, packet, ENTRY_EVENTS, now);
        else if (!viewer->has_had_hello && player_of(viewer) && viewer->early_messages.count < MAX_EARLY_MESSAGES)
            array_push(&viewer->early_messages, packet_retain(packet));
    }
}

static void deliver_early_messages(Viewer *viewer, double now)
{
    array_each (Packet *, message, &viewer->early_messages) {
        outbox_add(&viewer->outbox, *message, ENTRY_EVENTS, now);
        packet_release(*message);
    }
    array_free(&viewer->early_messages);
}

static Packet *end_hello_for(const Viewer *viewer, const PlayerTable *players)
{
    const Client *client = viewer->client;
    const Services *services = client->group->services;
    const ServeOptions *options = services->settings.options;
    Role role = client->identity.role;
    ViewerTerms terms = {
        {client->id, role}, message_size_limit(options, role), .operation_rate = options->operation_rate};
    char *renewed = NULL;
    if (viewer->credentials) {
        Ticket ticket = viewer->credentials->ticket;
        ticket.stay = client->id;
        if (credentials_are_ticket(viewer->credentials))
            renewed = ticket_sign(&ticket, ticket_secret_text(&services->ticket_secret));
        const Player *player = players_find_id(players, client->id);
        terms.player = viewer->credentials->ticket.identity.name;
        terms.team = player ? player->identity.team : viewer->credentials->ticket.identity.team;
        terms.resume = renewed ? renewed : viewer->credentials->guest_secret;
    }
    Packet *end = hello_end(encoding_of(viewer->query.format), terms);
    free(renewed);
    return end;
}

static void deliver_key(Viewer *viewer, const OutputBatch *batch, const PerspectiveOutput *part, double now)
{
    const EncodedOutput *output = &part->encodings[encoding_of(viewer->query.format)];
    Packet *key = part->keys[viewer->channel];
    assert(viewer->state == VIEWER_AWAITING_KEY);
    if (!key || (viewer->needs_hello && !output->hello) || !may_welcome(viewer) ||
        (batch->serial && viewer->ordered_in > batch->serial))
        return;
    if (viewer->needs_hello) {
        Packet *end = end_hello_for(viewer, &batch->players);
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
    deliver_early_messages(viewer, now);
}

static void deliver_frame(Viewer *viewer, Packet *packet, double now)
{
    Outbox *outbox = &viewer->outbox;
    bool stuck = outbox->sizes[ENTRY_FRAME] > viewer->key_size &&
                 congestion_is_overdue(&viewer->congestion, outbox_wait(outbox, ENTRY_FRAME, now) - MAX_FRAME_WAIT);
    if (viewer->state == VIEWER_FOLLOWING &&
        (stuck || congestion_is_behind(&viewer->congestion, viewer->key_size, now)))
        stop_frames(viewer);
    if (viewer->state != VIEWER_FOLLOWING) {
        viewer->group->skipped_frames++;
        return;
    }
    outbox_add(outbox, packet, ENTRY_FRAME, now);
    viewer->congestion.frames++;
    viewer->congestion.unread.frames += packet->bytes.count;
    viewer->group->sent_frames++;
    if (!outbox->blocked && congestion_promote(&viewer->congestion, now) &&
        viewer_best_channel(viewer) != viewer->channel)
        viewer_await_key(viewer);
}

// The part that was ordered for the viewer, or an empty one if there was none or it tells what is now secret.
static const PerspectiveOutput *part_for(Viewer *viewer, const OutputBatch *batch)
{
    static const PerspectiveOutput nothing;
    if (viewer->output_index == NONE)
        return &nothing;
    if (viewer->perspective != PERSPECTIVE_WHOLE || may_have_whole_world(viewer))
        return &batch->perspectives.items[viewer->output_index];
    resync(viewer);
    viewer->group->clients->wants_work_item = true;
    return &nothing;
}

void fanout_deliver(ViewerGroup *group, const OutputBatch *batch, double now)
{
    array_each (Viewer *, each, &group->list) {
        Viewer *viewer = *each;
        prefetch_viewers(group, viewer->index);
        if (viewer->state == VIEWER_CLOSING)
            continue;
        const PerspectiveOutput *part = part_for(viewer, batch);
        const EncodedOutput *output = &part->encodings[encoding_of(viewer->query.format)];
        Packet *packet = part->frames[viewer->channel];
        if (batch->resync)
            resync(viewer);
        deliver_notices(viewer, output, now);
        deliver_messages(viewer, batch, now);
        deliver_events(viewer, output, now);
        if (viewer->state == VIEWER_AWAITING_KEY)
            deliver_key(viewer, batch, part, now);
        else if (packet && viewer->state != VIEWER_LOGGING_IN)
            deliver_frame(viewer, packet, now);
        if (batch->kicked.count && id_list_has(&batch->kicked, player_of(viewer)))
            viewer_close(viewer, CLOSE_KICKED, "this player was kicked");
    }
}

void fanout_restart(ViewerGroup *group)
{
    array_each (Viewer *, each, &group->list) {
        Viewer *viewer = *each;
        resync(viewer);
        viewer->ordered_in = NOT_ORDERED;
        if (viewer->credentials && viewer->state != VIEWER_CLOSING)
            viewer->state = VIEWER_LOGGING_IN;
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
