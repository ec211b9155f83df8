// The numbers that steer the contacts, pins and grabs of soft bodies.
#pragma once

// Margins. A gap is the distance that two features keep; spacing is the length of a typical edge.

// m/s. A penetration that was there at the start is undone no faster, or it would throw things apart.
static const double MAX_RECOVERY_SPEED = 1;

// The fraction of a penetration that one substep undoes. More would make resting contacts jitter.
static const double BAUMGARTE = 0.3;

// A point is supported against a push that is within about 37° of straight into its support.
static const double SUPPORT_COSINE = 0.8;

// Gauss-Seidel passes in a step. Every mode moves every point, so each contact disturbs all the others.
enum { MODAL_CONTACT_PASSES = 3 };

// The same for a lattice with pins, whose neighbouring points share nodes.
enum { PINNED_LATTICE_PASSES = 2 };

// Contact with rigid bodies

// Steps of conservative advancement for one feature. The contact is then taken where the feature has got to.
enum { MAX_ADVANCES = 8 };

// 1/s. A penetration decays at this rate, so that it is gone in a few ticks at any number of substeps.
static const double RECOVERY_RATE = 20;

// The fraction of a point's travel in a substep that is added to its margin, as its velocity will change.
static const double TRAVEL_MARGIN = 0.25;

// Advancement stops within this many tolerances of the surface, since each step aims at one.
static const double NEAR_TOLERANCES = 2;

// The error allowed in a feature's distance from a convex shape, as a fraction of the tolerance.
static const double CONVEX_PRECISION = 1.0 / 64;

// The same for other shapes, whose queries cost more.
static const double NONCONVEX_PRECISION = 1.0 / 8;

// How many tolerances a mesh may stand out between points: nearly their whole radius, as its queries are slow.
static const double CONCAVE_TOLERANCE = 1.8;

// The least distance, in tolerances, that points keep. Just inside a corner, the nearest way out may be sideways.
static const double SURFACE_OFFSET = 0.125;

// How many tolerances above the surface a point's ray starts, to clear the sides of parts that lie flush.
static const double RAY_OFFSET = 0.25;

// A ray that hits within 2.6° of the nearest face's normal has found nothing new.
static const float SAME_FACE_COSINE = 0.999f;

// A body that moves by more of its inner radius in a substep has its contacts with faces renewed in every step.
static const double TRACKED_TRAVEL = 0.5;

// How far a body may push cloth in one step, as a fraction of its radius, before the cloth asks for more steps.
static const double ALLOWED_CONTACT_SHIFT = 0.15;

// A body that moves by more of its inner radius in a substep may roll over its contacts, so its inscribed sphere
// collides too.
static const double CORE_TRAVEL = 0.25;

// Passes over the contacts with movable bodies, in a step.
enum { MAX_MOVABLE_PASSES = 8 };

// They end once the impulses change by this fraction of what they did in the first.
static const double MOVABLE_TOLERANCE = 0.01;

// A point rests on a fixed body if it is within this fraction of its radius of touching it.
static const double SUPPORT_DISTANCE = 0.5;

// A contact holds a body up if its normal is within 60° of the vertical.
static const double GROUND_COSINE = 0.5;

// The fraction of its radius that a point may sink before it is moved back out, so that this seldom has to act.
static const double PROJECTION_SLOP = 0.25;

// Of the search for a feature's nearest point to a shape.
enum { CONVEX_SEARCH_ITERATIONS = 12 };

// The same for a mesh, whose queries cost more.
enum { CONCAVE_SEARCH_ITERATIONS = 5 };

// A trial point keeps one of this many parts of the bracket from each end, so the bracket always shrinks.
static const double BRACKET_PARTS = 20;

// Below this relative length the normals at a bracket's ends are opposite: the edge goes through the shape.
static const double MIN_NORMAL_BLEND = 1e-3;

// The factor by which a descent step may grow, where the field seems flat.
static const double MAX_STEP_GROWTH = 4;

// A face touches with its middle only if the shape's normal is within 60° of its own.
static const double FACE_ON_COSINE = 0.5;

// Internal edges

// The contacts of one point that are tried as its ground. Eight boxes can meet at a corner.
enum { MAX_GROUNDS = 8 };

// Normals within 0.26° of each other need no correction.
static const double PARALLEL_COSINE = 0.99999;

// Within 0.8° of a solid's surface, a load's own face is the more accurate normal.
static const double FLUSH_COSINE = 0.9999;

// A feature grazes a surface if it keeps this fraction of the gap above it.
static const double GRAZING_GAP = 0.8;

// An obstacle is hidden by the ground if it rises fewer tolerances than this above it.
static const double HIDDEN_HEIGHT = 0.25;

// How many tolerances a load may sink between a solid's points and still slide on its surface.
static const double SOLID_SINK = 1.5;

// A load passes over a point if it stays this fraction of the radius above it. Between points it sinks to a half.
static const double LOAD_CLEARANCE = 0.25;

// Repulsion among soft bodies

