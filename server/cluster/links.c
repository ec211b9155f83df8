#include "server/cluster/links.h"

#include <math.h>

#include "server/base/clock.h"
#include "server/cluster/messages.h"
#include "server/rooms/matchmaking.h"

// Seconds for which a new subscription is served before its relay has wished for it.
static const double SUBSCRIPTION_GRACE = 1;

// Each relay numbers its own connections, so the keys of their perspectives get the link's slot above this bit.
enum { SLOT_SHIFT = 34, SLOT_COUNT = 1 << 28 };

// A relay's connection, as a client here.
typedef struct {
    Link *link;
    uint32_t connection;
    Client *client;
} Proxy;

struct Link {
    LinkSet *set;
    ServerId server;
    uint64_t id;
    uint32_t slot;
    Client *presence; // keeps the room open and running
    ARRAY(Proxy *) proxies;
    HashTable proxy_indices; // by connection

    OutputBatch wishes, newer; // those of the present work item; and any that came since it began
    uint64_t serial, newer_serial;
    IndexArray indices;    // of the wishes' perspectives in the present batch
    bool is_ordered;       // they are in it
    uint32_t subscription; // the latest new one,
    double subscribed_at;  // and when it was made
};

static void send_to_relay(const Link *link, Writer *out)
{
    write_end(out);
    bus_send(link->set->bus, link->server, out);
}

static void tell_ended(Bus *bus, ServerId server, const char *world, uint64_t link, bool is_clean)
{
    Writer out;
    message_begin(&out, MESSAGE_ENDED, world, link);
    write_number(&out, "is_clean", is_clean);
    write_end(&out);
    bus_send(bus, server, &out);
}

// ---- Requests

static void begin_reply(const Link *link, uint32_t connection, const carom_error *error, const Buffer *reply,
                        Writer *out)
{
    message_begin(out, MESSAGE_REPLY, link->set->room->name, link->id);
    write_number(out, "connection", connection);
    write_refusal(out, error);
    if (reply->count)
        write_bytes(write_key(out, "reply"), reply->items, reply->count);
}

// Once the world is lost, a change that the store has rejected may yet be in it. The link's end will say so.
static void send_reply(void *context, Request *request)
{
    const Proxy *proxy = context;
    Link *link = proxy->link;
    client_set_unsent_size(proxy->client, 0);
    if (world_log_is_lost(link->set->log))
        return;
    Writer out;
    begin_reply(link, proxy->connection, &request->error, &request->reply, &out);
    write_number(&out, "created", request->created);
    write_number(&out, "player", request->login ? request->login->client : 0);
    if (request->change.subscribes && !request->error.code) {
        write_number(&out, "subscribes", true);
        write_number(&out, "subscription", request->change.subscription);
        link->subscription = request->change.subscription;
        link->subscribed_at = clock_now();
    }
    write_number(&out, "views", request->change.views && !request->error.code);
    write_view(&out, &request->change.view);
    send_to_relay(link, &out);
}

static void ignore_reply(void *context, Request *request)
{
    (void)context, (void)request;
}

static uint32_t index_of_proxy(const Link *link, uint32_t connection)
{
    uint32_t probes = 0;
    return hash_table_next(&link->proxy_indices, connection, &probes);
}

static Encoding encoding_at(const Value *message, const char *key)
{
    return number_at(message, key) ? ENCODING_JSON : ENCODING_MESSAGEPACK;
}

static Client *client_for(Link *link, uint32_t connection, const Value *message)
{
    HashEntry entry = hash_table_put(&link->proxy_indices, connection, link->proxies.count);
    if (!entry.added)
        return link->proxies.items[entry.value]->client;
    Proxy *proxy = heap_new(Proxy, 1);
    uint64_t role = number_at(message, "role");
    *proxy =
        (Proxy){link, connection,
                client_join(&link->set->room->clients, role <= ROLE_ADMIN ? (Role)role : ROLE_VIEW,
                            number_at(message, "address"), encoding_at(message, "reply_encoding"), send_reply, proxy)};
    array_push(&link->proxies, proxy);
    return proxy->client;
}

static void remove_proxy(Link *link, uint32_t index)
{
    Proxy *proxy = link->proxies.items[index], *last = array_pop(&link->proxies);
    hash_table_remove(&link->proxy_indices, proxy->connection, index);
    if (last != proxy) {
        hash_table_remove(&link->proxy_indices, last->connection, link->proxies.count);
        hash_table_add(&link->proxy_indices, last->connection, index);
        link->proxies.items[index] = last;
    }
    client_leave(proxy->client);
    free(proxy);
}

