#include "server/stage/feeds.h"

#include <math.h>

#include "carom/query.h"

enum { MOST_POINTERS = 64, MOST_CONTACT_POINTS = 2048 };

// Seconds after which a feed is sent though nothing has changed, for those who are new or fell behind.
static const double REFRESH = 1;

void feeds_clear(feed_state *feeds)
{
    list_free(&feeds->pointers);
    *feeds = (feed_state){0};
}

void feeds_note_step(feed_state *feeds, double seconds)
{
    feeds->step_seconds += (seconds - feeds->step_seconds) / 8;
}

void feeds_point(feed_state *feeds, uint32_t client, const carom_vector *position)
{
    size_t index = 0;
    while (index < feeds->pointers.count && feeds->pointers.items[index].client != client)
        index++;
    // The latest to move are last, and the one that has been still the longest makes room.
    if (index < feeds->pointers.count)
        list_erase(&feeds->pointers, index, 1);
    else if (position && index == MOST_POINTERS)
        list_erase(&feeds->pointers, 0, 1);
    if (position)
        list_push(&feeds->pointers, (pointer){client, *position});
    feeds->changed |= FEED_POINTERS;
}

void write_heading(writer *out, const char *type, const simulation *world)
{
    write_map(out);
    write_string(write_key(out, "type"), type);
    write_integer(write_key(out, "tick"), (int64_t)simulation_get_status(world).tick);
}

void write_condition(writer *out, const simulation *world, bool overloaded)
{
    write_boolean(write_key(out, "paused"), simulation_get_status(world).paused);
    write_boolean(write_key(out, "overloaded"), overloaded);
}

static void write_stats(writer *out, const feed_state *feeds, const history *past, const bulletin *news)
{
    const carom_world *physics = simulation_physics(history_simulation(past));
    write_condition(out, history_simulation(past), feeds->overloaded);
    write_real(write_key(out, "step_ms"), 1000 * feeds->step_seconds);
    write_real(write_key(out, "energy"), carom_world_energy(physics));
    write_integer(write_key(out, "awake"), (int64_t)carom_world_stats(physics).awake);
    write_integer(write_key(out, "viewers"), (int64_t)news->viewers);
    write_array(write_key(out, "rewind"));
    write_integer(out, (int64_t)history_oldest_tick(past));
    write_integer(out, (int64_t)history_newest_tick(past));
    write_end(out);
}

static void write_pointer(writer *out, uint32_t client, carom_vector position, carom_id holding)
{
    write_map(out);
    write_integer(write_key(out, "client"), client);
    write_vector(write_key(out, "position"), position);
    if (holding)
        write_integer(write_key(out, "holding"), holding);
    write_end(out);
}

static void write_pointers(writer *out, const feed_state *feeds, const history *past, const bulletin *news)
{
    (void)news;
    size_t hold_count = 0;
    const hold *holds = simulation_holds(history_simulation(past), &hold_count);
    hold_count = hold_count < MOST_POINTERS ? hold_count : MOST_POINTERS;
    write_array(write_key(out, "pointers"));
    for (size_t i = 0; i < hold_count; i++)
        write_pointer(out, holds[i].client, holds[i].target, holds[i].id);
    list_each (const pointer, each, &feeds->pointers) {
        bool holding = false;
        for (size_t i = 0; i < hold_count; i++)
            holding |= holds[i].client == each->client;
        if (!holding)
            write_pointer(out, each->client, each->position, 0);
    }
    write_end(out);
}

static void write_contact_points(writer *out, const feed_state *feeds, const history *past, const bulletin *news)
{
    (void)feeds, (void)news;
    carom_contact_point *points = heap_new(carom_contact_point, MOST_CONTACT_POINTS);
    size_t count =
        carom_world_contact_points(simulation_physics(history_simulation(past)), points, MOST_CONTACT_POINTS);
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
    void (*write)(writer *out, const feed_state *feeds, const history *past, const bulletin *news);
} feed_table[FEED_COUNT] = {
    {"stats", 0.25, write_stats},
    {"pointers", 0.05, write_pointers},
    {"contact_points", 0.1, write_contact_points},
};

static double due_at(const feed_state *feeds, unsigned feed)
{
    bool changed = (feeds->changed | FEED_STATS) & FEED_STATS << feed;
    return feeds->sent_at[feed] + (changed ? feed_table[feed].period : REFRESH);
}

static void publish(feed_state *feeds, unsigned feed, const history *past, bulletin *news)
{
    for (encoding format = 0; format < (encoding)ENCODING_COUNT; format++) {
        if (!(news->editions[format].subscriptions & FEED_STATS << feed))
            continue;
        writer out = {.format = format};
        write_heading(&out, feed_table[feed].type, history_simulation(past));
        feed_table[feed].write(&out, feeds, past, news);
        write_end(&out);
        packet_add(&news->editions[format].feeds[feed], &out);
    }
    feeds->changed &= ~((uint32_t)FEED_STATS << feed);
}

double feeds_publish(feed_state *feeds, const history *past, bulletin *news, double now)
{
    double next_at = INFINITY;
    for (unsigned feed = 0; feed < FEED_COUNT; feed++) {
        if (!(bulletin_subscriptions(news) & FEED_STATS << feed))
            continue;
        if (due_at(feeds, feed) <= now) {
            publish(feeds, feed, past, news);
            feeds->sent_at[feed] = now;
        }
        next_at = fmin(next_at, due_at(feeds, feed));
    }
    return next_at;
}
