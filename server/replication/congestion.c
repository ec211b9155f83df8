#include "server/replication/congestion.h"

#include <math.h>

#include "server/replication/output_batch.h"

// All in seconds.
static const double PING_PERIOD = 0.4;
static const double MOST_QUEUEING = 0.5; // on top of the round trip
static const double MOST_ROUND_TRIP = 1; // a longer one is queueing too
static const double HICCUP_PERIOD = 10;  // one skip in this long is no sign of a slow link
static const double LEAST_PATIENCE = 3, MOST_PATIENCE = 60;

static const double MARGIN = 0.85; // the share of a slow link to fill

CongestionEstimator congestion_start(double now, double phase)
{
    return (CongestionEstimator){.ping_at = now + (1 + phase) * PING_PERIOD,
                                 .round_trip = INFINITY,
                                 .progress_at = now,
                                 .rate = INFINITY,
                                 .skipped_at = -INFINITY,
                                 .promoted_at = -INFINITY,
                                 .patience = LEAST_PATIENCE};
}

bool congestion_wants_ping(const CongestionEstimator *congestion, double now)
{
    return congestion->pinged_at == 0 && now >= congestion->ping_at;
}

void congestion_note_write(CongestionEstimator *congestion, size_t size, bool pinged, double now)
{
    congestion->since_ping = pinged ? 0 : congestion->since_ping + size;
    if (!pinged)
        return;
    congestion->pinged_at = now;
    congestion->ping_at = now + PING_PERIOD;
}

void congestion_note_pong(CongestionEstimator *congestion, double now)
{
    if (congestion->pinged_at == 0)
        return;
    congestion->round_trip = fmin(fmin(congestion->round_trip, MOST_ROUND_TRIP), now - congestion->pinged_at);
    congestion->pinged_at = 0;
    congestion->progress_at = now;
}

bool congestion_is_behind(const CongestionEstimator *congestion, size_t key_size, double now)
{
    return congestion->pinged_at > 0 && now > congestion->pinged_at + congestion->round_trip + MOST_QUEUEING &&
           congestion->since_ping > key_size;
}

bool congestion_is_drained(const CongestionEstimator *congestion)
{
    return isinf(congestion->round_trip) || (congestion->pinged_at == 0 && congestion->since_ping == 0);
}

void congestion_note_key(CongestionEstimator *congestion, double now)
{
    congestion->keyed_at = now;
    congestion->frames = 1;
}

// The link was full from its key frame until now, so the frames that got through show what it can carry.
void congestion_note_skip(CongestionEstimator *congestion, double now)
{
    bool failed_promotion = now < congestion->promoted_at + HICCUP_PERIOD;
    if (failed_promotion)
        congestion->patience = fmin(2 * congestion->patience, MOST_PATIENCE);
    if (failed_promotion || now < congestion->skipped_at + HICCUP_PERIOD)
        congestion->rate =
            fmax(tier_rates[TIER_COUNT - 1], MARGIN * (double)congestion->frames / (now - congestion->keyed_at));
    congestion->skipped_at = now;
    congestion->promoted_at = -INFINITY;
}

bool congestion_promote(CongestionEstimator *congestion, double now)
{
    if (isinf(congestion->rate) || now < fmax(congestion->skipped_at, congestion->promoted_at) + congestion->patience)
        return false;
    if (congestion->promoted_at > congestion->skipped_at)
        congestion->patience = fmax(congestion->patience / 2, LEAST_PATIENCE);
    size_t tier = TIER_COUNT - 1;
    while (tier_rates[tier] <= congestion->rate)
        tier--;
    congestion->rate = tier_rates[tier];
    congestion->promoted_at = now;
    return true;
}
