// Keeps one kind of work to a share of a world's time, by making it rest in proportion to the time that it took.
#pragma once

#include <math.h>
#include <stdbool.h>

// A zeroed one is ready for work.
typedef struct {
    double ready_at;        // if the world keeps its rate
    double ready_at_latest; // if the world is behind
} TimeShare;

// The share that is left to such work while the world is behind its clock. It is not 0, so that an overloaded world can
// still be joined, and put right.
static const double SHARE_WHEN_BEHIND = 1.0 / 8;

// A timer counts in milliseconds, so a rest may end this many seconds early. The rests still add up.
static const double REST_TOLERANCE = 1e-3;

// Notes `seconds` of work that ended at `now`. Each piece of work moves the next start on by seconds / share. The world
// may have kept its rate lately, so the rests that it was spared then are not owed once it is behind.
static inline void time_share_spend(TimeShare *time_share, double share, double seconds, double now)
{
    double start = now - seconds;
    double owed_from = fmin(fmax(time_share->ready_at_latest, start), start + REST_TOLERANCE);
    time_share->ready_at = fmax(time_share->ready_at, start) + seconds / share;
    time_share->ready_at_latest = fmax(time_share->ready_at, owed_from + seconds / SHARE_WHEN_BEHIND);
}

static inline double time_share_ready_at(const TimeShare *time_share, bool behind)
{
    return (behind ? time_share->ready_at_latest : time_share->ready_at) - REST_TOLERANCE;
}
