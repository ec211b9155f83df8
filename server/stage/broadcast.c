#include "server/stage/broadcast.h"

#include <math.h>

#include "server/base/clock.h"

enum {
    PROTOCOL_VERSION = 1,
    WELCOME_REST = 3,        // times what hellos and key frames took, before more are made
    MOST_UNSENT = 512 << 20, // bytes, in the whole server, above which newcomers wait
};

static const double RETRY = 0.1; // s

void broadcast_clear(broadcast *cast)
{
    chains_clear(&cast->chains);
    feeds_clear(&cast->feeds);
}

static void end_with_identity(writer *out, actor viewer)
{
    write_integer(write_key(out, "client"), viewer.client);
    write_string(write_key(out, "role"), role_names[viewer.role]);
    write_end(out);
}

// In both encodings a small map opens with one byte, and what follows that can end any map.
static buffer identity_bytes(encoding format, actor viewer)
{
    writer out = {.format = format};
    write_map(&out);
    end_with_identity(&out, viewer);
    list_erase(&out.bytes, 0, 1);
    return out.bytes;
}

packet *hello_end(encoding format, actor viewer)
{
    packet *end = NULL;
    buffer bytes = identity_bytes(format, viewer);
    packet_add_part(&end, bytes.items, bytes.count, format, MESSAGE_END);
    list_free(&bytes);
    return end;
}

static void publish_hello(const broadcast *cast, simulation *world, encoding format, edition *part)
{
    static const actor nobody;
    writer out = {.format = format};
    write_map(&out);
    write_string(write_key(&out, "type"), "hello");
    write_integer(write_key(&out, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(&out, "world"), cast->name);
    write_boolean(write_key(&out, "overloaded"), cast->overloaded);
    write_map(write_key(&out, "limits"));
    write_integer(write_key(&out, "message_size"), (int64_t)cast->options->message_size);
    write_integer(write_key(&out, "operations_per_second"), (int64_t)cast->options->operation_rate);
    write_end(&out);
    simulation_write_hello(world, &out);
    end_with_identity(&out, nobody);

    buffer end = identity_bytes(format, nobody);
    packet_add_part(&part->hello, out.bytes.items, out.bytes.count - end.count, format, MESSAGE_START);
    list_free(&end);
    list_free(&out.bytes);
}

static bool wants_keys(const bulletin *news)
{
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        if (news->channels[i].key_wanted)
            return true;
    }
    return false;
}

// Newcomers are served in groups, so that however fast they come the world keeps most of its time.
static double welcome(broadcast *cast, simulation *world, bulletin *news, double now)
{
    if (!wants_keys(news))
        return INFINITY;
    if (packet_total_size() > MOST_UNSENT)
        cast->welcome_at = now + RETRY;
    if (now < cast->welcome_at)
        return cast->welcome_at;
    for (encoding format = 0; format < (encoding)ENCODING_COUNT; format++) {
        if (news->editions[format].hello_wanted)
            publish_hello(cast, world, format, &news->editions[format]);
    }
    chains_publish_keys(&cast->chains, world, news, now);
    double end = clock_now();
    cast->welcome_at = end + WELCOME_REST * (end - now);
    return cast->welcome_at;
}

static void publish_events(const outcome *result, encoding format, edition *part)
{
    list_each (event_issue, issue, &part->events) {
        writer out = {.format = format};
        write_map(&out);
        write_string(write_key(&out, "type"), "events");
        size_t count = outcome_write_events(result, issue->subscription, write_key(&out, "events"));
        write_end(&out);
        if (count)
            packet_add(&issue->events, &out);
        list_free(&out.bytes);
    }
}

static void publish_notices(const outcome *result, encoding format, edition *part)
{
    list_each (const notice, each, &result->notices) {
        writer out = {.format = format};
        write_encoded(&out, each->message.items, each->message.count);
        packet_add(&part->notices, &out);
    }
}

static void publish_status(const simulation *world, bool overloaded, encoding format, edition *part)
{
    writer out = {.format = format};
    write_heading(&out, "status", world);
    write_condition(&out, world, overloaded);
    write_end(&out);
    packet_add(&part->notices, &out);
}

double broadcast_publish(broadcast *cast, history *past, const outcome *result, bulletin *news)
{
    simulation *world = history_simulation(past);
    news->afresh |= history_is_rewinding(past);
    list_each (const notice, each, &result->notices) {
        news->afresh |= each->type == NOTICE_AFRESH;
    }
    bool paused = simulation_get_status(world).paused;
    bool new_status = paused != cast->paused || cast->feeds.overloaded != cast->overloaded;
    cast->paused = paused;
    cast->overloaded = cast->feeds.overloaded;

    for (encoding format = 0; format < (encoding)ENCODING_COUNT; format++) {
        edition *part = &news->editions[format];
        if (result->events.count)
            publish_events(result, format, part);
        if (part->wanted && !news->afresh)
            publish_notices(result, format, part);
        if (part->wanted && new_status)
            publish_status(world, cast->overloaded, format, part);
    }
    double now = clock_now();
    if (news->afresh) {
        chains_clear(&cast->chains);
        return now;
    }
    double next_at =
        fmin(chains_publish(&cast->chains, world, news, now), feeds_publish(&cast->feeds, past, news, now));
    return fmin(next_at, welcome(cast, world, news, clock_now()));
}
