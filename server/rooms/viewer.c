#include "server/rooms/viewer.h"

#include <assert.h>
#include <math.h>

#include "server/base/clock.h"

// Viewers that join together send their first pings at this many different times.
enum { PING_PHASES = 32 };

void viewer_close(Viewer *viewer, uint16_t code, const char *reason)
{
    if (viewer->state == VIEWER_CLOSING)
        return;
    bool ping = false;
    outbox_flush(&viewer->outbox, &viewer->link, &ping);
    viewer->state = VIEWER_CLOSING;
    viewer->link.close(viewer->link.socket, code, reason);
}

unsigned viewer_best_channel(const Viewer *viewer)
{
    double max_rate = fmin(viewer->query.rate, viewer->congestion.rate);
    assert(max_rate >= tier_rates[TIER_COUNT - 1]); // which ends the search
    unsigned tier = 0;
    while (fmin(tier_rates[tier], viewer->group->world_rate) > max_rate)
        tier++;
    return channel_index((Channel){viewer->query.format, viewer->query.velocities, tier});
}

void viewer_await_key(Viewer *viewer)
{
    assert(viewer->state != VIEWER_CLOSING);
    viewer->state = VIEWER_AWAITING_KEY;
    viewer->ordered_in = NOT_ORDERED;
    viewer->channel = viewer_best_channel(viewer);
    viewer->group->clients->wants_work_item = true;
    alarm_ring_soon(viewer->group->clients->alarm);
}

// The socket is not read while the client sends faster than it is answered, or faster than it reads the answers. TCP's
// flow control then slows it down.
static void update_reading(Viewer *viewer)
{
    bool reading_paused = client_is_swamped(viewer->client) || viewer->unsent_reply_size > MAX_UNSENT_REPLY_SIZE;
    // Its pongs then go unread too, up to the moment that reading resumes, which must not count as a stall.
    if ((client_is_swamped(viewer->client) || viewer->reading_paused) && !viewer->outbox.blocked)
        viewer->congestion.progress_at = clock_now();
    if (reading_paused != viewer->reading_paused)
        viewer->link.listen(viewer->link.socket, !reading_paused);
    viewer->reading_paused = reading_paused;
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
    if (viewer->state == VIEWER_CLOSING)
        return;
    CongestionEstimator *congestion = &viewer->congestion;
    // A draining viewer gets a ping even with nothing to write, since only the pong shows that it has caught up.
    bool checking =
        viewer->state == VIEWER_DRAINING && !congestion_is_drained(congestion) && congestion->pinged_at == 0;
    bool wanted = checking || congestion_wants_ping(congestion, now), ping = wanted;
    size_t size = outbox_flush(&viewer->outbox, &viewer->link, &ping);
    if (checking && ping && !viewer->outbox.blocked) {
        viewer->outbox.blocked = !viewer->link.write(viewer->link.socket, ping_frame, PING_SIZE);
        ping = false;
    }
    // Replies and notices still go to a draining viewer. If they counted as unread, it might never be found drained.
    congestion_note_write(congestion, viewer->state == VIEWER_DRAINING ? 0 : size, wanted && !ping, now);
    viewer->group->sent_bytes += size;
    account_for_outbox(viewer);
    if (viewer->reading_paused || viewer->outbox.blocked)
        update_reading(viewer);
}

static void resume_if_drained(Viewer *viewer)
{
    if (viewer->state == VIEWER_DRAINING && !viewer->outbox.blocked && congestion_is_drained(&viewer->congestion)) {
        congestion_note_skip(&viewer->congestion, clock_now());
        viewer_await_key(viewer);
    }
}

static uint16_t close_code_of(carom_status refusal)
{
    switch (refusal) {
    case CAROM_ERROR_UNAUTHORIZED:
        return CLOSE_TICKET_EXPIRED;
    case CAROM_ERROR_FORBIDDEN:
        return CLOSE_KICKED;
    case CAROM_ERROR_NOT_FOUND:
        return CLOSE_WORLD_ENDED;
    case CAROM_ERROR_LIMIT:
    case CAROM_ERROR_CONFLICT:
        return CLOSE_NO_SEAT;
    default:
        return CLOSE_TRY_AGAIN;
    }
}

