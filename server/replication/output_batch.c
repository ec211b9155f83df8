#include "server/replication/output_batch.h"

#include <math.h>

const double tier_rates[TIER_COUNT] = {INFINITY, 30, 20, 10, 5, 2, 1};

// The bits below those of the feeds.
static uint32_t events_in(uint32_t subscription)
{
    return subscription & (FEED_STATS - 1);
}

EventPacket *encoded_output_find_events(const EncodedOutput *output, uint32_t subscription)
{
    array_each (EventPacket, entry, &output->events) {
        if (entry->subscription == events_in(subscription))
            return entry;
    }
    return NULL;
}

void encoded_output_subscribe(EncodedOutput *output, uint32_t subscription)
{
    output->subscriptions |= subscription;
    if (events_in(subscription) && !encoded_output_find_events(output, subscription))
        array_push(&output->events, (EventPacket){.subscription = events_in(subscription)});
}

uint32_t output_batch_include(OutputBatch *batch, PerspectiveKey key, Actor actor, View view)
{
    HashEntry entry = hash_table_put(&batch->perspective_indices, key, batch->perspectives.count);
    if (entry.added)
        array_push(&batch->perspectives, (PerspectiveOutput){key, actor, .view = view});
    return entry.value;
}

static void release_packets(PerspectiveOutput *part)
{
    for (EncodedOutput *output = part->encodings; output < part->encodings + ENCODING_COUNT; output++) {
        array_each (EventPacket, entry, &output->events) {
            packet_release(entry->packet);
        }
        array_free(&output->events);
        packet_release(output->notices);
        packet_release(output->hello);
        for (size_t i = 0; i < FEED_COUNT; i++)
            packet_release(output->feeds[i]);
    }
    each_channel (i, part->channels) {
        packet_release(part->frames[i]);
        packet_release(part->keys[i]);
    }
}

void output_batch_clear(OutputBatch *batch)
{
    array_each (PerspectiveOutput, part, &batch->perspectives)
        release_packets(part);
    batch->perspectives.count = 0;
    hash_table_clear(&batch->perspective_indices);
    array_each (AddressedMessage, message, &batch->messages) {
        array_free(&message->players);
        for (size_t i = 0; i < ENCODING_COUNT; i++)
            packet_release(message->packets[i]);
    }
    array_free(&batch->messages);
    array_free(&batch->kicked);
    players_free(&batch->players);
    *batch = (OutputBatch){.perspectives = batch->perspectives, .perspective_indices = batch->perspective_indices};
}

void output_batch_free(OutputBatch *batch)
{
    output_batch_clear(batch);
    array_free(&batch->perspectives);
    hash_table_free(&batch->perspective_indices);
}
