#include "server/replication/feeds.h"

#include <math.h>

#include "carom/query.h"

enum { MOST_POINTERS = 64, MOST_CONTACT_POINTS = 2048 };

// Seconds after which a feed is sent though nothing has changed, for those who are new or fell behind.
static const double REFRESH = 1;

void feeds_clear(FeedState *feeds)
{
    array_free(&feeds->pointers);
    *feeds = (FeedState){0};
}

void feeds_note_step(FeedState *feeds, double seconds)
{
    feeds->step_seconds += (seconds - feeds->step_seconds) / 8;
}

void feeds_point(FeedState *feeds, uint32_t client, const carom_vector *position)
{
    size_t index = 0;
    while (index < feeds->pointers.count && feeds->pointers.items[index].client != client)
        index++;
    // The latest to move are last, and the one that has been still the longest makes room.
    if (index < feeds->pointers.count)
        array_erase(&feeds->pointers, index, 1);
    else if (position && index == MOST_POINTERS)
        array_erase(&feeds->pointers, 0, 1);
    if (position)
        array_push(&feeds->pointers, (Pointer){client, *position});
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

static void write_stats(Writer *out, const FeedState *feeds, const History *history, const OutputBatch *batch)
{
    const carom_world *physics = simulation_physics(history_simulation(history));
    write_condition(out, history_simulation(history), feeds->overloaded);
    write_real(write_key(out, "step_ms"), 1000 * feeds->step_seconds);
    write_real(write_key(out, "energy"), carom_world_energy(physics));
    write_integer(write_key(out, "awake"), (int64_t)carom_world_stats(physics).awake);
    write_integer(write_key(out, "viewers"), (int64_t)batch->viewers);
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

static void write_pointers(Writer *out, const FeedState *feeds, const History *history, const OutputBatch *batch)
{
    (void)batch;
    size_t hold_count = 0;
    const Hold *holds = simulation_holds(history_simulation(history), &hold_count);
    hold_count = hold_count < MOST_POINTERS ? hold_count : MOST_POINTERS;
    write_array(write_key(out, "pointers"));
    for (size_t i = 0; i < hold_count; i++)
        write_pointer(out, holds[i].client, holds[i].target, holds[i].id);
    array_each (const Pointer, each, &feeds->pointers) {
        bool holding = false;
        for (size_t i = 0; i < hold_count; i++)
            holding |= holds[i].client == each->client;
        if (!holding)
            write_pointer(out, each->client, each->position, 0);
    }
    write_end(out);
}

static void write_contact_points(Writer *out, const FeedState *feeds, const History *history, const OutputBatch *batch)
{
    (void)feeds, (void)batch;
    carom_contact_point *points = heap_new(carom_contact_point, MOST_CONTACT_POINTS);
    size_t count =
        carom_world_contact_points(simulation_physics(history_simulation(history)), points, MOST_CONTACT_POINTS);
    write_array(write_key(out, "points"));
    for (size_t i = 0; i < count && i < MOST_CONTACT_POINTS; i++) {
        carom_vector at = points[i].point, normal = points[i].normal;
        write_reals(out, (const double[]){at.x, at.y, at.z, normal.x, normal.y, normal.z}, 6);
    }
    write_end(out);
    free(points);
}

// In the order of their bits in a subscription.
static const struct {
    const char *type;
    double period; // s, at least
    void (*write)(Writer *out, const FeedState *feeds, const History *history, const OutputBatch *batch);
} feed_table[FEED_COUNT] = {
    {"stats", 0.25, write_stats},
    {"pointers", 0.05, write_pointers},
    {"contact_points", 0.1, write_contact_points},
};

static double due_at(const FeedState *feeds, unsigned feed)
{
    bool changed = (feeds->changed | FEED_STATS) & FEED_STATS << feed;
    return feeds->sent_at[feed] + (changed ? feed_table[feed].period : REFRESH);
}

static void publish(FeedState *feeds, unsigned feed, const History *history, OutputBatch *batch)
{
    for (Encoding format = 0; format < (Encoding)ENCODING_COUNT; format++) {
        if (!(batch->encodings[format].subscriptions & FEED_STATS << feed))
            continue;
        Writer out = {.format = format};
        write_heading(&out, feed_table[feed].type, history_simulation(history));
        feed_table[feed].write(&out, feeds, history, batch);
        write_end(&out);
        packet_add(&batch->encodings[format].feeds[feed], &out);
    }
    feeds->changed &= ~((uint32_t)FEED_STATS << feed);
}

double feeds_publish(FeedState *feeds, const History *history, OutputBatch *batch, double now)
{
    double next_at = INFINITY;
    for (unsigned feed = 0; feed < FEED_COUNT; feed++) {
        if (!(output_batch_subscriptions(batch) & FEED_STATS << feed))
            continue;
        if (due_at(feeds, feed) <= now) {
            publish(feeds, feed, history, batch);
            feeds->sent_at[feed] = now;
        }
        next_at = fmin(next_at, due_at(feeds, feed));
    }
    return next_at;
}