static void find_seat(Link *link, uint32_t connection, const Value *message)
{
    Arena arena = {0};
    carom_error error = {0};
    EncodedValue input = bytes_at(message, "input");
    const Value *order = value_parse(&arena, input.bytes, input.size, ENCODING_MESSAGEPACK, &error);
    Identity identity = read_identity(order);
    SeatRequest request = {&identity, value_text(value_get(order, "party")), text_at(order, "resume"),
                           number_at(message, "address")};
    Writer reply = {.format = ENCODING_JSON}, out;
    if (!order || !matchmaking_give_seat(link->set->host, link->set->room, &request, &reply.bytes, &error))
        write_bare_error(&reply, &error);
    link->set->changed(link->set->context);
    begin_reply(link, connection, &error, &reply.bytes, &out);
    send_to_relay(link, &out);
    array_free(&reply.bytes);
    arena_free(&arena);
}

static void log_in(Client *client, const Value *message)
{
    Credentials credentials = {.ticket = {read_identity(message), .stay = (uint32_t)number_at(message, "stay")}};
    if (!client->login && !client->unanswered_count && credentials_name_player(&credentials))
        client_log_in(client, &credentials, (Joining)number_at(message, "joining"));
}

static void take_request(Link *link, const Value *message)
{
    uint32_t connection = (uint32_t)number_at(message, "connection");
    uint64_t kind = number_at(message, "kind");
    room_linger(link->set->room);
    if (kind == REQUEST_SEAT) {
        find_seat(link, connection, message);
    } else if (kind == REQUEST_LOGIN) {
        log_in(client_for(link, connection, message), message);
    } else if (kind < REQUEST_LOGIN) {
        Client *client = client_for(link, connection, message);
        EncodedValue input = bytes_at(message, "input");
        Request *request = client_begin(client, (RequestKind)kind, encoding_at(message, "input_encoding"));
        read_refusal(message, &request->error);
        request->tree = (TreeQuery){(carom_id)number_at(message, "body"), (carom_tree_type)number_at(message, "tree"),
                                    (unsigned)number_at(message, "depth")};
        request->only_creates = number_at(message, "only_creates");
        request->from_start = number_at(message, "from_start");
        request->input_dropped = number_at(message, "input_dropped");
        client_feed(client, input.bytes, input.size);
        client_submit(client);
    } else if (index_of_proxy(link, connection) != NONE) {
        remove_proxy(link, index_of_proxy(link, connection));
    }
}

// ---- Packets

static void take_newer_wishes(Link *link)
{
    if (link->newer_serial == link->serial)
        return;
    OutputBatch older = link->wishes;
    link->wishes = link->newer;
    link->newer = older;
    link->serial = link->newer_serial;
}

static void merge_wishes(PerspectiveOutput *part, const PerspectiveOutput *wished, bool welcomes, OutputBatch *batch)
{
    part->channels |= wished->channels;
    part->keys_wanted |= welcomes ? wished->keys_wanted : 0;
    for (size_t i = 0; i < ENCODING_COUNT; i++) {
        const EncodedOutput *from = &wished->encodings[i];
        EncodedOutput *to = &part->encodings[i];
        to->wanted |= from->wanted;
        to->hello_wanted |= welcomes && from->hello_wanted;
        to->subscriptions |= from->subscriptions;
        array_each (const EventPacket, entry, &from->events)
            encoded_output_subscribe(to, entry->subscription);
        batch->encodings[i] |= from->wanted;
        batch->subscriptions |= from->subscriptions;
    }
}

double links_order(LinkSet *links, OutputBatch *batch, double welcome_at, double now)
{
    double retry_at = INFINITY;
    array_each (Link *, each, &links->all) {
        Link *link = *each;
        take_newer_wishes(link);
        link->is_ordered = true;
        link->indices.count = 0;
        batch->viewers += link->wishes.viewers;
        array_each (PerspectiveOutput, wished, &link->wishes.perspectives) {
            for (size_t i = 0; i < ENCODING_COUNT && now < link->subscribed_at + SUBSCRIPTION_GRACE; i++)
                encoded_output_subscribe(&wished->encodings[i], wished->encodings[i].wanted ? link->subscription : 0);
            bool is_own = wished->key >= PERSPECTIVE_OF_CONNECTION;
            PerspectiveKey key = wished->key | (is_own ? (uint64_t)link->slot << SLOT_SHIFT : 0);
            uint32_t index = output_batch_include(batch, key, wished->actor, wished->view);
            merge_wishes(&batch->perspectives.items[index], wished, now >= welcome_at, batch);
            array_push(&link->indices, index);
            retry_at = wished->keys_wanted && now < welcome_at ? welcome_at : retry_at;
        }
    }
    links->room->relayed_viewers = batch->viewers;
    return retry_at;
}

