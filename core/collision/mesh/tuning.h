// The numbers that steer collision with meshes. A change to any of them changes how bodies move.
//
// Most lengths are multiples of a search's tolerance: the overlap that counts as ordinary contact, which is 5 mm for
// everyday sizes. Each cosine is followed by its angle.
#pragma once

// ---- Choosing a method

// The tolerance is the smaller contact margin of the pair, divided by this.
static const float MARGINS_PER_TOLERANCE = 4;

// A distance grid is used if its error on the surface is under this.
static const float GRID_ERROR_IN_TOLERANCES = 0.4f;

// A dense mesh's grid is used, whatever its error, against a body whose radius spans this many cells.
static const float GRID_CELLS_IN_OTHER_RADIUS = 8;

// An exact search reserves the pair's budget, divided by this, for the coarse search that follows if it runs out.
enum { COARSE_SHARE_DIVISOR = 4 };

// The least that it reserves, in bounding-volume tests: the root of a probe tree and its children.
enum { MIN_COARSE_TESTS = 10 };

// The most that it reserves: about one more level.
enum { MAX_COARSE_TESTS = 96 };

// ---- Points against a mesh

// A point within this share of the mesh's size from the surface takes the triangle's normal, since its offset is
// rounding error.
static const double ON_SURFACE = 1e-7;

// The grid rejects a point only if it shows it this many cells out of reach, which covers the grid's error.
static const float GRID_REJECTION_CELLS = 2;

// An edge is perpendicular to a direction if sin² of its tilt is under this (0.2°).
static const float LEVEL_EDGE_SINE_SQUARED = 1e-5f;

// A buried point within this share of the mesh's size from the surface leaves along the triangle's normal.
static const double DEPENETRATION_ON_SURFACE = 1e-6;

// ---- A convex shape against a mesh

// A convex shape's contact points share a manifold if their normals are within this (3°).
static const float CONVEX_CLUSTER_COSINE = 0.9986f;

// The shape's oriented box joins the tree search if its squared half diagonal exceeds this many mean triangle areas.
// Under that, the extra tests cull too little.
static const float SLABS_MIN_TRIANGLES = 4;

// The fast path for a box's face gives up at a vertex that is deeper than this, as another face may be nearer.
static const float FLAT_FACE_MAX_DEPTH = 4;

// A closest point within this of a nearer point's tangent plane is hidden by it.
static const float HIDDEN_POINT_TOLERANCE = 0.01f;

// A sphere's or capsule's core within this share of its radius from a triangle gives no reliable normal.
static const float CORE_ON_SURFACE = 0.01f;

// The accepted contact planes that are remembered for hiding other triangles.
enum { MAX_CONTACT_PLANES = 12 };

// An axis within this (0.08°) of a triangle's normal is that normal.
static const float FACE_AXIS_COSINE = 0.999999f;

// Contact planes within this (0.26°) are one.
static const float SAME_PLANE_COSINE = 0.99999f;

// A triangle is hidden by a contact plane if it is no farther in front of it than this.
static const float HIDING_PLANE_TOLERANCE = 0.05f;

// The shape is tangled if two contact planes are opposite to within this (60°),
static const float WEDGED_COSINE = 0.5f;

// and their depths add up to this,
static const float WEDGED_DEPTH = 4;

// or if an inactive triangle that no plane hides is this deep in it.
static const float TANGLED_DEPTH = 2;

// The normals of the overlapped triangles cancel if their area-weighted mean is shorter than this.
static const float CANCELLED_NORMALS = 0.05f;

// Another axis must beat the triangle's normal by this, so that ties go to the face.
static const float FACE_AXIS_BIAS = 0.01f;

// A core within this share of its radius from an edge takes the triangle's normal.
static const float CORE_ON_EDGE = 1e-4f;

// An edge is parallel to a box's axis if its projection across that axis is under this squared share of the triangle's
// coordinates.
static const float PARALLEL_EDGE_SQUARED = 1e-8f;

// A small triangle that is clear of the shape, and tilted more than this (14°) from its surface, needs no GJK.
static const float SMALL_TRIANGLE_COSINE = 0.97f;

// ---- A box or a hull on gentle ground

// The fast path gives up at an overlap of this.
static const float GROUND_MAX_DEPTH = 8;

// The leeway of active edges and vertices. Nearly active features keep the body from rocking.
static const float GROUND_LEEWAY = 0.3f;

// A vertex counts as over a triangle if it is outside it by up to this share of its height,
static const float VERTEX_OVERHANG_SLOPE = 0.15f;

// plus this.
static const float VERTEX_OVERHANG = 0.01f;

// The tangent of a bend that is not sharp is at most this many times its sine.
static const float MAX_TANGENT_PER_SINE = 1.05f;

// An edge must cross a mesh's edge within this share of that from its middle: half, and a little for rounding.
static const float EDGE_HALF_SPAN = 0.501f;

// ---- Two meshes

// Two meshes' contact points share a manifold if their normals are within this (6°).
static const float MESH_CLUSTER_COSINE = 0.995f;

// MeshPair.border_depth.
static const float MESH_BORDER_DEPTH = 0.3f;

// MeshPair.epsilon.
static const float MESH_EPSILON = 0.02f;

// MeshPair.depth for two solid meshes. With an open mesh it is one tolerance.
static const float SOLID_MESH_DEPTH = 4;

// A mesh inside another is given the depth of one vertex, plus its radius divided by this.
static const float BURIED_RADIUS_DIVISOR = 4;

