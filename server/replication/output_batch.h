// What a world's viewers want of a work item, and the packets that it makes for them. The loop thread writes the
// wishes, the worker adds the packets, and the loop thread hands them out. Each packet is encoded once.
#pragma once

#include <assert.h>

#include "base/hash_table.h"
#include "server/replication/packet.h"
#include "simulation/state/outcome.h"
#include "simulation/state/players.h"
#include "simulation/state/view.h"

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

// Loops over a set of channels, which has a bit for each.
#define each_channel(index, set)                                                                                       \
    for (uint64_t index##_left = (set), index; index##_left && (index = __builtin_ctzll(index##_left), true);          \
         index##_left &= index##_left - 1)

static inline uint64_t channel_bit(unsigned index)
{
    assert(index < CHANNEL_COUNT);
    return UINT64_C(1) << index;
}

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

// Names the viewers who are told the same things. To the last two, add a player's or a connection's id.
typedef uint64_t PerspectiveKey;
#define PERSPECTIVE_WHOLE UINT64_C(0)
#define PERSPECTIVE_OF_PLAYER (UINT64_C(1) << 32) // with 0, of all who only watch
#define PERSPECTIVE_OF_CONNECTION (UINT64_C(2) << 32)

// The part for the viewers of one perspective.
typedef struct {
    PerspectiveKey key;
    Actor actor;
    View view;
    EncodedOutput encodings[ENCODING_COUNT];
    uint64_t channels, keys_wanted; // sets of channels
    Packet *frames[CHANNEL_COUNT], *keys[CHANNEL_COUNT];
} PerspectiveOutput;

typedef enum { AUDIENCE_ALL, AUDIENCE_PLAYERS, AUDIENCE_ADMINS } Audience;

// A message is no change to the world, so a hello cannot stand in for it, and it may be for a few viewers alone.
typedef struct {
    Audience audience;
    IdList players; // in rising order
    Packet *packets[ENCODING_COUNT];
} AddressedMessage;

// A zeroed one wants nothing. A packet that is NULL was not made.
typedef struct {
    size_t viewers;
    uint64_t serial;                // in a relay, of the wishes that it meets; otherwise 0
    bool behind;                    // the world is behind its clock
    double started_at, lag;         // when its work item was begun, and by how many seconds the world was behind
    bool encodings[ENCODING_COUNT]; // that any viewer has
    uint32_t subscriptions;         // the union of theirs
    ARRAY(PerspectiveOutput) perspectives;
    HashTable perspective_indices; // by key
    ARRAY(AddressedMessage) messages;
    IdList kicked;          // the players whose streams are to be closed
    PlayerTable players;    // as in the hellos, if there are any
    double welcome_seconds; // that hellos and key frames took
    bool resync;            // every viewer needs a new hello
    bool has_secrets;       // the whole world's perspective is for admins alone
} OutputBatch;

// The index of the part for that perspective, which is added if need be.
uint32_t output_batch_include(OutputBatch *batch, PerspectiveKey key, Actor actor, View view);

// The entry for exactly the types of event in `subscription`, or NULL.
EventPacket *encoded_output_find_events(const EncodedOutput *output, uint32_t subscription);
void encoded_output_subscribe(EncodedOutput *output, uint32_t subscription);

static inline uint32_t perspective_output_subscriptions(const PerspectiveOutput *output)
{
    return output->encodings[ENCODING_MESSAGEPACK].subscriptions | output->encodings[ENCODING_JSON].subscriptions;
}

// The first keeps memory for the next work item.
void output_batch_clear(OutputBatch *batch);
void output_batch_free(OutputBatch *batch);
