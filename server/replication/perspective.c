#include "server/replication/perspective.h"

#include <assert.h>
#include <math.h>

#include "protocol/base/id_set.h"
#include "protocol/base/prefetch.h"
#include "server/replication/entrants.h"
#include "server/replication/feeds.h"

// The frames a second that have a view's far things. A viewer draws everything at one tick, so it trails by this much.
static const double FAR_RATE = 20;

void perspective_free(Perspective *perspective)
{
    interest_free(&perspective->interest);
    mesh_list_free(&perspective->meshes);
    delta_streams_clear(&perspective->streams);
}

static bool far_things_can_wait(const Perspective *perspective, const SimulationStatus *status)
{
    return perspective->interest.has_far_motion && !status->paused &&
           (double)(status->tick - perspective->far_tick) < status->rate * status->speed / FAR_RATE;
}

void perspective_prefetch(const Perspective *perspective, const SimulationStatus *status)
{
    if (perspective_is_whole(perspective))
        return;
    bool has_far = !far_things_can_wait(perspective, status);
    const IdList *followed = has_far ? &perspective->interest.known : &perspective->interest.near;
    prefetch_bytes(followed->items, followed->count * sizeof(carom_id));
    prefetch_bytes(perspective->interest.moved.items, perspective->interest.moved.count * sizeof(carom_id));
    delta_streams_prefetch(&perspective->streams, has_far);
}

bool perspective_knows(const Perspective *perspective, carom_id id)
{
    return perspective_is_whole(perspective) || id_set_has(&perspective->interest.known, id);
}

void packet_add_notice(Packet **packet, const Notice *notice, Encoding encoding)
{
    Writer out = {.format = encoding};
    write_encoded(&out, notice->message.items, notice->message.count);
    packet_add(packet, &out);
}

// ---- Events

