// The numbers that steer the step of soft bodies: how substeps are cut, and sleep.
#pragma once

// Steps in a substep

// At one substep. The last stands, whatever its error.
enum { MAX_ATTEMPTS = 4 };

// A substep is taken again if it needed more than this many times its steps, rounded up.
static const double RETRY_RATIO = 1.5;

// Seconds over which the greatest need for steps is kept: longer than most swings take to come round.
static const double DEMAND_WINDOW = 0.75;

// The steps fall only if they are this many times that need, so that the count does not flicker.
static const double SHRINK_RATIO = 1.25;

// Tangles

// Between searches for tangles in bodies that show no sign of one. Such a search costs about a tick's collision.
enum { TANGLE_CHECK_TICKS = 32 };

// Sleep

// Seconds for which a body must be still, so that the end of a swing does not count.
static const double SOFT_SLEEP_TIME = 0.5;

// Root mean square, in m/s, or in its own size a second if it is smaller than a metre.
static const double SOFT_SLEEP_SPEED = 0.01;

// The same for a body that nothing slows, whose gentle motion would otherwise last for ever.
static const double COASTING_SLEEP_SPEED = 1e-4;

// How many times faster any one point may move, so that a flapping corner keeps a large cloth awake.
static const double MAX_POINT_SPEED_RATIO = 6;

// A body with a position or a velocity past this (m, m/s) has blown up. A valid snapshot may hold no more.
#define MAX_SOFT_VALUE 1e12
