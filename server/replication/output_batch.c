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

void output_batch_clear(OutputBatch *batch)
{
    for (EncodedOutput *output = batch->encodings; output < batch->encodings + ENCODING_COUNT; output++) {
        array_each (EventPacket, entry, &output->events) {
            packet_release(entry->packet);
        }
        array_free(&output->events);
        packet_release(output->notices);
        packet_release(output->hello);
        for (size_t i = 0; i < FEED_COUNT; i++)
            packet_release(output->feeds[i]);
    }
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        packet_release(batch->channels[i].frame);
        packet_release(batch->channels[i].key);
    }
    *batch = (OutputBatch){0};
}
