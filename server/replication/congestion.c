#include "server/replication/congestion.h"

#include <assert.h>
#include <math.h>

#include "server/replication/output_batch.h"

// All in seconds.
static const double PING_PERIOD = 0.4;
static const double MAX_QUEUEING = 0.5; // a pong that is later than the round trip by this much means a backlog
static const double MAX_ROUND_TRIP = 1; // any longer round trip is taken to include queueing
static const double NOTICE_GRACE = 2;   // for a backlog that is mostly notices
static const double HICCUP_PERIOD = 10; // a single skip in this long does not lower the rate

// The probe interval doubles when a higher rate fails, and halves when it holds.
static const double MIN_PROBE_INTERVAL = 3, MAX_PROBE_INTERVAL = 60;

// The share of a slow link that frames are to fill.
static const double UTILIZATION = 0.85;

CongestionEstimator congestion_start(double now, double phase)
{
    assert(phase >= 0 && phase <= 1);
    return (CongestionEstimator){.ping_at = now + (1 + phase) * PING_PERIOD,
                                 .round_trip = INFINITY,
                                 .progress_at = now,
                                 .rate = INFINITY,
                                 .skipped_at = -INFINITY,
                                 .promoted_at = -INFINITY,
                                 .probe_interval = MIN_PROBE_INTERVAL};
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
    congestion->pinged = congestion->unread;
    congestion->pinged_at = now;
    congestion->ping_at = now + PING_PERIOD;
}

void congestion_note_pong(CongestionEstimator *congestion, double now)
{
    if (congestion->pinged_at == 0)
        return;
    congestion->round_trip = fmin(fmin(congestion->round_trip, MAX_ROUND_TRIP), now - congestion->pinged_at);
    congestion->unread.frames -= congestion->pinged.frames;
    congestion->unread.notices -= congestion->pinged.notices;
    congestion->pinged_at = 0;
    congestion->progress_at = now;
}

bool congestion_is_overdue(const CongestionEstimator *congestion, double seconds)
{
    return seconds > (congestion->unread.notices > congestion->unread.frames ? NOTICE_GRACE : 0);
}

bool congestion_is_behind(const CongestionEstimator *congestion, size_t key_size, double now)
{
    return congestion->pinged_at > 0 && congestion->since_ping > key_size &&
           congestion_is_overdue(congestion, now - congestion->pinged_at - congestion->round_trip - MAX_QUEUEING);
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

// The link was saturated from the key frame until now, so its capacity is frames / (now - keyed_at).
void congestion_note_skip(CongestionEstimator *congestion, double now)
{
    bool failed_promotion = now < congestion->promoted_at + HICCUP_PERIOD;
    if (failed_promotion)
        congestion->probe_interval = fmin(2 * congestion->probe_interval, MAX_PROBE_INTERVAL);
    if (failed_promotion || now < congestion->skipped_at + HICCUP_PERIOD)
        congestion->rate =
            fmax(tier_rates[TIER_COUNT - 1], UTILIZATION * (double)congestion->frames / (now - congestion->keyed_at));
    congestion->skipped_at = now;
    congestion->promoted_at = -INFINITY;
}

bool congestion_promote(CongestionEstimator *congestion, double now)
{
    if (isinf(congestion->rate) ||
        now < fmax(congestion->skipped_at, congestion->promoted_at) + congestion->probe_interval)
        return false;
    if (congestion->promoted_at > congestion->skipped_at)
        congestion->probe_interval = fmax(congestion->probe_interval / 2, MIN_PROBE_INTERVAL);
    assert(isinf(tier_rates[0])); // which ends the search
    size_t tier = TIER_COUNT - 1;
    while (tier_rates[tier] <= congestion->rate)
        tier--;
    congestion->rate = tier_rates[tier];
    congestion->promoted_at = now;
    return true;
}
