#include "server/replication/broadcast.h"

#include <assert.h>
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
static Buffer encode_terms(Encoding encoding, ViewerTerms terms)
{
    Writer out = {.format = encoding};
    write_map(&out);
    end_with_terms(&out, terms);
    array_erase(&out.bytes, 0, 1);
    return out.bytes;
}

Packet *hello_end(Encoding encoding, ViewerTerms terms)
{
    Packet *end = NULL;
    Buffer bytes = encode_terms(encoding, terms);
    packet_add_part(&end, bytes.items, bytes.count, encoding, MESSAGE_END);
    array_free(&bytes);
    return end;
}

// The shared part is a whole hello with placeholder terms, less the bytes of those terms.
static void publish_hello(const Broadcast *broadcast, Simulation *simulation, Encoding encoding, EncodedOutput *output)
{
    static const ViewerTerms nobody;
    Writer out = {.format = encoding};
    write_map(&out);
    write_string(write_key(&out, "type"), "hello");
    write_integer(write_key(&out, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(&out, "world"), broadcast->name);
    write_boolean(write_key(&out, "overloaded"), broadcast->overloaded);
    simulation_write_hello(simulation, &out);
    end_with_terms(&out, nobody);

    Buffer end = encode_terms(encoding, nobody);
    packet_add_part(&output->hello, out.bytes.items, out.bytes.count - end.count, encoding, MESSAGE_START);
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
    for (Encoding encoding = 0; encoding < (Encoding)ENCODING_COUNT; encoding++) {
        if (batch->encodings[encoding].hello_wanted)
            publish_hello(broadcast, simulation, encoding, &batch->encodings[encoding]);
    }
    delta_streams_publish_keys(&broadcast->streams, simulation, batch, start);
    batch->welcome_seconds = clock_now() - start;
}

static Packet *encode_events(const Outcome *outcome, uint32_t subscription, Encoding encoding)
{
    Writer out = {.format = encoding};
    write_map(&out);
    write_string(write_key(&out, "type"), "events");
    outcome_write_events(outcome, subscription, write_key(&out, "events"));
    write_end(&out);
    Packet *packet = NULL;
    packet_add(&packet, &out);
    return packet;
}

// Subscriptions that select the same events share a packet, so that viewers cannot multiply the work by varying theirs.
static void publish_events(const Outcome *outcome, Encoding encoding, EncodedOutput *output)
{
    uint32_t present = 0;
    array_each (const WorldEvent, event, &outcome->events) {
        present |= 1U << event->details.type;
    }
    array_each (EventPacket, entry, &output->events) {
        uint32_t selected = entry->subscription & present;
        assert(!entry->packet);
        const EventPacket *same = output->events.items;
        while ((same->subscription & present) != selected)
            same++;
        if (selected)
            entry->packet = same == entry ? encode_events(outcome, selected, encoding) : packet_retain(same->packet);
    }
}

static void publish_notices(const Outcome *outcome, Encoding encoding, EncodedOutput *output)
{
    array_each (const Notice, notice, &outcome->notices) {
        Writer out = {.format = encoding};
        write_encoded(&out, notice->message.items, notice->message.count);
        packet_add(&output->notices, &out);
    }
}

static void publish_status(const Simulation *simulation, bool overloaded, Encoding encoding, EncodedOutput *output)
{
    Writer out = {.format = encoding};
    write_heading(&out, "status", simulation);
    write_condition(&out, simulation, overloaded);
    write_end(&out);
    packet_add(&output->notices, &out);
}

double broadcast_publish(Broadcast *broadcast, History *history, const Outcome *outcome, OutputBatch *batch)
{
    Simulation *simulation = history_simulation(history);
    batch->resync |= history_is_rewinding(history);
    array_each (const Notice, notice, &outcome->notices) {
        batch->resync |= notice->type == NOTICE_AFRESH;
    }
    bool paused = simulation_get_status(simulation).paused;
    bool new_status = paused != broadcast->paused || broadcast->feeds.overloaded != broadcast->overloaded;
    broadcast->paused = paused;
    broadcast->overloaded = broadcast->feeds.overloaded;

    for (Encoding encoding = 0; encoding < (Encoding)ENCODING_COUNT; encoding++) {
        EncodedOutput *output = &batch->encodings[encoding];
        if (outcome->events.count)
            publish_events(outcome, encoding, output);
        if (output->wanted && !batch->resync)
            publish_notices(outcome, encoding, output);
        if (output->wanted && new_status)
            publish_status(simulation, broadcast->overloaded, encoding, output);
    }
    double now = clock_now();
    if (batch->resync) {
        // Every viewer will now ask for a hello and a key frame, which the next work item makes.
        delta_streams_clear(&broadcast->streams);
        return now;
    }
    double next_at = fmin(delta_streams_publish(&broadcast->streams, simulation, batch, now),
                          feeds_publish(&broadcast->feeds, history, batch, now));
    if (wants_keys(batch))
        welcome(broadcast, simulation, batch);
    return next_at;
}
