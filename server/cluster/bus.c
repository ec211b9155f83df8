#include "server/cluster/bus.h"

#include <inttypes.h>
#include <stdio.h>

#include "server/base/clock.h"
#include "server/identity/secret.h"

// The number is that of the servers' protocol, so that those which would misread each other do not meet.
#define BUS_PREFIX "carom.bus.1."

// Beats of silence after which a server counts as dead, or this one as cut off; and after which it is forgotten.
enum { MISSED_BEATS = 2 * BEATS_PER_SECOND, FORGOTTEN_BEATS = 3600 * BEATS_PER_SECOND };

enum { FLUSH_TIMEOUT = 500 }; // ms

enum { FIRST_CHUNK = 1, LAST_CHUNK = 2, DRAINING = 4 };

// Starts each chunk. A beat is one alone, with the load as its number.
typedef struct {
    ServerId sender;
    uint64_t number; // of the chunks from the sender to the receiver
    uint64_t flags;
} Envelope;

static Peer *find_peer(const Bus *bus, ServerId id)
{
    array_each (Peer, peer, &bus->peers)
        if (peer->id == id)
            return peer;
    return NULL;
}

bool bus_is_alive(const Bus *bus, ServerId server)
{
    const Peer *peer = find_peer(bus, server);
    return peer && peer->is_alive;
}

bool bus_is_cut_off(const Bus *bus)
{
    return clock_now() > bus->echoed_at + (double)MISSED_BEATS / BEATS_PER_SECOND;
}

// Any thread may call it. It takes the bytes over.
static void arrive(Bus *bus, Arrival arrival)
{
    uv_mutex_lock(&bus->lock);
    array_push(&bus->arrivals, arrival);
    if (!bus->is_closed)
        uv_async_send(&bus->async);
    uv_mutex_unlock(&bus->lock);
}