// Cells across the widest patch of cloth that its normals may clear of self-collision. A wider one could curl into a
// spiral.
enum { MAX_SMOOTH_PATCH = 16 };

// Both sides of a fold must lean this much towards their mean normal, or it may shut within the tick.
static const float OPEN_FOLD_COSINE = 0.2f;

// The fraction of its radius that a thin body looks beyond it, so that resting pairs stay listed.
static const double REPULSION_MARGIN = 0.3;

// A pair that is predicted to come within this fraction of its gap always gets a continuous test.
static const double CLOSE_GAP = 0.7;

// A point may stray from its prediction by this fraction of the distance that would let an untested pair cross.
static const double LEEWAY_SAFETY = 0.95;

// It may also stray by no more than this many spacings.
static const double MAX_LEEWAY = 0.15;

// Within 18° of a face's normal, a point is behind the face and not beside it.
static const double BEHIND_COSINE = 0.95;

// Below this fraction of the gap, the direction between two features is rounding noise.
static const double MIN_NORMAL_DISTANCE = 1e-6;

// Parts of a solid that are this many cells apart at rest may always collide.
static const double SOLID_SELF_DISTANCE = 3;

// Nearer parts collide only if the point is within 45° of the face's normal at rest, as across a slot.
static const double SOLID_FACING_COSINE = 0.7;

// Parts of one strand or of one body of springs collide only if they are this many gaps apart at rest, so that it can
// bend.
static const double SELF_DISTANCE = 1.5;

// A pair keeps its weights through a tick if it slides less than half the gap, or half a spacing over this.
static const double STEADY_SPACINGS = 10;

// A point inside a solid is pushed out by the faces that are within 1% of the nearest.
static const double NEAREST_FACE_RATIO = 1.01;

// A pair becomes a contact if it would touch at this multiple of its closing speed.
static const double APPROACH_SAFETY = 1.5;

// Layers of cloth through which support is passed up. Each costs a pass over the contacts.
enum { MAX_SUPPORT_LAYERS = 6 };

// A corner takes on support if it has this much of the contact's weight, so a face's middle supports all three.
static const double SUPPORT_WEIGHT = 0.25;

// 1/s. A contact that a pin has overpowered catches up at this rate, which is about once a default substep.
static const double CATCH_UP_RATE = 250;

// m/s². It is limited, because a pin may be holding the tangle.
static const double MAX_UNTANGLING_ACCELERATION = 1000;

// Continuous collision among soft bodies

// Rounds of impulses, after which what still crosses is put into rigid impact zones.
enum { IMPULSE_ROUNDS = 6 };

// Rounds of both kinds. What still crosses is left to untangling.
enum { MAX_IMPACT_ROUNDS = 40 };

// Features have an impact if they come within this fraction of their gap, which is far above rounding.
static const double IMPACT_GAP = 0.02;

// An impulse leaves them this fraction of the gap apart, so that the next round does not find them again.
static const double PARTED_GAP = 0.15;

// Features that start within this fraction of the impact thickness have no known side, and count as tangled.
static const double TOUCHING_THICKNESS = 1e-5;

// Radians in a tick. The rotation is found to first order, so more would be meaningless.
static const double MAX_ZONE_ROTATION = 1;

// Passes that move zones out of rigid bodies. The second settles corners.
enum { ZONE_LIFT_PASSES = 2 };

// Untangling

// Metres of contour for a metre of movement. The gradient has no bound where an edge lies nearly in the face.
static const double MAX_CONTOUR_GRADIENT = 10;

// Spacings a second, so that a contour crosses a small part of a face in each tick.
static const double UNTANGLING_RATE = 10;

// m/s, so that coarse cloth is not flung apart.
static const double MAX_UNTANGLING_SPEED = 1;

// The weight of a fixed direction beside the gradient, which ends contours that have none.
static const double UNTANGLING_BIAS = 0.3;

// A barycentric weight may be this far below zero, so that rounding loses no crossing at a shared edge.
static const double CROSSING_SLOP = 1e-9;

// Pins

// m/s at which a point catches up with an anchor that has jumped away.
static const double MAX_PIN_SPEED = 10;

// The fraction of its error that a pin on a movable body corrects in a substep. It is small, as a taut rope turns it
// all into speed.
static const double PIN_BAUMGARTE = 0.15;

// Added to an anchor's inverse mass, relative to its trace, so that a body with locked axes has an inverse.
static const double PIN_REGULARISATION = 1e-6;

// The pins of a body that may exempt nearby points from collision. Each looks at every point, so later ones exempt only
// their own.
enum { MAX_DEEP_PINS = 512 };

// Grabs

// 1/s. The grabbed point heads for its target at this rate times the distance, so it lags by about four ticks.
static const double GRAB_RATE = 15;

// m/s, so that a distant target does not whip the body.
static const double MAX_GRAB_SPEED = 10;

// m/s², on all that hangs from the grab: four times its weight on Earth.
static const double MAX_GRAB_ACCELERATION = 40;

// The fraction of a lattice's size that a grab holds, so that it is not drawn into a spike.
static const double GRAB_RADIUS = 0.3;
