// The numbers that steer continuous collision. Changing one changes results, unless it says otherwise.
#pragma once

// Two bodies that each move by less than this share of their inner radii cannot pass through each other.
#define SAFE_TRAVEL 0.5f

// The overlap that the solver undoes the right way, as shares of the smaller body's inner radius, and of the lesser
// inner radius if both bodies can give way. It is at least SOLVER_DEPTH_SLOPS slops.
#define SOLVER_DEPTH_SHARE 0.4f
#define SHARED_DEPTH_SHARE 0.3f
#define SOLVER_DEPTH_SLOPS 4

// The solver takes a jointed body's impacts, so it is stopped only when it sinks by this share of the inner radii.
#define PASSING_DEPTH_SHARE 0.8f

// A penalty contact is meant to sink in, so it may go this many times as deep.
#define PENALTY_DEPTH_FACTOR 2.5f

// Radians in a tick. Near half a turn, the rotations at its two ends no longer tell which way a body went.
#define MAX_INTERPOLATED_ROTATION 2.5f

// These bound a tick's work. A body that runs out stops where it is and keeps its velocity, so it loses only time.
enum { IMPACTS_PER_BODY = 48, SEARCHES_PER_TICK = 8192, SEARCHES_PER_BODY = 8 };

// One search among meshes or compounds can take any amount of work, so that is bounded too, in the work meter's units
// of about 10 ns. The searches have this budget, and the TOI events have as much again. With one budget, the searches
// could spend it all in every tick, and no body would ever move on.
enum { WORK_PER_TICK = 1 << 24, WORK_PER_BODY = 1 << 12 };

// These change only the speed. Candidates are screened so many at a time, and each with so much work, which bounds what
// is wasted once the budget is spent.
enum { SCREENED_AT_ONCE = 2048, WORK_PER_SCREENING = 1 << 12 };
