#include "server/replication/broadcast.h"

#include <math.h>

#include "server/base/clock.h"

enum { PROTOCOL_VERSION = 1 };

void broadcast_clear(Broadcast *broadcast)
{
    delta_streams_clear(&broadcast->streams);
    feeds_clear(&broadcast->feeds);
}

static void end_with_terms(Writer *out, ViewerTerms terms)
{
    write_integer(write_key(out, "client"), terms.identity.client);
    write_string(write_key(out, "role"), role_names[terms.identity.role]);
    write_map(write_key(out, "limits"));
    write_integer(write_key(out, "message_size"), (int64_t)terms.message_size);
    write_integer(write_key(out, "operations_per_second"), (int64_t)terms.operation_rate);
    write_end(out);
    write_end(out);
}

// In both encodings a small map opens with one byte, and the bytes after that one can end any map.
static Buffer encode_terms(Encoding format, ViewerTerms terms)
{
    Writer out = {.format = format};
    write_map(&out);
    end_with_terms(&out, terms);
    array_erase(&out.bytes, 0, 1);
    return out.bytes;
}

Packet *hello_end(Encoding format, ViewerTerms terms)
{
    Packet *end = NULL;
    Buffer bytes = encode_terms(format, terms);
    packet_add_part(&end, bytes.items, bytes.count, format, MESSAGE_END);
    array_free(&bytes);
    return end;
}

// The shared part is a whole hello with placeholder terms, less the bytes of those terms.
static void publish_hello(const Broadcast *broadcast, Simulation *simulation, Encoding format, EncodedOutput *output)
{
    static const ViewerTerms nobody;
    Writer out = {.format = format};
    write_map(&out);
    write_string(write_key(&out, "type"), "hello");
    write_integer(write_key(&out, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(&out, "world"), broadcast->name);
    write_boolean(write_key(&out, "overloaded"), broadcast->overloaded);
    simulation_write_hello(simulation, &out);
    end_with_terms(&out, nobody);

    Buffer end = encode_terms(format, nobody);
    packet_add_part(&output->hello, out.bytes.items, out.bytes.count - end.count, format, MESSAGE_START);
    array_free(&end);
    array_free(&out.bytes);
}

static bool wants_keys(const OutputBatch *batch)
{
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        if (batch->channels[i].key_wanted)
            return true;
    }
    return false;
}

// Makes the hellos and the key frames, each once for all who wait for it.
static void welcome(Broadcast *broadcast, Simulation *simulation, OutputBatch *batch)
{
    double start = clock_now();
    for (Encoding format = 0; format < (Encoding)ENCODING_COUNT; format++) {
        if (batch->encodings[format].hello_wanted)
            publish_hello(broadcast, simulation, format, &batch->encodings[format]);
    }
    delta_streams_publish_keys(&broadcast->streams, simulation, batch, start);
    batch->welcome_seconds = clock_now() - start;
}

static Packet *encode_events(const Outcome *outcome, uint32_t subscription, Encoding format)
{
    Writer out = {.format = format};
    write_map(&out);
    write_string(write_key(&out, "type"), "events");
    outcome_write_events(outcome, subscription, write_key(&out, "events"));
    write_end(&out);
    Packet *packet = NULL;
    packet_add(&packet, &out);
    return packet;
}

// Subscriptions that select the same events share a packet, so that viewers cannot multiply the work by varying theirs.
static void publish_events(const Outcome *outcome, Encoding format, EncodedOutput *output)
{
    uint32_t present = 0;
    array_each (const WorldEvent, event, &outcome->events) {
        present |= 1U << event->details.type;
    }
    array_each (EventPacket, entry, &output->events) {
        uint32_t selected = entry->subscription & present;
        const EventPacket *same = output->events.items;
        while ((same->subscription & present) != selected)
            same++;
        if (selected)
            entry->events = same == entry ? encode_events(outcome, selected, format) : packet_retain(same->events);
    }
}

static void publish_notices(const Outcome *outcome, Encoding format, EncodedOutput *output)
{
    array_each (const Notice, each, &outcome->notices) {
        Writer out = {.format = format};
        write_encoded(&out, each->message.items, each->message.count);
        packet_add(&output->notices, &out);
    }
}

static void publish_status(const Simulation *simulation, bool overloaded, Encoding format, EncodedOutput *output)
{
    Writer out = {.format = format};
    write_heading(&out, "status", simulation);
    write_condition(&out, simulation, overloaded);
    write_end(&out);
    packet_add(&output->notices, &out);
}

double broadcast_publish(Broadcast *broadcast, History *history, const Outcome *outcome, OutputBatch *batch)
{
    Simulation *simulation = history_simulation(history);
    batch->afresh |= history_is_rewinding(history);
    array_each (const Notice, each, &outcome->notices) {
        batch->afresh |= each->type == NOTICE_AFRESH;
    }
    bool paused = simulation_get_status(simulation).paused;
    bool new_status = paused != broadcast->paused || broadcast->feeds.overloaded != broadcast->overloaded;
    broadcast->paused = paused;
    broadcast->overloaded = broadcast->feeds.overloaded;

    for (Encoding format = 0; format < (Encoding)ENCODING_COUNT; format++) {
        EncodedOutput *output = &batch->encodings[format];
        if (outcome->events.count)
            publish_events(outcome, format, output);
        if (output->wanted && !batch->afresh)
            publish_notices(outcome, format, output);
        if (output->wanted && new_status)
            publish_status(simulation, broadcast->overloaded, format, output);
    }
    double now = clock_now();
    if (batch->afresh) {
        delta_streams_clear(&broadcast->streams);
        return now;
    }
    double next_at = fmin(delta_streams_publish(&broadcast->streams, simulation, batch, now),
                          feeds_publish(&broadcast->feeds, history, batch, now));
    if (wants_keys(batch))
        welcome(broadcast, simulation, batch);
    return next_at;
}
