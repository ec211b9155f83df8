// The numbers that steer how shapes are prepared for collision. A change to any of them changes how bodies move.
#pragma once

// ---- All shapes

// A shape's contact margin is at most this share of its bounding radius, so that small things have small margins.
static const float MAX_MARGIN_IN_RADII = 0.1f;

// Otherwise it is this, in metres: more than a resting body moves in a tick.
static const float USUAL_MARGIN = 0.02f;

// It is at least this share of the radius, since floats blur the surface of a very large shape.
static const float MIN_MARGIN_IN_RADII = 0.002f;

// No principal moment of inertia is under this share of the largest, so that a needle's inverse inertia stays finite.
static const double MIN_INERTIA_RATIO = 1e-8;

// A cylinder's cap lies flat if tan² of its tilt is under this (0.2°). Its polygon then stops following the lowest
// point.
static const float FLAT_CAP_TANGENT_SQUARED = 1e-5f;

// A hull of up to this many vertices gets exact bounds. A larger one rotates its box, which takes constant time.
enum { MAX_EXACT_BOUNDS_VERTICES = 64 };

// A hull is flat, and refused, if its inner radius is under this share of its bounding radius.
static const float MIN_HULL_THICKNESS = 1e-5f;

// ---- Meshes

// A convex mesh of up to this many vertices collides as a hull. The simplex cache can index no more.
enum { MAX_CONVEX_MESH_VERTICES = 256 };

// A mesh is convex if its volume and area are within this share of its hull's.
static const double CONVEX_MESH_TOLERANCE = 1e-6;