// Edges at less than this sin² of an angle (0.2°) are parallel, and their end vertices give the contact.
static const float PARALLEL_MESH_EDGES_SINE_SQUARED = 1e-5f;

// Edges cross if their closest points are within this share of their lengths past the ends.
static const float EDGE_END_TOLERANCE = 1e-4f;

// ---- Meshes that intersect

// A segment of intersection counts if its length, times the sine between the faces, is over this share of
// MeshPair.epsilon.
static const float MIN_CROSSING_LENGTH = 1e-4f;

// The larger mesh's mean normal along the curve tells the side to leave by if it is a solid's, and this long.
static const float SOLID_NORMAL_AGREEMENT = 0.5f;

// With an open mesh, that mean normal is itself the direction if it is this long.
static const float SHELL_NORMAL_AGREEMENT = 0.9f;

// The curve encloses nothing if twice its vector area is under this share of its length squared.
static const float MIN_CURVE_AREA = 1e-3f;

// Surfaces that intersect at less than this (14°) only graze.
static const float GRAZING_COSINE = 0.97f;

// A contact point already pushes the right way if its normal is within this (26°).
static const float SAME_WAY_COSINE = 0.9f;

// The contact points are trusted unless the measured depth is this many times theirs, and a tolerance more.
static const float HIDDEN_DEPTH_RATIO = 1.5f;

// ---- Probes against a distance field

// The error allowed for a distance that is read from the nearest grid node alone, in cells.
static const float NEAREST_NODE_ERROR = 0.2f;

// A sphere whose normal cone is wider than this cosine (134°) is never culled as facing away.
static const float WIDEST_CULLED_CONE = 0.7f;

// When measuring, a sphere is opened if its radius is over this share of its gap. For contacts the share is 1.
static const float DISTANCE_DETAIL = 0.4f;

// A sphere's support probe is chosen among about this many of its probes.
enum { MAX_SUPPORT_CANDIDATES = 24 };

// The bounding-volume tests that a mesh gets if its core is inside the other: enough to find the direction out.
enum { BURIED_TESTS = 400 };

// Probes share a manifold if their normals are within this (26°). A grid's normals are too noisy for less.
static const float PROBE_CLUSTER_COSINE = 0.9f;

// A probe has passed through an open mesh if it faces away from it to within this (60°).
static const float THROUGH_SHELL_COSINE = 0.5f;

// Bodies whose nearest probe is within this are at rest on each other,
static const float RESTING_DISTANCE = 2;

// and every leaf within this of that probe then gives all its probes.
static const float RESTING_BAND = 0.6f;

// An overlap is deep past this share of the thinner body's inner radius,
static const float DEEP_IN_INNER_RADII = 0.7f;

// or past this, if that is less.
static const float MAX_SHALLOW_DEPTH = 8;

// The overlap's normals cancel if their area-weighted mean is shorter than this.
static const float CANCELLED_OVERLAP = 0.03f;

// The larger mesh's probes are left the budget divided by this,
enum { LARGER_SHARE_DIVISOR = 3 };

// and are tested only within this.
static const float LARGER_PROBES_REACH = 1.2f;

// ---- Clustering points into manifolds

// The most clusters that one pair gets.
enum { MAX_CLUSTERS = 16 };

// The second half of them take every normal within this (32°), so that no side of a body is left without a contact.
static const float LATE_CLUSTER_COSINE = 0.85f;

// A point this far above the deepest has an eighth of its weight in the mean normal. It is also added to each gap when
// tipping, to keep the rates finite.
static const float CLUSTER_SOFTNESS = 0.1f;

// Only a manifold wider than this squared share of the smaller radius can make a body rock.
static const float WIDE_MANIFOLD_SQUARED = 0.1f;

// A point this far below the plane of the manifold's points is a bump, which earns a second manifold.
static const float BUMP_HEIGHT = 0.05f;

// During depenetration, a point within this (2.6°) of the chosen direction keeps its depth.
static const float ALIGNED_COSINE = 0.999f;

// A point within this (46°) keeps up to a tolerance of depth. Any other keeps none.
static const float HELPING_COSINE = 0.7f;

// ---- The manifolds of a compound's parts

// A compound with up to this many manifolds keeps them as they are.
enum { MAX_UNMERGED_MANIFOLDS = 4 };

// Only this many touching manifolds are compared with each other, which bounds a quadratic search.
enum { MAX_COMPARED_MANIFOLDS = 32 };

// The parts' contact points share a manifold if their normals are within this (6°).
static const float PARTS_CLUSTER_COSINE = 0.995f;

// Two manifolds pinch nothing if their normals are opposite to within this (26°),
static const float PINCH_COSINE = 0.9f;

// and their planes are within this.
static const float PINCH_THICKNESS = 0.5f;

// Two manifolds oppose each other if their normals are opposite to within this (73°).
static const float INTERLOCK_COSINE = 0.3f;

// They are in line if their discs are within this of each other, across the normal.
static const float INTERLOCK_OFFSET = 4;

// Opposed manifolds in line are interlocked if their depths add up to this,
static const float INTERLOCK_DEPTH_IN_LINE = 0.5f;

// and others if their depths add up to this.
static const float INTERLOCK_DEPTH_APART = 3;

// A hull with more triangles than this deep inside it is buried. The exact axis of each further one would take several
// runs of EPA, and add nothing to the way out.
enum { MAX_DEEP_TRIANGLES = 16 };
