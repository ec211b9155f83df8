// The numbers that steer how a mesh is prepared for collision. A change to any of them changes how bodies move.
#pragma once

// ---- Active edges and vertices

// A smaller bend than this (0.01°) is rounding in the file that the mesh came from.
static const float FLAT_BEND = 2e-4f;

// A border edge is probed for more surface at this share of its length beyond it.
static const double T_JUNCTION_STEP = 2e-3;

// The surface goes on level if it is within this share of that step from the probe.
static const double T_JUNCTION_TOLERANCE = 0.05;

// A neighbour may be ahead of an active feature by this sine (0.1°), for rounding,
static const float ACTIVE_SINE = 2e-3f;

// and at full leeway by this much more (9°).
static const float LEEWAY_SINE = 0.15f;

// A solid's edge is not active in a direction that points into it by more than this share of its bend.
static const float BACKWARDS_TOLERANCE = 1e-3f;

// ---- Cooking

// A mesh with fewer triangles gets no distance grid, as they are quick to test one by one.
enum { MIN_GRID_TRIANGLES = 256 };

// A solid with more keeps its grid however rough it is, as they are too slow to test one by one.
enum { DENSE_TRIANGLES = 8192 };

// The rays that measure a solid's thickness.
enum { THICKNESS_RAYS = 256 };

// The cell size gives a mesh with a grid about this many cells, and so probes, on its surface.
enum { GRID_SURFACE_CELLS = 6000 };

// The same for a mesh with no grid, whose probes serve only depenetration and a short budget.
enum { PLAIN_SURFACE_CELLS = 1000 };

// The most cells in a mesh's bounds: 4 MB of grid nodes, before the padding.
enum { MAX_GRID_CELLS = 500000 };

// The most cells along a mesh's longest side.
enum { MAX_GRID_CELLS_ACROSS = 400 };

// A grid that misses the surface by more than this has rounded off something that matters, and is dropped.
static const float MAX_GRID_ERROR_IN_CELLS = 0.065f;

// Such a ray starts this share of the mesh's size under the surface, so that it misses its own triangle.
static const double THICKNESS_RAY_OFFSET = 1e-6;

// The most probes in a leaf of the sphere tree.
enum { LEAF_PROBES = 8 };

// The steps along a triangle are at most this many divided by the number of triangles, which bounds the time that a
// mesh of long slivers takes.
enum { MAX_PROBE_CANDIDATES = 1 << 24 };

// Probes are some way apart, so the one nearest to a contact may face up to this (25°) away from it.
static const float PROBE_SPREAD_COSINE = 0.906f;

// The sine of the same angle.
static const float PROBE_SPREAD_SINE = 0.423f;

// Candidates along a line are this many to a cell, so that few crossed cells are missed.
static const double PROBE_STEPS_PER_CELL = 1.6;

// The sine of a vertex's normal cone is this share of its bend.
static const float VERTEX_CONE_SHARE = 0.9f;

// The cells of grid around the mesh's bounds.
enum { GRID_PADDING = 3 };

// Rounds of sweeps along the three axes. The second mends what the order of the axes missed.
enum { GRID_SWEEPS = 2 };

// Nodes within this many cells of the surface are exact. It is just over √3, so that includes every corner of a crossed
// cell.
static const float GRID_BAND = 1.75f;

// A node within this many cells of the surface takes the triangle's normal, and is put that far outside.
static const double ON_SURFACE_CELLS = 1e-4;

// ---- Convex decomposition

// The most convex parts of a mesh.
enum { MAX_PARTS = 48 };

// The most vertices of a part.
enum { MAX_PART_VERTICES = 48 };

// Of a mesh with more triangles, about this many are sampled.
enum { MAX_DECOMPOSED_FACES = 20000 };

// A trial cut samples about this many faces.
enum { TRIAL_FACES = 128 };

// A part's concavity is measured at about this many faces.
enum { CONCAVITY_FACES = 400 };

// A part is not cut further if its hull is within this share of the mesh's size from its faces.
static const double MAX_CONCAVITY = 0.008;

// An open mesh is given this share of its size as a thickness, so that its parts have a volume.
static const double SHELL_DEPTH = 0.004;

// A vertex within this share of the mesh's size from a cutting plane is in it.
static const double CUT_TOLERANCE = 1e-7;

// A ray that measures concavity ignores a hull's face that it meets at less than this cosine, as rounding would decide
// the distance.
static const double MIN_EXIT_COSINE = 0.05;

// No cut leaves a side thinner than this share of the part's longest extent.
static const double THINNEST_CUT = 0.02;

// A cut's cost is reduced by this times its thinner side's share.
static const double BALANCE_BONUS = 0.4;

// A part with few faces, whose trial volumes are exact, gets only this share of that reduction.
static const double COARSE_BALANCE_SHARE = 0.05;

// ---- The colliders `spheres` and `voxels`

// The levels of the medial sphere tree whose leaves are the collider: 8³ spheres.
enum { SPHERE_DEPTH = 3 };

// The cubes along the mesh's longest side.
enum { VOXELS_ACROSS = 64 };

// For a thin mesh, a cube is also filled if its centre is within this many edges of the surface. Over a half leaves no
// holes.
static const double THIN_WALL_REACH = 0.6;