// A thing that broke or was removed has just left. One that was hidden has too, and is heard of no more.
static bool hears_of(const Perspective *perspective, const News *news, const IdList *left, carom_id id)
{
    return perspective_knows(perspective, id) ||
           (id_set_has(left, id) && carom_world_kind(news->simulation->physics, id) == CAROM_KIND_NONE);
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
static void encode_subscribed_events(const Outcome *outcome, Encoding encoding, EncodedOutput *output)
{
    uint32_t present = 0;
    array_each (const WorldEvent, event, &outcome->events)
        present |= 1U << event->details.type;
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

static void publish_events(const Perspective *perspective, const News *news, const IdList *left,
                           PerspectiveOutput *output)
{
    uint32_t subscribed = perspective_output_subscriptions(output);
    Outcome heard = {0}; // borrows the events' pieces
    for (size_t i = 0; subscribed && i < news->outcome->events.count; i++) {
        const WorldEvent *event = &news->outcome->events.items[i];
        bool is_of_pair = event->details.type != CAROM_EVENT_BREAK && event->details.type != CAROM_EVENT_UNSTABLE;
        if (subscribed & 1U << event->details.type && hears_of(perspective, news, left, event->details.a) &&
            (!is_of_pair || hears_of(perspective, news, left, event->details.b)))
            array_push(&heard.events, *event);
    }
    for (Encoding encoding = 0; heard.events.count && encoding < (Encoding)ENCODING_COUNT; encoding++)
        encode_subscribed_events(&heard, encoding, &output->encodings[encoding]);
    array_free(&heard.events);
}

// A part of the world may now hold other things under the same ids, so it gets none.
void perspective_publish_events(const Perspective *perspective, const News *news, PerspectiveOutput *output)
{
    if (perspective_is_whole(perspective))
        publish_events(perspective, news, &(IdList){0}, output);
}

// ---- Notices

static void publish_ids(const Simulation *simulation, const char *type, const IdList *ids, PerspectiveOutput *output)
{
    for (Encoding encoding = 0; ids->count && encoding < (Encoding)ENCODING_COUNT; encoding++) {
        if (!output->encodings[encoding].wanted)
            continue;
        Writer out = {.format = encoding};
        write_heading(&out, type, simulation);
        write_ids(write_key(&out, "ids"), ids->items, ids->count);
        write_end(&out);
        packet_add(&output->encodings[encoding].notices, &out);
    }
}

static void publish_notice(const Notice *notice, PerspectiveOutput *output)
{
    for (Encoding encoding = 0; encoding < (Encoding)ENCODING_COUNT; encoding++)
        if (output->encodings[encoding].wanted)
            packet_add_notice(&output->encodings[encoding].notices, notice, encoding);
}

// Leaves in `writing` only the meshes that the viewers lack. They keep named ones, and drop the others with the last
// body that uses them, so those are sent with every body that enters.
static void keep_new_meshes(Perspective *perspective, const MeshList *library, SceneWriting *writing)
{
    MeshList had = {0}, lacking = {0};
    array_each (const NamedMesh, entry, &perspective->meshes)
        if (mesh_list_find(library, entry->name, entry->content.text))
            mesh_list_include(&had, entry);
    array_each (const NamedMesh, entry, &writing->meshes) {
        if (mesh_list_find(&had, entry->name, NULL))
            continue;
        mesh_list_include(&lacking, entry);
        if (entry->name[0] != '#')
            mesh_list_include(&had, entry);
    }
    mesh_list_free(&perspective->meshes);
    mesh_list_free(&writing->meshes);
    perspective->meshes = had;
    writing->meshes = lacking;
}

static bool has_only_packed_viewers(const PerspectiveOutput *output)
{
    each_channel (i, output->channels)
        if (channel_at(i).format != FORMAT_PACKED)
            return false;
    return true;
}

static void publish_entered(Perspective *perspective, const News *news, const IdList *ids, PerspectiveOutput *output)
{
    Simulation *simulation = news->simulation;
    Sight sight = sight_of(simulation, perspective->interest.actor);
    SceneWriting writing = {.purpose = FOR_VIEWERS, .sight = &sight};
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_heading(&out, "added", simulation);
    if (perspective->interest.radius < INFINITY && has_only_packed_viewers(output))
        write_entrants(simulation, ids, news->source->fineness, &writing, &out);
    else
        write_selection(simulation, ids, &writing, &out);
    keep_new_meshes(perspective, &simulation->library.meshes, &writing);
    write_meshes(&writing, &out);
    write_end(&out);
    publish_notice(&(Notice){.message = out.bytes}, output);
    array_free(&out.bytes);
    scene_writing_free(&writing);
}

// What has entered is described as it is now, so it needs no news of how it got so.
static bool has_stayed(const Perspective *perspective, const InterestChange *change, carom_id id)
{
    return perspective_knows(perspective, id) && !id_set_has(&change->entered, id);
}

static bool is_passed_on(const Perspective *perspective, const News *news, const InterestChange *change,
                         const Notice *notice)
{
    if (notice_is_message(notice))
        return false;
    if (perspective_is_whole(perspective))
        return true;
    if (notice->type != NOTICE_CHANGED)
        return notice->type != NOTICE_ADDED && notice->type != NOTICE_REMOVED;
    carom_id id = notice->ids.items[0];
    if (!has_stayed(perspective, change, id))
        return false;
    if (!notice->is_private)
        return true;
    Sight sight = sight_of(news->simulation, perspective->interest.actor);
    return sight_reads_private(&sight, &entities_find(&news->simulation->entities, id)->label);
}

// A key frame has everything, and so does each frame of a stream that is slower than the world.
static bool needs_far_things(const PerspectiveOutput *output)
{
    each_channel (i, output->channels)
        if (channel_at(i).tier > 0)
            return true;
    return output->keys_wanted;
}

static InterestChange update_interest(Perspective *perspective, const News *news, bool has_time,
                                      const PerspectiveOutput *output)
{
    const FrameSource *source = news->source;
    bool is_partial = far_things_can_wait(perspective, &source->status) && !needs_far_things(output);
    MotionScope scope = !has_time ? FOLLOW_NOTHING : is_partial ? FOLLOW_NEAR : FOLLOW_ALL;
    if (scope == FOLLOW_ALL)
        perspective->far_tick = source->status.tick;
    Interest *interest = &perspective->interest;
    interest_aim(interest, output->actor, output->view);
    InterestChange change =
        interest_update(interest, news->simulation, &news->stirred, source->log, scope, source->now);
    delta_streams_forget(&perspective->streams, &change.left);
    delta_streams_note_motion(&perspective->streams, &interest->moved);
    perspective->streams.is_partial = is_partial;
    return change;
}

void perspective_publish_news(Perspective *perspective, const News *news, bool has_time, PerspectiveOutput *output)
{
    bool has_viewers = perspective->interest.survey_at > 0; // that have had its hello
    InterestChange change =
        perspective_is_whole(perspective) ? (InterestChange){0} : update_interest(perspective, news, has_time, output);
    publish_ids(news->simulation, "removed", &change.left, output);
    if (change.entered.count && has_viewers)
        publish_entered(perspective, news, &change.entered, output);
    array_each (const Notice, notice, &news->outcome->notices)
        if (is_passed_on(perspective, news, &change, notice))
            publish_notice(notice, output);
    IdList teleported = {0};
    array_each (const carom_id, id, &news->outcome->teleported)
        if (has_stayed(perspective, &change, *id))
            array_push(&teleported, *id);
    publish_ids(news->simulation, "teleported", &teleported, output);
    array_free(&teleported);
    publish_events(perspective, news, &change.left, output);
    interest_change_free(&change);
}

void perspective_write_hello(Perspective *perspective, Simulation *simulation, Writer *out)
{
    if (perspective_is_whole(perspective)) {
        simulation_write_hello(simulation, out);
        return;
    }
    Sight sight = sight_of(simulation, perspective->interest.actor);
    SceneWriting writing = {.purpose = FOR_VIEWERS, .sight = &sight};
    simulation_write_hello_start(simulation, out);
    write_selection(simulation, &perspective->interest.known, &writing, out);
    keep_new_meshes(perspective, &simulation->library.meshes, &writing);
    mesh_list_include_all(&writing.meshes, &perspective->meshes);
    write_meshes(&writing, out);
    scene_writing_free(&writing);
}
