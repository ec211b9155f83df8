#include "server/replication/feeds.h"

#include <assert.h>
#include <math.h>

#include "carom/query.h"

// The most in one message.
enum { MAX_POINTERS = 64, MAX_CONTACT_POINTS = 2048 };

// Seconds after which an unchanged feed is sent again, for viewers that are new or fell behind.
static const double REFRESH_PERIOD = 1;

// The weight of the newest step in the mean step time.
static const double STEP_TIME_SMOOTHING = 1.0 / 8;

void feeds_clear(FeedState *feeds)
{
    array_free(&feeds->pointers);
    *feeds = (FeedState){0};
}

void feeds_note_step(FeedState *feeds, double seconds)
{
    feeds->step_seconds += STEP_TIME_SMOOTHING * (seconds - feeds->step_seconds);
}

void feeds_point(FeedState *feeds, uint32_t client, const carom_vector *position)
{
    size_t index = 0;
    while (index < feeds->pointers.count && feeds->pointers.items[index].client != client)
        index++;
    // A full list drops the pointer that has been still the longest.
    if (index < feeds->pointers.count)
        array_erase(&feeds->pointers, index, 1);
    else if (position && index == MAX_POINTERS)
        array_erase(&feeds->pointers, 0, 1);
    if (position)
        array_push(&feeds->pointers, (Pointer){client, *position});
    assert(feeds->pointers.count <= MAX_POINTERS);
    feeds->changed |= FEED_POINTERS;
}

void write_heading(Writer *out, const char *type, const Simulation *simulation)
{
    write_map(out);
    write_string(write_key(out, "type"), type);
    write_integer(write_key(out, "tick"), (int64_t)simulation_get_status(simulation).tick);
}

void write_condition(Writer *out, const Simulation *simulation, bool overloaded)
{
    write_boolean(write_key(out, "paused"), simulation_get_status(simulation).paused);
    write_boolean(write_key(out, "overloaded"), overloaded);
}

static void write_stats(Writer *out, const FeedSource *source)
{
    const History *history = source->history;
    const FeedState *feeds = source->feeds;
    const carom_world *physics = simulation_physics(history_simulation(history));
    write_condition(out, history_simulation(history), feeds->overloaded);
    write_real(write_key(out, "step_ms"), 1000 * feeds->step_seconds);
    write_real(write_key(out, "energy"), source->hides_totals ? 0 : carom_world_energy(physics));
    write_integer(write_key(out, "awake"), source->hides_totals ? 0 : (int64_t)carom_world_stats(physics).awake);
    write_integer(write_key(out, "viewers"), (int64_t)source->viewers);
    write_array(write_key(out, "rewind"));
    write_integer(out, (int64_t)history_oldest_tick(history));
    write_integer(out, (int64_t)history_newest_tick(history));
    write_end(out);
}

static void write_pointer(Writer *out, uint32_t client, carom_vector position, carom_id holding)
{
    write_map(out);
    write_integer(write_key(out, "client"), client);
    write_vector(write_key(out, "position"), position);
    if (holding)
        write_integer(write_key(out, "holding"), holding);
    write_end(out);
}

static void write_pointers(Writer *out, const FeedSource *source)
{
    size_t hold_count = 0;
    const Hold *holds = simulation_holds(history_simulation(source->history), &hold_count);
    hold_count = hold_count < MAX_POINTERS ? hold_count : MAX_POINTERS;
    write_array(write_key(out, "pointers"));
    for (size_t i = 0; i < hold_count; i++)
        if (perspective_knows(source->perspective, holds[i].id))
            write_pointer(out, holds[i].client, holds[i].target, holds[i].id);
    array_each (const Pointer, pointer, &source->feeds->pointers) {
        bool holding = false;
        for (size_t i = 0; i < hold_count; i++)
            holding |= holds[i].client == pointer->client;
        if (!holding && (perspective_is_whole(source->perspective) ||
                         interest_reaches(&source->perspective->interest, pointer->position)))
            write_pointer(out, pointer->client, pointer->position, 0);
    }
    write_end(out);
}

static void write_contact_points(Writer *out, const FeedSource *source)
{
    carom_contact_point *points = heap_new(carom_contact_point, MAX_CONTACT_POINTS);
    size_t count =
        carom_world_contact_points(simulation_physics(history_simulation(source->history)), points, MAX_CONTACT_POINTS);
    write_array(write_key(out, "points"));
    for (size_t i = 0; i < count && i < MAX_CONTACT_POINTS; i++) {
        carom_vector at = points[i].point, normal = points[i].normal;
        if (perspective_knows(source->perspective, points[i].a) && perspective_knows(source->perspective, points[i].b))
            write_reals(out, (const double[]){at.x, at.y, at.z, normal.x, normal.y, normal.z}, 6);
    }
    write_end(out);
    free(points);
}

// In the order of their bits in a subscription.
static const struct {
    const char *type;
    double period; // the shortest time between two messages, in seconds
    void (*write)(Writer *out, const FeedSource *source);
} feed_table[FEED_COUNT] = {
    {"stats", 0.25, write_stats},
    {"pointers", 0.05, write_pointers},
    {"contact_points", 0.1, write_contact_points},
};

static double due_at(const FeedState *feeds, unsigned feed)
{
    bool changed = (feeds->changed | FEED_STATS) & feed_bit(feed); // the stats always have news
    return feeds->sent_at[feed] + (changed ? feed_table[feed].period : REFRESH_PERIOD);
}

uint32_t feeds_take_due(FeedState *feeds, uint32_t subscriptions, double now, double *next_at)
{
    uint32_t due = 0;
    *next_at = INFINITY;
    for (unsigned feed = 0; feed < FEED_COUNT; feed++) {
        if (!(subscriptions & feed_bit(feed)))
            continue;
        if (due_at(feeds, feed) <= now) {
            due |= feed_bit(feed);
            feeds->changed &= ~feed_bit(feed);
            feeds->sent_at[feed] = now;
        }
        *next_at = fmin(*next_at, due_at(feeds, feed));
    }
    return due;
}

void feeds_publish(const FeedSource *source, uint32_t due, PerspectiveOutput *output)
{
    for (Encoding encoding = 0; due && encoding < (Encoding)ENCODING_COUNT; encoding++) {
        for (unsigned feed = 0; feed < FEED_COUNT; feed++) {
            if (!(due & output->encodings[encoding].subscriptions & feed_bit(feed)))
                continue;
            Writer out = {.format = encoding};
            write_heading(&out, feed_table[feed].type, history_simulation(source->history));
            feed_table[feed].write(&out, source);
            write_end(&out);
            packet_add(&output->encodings[encoding].feeds[feed], &out);
        }
    }
}
