// What a world's viewers want of a turn, and the packets that the turn makes for them. Each packet is made once.
#pragma once

#include "server/stage/packet.h"

typedef enum { FORMAT_PLAIN, FORMAT_JSON, FORMAT_PACKED, FORMAT_COUNT } stream_format;

enum { ENCODING_COUNT = 2, FEED_COUNT = 3, TIER_COUNT = 7, CHANNEL_COUNT = 2 * FORMAT_COUNT * TIER_COUNT };

// The most frames a second in each tier. The first has every tick.
extern const double tier_rates[TIER_COUNT];

// All the viewers of one channel get the same frames.
typedef struct {
    stream_format format;
    bool velocities;
    unsigned tier;
} channel;

static inline unsigned channel_index(channel kind)
{
    return (2 * kind.format + kind.velocities) * TIER_COUNT + kind.tier;
}

static inline channel channel_at(unsigned index)
{
    return (channel){(stream_format)(index / TIER_COUNT / 2), index / TIER_COUNT % 2, index % TIER_COUNT};
}

static inline encoding encoding_of(stream_format format)
{
    return format == FORMAT_JSON ? ENCODING_JSON : ENCODING_MESSAGEPACK;
}

typedef struct {
    uint32_t subscription;
    packet *events;
} event_issue;

// The part for the viewers of one encoding.
typedef struct {
    bool wanted, hello_wanted;
    uint32_t subscriptions; // of them all together
    LIST(event_issue) events;
    packet *notices;
    packet *feeds[FEED_COUNT];
    packet *hello; // without its end, which `hello_end` makes for each viewer
} edition;

// A zeroed one wants nothing. A packet that is NULL was not made.
typedef struct {
    size_t viewers;
    edition editions[ENCODING_COUNT];
    struct {
        bool wanted, key_wanted;
        packet *frame, *key;
    } channels[CHANNEL_COUNT];
    bool afresh; // every viewer needs a new hello
} bulletin;

// The issue of exactly the events in `subscription`, or NULL.
event_issue *edition_find_events(const edition *part, uint32_t subscription);
void edition_subscribe(edition *part, uint32_t subscription);

static inline uint32_t bulletin_subscriptions(const bulletin *news)
{
    return news->editions[ENCODING_MESSAGEPACK].subscriptions | news->editions[ENCODING_JSON].subscriptions;
}

void bulletin_clear(bulletin *news);
