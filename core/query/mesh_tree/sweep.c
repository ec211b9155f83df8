// The first touch of a mesh that moves along a screw. While the meshes are far apart, it advances by their distance.
// When they are close, it takes a stride of about one triangle, in which each nearby pair of triangles is advanced by
// itself.
#include "base/error.h"
#include "geometry/triangle_pair.h"
#include "geometry/triangle_sweep.h"
#include "query/mesh_tree/traversal.h"

// A step needs only this share of the true distance, which is much cheaper to prove.
static const double ROUGH_DISTANCE = 0.7;

// A stride is at least this share of the mesh's size, however fine its triangles are.
static const double MIN_STRIDE = 1e-4;

// A gap under this share of the smaller mesh's size is a touch.
static const double TOUCH_TOLERANCE = 1e-9;

typedef struct {
    Traversal traversal;
    TriangleSweep span;
    double speed;  // of the fastest point of the moving mesh
    double stride; // a length
    double clearance;
} MeshSweep;

// A point keeps its speed all along a screw, and the fastest point of a box is a corner.
static double top_speed(const Screw *motion, const carom_mesh *mesh)
{
    double speed = 0;
    for (int i = 0; i < 8; i++) {
        Dvec3 corner = {i & 1 ? mesh->high.x : mesh->low.x, i & 2 ? mesh->high.y : mesh->low.y,
                        i & 4 ? mesh->high.z : mesh->low.z};
        speed = maxd(speed, dvec3_length(screw_velocity_at(motion, pose_apply(motion->start, corner))));
    }
    return speed;
}

static double triangle_size(const carom_mesh *mesh)
{
    return maxd(sqrt(2 * mesh->surface.amount / mesh->triangle_count), MIN_STRIDE * mesh_size(mesh));
}

static double find_clearance(void *context, const TrianglePair *pair, double reach)
{
    MeshSweep *sweep = context;
    double distance = triangles_distance(&pair->faces[0], &pair->faces[1], reach);
    if (distance < reach)
        sweep->clearance = ROUGH_DISTANCE * distance;
    return sweep->clearance < sweep->stride / 2 ? -1 : sweep->clearance;
}

static double find_touch(void *context, const TrianglePair *pair, double reach)
{
    MeshSweep *sweep = context;
    TriangleSweep *span = &sweep->span;
    if (!triangles_touch(span, &pair->faces[0], &pair->faces[1], &span->end))
        return reach;
    sweep->traversal.counts->hit = true;
    return span->end > span->start ? sweep->speed * (span->end - span->start) : -1;
}

// Advances the span's start. Returns false if the budget ran out; the guess is then a hit if the meshes were close.
static bool advance(MeshSweep *sweep)
{
    TriangleSweep *span = &sweep->span;
    span->placement = screw_at(span->motion, span->start);
    double travel = sweep->speed * (1 - span->start);
    sweep->clearance = travel + sweep->stride;
    bool finished = traverse(&sweep->traversal, span->placement, sweep->clearance, find_clearance, sweep);
    bool close = sweep->clearance < sweep->stride / 2;
    double step = close ? sweep->stride : sweep->clearance;
    span->end = step < travel ? span->start + step / sweep->speed : 1;
    if (close)
        finished = traverse(&sweep->traversal, span->placement, mind(step, travel), find_touch, sweep);
    // A motion so long that a step is lost in the rounding of its time cannot be told from a touch.
    sweep->traversal.counts->hit |= (close && !finished) || span->end == span->start;
    span->start = span->end;
    return finished;
}

carom_status carom_tree_sweep(const carom_tree *a, const carom_tree *b, carom_pose from, carom_pose to, uint64_t budget,
                              carom_tree_answer *answer, carom_error *error)
{
    MeshSweep sweep = {.traversal = {{a, b}, budget, .counts = answer}};
    *answer = (carom_tree_answer){.certain = true};
    bool from_is_valid = check_placement(&sweep.traversal, &from, error);
    if (!from_is_valid || !check_placement(&sweep.traversal, &to, error)) {
        error_within(error, from_is_valid ? "to" : "from");
        return CAROM_ERROR_INVALID;
    }
    Screw motion = screw_between(from, to);
    sweep.speed = top_speed(&motion, b->mesh);
    sweep.stride = maxd(triangle_size(a->mesh), triangle_size(b->mesh));
    sweep.span = (TriangleSweep){&motion, .tolerance = TOUCH_TOLERANCE * mind(mesh_size(a->mesh), mesh_size(b->mesh))};
    while (answer->certain && !answer->hit && sweep.span.start < 1)
        answer->certain = advance(&sweep);
    answer->time = answer->hit ? sweep.span.end : 1;
    return CAROM_OK;
}
