#include "server/replication/broadcast.h"

#include <math.h>

#include "server/base/clock.h"

enum {
    PROTOCOL_VERSION = 1,
    WELCOME_REST = 3,        // times what hellos and key frames took, before more are made
    MOST_UNSENT = 512 << 20, // bytes, in the whole server, above which newcomers wait
};

static const double RETRY = 0.1; // s

void broadcast_clear(Broadcast *broadcast)
{
    delta_streams_clear(&broadcast->streams);
    feeds_clear(&broadcast->feeds);
}

static void end_with_identity(Writer *out, Actor viewer)
{
    write_integer(write_key(out, "client"), viewer.client);
    write_string(write_key(out, "role"), role_names[viewer.role]);
    write_end(out);
}

// In both encodings a small map opens with one byte, and what follows that can end any map.
static Buffer identity_bytes(Encoding format, Actor viewer)
{
    Writer out = {.format = format};
    write_map(&out);
    end_with_identity(&out, viewer);
    array_erase(&out.bytes, 0, 1);
    return out.bytes;
}

Packet *hello_end(Encoding format, Actor viewer)
{
    Packet *end = NULL;
    Buffer bytes = identity_bytes(format, viewer);
    packet_add_part(&end, bytes.items, bytes.count, format, MESSAGE_END);
    array_free(&bytes);
    return end;
}

static void publish_hello(const Broadcast *broadcast, Simulation *simulation, Encoding format, EncodedOutput *output)
{
    static const Actor nobody;
    Writer out = {.format = format};
    write_map(&out);
    write_string(write_key(&out, "type"), "hello");
    write_integer(write_key(&out, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(&out, "world"), broadcast->name);
    write_boolean(write_key(&out, "overloaded"), broadcast->overloaded);
    write_map(write_key(&out, "limits"));
    write_integer(write_key(&out, "message_size"), (int64_t)broadcast->options->message_size);
    write_integer(write_key(&out, "operations_per_second"), (int64_t)broadcast->options->operation_rate);
    write_end(&out);
    simulation_write_hello(simulation, &out);
    end_with_identity(&out, nobody);

    Buffer end = identity_bytes(format, nobody);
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

// Newcomers are served in groups, so that however fast they come the world keeps most of its time.
static double welcome(Broadcast *broadcast, Simulation *simulation, OutputBatch *batch, double now)
{
    if (!wants_keys(batch))
        return INFINITY;
    if (packet_total_size() > MOST_UNSENT)
        broadcast->welcome_at = now + RETRY;
    if (now < broadcast->welcome_at)
        return broadcast->welcome_at;
    for (Encoding format = 0; format < (Encoding)ENCODING_COUNT; format++) {
        if (batch->encodings[format].hello_wanted)
            publish_hello(broadcast, simulation, format, &batch->encodings[format]);
    }
    delta_streams_publish_keys(&broadcast->streams, simulation, batch, now);
    double end = clock_now();
    broadcast->welcome_at = end + WELCOME_REST * (end - now);
    return broadcast->welcome_at;
}

static void publish_events(const Outcome *outcome, Encoding format, EncodedOutput *output)
{
    array_each (EventPacket, issue, &output->events) {
        Writer out = {.format = format};
        write_map(&out);
        write_string(write_key(&out, "type"), "events");
        size_t count = outcome_write_events(outcome, issue->subscription, write_key(&out, "events"));
        write_end(&out);
        if (count)
            packet_add(&issue->events, &out);
        array_free(&out.bytes);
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
    return fmin(next_at, welcome(broadcast, simulation, batch, clock_now()));
}
