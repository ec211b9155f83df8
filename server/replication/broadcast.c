#include "server/replication/broadcast.h"

#include <assert.h>
#include <math.h>

#include "protocol/stream/packed.h"
#include "server/base/clock.h"

enum { PROTOCOL_VERSION = 1 };

// A world that is less than this many seconds behind its clock may soon make them up, and its views miss nothing.
static const double MAX_LAG = 0.15;

// Past that, they take turns at what the step has left of the first share of a tick's period, or at least at the
// second. So viewers who each ask for much cannot slow the world.
static const double WORK_SHARE_WHEN_BEHIND = 0.85, LEAST_FRAME_SHARE = 0.5;

static void close_perspectives(Broadcast *broadcast)
{
    array_each (Perspective *, perspective, &broadcast->perspectives) {
        if (*perspective)
            perspective_free(*perspective);
        free(*perspective);
    }
    array_free(&broadcast->perspectives);
}

static void forget_viewers(Broadcast *broadcast)
{
    close_perspectives(broadcast);
    motion_log_free(&broadcast->motion);
    frame_scratch_free(&broadcast->scratch);
    array_free(&broadcast->moved);
    array_free(&broadcast->soft_awake);
    broadcast->fineness_bodies = 0;
}

void broadcast_clear(Broadcast *broadcast)
{
    forget_viewers(broadcast);
    feeds_clear(&broadcast->feeds);
}

void broadcast_note_motion(Broadcast *broadcast, const carom_world *physics)
{
    if (!broadcast->perspectives.count)
        return;
    frame_state_take_moved(&broadcast->scratch.near, physics, &broadcast->soft_awake);
    bool has_parts = false;
    array_each (Perspective *, perspective, &broadcast->perspectives) {
        has_parts |= !perspective_is_whole(*perspective);
        if (perspective_is_whole(*perspective)) {
            frame_state_list_ids(&broadcast->scratch.near, &broadcast->moved);
            delta_streams_note_motion(&(*perspective)->streams, &broadcast->moved);
        }
    }
    if (has_parts)
        motion_log_note(&broadcast->motion, &broadcast->scratch.near);
}

// Leaves one perspective for each of the batch's, in the same order.
static void match_perspectives(Broadcast *broadcast, const carom_world *physics, const OutputBatch *batch)
{
    // Motion is not tracked while there is none, so the first must learn which soft bodies are awake.
    if (!broadcast->perspectives.count && batch->perspectives.count)
        frame_state_take_moved(&broadcast->scratch.near, physics, &broadcast->soft_awake);
    Perspective **matched = heap_new(Perspective *, batch->perspectives.count);
    array_each (Perspective *, perspective, &broadcast->perspectives) {
        uint32_t probes = 0, index = hash_table_next(&batch->perspective_indices, (*perspective)->key, &probes);
        if (index != NONE) {
            matched[index] = *perspective;
            *perspective = NULL;
        }
    }
    close_perspectives(broadcast);
    for (size_t i = 0; i < batch->perspectives.count; i++) {
        if (!matched[i]) {
            matched[i] = heap_new(Perspective, 1);
            matched[i]->key = matched[i]->interest.seed = batch->perspectives.items[i].key;
        }
        array_push(&broadcast->perspectives, matched[i]);
    }
    free((void *)matched);
}

// It is found again when the bodies have grown or shrunk by half, so its cost is in proportion to those changes.
static void update_fineness(Broadcast *broadcast, const Simulation *simulation)
{
    size_t bodies = simulation_get_status(simulation).bodies, before = broadcast->fineness_bodies;
    if (!broadcast->perspectives.count || (2 * bodies < 3 * before && 3 * bodies > 2 * before))
        return;
    broadcast->fineness = packed_fineness_for(simulation_physics(simulation));
    broadcast->fineness_bodies = bodies;
}

// In MessagePack the shared start of a hello counts its keys, so every viewer gets them all.
static void write_text_or_null(Writer *out, const char *text)
{
    if (text && *text)
        write_string(out, text);
    else
        write_null(out);
}

