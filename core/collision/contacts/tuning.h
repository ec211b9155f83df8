// The numbers that steer contacts. Changing one changes results. Most lengths are in margins, so that they scale with
// the bodies; a shape's margin is 2 cm at everyday sizes.
#pragma once

// Within this many margins a pair counts as touching. Other engines call it the linear slop.
#define SLOP_MARGINS 0.05f

// Overlap is undone at this many margins a second, counting at most MAX_PUSH_MARGIN (m): up to 1.5 m/s.
#define PUSH_SPEED_MARGINS 75
#define MAX_PUSH_MARGIN 0.02f

// This share of a separated pair's motion always counts against its motion bound, whatever its direction. Otherwise a
// pair that is moving apart would never be updated, and so never removed.
#define PARTING_SHARE 0.125f

// A pair that bears a load is tracked if a body's surface turns by more than the first many radians in a tick, or if a
// free gyroscopic body, which nods about as fast as it spins, turns by more than the second.
#define MAX_UNTRACKED_TURN 0.25f
#define MAX_UNTRACKED_SPIN 1.0f

// The manifolds that a tracked concave pair gets, beyond those that it has.
enum { SPARE_MANIFOLDS = 2 };

// A new manifold inherits an old one's forces only if 1 - cos of the angle between their normals is under this: 37°.
#define MAX_MATCHING_TURN 0.2f

// Two manifolds of a concave pair are the same one if the cosine between their normals is over this: 0.8°.
#define SAME_NORMAL_COSINE 0.9999f

// A point lands "soon" if it does so within this many ticks: one, and some for what the forecast leaves out.
#define LANDS_SOON 1.25f

// How many ticks ahead a slow slide onto a static, kinematic or jointed body is checked, so that it does not catch on a
// seam.
#define FARTHEST_LANDING 96.0f

// The most ticks for which a slow concave pair's manifolds are expected to last.
#define MAX_MANIFOLD_LIFE 32.0f

// The search that rules out a ghost collision runs until a point would be this many slops deep, and counts this many
// as a hit.
#define GHOST_SEARCH_DEPTH_SLOPS 4
#define GHOST_HIT_DEPTH_SLOPS 2

// Manifolds are matched by their squared distance, plus this times (1 - cos θ) r²: about 2 (θ r)², for the angle θ
// between their normals and the body's radius r.
#define MATCHING_TURN_WEIGHT 4

// A rocking pair is looked at ahead by the sum of its inner radii, so that neither passes through the other, but by no
// more than a margin and no less than this share of one.
#define MIN_LOOKAHEAD_MARGINS 0.1f

// In bounding-volume tests of the budget. With fewer than the first, a mesh pair keeps its old manifolds. The second is
// the assumed cost of a new pair.
enum { MIN_TESTS_TO_UPDATE = 40, INITIAL_TEST_ESTIMATE = 200 };

// The contacts are compacted when they and their manifolds have this many slots, some megabytes, and under one in
// SPARSE_RATIO is used. The arrays grow by half, so a load that swings by less than twofold never pays for it.
enum { MIN_SLOTS_TO_COMPACT = 1 << 15, SPARSE_RATIO = 3 };