static void finish_login(Viewer *viewer, const carom_error *refusal)
{
    if (refusal->code)
        viewer_close(viewer, close_code_of(refusal->code), refusal->message);
    else if (viewer->state == VIEWER_LOGGING_IN)
        viewer_await_key(viewer);
}

static void send_reply(void *context, Request *request)
{
    Viewer *viewer = context;
    if (request->kind == REQUEST_LOGIN) {
        client_set_unsent_size(viewer->client, viewer->unsent_reply_size);
        finish_login(viewer, &request->error);
        return;
    }
    Packet *reply = NULL;
    packet_add_part(&reply, request->reply.items, request->reply.count, request->reply_encoding, MESSAGE_WHOLE);
    double now = clock_now();
    outbox_add(&viewer->outbox, reply, ENTRY_REPLY, now);
    packet_release(reply);
    viewer->unsent_reply_size = viewer->client->unsent_size;
    flush(viewer, now);
}

// An admin who only looks on, or referees, takes no seat.
static Joining joining_of(Role role, const Credentials *credentials)
{
    return role == ROLE_ADMIN ? JOINS_BY_ACTING : credentials_are_ticket(credentials) ? JOINS_AT_ONCE : JOINS_A_GAME;
}

Viewer *viewer_create(ViewerGroup *group, Role role, const Credentials *credentials, uint64_t address,
                      const StreamQuery *query, ViewerLink link)
{
    Viewer *viewer = heap_new(Viewer, 1);
    *viewer = (Viewer){.group = group, .index = group->list.count, .query = *query, .link = link, .output_index = NONE};
    viewer->client = client_join(group->clients, role, address, encoding_of(query->format), send_reply, viewer);
    viewer->client->view = query->view;
    viewer->congestion =
        congestion_start(clock_now(), viewer->client->identity.client % PING_PHASES / (double)PING_PHASES);
    viewer->needs_hello = viewer->client->awaits_hello = true;
    array_push(&group->list, viewer);
    if (role == ROLE_VIEW) {
        viewer_await_key(viewer);
        return viewer;
    }
    viewer->state = VIEWER_LOGGING_IN;
    viewer->channel = viewer_best_channel(viewer);
    viewer->credentials = heap_new(Credentials, 1);
    *viewer->credentials = *credentials;
    client_log_in(viewer->client, credentials, joining_of(role, credentials));
    return viewer;
}

void viewer_destroy(Viewer *viewer)
{
    ViewerGroup *group = viewer->group;
    assert(group->list.items[viewer->index] == viewer);
    Viewer *last = group->list.items[--group->list.count];
    last->index = viewer->index;
    group->list.items[last->index] = last;
    assert(viewer->client->usage->unsent_hellos >= viewer->unsent_hello_size);
    viewer->client->usage->unsent_hellos -= viewer->unsent_hello_size;
    client_leave(viewer->client);
    outbox_free(&viewer->outbox);
    array_each (Packet *, message, &viewer->early_messages)
        packet_release(*message);
    array_free(&viewer->early_messages);
    free(viewer->credentials);
    free(viewer);
}

void viewer_receive(Viewer *viewer, const void *bytes, size_t size, Encoding encoding, bool last_piece)
{
    if (!viewer->client->incoming)
        client_begin(viewer->client, REQUEST_OPERATION, encoding);
    client_feed(viewer->client, bytes, size);
    // A pong may be queued behind a long message, so any piece of one shows that the client is alive.
    if (!last_piece) {
        viewer->congestion.progress_at = clock_now();
        return;
    }
    client_submit(viewer->client);
    update_reading(viewer);
}

void viewer_pong(Viewer *viewer)
{
    double now = clock_now();
    congestion_note_pong(&viewer->congestion, now);
    resume_if_drained(viewer);
    if (viewer->state == VIEWER_DRAINING)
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

static bool is_stalled(const Viewer *viewer, double now)
{
    const CongestionEstimator *congestion = &viewer->congestion;
    bool awaited = viewer->outbox.blocked || congestion->pinged_at > 0;
    return awaited && now > fmax(congestion->progress_at, congestion->pinged_at) +
                                viewer->group->clients->services->settings.options->stall_timeout;
}

void viewer_flush(Viewer *viewer, double now)
{
    flush(viewer, now);
    resume_if_drained(viewer);
    if (is_stalled(viewer, now))
        viewer_close(viewer, CLOSE_POLICY, "it stopped reading");
}
