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

// Past this mass ratio, the solver's passes cannot stop a heavy body that pins a light one, so a landing faster than
// CRUSHING_SPEED (m/s) goes to CCD.
#define CRUSHING_MASS_RATIO 50
#define CRUSHING_SPEED 1.0f

// A new manifold inherits an old one's forces only if 1 - cos of the angle between their normals is under this: 37°.
#define MAX_MATCHING_TURN 0.2f

// Two manifolds of a concave pair are the same one if the cosine between their normals is over this: 0.8°.
#define SAME_NORMAL_COSINE 0.9999f

// A point lands "soon" if it does so within this many ticks: one, and some for what the forecast leaves out.
#define LANDS_SOON 1.25f

// How many ticks ahead a slow slide onto a static or kinematic body is checked, so that it does not catch on a seam.
#define FARTHEST_LANDING 96.0f

// The most ticks for which a slow concave pair's manifolds are expected to last.
#define MAX_MANIFOLD_LIFE 32.0f

// Of the budget, in bounding-volume tests: the least that finds enough to replace a pair's manifolds, and the claim of
// a pair that has not been searched yet.
enum { USEFUL_SHARE = 40, FIRST_CLAIM = 200 };
