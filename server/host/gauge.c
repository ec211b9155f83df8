#include "server/host/gauge.h"

#include <math.h>

#include "server/stage/bulletin.h"

// All in seconds.
static const double PING_PERIOD = 0.4;
static const double MOST_QUEUEING = 0.5; // on top of the round trip
static const double MOST_ROUND_TRIP = 1; // a longer one is queueing too
static const double HICCUP_PERIOD = 10;  // one skip in this long is no sign of a slow link
static const double LEAST_PATIENCE = 3, MOST_PATIENCE = 60;

static const double MARGIN = 0.85; // the share of a slow link to fill

gauge gauge_start(double now, double phase)
{
    return (gauge){.ping_at = now + (1 + phase) * PING_PERIOD,
                   .round_trip = INFINITY,
                   .progress_at = now,
                   .rate = INFINITY,
                   .skipped_at = -INFINITY,
                   .promoted_at = -INFINITY,
                   .patience = LEAST_PATIENCE};
}

bool gauge_wants_ping(const gauge *link, double now)
{
    return link->pinged_at == 0 && now >= link->ping_at;
}

void gauge_note_write(gauge *link, size_t size, bool pinged, double now)
{
    link->since_ping = pinged ? 0 : link->since_ping + size;
    if (!pinged)
        return;
    link->pinged_at = now;
    link->ping_at = now + PING_PERIOD;
}

void gauge_note_pong(gauge *link, double now)
{
    if (link->pinged_at == 0)
        return;
    link->round_trip = fmin(fmin(link->round_trip, MOST_ROUND_TRIP), now - link->pinged_at);
    link->pinged_at = 0;
    link->progress_at = now;
}

bool gauge_is_behind(const gauge *link, size_t key_size, double now)
{
    return link->pinged_at > 0 && now > link->pinged_at + link->round_trip + MOST_QUEUEING &&
           link->since_ping > key_size;
}

bool gauge_is_drained(const gauge *link)
{
    return isinf(link->round_trip) || (link->pinged_at == 0 && link->since_ping == 0);
}

void gauge_note_key(gauge *link, double now)
{
    link->keyed_at = now;
    link->frames = 1;
}

// The link was full from its key frame until now, so the frames that got through show what it can carry.
void gauge_note_skip(gauge *link, double now)
{
    bool failed_promotion = now < link->promoted_at + HICCUP_PERIOD;
    if (failed_promotion)
        link->patience = fmin(2 * link->patience, MOST_PATIENCE);
    if (failed_promotion || now < link->skipped_at + HICCUP_PERIOD)
        link->rate = fmax(tier_rates[TIER_COUNT - 1], MARGIN * (double)link->frames / (now - link->keyed_at));
    link->skipped_at = now;
    link->promoted_at = -INFINITY;
}

bool gauge_promote(gauge *link, double now)
{
    if (isinf(link->rate) || now < fmax(link->skipped_at, link->promoted_at) + link->patience)
        return false;
    if (link->promoted_at > link->skipped_at)
        link->patience = fmax(link->patience / 2, LEAST_PATIENCE);
    size_t tier = TIER_COUNT - 1;
    while (tier_rates[tier] <= link->rate)
        tier--;
    link->rate = tier_rates[tier];
    link->promoted_at = now;
    return true;
}
