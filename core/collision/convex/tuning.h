// The numbers that steer collision between convex shapes. A shape's "size" is its inner radius. A change to any of them
// changes how bodies move.
#pragma once

#include <float.h>

// ---- Closed forms

// Segments at less than this sin² of an angle (0.06°) are parallel: dividing by it would only magnify rounding.
static const float PARALLEL_SEGMENTS_SINE_SQUARED = 1e-6f;

// Capsules' cores cross if they are nearer than this, as a squared share of the radius. The offset between them is then
// rounding error.
static const float CROSSING_CORES_SQUARED = 1e-8f;

// A sphere's centre is on or inside a box if its squared distance, in m², is less: there is no direction to normalise.
static const float INSIDE_BOX_SQUARED = 1e-20f;

// ---- Two boxes

// Edges at less than this sin² of an angle (0.6°) give no axis, since their cross product is mostly rounding.
static const float PARALLEL_BOX_EDGES_SINE_SQUARED = 1e-4f;

// A later axis must beat an earlier one by this share of the smaller size, and an edge pair by twice that. The bias
// keeps the reference face from flickering between ticks.
static const float BOX_AXIS_BIAS = 1e-3f;

// ---- Cylinders

// Steps of Newton's method for a rim against a side, and at most for two rims. A result that falls short goes to GJK.
enum { ELLIPSE_STEPS = 3, RIM_STEPS = 6 };

// The most faces of a polytope whose features are tried, each found from the best axis of the last.
enum { POLYTOPE_ROUNDS = 3 };

// The nearest points of a rim and an edge may be off their axis by this many of GJK's tolerances. That costs depth only
// in the second order.
static const float RIM_MISS_IN_TOLERANCES = 64;

// ---- GJK

// Support points in one run. Polytopes need few; a cylinder converges only linearly.
enum { GJK_MAX_ITERATIONS = 32 };

// Rounds of lifting the cores apart and running GJK again.
enum { GJK_MAX_LIFTS = 8 };

// An axis that a round turns by less than this (1.8°) has settled.
static const float GJK_SETTLED_COSINE = 0.9995f;

// A cached triangle's normal replaces the last axis if they are within this (18°).
static const float GJK_CACHED_FACE_COSINE = 0.95f;

// The convergence tolerance, as a share of the pair's extent: about 8 units in a float's last place.
static const float GJK_TOLERANCE = 1e-6f;

// Lifted cores are this share of the smaller size apart: far enough for a clean normal, and near enough to keep the
// same closest features.
static const float GJK_CLEARANCE_IN_SIZES = 0.02f;

// They are also at least this many tolerances apart, so that they are not taken to touch.
static const float GJK_CLEARANCE_IN_TOLERANCES = 16;

// An earlier axis that shows an overlap of this share of the smaller size is not trusted.
static const float GJK_STALE_DEPTH = 0.25f;

// A simplex triangle has no plane if sin² of the angle between two edges is under this.
static const float FLAT_TRIANGLE = 1e-10f;

// A simplex tetrahedron has no volume if its squared determinant, for unit edges, is under this.
static const float FLAT_TETRAHEDRON = 1e-11f;

// ---- EPA

// EPA stops when its two bounds on the depth are within this many of GJK's tolerances,
static const float EPA_GAP_IN_TOLERANCES = 16;

// plus this share of the depth. GJK on the lifted cores then refines the axis.
static const float EPA_RELATIVE_GAP = 0.01f;

// ---- Manifolds

// A face within this (2.6°) of the axis gives its own normal, which is exact. Edges within it are parallel.
static const float FLUSH_COSINE = 0.999f;

// A face more than this (60°) from the axis is no reference: the contact is at an edge or a vertex.
static const float MIN_REFERENCE_COSINE = 0.5f;

// b's face is the reference only if its cosine is greater by this, so that parallel faces do not swap roles.
static const float REFERENCE_BIAS = 1e-5f;

// Side planes are moved out by this share of their edge's length.
static const float SIDE_PLANE_OFFSET = 1e-5f;

// The witness point joins the manifold if it is deeper than all clipped points by this share of the smaller size.
static const float MISSED_DEPTH = 4e-3f;

// ---- Large shapes

// A square face holds a ball's shadow only if the face's radius is √2 times the ball's.
static const float LEAST_FACE_RADIUS_RATIO = 1.41f;

// What a few operations on floats lose of a length, as a share of it.
static const double ROUNDING_OF_LENGTHS = 4 * FLT_EPSILON;

// A shape that is this many times as large as the other would cost their contact five or more of a float's 24 bits.
static const float VAST_RADIUS_RATIO = 32;