// Returns whether any are still wanted.
static bool strike_off_keys(Link *link, const OutputBatch *batch)
{
    bool is_waiting = false;
    for (size_t i = 0; i < link->wishes.perspectives.count; i++) {
        PerspectiveOutput *wished = &link->wishes.perspectives.items[i];
        if (!batch->resync && batch->perspectives.items[link->indices.items[i]].keys_wanted) {
            wished->keys_wanted = 0;
            wished->encodings[ENCODING_MESSAGEPACK].hello_wanted = wished->encodings[ENCODING_JSON].hello_wanted =
                false;
        }
        is_waiting |= wished->keys_wanted != 0;
    }
    return is_waiting;
}

void links_deliver(LinkSet *links, const OutputBatch *batch)
{
    Room *room = links->room;
    bool has_ended = !room_has_world(room) || room->open_error.code;
    array_each (Link *, each, &links->all) {
        Link *link = *each;
        if (!link->is_ordered || !link->wishes.viewers)
            continue;
        link->is_ordered = false;
        Writer out;
        message_begin(&out, MESSAGE_BATCH, room->name, link->id);
        write_number(&out, "serial", link->serial);
        write_number(&out, "has_secrets", room->viewers.has_secrets);
        write_number(&out, "has_ended", has_ended);
        write_real(write_key(&out, "rate"), room->loaded ? room->viewers.world_rate : 0);
        if (write_packets(&out, batch, &link->wishes, link->indices.items) || has_ended)
            send_to_relay(link, &out);
        else
            array_free(&out.bytes);
        room->clients.wants_work_item |= strike_off_keys(link, batch) && batch->resync;
    }
}

// ---- Links

static void open_link(LinkSet *links, ServerId server, uint64_t id)
{
    Link *link = heap_new(Link, 1);
    links->last_slot = links->last_slot % (SLOT_COUNT - 1) + 1;
    *link = (Link){links, server, id, links->last_slot,
                   .presence = client_join(&links->room->clients, ROLE_VIEW, 0, ENCODING_JSON, ignore_reply, NULL)};
    array_push(&links->all, link);
}

static bool link_is_idle(const Link *link)
{
    array_each (Proxy *, proxy, &link->proxies)
        if ((*proxy)->client->unanswered_count)
            return false;
    return true;
}

bool links_are_idle(const LinkSet *links)
{
    array_each (Link *, link, &links->all)
        if (!link_is_idle(*link))
            return false;
    return true;
}

static void close_link(LinkSet *links, size_t index)
{
    Link *link = links->all.items[index];
    array_erase(&links->all, index, 1);
    while (link->proxies.count)
        remove_proxy(link, link->proxies.count - 1);
    client_leave(link->presence);
    links->room->clients.wants_work_item = true;
    array_free(&link->proxies);
    hash_table_free(&link->proxy_indices);
    output_batch_free(&link->wishes);
    output_batch_free(&link->newer);
    array_free(&link->indices);
    free(link);
}

void links_end(LinkSet *links, ServerId server)
{
    for (size_t i = links->all.count; i-- > 0;) {
        const Link *link = links->all.items[i];
        if (server && link->server != server)
            continue;
        bool is_clean = !server && link_is_idle(link) && !world_log_is_lost(links->log);
        tell_ended(links->bus, link->server, links->room->name, link->id, is_clean);
        close_link(links, i);
    }
}

void links_receive(LinkSet *links, Bus *bus, ServerId sender, const Value *message)
{
    uint64_t type = number_at(message, "type"), id = number_at(message, "link");
    size_t index = 0;
    while (links && index < links->all.count &&
           (links->all.items[index]->server != sender || links->all.items[index]->id != id))
        index++;
    Link *link = links && index < links->all.count ? links->all.items[index] : NULL;
    if (type == MESSAGE_OPEN && links && !links->is_draining && !link) {
        open_link(links, sender, id);
    } else if (!link) {
        // A relay heeds only the first end of a link. That of a link which was open has gone before this one.
        if (type != MESSAGE_CLOSE)
            tell_ended(bus, sender, text_at(message, "world"), id, type == MESSAGE_OPEN);
    } else if (type == MESSAGE_CLOSE) {
        close_link(links, index);
    } else if (type == MESSAGE_WISHES) {
        output_batch_clear(&link->newer);
        read_wishes(message, &link->newer);
        link->newer_serial = number_at(message, "serial");
        links->room->clients.wants_work_item = true;
        room_wake(links->room);
    } else if (!links->is_draining) {
        take_request(link, message);
    }
}
