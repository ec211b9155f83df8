#include "server/cluster/messages.h"

#include <stdio.h>

#define ALL_CHANNELS ((UINT64_C(1) << CHANNEL_COUNT) - 1)

#define each_item(item, map, key)                                                                                      \
    for (const Value *item##_list = value_get(map, key), *item = first_item(item##_list);                              \
         item && item < item##_list->items + item##_list->count; item++)

static const Value *first_item(const Value *list)
{
    return list && list->type == VALUE_ARRAY && list->count ? list->items : NULL;
}

// ---- Fields

void write_number(Writer *out, const char *key, uint64_t number)
{
    if (number)
        write_integer(write_key(out, key), (int64_t)number);
}

void message_begin(Writer *out, MessageType type, const char *world, uint64_t link)
{
    *out = (Writer){.format = ENCODING_MESSAGEPACK};
    write_map(out);
    write_number(out, "type", type);
    write_string(write_key(out, "world"), world);
    write_number(out, "link", link);
}

uint64_t number_at(const Value *map, const char *key)
{
    const Value *value = value_get(map, key);
    return value && value->type == VALUE_INTEGER ? (uint64_t)value->integer : 0;
}

double real_at(const Value *map, const char *key)
{
    const Value *value = value_get(map, key);
    return value && value_is_number(value) ? value_number(value) : 0;
}

const char *text_at(const Value *map, const char *key)
{
    const char *text = value_text(value_get(map, key));
    return text ? text : "";
}

EncodedValue bytes_at(const Value *map, const char *key)
{
    const Value *value = value_get(map, key);
    return value && value->type == VALUE_BYTES ? (EncodedValue){value->text, value->count} : (EncodedValue){"", 0};
}

void write_refusal(Writer *out, const carom_error *error)
{
    if (!error->code)
        return;
    write_number(out, "code", error->code);
    write_string(write_key(out, "path"), error->path);
    write_string(write_key(out, "message"), error->message);
}

void read_refusal(const Value *map, carom_error *error)
{
    uint64_t code = number_at(map, "code");
    if (code)
        fail(error, code < ERROR_CODE_COUNT ? (carom_status)code : CAROM_ERROR_UNAVAILABLE, text_at(map, "path"), "%s",
             text_at(map, "message"));
}

void write_identity(Writer *out, const Identity *identity)
{
    write_string(write_key(out, "name"), identity->name);
    write_string(write_key(out, "team"), identity->team);
}

Identity read_identity(const Value *map)
{
    Identity identity;
    (void)snprintf(identity.name, sizeof identity.name, "%s", text_at(map, "name"));
    (void)snprintf(identity.team, sizeof identity.team, "%s", text_at(map, "team"));
    return identity;
}

void write_view(Writer *out, const View *view)
{
    if (view->radius == 0)
        return;
    write_real(write_key(out, "radius"), view->radius);
    write_number(out, "follow", view->follow);
    if (!view->has_position)
        return;
    write_real(write_key(out, "x"), view->position.x);
    write_real(write_key(out, "y"), view->position.y);
    write_real(write_key(out, "z"), view->position.z);
}

View read_view_at(const Value *map)
{
    return (View){real_at(map, "radius"),
                  (carom_id)number_at(map, "follow"),
                  value_get(map, "x"),
                  {real_at(map, "x"), real_at(map, "y"), real_at(map, "z")}};
}

// ---- Wishes

static const char *const encoding_keys[ENCODING_COUNT] = {"messagepack", "json"};
static const char *const feed_keys[FEED_COUNT] = {"stats", "pointers", "contact_points"};

static void write_encoding_wishes(Writer *out, const EncodedOutput *output)
{
    write_map(out);
    write_number(out, "hello", output->hello_wanted);
    write_number(out, "feeds", output->subscriptions & ~(uint32_t)(FEED_STATS - 1));
    write_array(write_key(out, "events"));
    array_each (const EventPacket, entry, &output->events)
        write_integer(out, entry->subscription);
    write_end(out);
    write_end(out);
}

void write_wishes(Writer *out, const OutputBatch *wishes)
{
    write_number(out, "viewers", wishes->viewers);
    write_array(write_key(out, "perspectives"));
    array_each (const PerspectiveOutput, part, &wishes->perspectives) {
        write_map(out);
        write_number(out, "key", part->key);
        write_number(out, "client", part->actor.client);
        write_number(out, "admin", part->actor.role == ROLE_ADMIN);
        write_view(out, &part->view);
        write_number(out, "channels", part->channels);
        write_number(out, "keys", part->keys_wanted);
        for (size_t i = 0; i < ENCODING_COUNT; i++)
            if (part->encodings[i].wanted)
                write_encoding_wishes(write_key(out, encoding_keys[i]), &part->encodings[i]);
        write_end(out);
    }
    write_end(out);
}

static PerspectiveOutput *include_part(OutputBatch *batch, const Value *map)
{
    Actor actor = {(uint32_t)number_at(map, "client"), number_at(map, "admin") ? ROLE_ADMIN : ROLE_VIEW};
    uint32_t index = output_batch_include(batch, number_at(map, "key"), actor, read_view_at(map));
    return &batch->perspectives.items[index];
}

void read_wishes(const Value *map, OutputBatch *wishes)
{
    wishes->viewers = number_at(map, "viewers");
    each_item (item, map, "perspectives") {
        PerspectiveOutput *part = include_part(wishes, item);
        part->channels = number_at(item, "channels") & ALL_CHANNELS;
        part->keys_wanted = number_at(item, "keys") & part->channels;
        for (size_t i = 0; i < ENCODING_COUNT; i++) {
            const Value *wanted = value_get(item, encoding_keys[i]);
            EncodedOutput *output = &part->encodings[i];
            output->wanted = wanted;
            output->hello_wanted = number_at(wanted, "hello");
            encoded_output_subscribe(output, (uint32_t)number_at(wanted, "feeds"));
            each_item (events, wanted, "events")
                encoded_output_subscribe(output, events->type == VALUE_INTEGER ? (uint32_t)events->integer : 0);
        }
    }
}

// ---- Packets. Each function that writes returns whether it wrote any.

static bool write_packet(Writer *out, const char *key, const Packet *packet)
{
    if (packet)
        write_bytes(write_key(out, key), packet->bytes.items, packet->bytes.count);
    return packet;
}

static void read_packet(const Value *map, const char *key, Packet **packet)
{
    EncodedValue bytes = bytes_at(map, key);
    if (bytes.size && !*packet)
        *packet = packet_of_frames(bytes.bytes, bytes.size);
}

static bool write_encoding_packets(Writer *out, const EncodedOutput *made, const EncodedOutput *wished)
{
    write_map(out);
    bool any = write_packet(out, "notices", made->notices);
    any |= wished->hello_wanted && write_packet(out, "hello", made->hello);
    for (unsigned feed = 0; feed < FEED_COUNT; feed++)
        any |= wished->subscriptions & feed_bit(feed) && write_packet(out, feed_keys[feed], made->feeds[feed]);
    write_array(write_key(out, "events"));
    array_each (const EventPacket, entry, &wished->events) {
        const EventPacket *found = encoded_output_find_events(made, entry->subscription);
        if (!found || !found->packet)
            continue;
        write_map(out);
        write_number(out, "subscription", entry->subscription);
        any |= write_packet(out, "packet", found->packet);
        write_end(out);
    }
    write_end(out);
    write_end(out);
    return any;
}

static void read_encoding_packets(const Value *map, EncodedOutput *output)
{
    read_packet(map, "notices", &output->notices);
    read_packet(map, "hello", &output->hello);
    for (unsigned feed = 0; feed < FEED_COUNT; feed++)
        read_packet(map, feed_keys[feed], &output->feeds[feed]);
    each_item (item, map, "events") {
        EventPacket entry = {.subscription = (uint32_t)number_at(item, "subscription")};
        read_packet(item, "packet", &entry.packet);
        array_push(&output->events, entry);
    }
}

static bool write_part(Writer *out, const PerspectiveOutput *made, const PerspectiveOutput *wished)
{
    bool any = false;
    write_map(out);
    write_number(out, "key", wished->key);
    for (size_t i = 0; i < ENCODING_COUNT; i++)
        if (wished->encodings[i].wanted)
            any |= write_encoding_packets(write_key(out, encoding_keys[i]), &made->encodings[i], &wished->encodings[i]);
    write_array(write_key(out, "channels"));
    each_channel (i, wished->channels) {
        write_map(out);
        write_number(out, "index", i);
        any |= write_packet(out, "frame", made->frames[i]);
        any |= wished->keys_wanted & channel_bit(i) && write_packet(out, "key", made->keys[i]);
        write_end(out);
    }
    write_end(out);
    write_end(out);
    return any;
}

static void write_messages(Writer *out, const OutputBatch *batch)
{
    write_array(write_key(out, "messages"));
    array_each (const AddressedMessage, message, &batch->messages) {
        write_map(out);
        write_number(out, "audience", message->audience);
        write_ids(write_key(out, "players"), message->players.items, message->players.count);
        for (size_t i = 0; i < ENCODING_COUNT; i++)
            write_packet(out, encoding_keys[i], message->packets[i]);
        write_end(out);
    }
    write_end(out);
}

bool write_packets(Writer *out, const OutputBatch *batch, const OutputBatch *wishes, const uint32_t *indices)
{
    bool any = batch->resync || batch->messages.count || batch->kicked.count;
    write_number(out, "resync", batch->resync);
    write_array(write_key(out, "perspectives"));
    for (size_t i = 0; i < wishes->perspectives.count; i++)
        any |= write_part(out, &batch->perspectives.items[indices[i]], &wishes->perspectives.items[i]);
    write_end(out);
    write_messages(out, batch);
    write_ids(write_key(out, "kicked"), batch->kicked.items, batch->kicked.count);
    write_array(write_key(out, "players"));
    array_each (const Player, player, &batch->players.all) {
        write_map(out);
        write_number(out, "id", player->id);
        write_identity(out, &player->identity);
        write_end(out);
    }
    write_end(out);
    return any;
}

static void read_ids(const Value *map, const char *key, IdList *ids)
{
    each_item (id, map, key)
        array_push(ids, id->type == VALUE_INTEGER ? (carom_id)id->integer : 0);
}

void read_packets(const Value *map, OutputBatch *batch)
{
    batch->resync = number_at(map, "resync");
    each_item (item, map, "perspectives") {
        PerspectiveOutput *part = include_part(batch, item);
        for (size_t i = 0; i < ENCODING_COUNT; i++)
            read_encoding_packets(value_get(item, encoding_keys[i]), &part->encodings[i]);
        each_item (channel, item, "channels") {
            unsigned index = (unsigned)(number_at(channel, "index") % CHANNEL_COUNT);
            part->channels |= channel_bit(index);
            read_packet(channel, "frame", &part->frames[index]);
            read_packet(channel, "key", &part->keys[index]);
            part->keys_wanted |= part->keys[index] ? channel_bit(index) : 0;
        }
    }
    each_item (item, map, "messages") {
        uint64_t audience = number_at(item, "audience");
        AddressedMessage message = {.audience = audience < AUDIENCE_ADMINS ? (Audience)audience : AUDIENCE_ADMINS};
        read_ids(item, "players", &message.players);
        for (size_t i = 0; i < ENCODING_COUNT; i++)
            read_packet(item, encoding_keys[i], &message.packets[i]);
        array_push(&batch->messages, message);
    }
    read_ids(map, "kicked", &batch->kicked);
    each_item (item, map, "players") {
        Player player = {(uint32_t)number_at(item, "id"), .identity = read_identity(item)};
        if (player.id && player.identity.name[0] && !players_find_id(&batch->players, player.id) &&
            !players_find(&batch->players, player.identity.name))
            players_add(&batch->players, player);
    }
}