static void end_with_terms(Writer *out, ViewerTerms terms)
{
    write_integer(write_key(out, "client"), terms.identity.client);
    write_string(write_key(out, "role"), role_names[terms.identity.role]);
    write_text_or_null(write_key(out, "player"), terms.player);
    write_text_or_null(write_key(out, "team"), terms.team);
    write_text_or_null(write_key(out, "resume"), terms.resume);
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
static void publish_hello(const Broadcast *broadcast, Perspective *perspective, Simulation *simulation,
                          Encoding encoding, EncodedOutput *output)
{
    static const ViewerTerms nobody;
    Writer out = {.format = encoding};
    write_map(&out);
    write_string(write_key(&out, "type"), "hello");
    write_integer(write_key(&out, "protocol"), PROTOCOL_VERSION);
    write_string(write_key(&out, "world"), broadcast->name);
    write_integer(write_key(&out, "epoch"), (int64_t)broadcast->epoch);
    write_boolean(write_key(&out, "overloaded"), broadcast->overloaded);
    perspective_write_hello(perspective, simulation, &out);
    end_with_terms(&out, nobody);

    Buffer end = encode_terms(encoding, nobody);
    packet_add_part(&output->hello, out.bytes.items, out.bytes.count - end.count, encoding, MESSAGE_START);
    array_free(&end);
    array_free(&out.bytes);
}

static const Interest *interest_of(const Perspective *perspective)
{
    return perspective_is_whole(perspective) ? NULL : &perspective->interest;
}

// Makes the hellos and the key frames, each once for all who wait for it.
static void welcome(Broadcast *broadcast, Simulation *simulation, const FrameSource *source, OutputBatch *batch)
{
    double start = clock_now();
    bool has_hello = false, has_key = false;
    for (size_t i = 0; i < batch->perspectives.count; i++) {
        PerspectiveOutput *output = &batch->perspectives.items[i];
        Perspective *perspective = broadcast->perspectives.items[i];
        if (!output->keys_wanted)
            continue;
        for (Encoding encoding = 0; encoding < (Encoding)ENCODING_COUNT; encoding++) {
            if (output->encodings[encoding].hello_wanted)
                publish_hello(broadcast, perspective, simulation, encoding, &output->encodings[encoding]);
            has_hello |= output->encodings[encoding].hello_wanted;
        }
        delta_streams_publish_keys(&perspective->streams, source, interest_of(perspective), output);
        has_key = true;
    }
    if (has_hello)
        batch->players = players_copy(simulation_players(simulation));
    batch->welcome_seconds = has_key ? clock_now() - start : 0;
}

// Messages for all that follow one another share a packet.
static void publish_message(const Notice *notice, OutputBatch *batch)
{
    Audience audience = notice->type == NOTICE_MESSAGE ? AUDIENCE_ALL : AUDIENCE_PLAYERS;
    size_t count = batch->messages.count;
    if (audience != AUDIENCE_ALL || !count || batch->messages.items[count - 1].audience != AUDIENCE_ALL)
        array_push(&batch->messages, (AddressedMessage){.audience = audience});
    AddressedMessage *message = &batch->messages.items[batch->messages.count - 1];
    array_each (const uint32_t, id, &notice->ids)
        array_push(&message->players, *id);
    for (Encoding encoding = 0; encoding < (Encoding)ENCODING_COUNT; encoding++) {
        if (batch->encodings[encoding])
            packet_add_notice(&message->packets[encoding], notice, encoding);
    }
}

// An error of the rules may quote their source or their state, so it is an event for admins alone.
static void publish_rules_error(const RulesReport *report, OutputBatch *batch)
{
    AddressedMessage message = {.audience = AUDIENCE_ADMINS};
    for (Encoding encoding = 0; encoding < (Encoding)ENCODING_COUNT; encoding++) {
        if (!batch->encodings[encoding])
            continue;
        Writer out = {.format = encoding};
        write_map(&out);
        write_string(write_key(&out, "type"), "events");
        write_array(write_key(&out, "events"));
        write_report(&out, report);
        write_end(&out);
        write_end(&out);
        packet_add(&message.packets[encoding], &out);
    }
    array_push(&batch->messages, message);
}

static void publish_status(const Simulation *simulation, bool overloaded, PerspectiveOutput *output)
{
    for (Encoding encoding = 0; encoding < (Encoding)ENCODING_COUNT; encoding++) {
        if (!output->encodings[encoding].wanted)
            continue;
        Writer out = {.format = encoding};
        write_heading(&out, "status", simulation);
        write_condition(&out, simulation, overloaded);
        write_end(&out);
        packet_add(&output->encodings[encoding].notices, &out);
    }
}

// Makes each perspective's notices, events, feeds and frames, and returns when more will be due.
static double publish_perspectives(Broadcast *broadcast, const History *history, News *news, OutputBatch *batch)
{
    const FrameSource *source = news->source;
    uint32_t count = broadcast->perspectives.count, first = broadcast->first_served;
    bool has_parts = count > 1 || (count && !perspective_is_whole(broadcast->perspectives.items[0]));
    if (has_parts)
        news->stirred = stirred_by(news->simulation, news->outcome);
    double period = 1 / source->status.rate, next_at = INFINITY;
    double deadline =
        fmax(batch->started_at + WORK_SHARE_WHEN_BEHIND * period, source->now + LEAST_FRAME_SHARE * period);
    uint32_t feeds = feeds_take_due(&broadcast->feeds, batch->subscriptions, source->now, &next_at);
    bool has_time = true;
    uint64_t read_by_all = broadcast->motion.stamp;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (first + i) % count;
        Perspective *perspective = broadcast->perspectives.items[index];
        PerspectiveOutput *output = &batch->perspectives.items[index];
        if (has_time && i > 0 && batch->lag > MAX_LAG && clock_now() > deadline) {
            has_time = false;
            broadcast->first_served = index;
            next_at = fmin(next_at, deadline);
        }
        if (has_time && count > 1)
            perspective_prefetch(broadcast->perspectives.items[(index + 1) % count], &source->status);
        perspective_publish_news(perspective, news, has_time, output);
        if (!perspective_is_whole(perspective) && perspective->interest.read_stamp < read_by_all)
            read_by_all = perspective->interest.read_stamp;
        if (!has_time && !perspective_is_whole(perspective))
            continue;
        bool hides_totals = batch->has_secrets && output->actor.role != ROLE_ADMIN;
        feeds_publish(&(FeedSource){&broadcast->feeds, history, perspective, batch->viewers, hides_totals}, feeds,
                      output);
        next_at = fmin(next_at, delta_streams_publish(&perspective->streams, source, interest_of(perspective), output));
    }
    // With no reader it is no longer kept up, and its states would go stale.
    if (has_parts)
        motion_log_forget(&broadcast->motion, read_by_all);
    else
        motion_log_free(&broadcast->motion);
    stirred_free(&news->stirred);
    return next_at;
}