static void on_nats_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *bus)
{
    (void)connection, (void)subscription;
    Arrival arrival = {.is_beat = strcmp(natsMsg_GetSubject(message), BUS_PREFIX "all") == 0};
    buffer_append(&arrival.bytes, natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
    natsMsg_Destroy(message);
    arrive(bus, arrival);
}

// ---- Sending

// What cannot go now is dropped, as it would be stale by the time that it came.
static void publish(const Bus *bus, const char *subject, const void *bytes, size_t size)
{
    if (nats_is_connected(bus->nats))
        natsConnection_Publish(bus->nats->connection, subject, bytes, (int)size);
}

static void name_inbox(ServerId server, char *subject, size_t size)
{
    (void)snprintf(subject, size, BUS_PREFIX "%016" PRIx64, server);
}

static void send_bytes(Bus *bus, Peer *peer, const Buffer *bytes)
{
    char subject[64];
    name_inbox(peer->id, subject, sizeof subject);
    size_t offset = 0, most = peer == bus_self(bus) ? SIZE_MAX : NATS_CHUNK_SIZE;
    do {
        size_t length = bytes->count - offset < most ? bytes->count - offset : most;
        Envelope envelope = {bus_self(bus)->id, ++peer->sent,
                             (offset ? 0 : FIRST_CHUNK) | (offset + length == bytes->count ? LAST_CHUNK : 0)};
        Arrival chunk = {0};
        buffer_append(&chunk.bytes, &envelope, sizeof envelope);
        if (length)
            buffer_append(&chunk.bytes, bytes->items + offset, length);
        if (peer == bus_self(bus)) {
            arrive(bus, chunk);
        } else {
            publish(bus, subject, chunk.bytes.items, chunk.bytes.count);
            array_free(&chunk.bytes);
        }
        offset += length;
    } while (offset < bytes->count);
}

void bus_send(Bus *bus, ServerId receiver, Writer *message)
{
    Peer *peer = find_peer(bus, receiver);
    if (peer)
        send_bytes(bus, peer, &message->bytes);
    array_free(&message->bytes);
}

void bus_send_to_all(Bus *bus, Writer *message)
{
    array_each (Peer, peer, &bus->peers)
        if (peer->is_alive)
            send_bytes(bus, peer, &message->bytes);
    array_free(&message->bytes);
}

void bus_beat(const Bus *bus)
{
    const Peer *self = bus_self(bus);
    Envelope beat = {self->id, self->load, self->is_draining ? DRAINING : 0};
    publish(bus, BUS_PREFIX "all", &beat, sizeof beat);
}

// An empty message shows its receiver whether the last ones were lost.
static void on_timer(uv_timer_t *timer)
{
    Bus *bus = timer->data;
    bus_beat(bus);
    bus_send_to_all(bus, &(Writer){0});
    bus->handlers->beat(bus->context);
}

// ---- Receiving

static void count_echo(Bus *bus)
{
    bus->echoes++;
    bus->echoed_at = clock_now();
    for (size_t i = bus->peers.count; i-- > 1;) {
        Peer *peer = &bus->peers.items[i];
        if (peer->is_alive && bus->echoes > peer->heard_at + MISSED_BEATS) {
            peer->is_alive = false;
            array_free(&peer->partial);
            bus->handlers->broken(bus->context, peer->id);
        } else if (bus->echoes > peer->heard_at + FORGOTTEN_BEATS) {
            array_erase(&bus->peers, i, 1);
        }
    }
}

static Peer *hear_from(Bus *bus, ServerId id)
{
    if (!find_peer(bus, id))
        array_push(&bus->peers, (Peer){.id = id});
    Peer *peer = find_peer(bus, id);
    peer->heard_at = bus->echoes;
    if (!peer->is_alive) {
        peer->is_alive = true;
        bus->handlers->joined(bus->context, id);
    }
    return peer;
}

static void take_chunk(Bus *bus, Peer *peer, Envelope envelope, const uint8_t *bytes, size_t size)
{
    bool follows = envelope.number == peer->received + 1;
    peer->received = envelope.number;
    if (!follows) {
        array_free(&peer->partial);
        bus->handlers->broken(bus->context, peer->id);
    }
    if (!(envelope.flags & FIRST_CHUNK) && !peer->partial.count)
        return;
    if (size)
        buffer_append(&peer->partial, bytes, size);
    if (!(envelope.flags & LAST_CHUNK) || !peer->partial.count)
        return;
    Arena arena = {0};
    Buffer whole = peer->partial;
    peer->partial = (Buffer){0};
    const Value *message = value_parse(&arena, whole.items, whole.count, ENCODING_MESSAGEPACK, &(carom_error){0});
    if (message)
        bus->handlers->message(bus->context, peer->id, message);
    else
        bus->handlers->broken(bus->context, peer->id);
    arena_free(&arena);
    array_free(&whole);
}

static void take_arrival(Bus *bus, const Arrival *arrival)
{
    Envelope envelope;
    if (arrival->bytes.count < sizeof envelope || bus->is_closed)
        return;
    memcpy(&envelope, arrival->bytes.items, sizeof envelope);
    Peer *peer = hear_from(bus, envelope.sender);
    if (!arrival->is_beat) {
        take_chunk(bus, peer, envelope, arrival->bytes.items + sizeof envelope, arrival->bytes.count - sizeof envelope);
    } else if (peer != bus_self(bus)) {
        peer->load = (uint32_t)envelope.number;
        peer->is_draining = envelope.flags & DRAINING;
    } else if (!(envelope.flags & DRAINING)) {
        count_echo(bus);
    }
}

static void on_arrivals(uv_async_t *async)
{
    Bus *bus = async->data;
    uv_mutex_lock(&bus->lock);
    ArrivalList arrivals = bus->arrivals;
    bus->arrivals = (ArrivalList){0};
    uv_mutex_unlock(&bus->lock);
    array_each (Arrival, arrival, &arrivals) {
        take_arrival(bus, arrival);
        array_free(&arrival->bytes);
    }
    array_free(&arrivals);
}

void bus_open(Bus *bus, uv_loop_t *loop, const Nats *nats, const BusHandlers *handlers, void *context)
{
    *bus = (Bus){nats, handlers, context, .echoed_at = clock_now()};
    ServerId id = 0;
    random_bytes(&id, sizeof id);
    array_push(&bus->peers, (Peer){id >> 1 | 1, .is_alive = true});
    if (uv_mutex_init(&bus->lock))
        heap_exhausted();
    uv_async_init(loop, &bus->async, on_arrivals);
    uv_timer_init(loop, &bus->timer);
    bus->async.data = bus->timer.data = bus;
    uv_timer_start(&bus->timer, on_timer, 0, 1000 / BEATS_PER_SECOND);

    char inbox[64];
    name_inbox(bus_self(bus)->id, inbox, sizeof inbox);
    const char *subjects[] = {inbox, BUS_PREFIX "all"};
    for (size_t i = 0; i < count_of(subjects); i++) {
        if (natsConnection_Subscribe(&bus->subscriptions[i], nats->connection, subjects[i], on_nats_message, bus))
            heap_exhausted();
        natsSubscription_SetPendingLimits(bus->subscriptions[i], -1, -1);
    }
}

void bus_close(Bus *bus)
{
    uv_mutex_lock(&bus->lock);
    bus->is_closed = true;
    uv_mutex_unlock(&bus->lock);
    if (nats_is_connected(bus->nats))
        natsConnection_FlushTimeout(bus->nats->connection, FLUSH_TIMEOUT);
    for (size_t i = 0; i < count_of(bus->subscriptions); i++)
        natsSubscription_Destroy(bus->subscriptions[i]);
    uv_close((uv_handle_t *)&bus->async, NULL);
    uv_close((uv_handle_t *)&bus->timer, NULL);
}

void bus_free(Bus *bus)
{
    array_each (Arrival, arrival, &bus->arrivals)
        array_free(&arrival->bytes);
    array_free(&bus->arrivals);
    array_each (Peer, peer, &bus->peers)
        array_free(&peer->partial);
    array_free(&bus->peers);
    uv_mutex_destroy(&bus->lock);
}
