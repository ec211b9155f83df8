// What a world's viewers want of a work item, and the packets that it makes for them. The loop thread writes the
// wishes, the worker adds the packets, and the loop thread hands them out. Each packet is encoded once.
#pragma once

#include <assert.h>

#include "server/replication/packet.h"
#include "simulation/state/outcome.h"

typedef enum { FORMAT_PLAIN, FORMAT_JSON, FORMAT_PACKED, FORMAT_COUNT } StreamFormat;

enum { ENCODING_COUNT = 2, FEED_COUNT = 3, TIER_COUNT = 7, CHANNEL_COUNT = 2 * FORMAT_COUNT * TIER_COUNT };

// The most frames a second in each tier. The first has every tick.
extern const double tier_rates[TIER_COUNT];

// A kind of frame at a rate. All the viewers of one channel get the same frames.
typedef struct {
    StreamFormat format;
    bool velocities;
    unsigned tier;
} Channel;

static inline unsigned channel_index(Channel channel)
{
    assert(channel.format < FORMAT_COUNT && channel.tier < TIER_COUNT);
    return (2 * channel.format + channel.velocities) * TIER_COUNT + channel.tier;
}

static inline Channel channel_at(unsigned index)
{
    assert(index < CHANNEL_COUNT);
    return (Channel){(StreamFormat)(index / TIER_COUNT / 2), index / TIER_COUNT % 2, index % TIER_COUNT};
}

static inline Encoding encoding_of(StreamFormat format)
{
    return format == FORMAT_JSON ? ENCODING_JSON : ENCODING_MESSAGEPACK;
}

// A feed's bit in a subscription.
static inline uint32_t feed_bit(unsigned feed)
{
    assert(feed < FEED_COUNT);
    return (uint32_t)FEED_STATS << feed;
}

// The events for the viewers who subscribed to one set of types.
typedef struct {
    uint32_t subscription;
    Packet *packet;
} EventPacket;

// The part for the viewers of one encoding.
typedef struct {
    bool wanted, hello_wanted;
    uint32_t subscriptions; // the union of theirs
    ARRAY(EventPacket) events;
    Packet *notices;
    Packet *feeds[FEED_COUNT];
    Packet *hello; // without its end, which `hello_end` makes for each viewer
} EncodedOutput;

// A zeroed one wants nothing. A packet that is NULL was not made.
typedef struct {
    size_t viewers;
    EncodedOutput encodings[ENCODING_COUNT];
    struct {
        bool wanted, key_wanted;
        Packet *frame, *key;
    } channels[CHANNEL_COUNT];
    double welcome_seconds; // that hellos and key frames took
    bool resync;            // every viewer needs a new hello
} OutputBatch;

// The entry for exactly the types of event in `subscription`, or NULL.
EventPacket *encoded_output_find_events(const EncodedOutput *output, uint32_t subscription);
void encoded_output_subscribe(EncodedOutput *output, uint32_t subscription);

static inline uint32_t output_batch_subscriptions(const OutputBatch *batch)
{
    return batch->encodings[ENCODING_MESSAGEPACK].subscriptions | batch->encodings[ENCODING_JSON].subscriptions;
}

void output_batch_clear(OutputBatch *batch);