double broadcast_publish(Broadcast *broadcast, History *history, const Outcome *outcome, OutputBatch *batch)
{
    Simulation *simulation = history_simulation(history);
    batch->resync |= history_is_rewinding(history);
    array_each (const Notice, notice, &outcome->notices) {
        batch->resync |= notice->type == NOTICE_AFRESH;
        if (notice_is_message(notice))
            publish_message(notice, batch);
        if (notice->type == NOTICE_KICKED)
            array_push(&batch->kicked, notice->ids.items[0]);
    }
    array_each (const RulesReport, report, &outcome->reports) {
        if (report->code)
            publish_rules_error(report, batch);
    }
    bool paused = simulation_get_status(simulation).paused;
    bool new_status = paused != broadcast->paused || broadcast->feeds.overloaded != broadcast->overloaded;
    broadcast->paused = paused;
    broadcast->overloaded = broadcast->feeds.overloaded;
    batch->has_secrets = has_secrets(simulation) || outcome->tells_secrets;

    News news = {simulation, .outcome = outcome};
    double now = clock_now(), next_at = now;
    match_perspectives(broadcast, simulation_physics(simulation), batch);
    if (batch->resync) {
        for (size_t i = 0; i < batch->perspectives.count; i++)
            perspective_publish_events(broadcast->perspectives.items[i], &news, &batch->perspectives.items[i]);
        // Every viewer will now ask for a hello and a key frame, which the next work item makes.
        forget_viewers(broadcast);
    } else {
        update_fineness(broadcast, simulation);
        FrameSource source = {simulation_physics(simulation),
                              simulation_get_status(simulation),
                              batch->behind,
                              broadcast->fineness,
                              now,
                              &broadcast->motion,
                              &broadcast->scratch};
        news.source = &source;
        next_at = publish_perspectives(broadcast, history, &news, batch);
        welcome(broadcast, simulation, &source, batch);
    }
    for (size_t i = 0; new_status && i < batch->perspectives.count; i++)
        publish_status(simulation, broadcast->overloaded, &batch->perspectives.items[i]);
    return next_at;
}
