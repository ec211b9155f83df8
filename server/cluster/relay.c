#include "server/cluster/relay.h"

#include <math.h>

#include "server/base/clock.h"
#include "server/cluster/messages.h"
#include "server/rooms/intake.h"

// Seconds for which requests wait for a world to have an owner, and between looks for one.
static const double MAX_ORPHAN_WAIT = 8, RETRY_PERIOD = 0.02;

typedef struct {
    Room *room;
    RelayContext *context;
    ServerId owner; // 0 while it has no link
    uint64_t link;
    double unlinked_at;
    double orphaned_at; // since when no owner has answered; infinite while one does
    Buffer wishes;      // as last sent; empty if they must be sent again
    uint64_t serial;    // of those
} Relay;

#define each_pending(request, client)                                                                                  \
    for (Request *request = (client)->pending.first, *request##_last = (client)->pending.last; request;                \
         request = request == request##_last ? NULL : request->next)

static void send_to_owner(const Relay *relay, Writer *out)
{
    write_end(out);
    bus_send(relay->context->bus, relay->owner, out);
}

// ---- Requests

static void answer_those_done(Room *room)
{
    intake_collect(&room->clients, clock_now());
    client_group_send_replies(&room->clients, true);
}

static void refuse(Request *request, carom_status code, const char *message)
{
    if (request->size <= MAX_INLINE_INPUT_SIZE) // for its `seq`
        request_read(request);
    fail(&request->error, code, "", "%s", message);
    request->state = REQUEST_READY;
    request_finish(request);
}

// Every other error means that nothing changed, so this one has a code of its own.
static void answer_in_doubt(Request *request)
{
    refuse(request, CAROM_ERROR_UNAVAILABLE,
           "the world's server was lost before it answered, so this may or may not have been done");
    Arena arena = {0};
    Value *reply =
        value_parse(&arena, request->reply.items, request->reply.count, request->reply_encoding, &(carom_error){0});
    *value_get(reply, "code") = (Value){VALUE_STRING, sizeof "in_doubt" - 1, .text = "in_doubt"};
    Writer out = {.format = request->reply_encoding};
    write_value(&out, reply);
    arena_free(&arena);
    array_free(&request->reply);
    request->reply = out.bytes;
}

static bool is_safe_to_repeat(const Request *request)
{
    if (request->error.code || request->kind != REQUEST_OPERATION)
        return request->error.code || !request_may_change_world(request);
    if (request->size > MAX_INLINE_INPUT_SIZE)
        return false;
    Operation *operation = operation_read(request->input.count ? request->input.items : (const void *)"",
                                          request->input.count, request->input_encoding, request->sender);
    bool only_reads = operation_role(operation) == ROLE_VIEW;
    operation_destroy(operation);
    return only_reads;
}

static void forward(const Relay *relay, const Client *client, Request *request)
{
    Writer out;
    message_begin(&out, MESSAGE_REQUEST, relay->room->name, relay->link);
    write_number(&out, "connection", client->identity.client);
    write_number(&out, "role", client->identity.role);
    write_number(&out, "address", client->address);
    write_number(&out, "reply_encoding", client->reply_encoding);
    write_number(&out, "kind", request->kind);
    write_number(&out, "input_encoding", request->input_encoding);
    write_bytes(write_key(&out, "input"), request->input.count ? request->input.items : (const void *)"",
                request->input.count);
    write_number(&out, "input_dropped", request->input_dropped);
    write_number(&out, "only_creates", request->only_creates);
    write_number(&out, "from_start", request->from_start);
    write_refusal(&out, &request->error);
    if (request->kind == REQUEST_LOGIN) {
        write_identity(&out, &client->login->identity);
        write_number(&out, "joining", client->login->joining);
        write_number(&out, "stay", client->login->stay);
    }
    write_number(&out, "body", request->tree.body);
    write_number(&out, "tree", request->tree.kind);
    write_number(&out, "depth", request->tree.depth);
    send_to_owner(relay, &out);
    request->is_forwarded = true;
}

// A client leaves the owner only once all its requests are answered, as the owner answers none after that.
static void forward_requests(const Relay *relay, Client *client)
{
    each_pending (request, client) {
        if (request->is_forwarded || request->state == REQUEST_DONE)
            continue;
        bool is_leave = request->kind == REQUEST_LEAVE;
        if (is_leave ? request != client->pending.first
                     : client->unsent_size > MAX_UNSENT_REPLY_SIZE ||
                           (client->awaits_hello && client->answer && request->kind != REQUEST_LOGIN))
            return;
        if (relay->owner)
            forward(relay, client, request);
        if (is_leave)
            request->state = REQUEST_DONE;
    }
}

// With no owner, nothing was done of what is pending. A viewer's login goes on waiting, so that it stays connected.
static void refuse_pending(const Relay *relay, carom_status code, const char *message)
{
    array_each (Client *, client, &relay->room->clients.waiting) {
        each_pending (request, *client) {
            bool waits = request->kind == REQUEST_LOGIN && (*client)->awaits_hello && (*client)->answer &&
                         code != CAROM_ERROR_NOT_FOUND;
            if (request->kind == REQUEST_LEAVE)
                request->state = REQUEST_DONE;
            else if (request->state != REQUEST_DONE && !waits)
                refuse(request, code, message);
        }
    }
}

static void take_reply(const Relay *relay, const Value *message)
{
    uint64_t connection = number_at(message, "connection");
    array_each (Client *, client, &relay->room->clients.waiting) {
        if ((*client)->identity.client != connection)
            continue;
        each_pending (request, *client) {
            if (!request->is_forwarded || request->state == REQUEST_DONE)
                continue;
            EncodedValue reply = bytes_at(message, "reply");
            buffer_append(&request->reply, reply.bytes, reply.size);
            read_refusal(message, &request->error);
            request->created = number_at(message, "created");
            request->change =
                (ConnectionChange){number_at(message, "subscribes"), (uint32_t)number_at(message, "subscription"),
                                   .views = number_at(message, "views"), .view = read_view_at(message)};
            if (request->kind == REQUEST_LOGIN)
                request->login->client = (uint32_t)number_at(message, "player");
            request->state = REQUEST_DONE;
            return;
        }
    }
}

// ---- The link

static void unlink_owner(Relay *relay, bool is_clean)
{
    Room *room = relay->room;
    Writer out;
    message_begin(&out, MESSAGE_CLOSE, room->name, relay->link);
    send_to_owner(relay, &out);
    relay->owner = 0;
    relay->unlinked_at = clock_now();
    relay->orphaned_at = fmin(relay->orphaned_at, relay->unlinked_at);
    relay->wishes.count = 0;
    array_each (Client *, client, &room->clients.waiting) {
        each_pending (request, *client) {
            if (request->is_forwarded && request->state != REQUEST_DONE && !is_clean && !is_safe_to_repeat(request))
                answer_in_doubt(request);
            request->is_forwarded = false;
        }
    }
    answer_those_done(room);
    client_group_log_in_again(&room->clients);
    fanout_restart(&room->viewers);
    room_wake(room);
}

static bool wants_to_create(const Room *room)
{
    array_each (Client *, client, &room->clients.waiting) {
        each_pending (request, *client)
            if (request->kind == REQUEST_REPLACE && request->state != REQUEST_DONE)
                return true;
    }
    return false;
}

static void link_owner(Relay *relay, ServerId owner, bool creates)
{
    relay->owner = owner;
    relay->link = ++relay->context->last_link;
    Writer out;
    message_begin(&out, MESSAGE_OPEN, relay->room->name, relay->link);
    write_number(&out, "creates", creates);
    send_to_owner(relay, &out);
}

// An owner that only stops announcing the world ends its links itself, once it has answered all that it took.
static void follow_directory(Relay *relay, double now)
{
    Room *room = relay->room;
    const Bus *bus = relay->context->bus;
    const DirectoryEntry *entry = directory_find(relay->context->directory, room->name);
    bool exists = entry && !entry->is_deleted, is_cut_off = bus_is_cut_off(bus);
    ServerId owner = exists ? directory_owner(entry, bus) : 0, self = bus_self(bus)->id;
    if (relay->owner && ((owner && owner != relay->owner) || (is_cut_off && relay->owner != self) ||
                         (room->services->stopping && room->clients.waiting.count == 0)))
        unlink_owner(relay, false);
    if (relay->owner || room->clients.all.count == 0)
        return;
    bool creates = !exists && wants_to_create(room);
    const Peer *placed = creates ? directory_place(relay->context->directory, bus, room->name, NULL) : NULL;
    owner = placed ? placed->id : owner;
    if (room->services->stopping) {
        refuse_pending(relay, CAROM_ERROR_UNAVAILABLE, "the server is stopping");
    } else if (!exists && !creates) {
        refuse_pending(relay, CAROM_ERROR_NOT_FOUND, "there is no such world");
        fanout_close(&room->viewers, CLOSE_WORLD_ENDED, "the world has ended");
    } else if (now > relay->orphaned_at + MAX_ORPHAN_WAIT) {
        refuse_pending(relay, CAROM_ERROR_UNAVAILABLE, "no server can take the world just now; try again");
        relay->orphaned_at = now;
    } else if (owner && (owner == self || !is_cut_off) && now >= relay->unlinked_at + RETRY_PERIOD) {
        link_owner(relay, owner, creates);
    } else if (is_cut_off) {
        refuse_pending(relay, CAROM_ERROR_UNAVAILABLE, "this server cannot reach NATS; try again");
    }
}

// ---- Packets

// A key frame is of use only if the viewer's delta stream has gone on since, so it must be for wishes that had the
// viewer.
static double send_wishes(Relay *relay, double now)
{
    Room *room = relay->room;
    OutputBatch *batch = &room->work.batch;
    double retry_at = fanout_order(&room->viewers, batch, 0, now);
    room->clients.wants_work_item = false;
    Writer out;
    message_begin(&out, MESSAGE_WISHES, room->name, relay->link);
    write_wishes(&out, batch);
    output_batch_clear(batch);
    if (out.bytes.count == relay->wishes.count && memcmp(out.bytes.items, relay->wishes.items, out.bytes.count) == 0) {
        array_free(&out.bytes);
    } else {
        relay->wishes.count = 0;
        buffer_append(&relay->wishes, out.bytes.items, out.bytes.count);
        write_number(&out, "serial", ++relay->serial);
        send_to_owner(relay, &out);
    }
    array_each (Viewer *, viewer, &room->viewers.list)
        if ((*viewer)->ordered_in == NOT_ORDERED)
            (*viewer)->ordered_in = relay->serial;
    return retry_at;
}

static void take_batch(Relay *relay, const Value *message)
{
    Room *room = relay->room;
    OutputBatch *batch = &room->work.batch;
    double now = clock_now(), rate = real_at(message, "rate");
    read_packets(message, batch);
    batch->serial = number_at(message, "serial");
    room->viewers.world_rate = rate > 0 ? rate : INFINITY;
    room->viewers.has_secrets = number_at(message, "has_secrets");
    array_each (Viewer *, viewer, &room->viewers.list) {
        uint32_t probes = 0;
        (*viewer)->output_index = hash_table_next(&batch->perspective_indices, (*viewer)->perspective, &probes);
    }
    array_each (const PerspectiveOutput, part, &batch->perspectives) {
        if (!part->keys_wanted)
            continue;
        relay->wishes.count = 0; // the owner takes them as met, but a viewer may still lack its key frame
        room->clients.wants_work_item = true;
    }
    fanout_deliver(&room->viewers, batch, now);
    output_batch_clear(batch);
    fanout_flush(&room->viewers, now);
    if (number_at(message, "has_ended"))
        fanout_close(&room->viewers, CLOSE_WORLD_ENDED, "the world has ended");
    if (room->clients.wants_work_item)
        room_wake(room);
}

// ---- The room

static void schedule(void *context)
{
    Relay *relay = context;
    Room *room = relay->room;
    double now = clock_now();
    follow_directory(relay, now);
    array_each (Client *, client, &room->clients.waiting)
        forward_requests(relay, *client);
    answer_those_done(room);
    if (room->clients.all.count > 0) {
        double next_at = relay->owner ? send_wishes(relay, now) : now + RETRY_PERIOD;
        if (next_at < INFINITY)
            alarm_set(&room->alarm, next_at, now);
        return;
    }
    if (relay->owner)
        unlink_owner(relay, true);
    array_free(&relay->wishes);
    free(relay);
    room_close(room);
}

void relay_start(Room *room, RelayContext *context)
{
    Relay *relay = heap_new(Relay, 1);
    *relay = (Relay){room, context, .orphaned_at = clock_now()};
    room->relay = (RoomRelay){schedule, relay};
}

void relay_break(Room *room, ServerId server)
{
    Relay *relay = room->relay.context;
    if (relay->owner == server)
        unlink_owner(relay, false);
}

void relay_receive(Room *room, ServerId sender, const Value *message)
{
    Relay *relay = room->relay.context;
    uint64_t type = number_at(message, "type");
    if (sender != relay->owner || number_at(message, "link") != relay->link)
        return;
    if (type != MESSAGE_ENDED)
        relay->orphaned_at = INFINITY;
    if (type == MESSAGE_BATCH) {
        take_batch(relay, message);
    } else if (type == MESSAGE_REPLY) {
        take_reply(relay, message);
        answer_those_done(room);
        room_wake(room);
    } else {
        unlink_owner(relay, number_at(message, "is_clean"));
    }
}
