#include "query/soft_target.h"

#include "base/work_meter.h"
#include "collision/dispatch/collide.h"
#include "geometry/triangle.h"
#include "math/screw.h"
#include "query/hits.h"

// A feature is divided until its pieces are this share of it, or of the shape's contact margin. The second is 1 mm for
// everyday shapes. A piece that small which may touch is taken to.
static const double FINEST_SHARE_OF_FEATURE = 1.0 / 16384, FINEST_SHARE_OF_MARGIN = 0.05;

// A descent of the feature tree. It is the first member of each search below.
typedef struct Descent {
    const SoftTarget *target;
    bool (*enters)(struct Descent *descent, Dvec3 low, Dvec3 high);
    void (*visit)(struct Descent *descent, const SoftFeature *feature, const Triangle *corners);
} Descent;

// A body with faces is its faces. Any other is its edges, of which one may join a point to itself.
static void descend(Descent *descent, uint32_t index)
{
    const FeatureTree *tree = &descent->target->view.model->tree;
    const FittedTree *fitted = descent->target->fitted;
    const FeatureNode *node = &tree->nodes.items[index];
    Aabb box = fitted->boxes.items[index];
    work_charge(WORK_CAST_BOX);
    if (!descent->enters(descent, dvec3_add(fitted->origin, widen(box.low)),
                         dvec3_add(fitted->origin, widen(box.high))))
        return;
    if (node->right) {
        descend(descent, index + 1);
        descend(descent, node->right);
        return;
    }
    const Dvec3 *points = descent->target->view.points;
    IndexRun run = tree->faces.count ? node->faces : node->edges;
    work_charge((uint64_t)WORK_TRIANGLE * run.count);
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        const SoftFeature *feature = tree->faces.count ? &tree->faces.items[i] : &tree->edges.items[i];
        Triangle corners = {{points[feature->points[0]], points[feature->points[1]], points[feature->points[2]]}};
        descent->visit(descent, feature, &corners);
    }
}

static carom_hit hit_on(const SoftTarget *target, const SoftFeature *feature, Dvec3 point, Dvec3 normal,
                        double distance)
{
    carom_hit hit = hit_of(target->view.record->id, point, normal);
    const Dvec3 *points = target->view.points;
    hit.distance = distance;
    hit.vertex = feature->points[0];
    for (uint32_t k = 1; k < feature->count; k++)
        if (dvec3_distance(points[feature->points[k]], point) < dvec3_distance(points[hit.vertex], point))
            hit.vertex = feature->points[k];
    return hit;
}

// ---- Rays

typedef struct {
    Descent descent;
    Dvec3 origin, direction;
    TriangleRay sheared;
    double distance;
    const SoftFeature *met;
    Dvec3 normal; // of a face, as it is wound
} SoftRay;

static bool ray_enters(Descent *descent, Dvec3 low, Dvec3 high)
{
    const SoftRay *ray = (const SoftRay *)descent;
    double enter = 0, leave = ray->distance;
    for (int axis = 0; axis < 3; axis++) {
        double start = dvec3_at(ray->origin, axis), rate = dvec3_at(ray->direction, axis);
        double below = dvec3_at(low, axis) - start, above = dvec3_at(high, axis) - start;
        if (rate == 0 && (below > 0 || above < 0))
            return false;
        if (rate != 0) {
            enter = maxd(enter, (rate > 0 ? below : above) / rate);
            leave = mind(leave, (rate > 0 ? above : below) / rate);
        }
    }
    return enter <= leave;
}

static void cast_at_feature(Descent *descent, const SoftFeature *feature, const Triangle *corners)
{
    SoftRay *ray = (SoftRay *)descent;
    if (feature->count == 3) {
        double distance;
        if (triangle_ray_hit(corners, &ray->sheared, ray->distance, &distance)) {
            ray->met = feature;
            ray->distance = distance;
            ray->normal = dvec3_unit_or(triangle_cross(corners), dvec3_negate(ray->direction));
        }
        return;
    }
    Dvec3 bar = dvec3_sub(corners->corners[1], corners->corners[0]);
    Pose frame = {dvec3_add_scaled(corners->corners[0], bar, 0.5),
                  rotation_between(dvec3_axis(1), dvec3_unit_or(bar, dvec3_axis(1)))};
    Convex capsule = {CONVEX_SEGMENT, (float)descent->target->view.model->radius,
                      .half.y = (float)(dvec3_length(bar) / 2)};
    RayHit hit;
    if (convex_raycast(&capsule, pose_unapply(frame, ray->origin), dquat_unrotate(frame.rotation, ray->direction),
                       ray->distance, &hit)) {
        ray->met = feature;
        ray->distance = hit.distance;
        ray->normal = dquat_rotate(frame.rotation, widen(hit.normal));
    }
}

static SoftRay cast(const SoftTarget *target, Dvec3 origin, Dvec3 direction, double limit)
{
    SoftRay ray = {{target, ray_enters, cast_at_feature},
                   origin,
                   direction,
                   triangle_ray_from(origin, direction),
                   .distance = limit};
    descend(&ray.descent, 0);
    return ray;
}

static bool meets_from_behind(const SoftRay *ray)
{
    return ray->met && dvec3_dot(ray->normal, ray->direction) > 0;
}

static bool soft_contains(const SoftTarget *target, Dvec3 point)
{
    const SoftRecord *record = target->view.record;
    if (!soft_is_solid(target->view.model) || gap_between_boxes(record->low, record->high, point, point) > 0)
        return false;
    SoftRay ray = cast(target, point, dvec3_axis(1), DBL_MAX);
    return meets_from_behind(&ray);
}

// As with a rigid shape, a ray that starts inside a solid does not hit it.
carom_hit soft_raycast(const SoftTarget *target, Dvec3 origin, Dvec3 direction, double limit)
{
    SoftRay ray = cast(target, origin, direction, limit);
    bool from_behind = meets_from_behind(&ray);
    if (!ray.met || (from_behind && soft_is_solid(target->view.model)))
        return (carom_hit){0};
    return hit_on(target, ray.met, dvec3_add_scaled(origin, direction, ray.distance),
                  from_behind ? dvec3_negate(ray.normal) : ray.normal, ray.distance);
}

// ---- Closest points

typedef struct {
    Descent descent;
    Dvec3 point;
    double distance; // to a face, or to the middle of a capsule
    const SoftFeature *feature;
    Dvec3 closest, fallback_normal;
} SoftSearch;

static bool search_enters(Descent *descent, Dvec3 low, Dvec3 high)
{
    const SoftSearch *search = (const SoftSearch *)descent;
    return dvec3_distance(dvec3_max(low, dvec3_min(high, search->point)), search->point) <= search->distance;
}

static void search_feature(Descent *descent, const SoftFeature *feature, const Triangle *corners)
{
    SoftSearch *search = (SoftSearch *)descent;
    Dvec3 closest = triangle_closest(corners, search->point).point;
    double distance = dvec3_distance(closest, search->point);
    if (distance > search->distance)
        return;
    Dvec3 along = dvec3_unit_or(dvec3_sub(corners->corners[1], corners->corners[0]), dvec3_axis(0));
    search->distance = distance;
    search->feature = feature;
    search->closest = closest;
    search->fallback_normal = dvec3_unit_or(triangle_cross(corners), dvec3_unit(dvec3_perpendicular(along)));
}

carom_hit soft_closest(const SoftTarget *target, Dvec3 point, double limit)
{
    const carom_soft_model *model = target->view.model;
    double radius = model->faces.count ? 0 : model->radius, side = soft_contains(target, point) ? -1 : 1;
    SoftSearch search = {
        {target, search_enters, search_feature}, point, .distance = side < 0 ? DBL_MAX : limit + radius};
    descend(&search.descent, 0);
    if (!search.feature)
        return (carom_hit){0};
    Dvec3 normal = dvec3_unit_or(dvec3_scale(dvec3_sub(point, search.closest), side), search.fallback_normal);
    return hit_on(target, search.feature, dvec3_add_scaled(search.closest, normal, radius), normal,
                  side * search.distance - radius);
}

// ---- Overlaps
//
// They need only the shape's signed distance d, so they work for any shape. Since d changes no faster than its
// argument, a piece of a feature that lies within r of its centre c is clear of the shape if d(c) > r + the body's
// radius. For a convex shape d is convex too, so d(x) ≥ d(c) + n·(x − c), which clears a flat piece at once. A piece
// that is neither clear nor touching is halved.

typedef struct {
    Descent descent;
    const PlacedShape *leaf;
    double radius, finest;
    bool found;
} SoftOverlap;

static bool distance_within(const SoftOverlap *overlap, Dvec3 local, double reach, SurfaceDistance *nearest)
{
    work_charge(WORK_SHAPE);
    return shape_nearest(overlap->leaf->shape, local, (float)(reach * (1 + 4 * FLT_EPSILON)), nearest);
}

static bool overlap_enters(Descent *descent, Dvec3 low, Dvec3 high)
{
    const SoftOverlap *overlap = (const SoftOverlap *)descent;
    SurfaceDistance nearest;
    return !overlap->found && distance_within(overlap, pose_unapply(overlap->leaf->frame, dvec3_lerp(low, high, 0.5)),
                                              dvec3_distance(low, high) / 2, &nearest);
}

// The piece has two or three corners, in the shape's frame.
static bool piece_touches(const SoftOverlap *overlap, Triangle piece, uint32_t count)
{
    const Dvec3 *corners = piece.corners;
    Dvec3 center = count == 3 ? triangle_centroid(&piece) : dvec3_lerp(corners[0], corners[1], 0.5);
    double reach = 0, lowest = 0, longest = 0;
    uint32_t start = 0;
    for (uint32_t k = 0; k < count; k++) {
        double length = dvec3_distance(corners[k], corners[(k + 1) % count]);
        reach = maxd(reach, dvec3_distance(corners[k], center));
        start = length > longest ? k : start;
        longest = maxd(longest, length);
    }
    SurfaceDistance nearest;
    if (!distance_within(overlap, center, reach + overlap->radius, &nearest))
        return false;
    for (uint32_t k = 0; k < count; k++)
        lowest = mind(lowest, dvec3_dot(widen(nearest.normal), dvec3_sub(corners[k], center)));
    if (overlap->leaf->shape->category == CATEGORY_CONVEX && nearest.distance + lowest > overlap->radius)
        return false;
    if (nearest.distance <= overlap->radius || reach <= overlap->finest)
        return true;
    uint32_t end = start + 1 < count ? start + 1 : 0;
    Triangle other = piece;
    piece.corners[start] = other.corners[end] = dvec3_lerp(corners[start], corners[end], 0.5);
    return piece_touches(overlap, piece, count) || piece_touches(overlap, other, count);
}

static void overlap_feature(Descent *descent, const SoftFeature *feature, const Triangle *corners)
{
    SoftOverlap *overlap = (SoftOverlap *)descent;
    if (overlap->found)
        return;
    Triangle local;
    double perimeter = 0;
    for (int k = 0; k < 3; k++) {
        local.corners[k] = pose_unapply(overlap->leaf->frame, corners->corners[k]);
        perimeter += dvec3_distance(corners->corners[k], corners->corners[(k + 1) % 3]);
    }
    overlap->finest =
        maxd(FINEST_SHARE_OF_FEATURE * perimeter / 2, FINEST_SHARE_OF_MARGIN * overlap->leaf->shape->margin);
    overlap->found = piece_touches(overlap, local, feature->count);
}

bool soft_overlaps(const SoftTarget *target, const PlacedShape *leaf)
{
    const carom_shape *shape = leaf->shape;
    assert(shape->category != CATEGORY_COMPOUND);
    const carom_soft_model *model = target->view.model;
    SoftOverlap overlap = {
        {target, overlap_enters, overlap_feature}, leaf, .radius = model->faces.count ? 0 : model->radius};
    descend(&overlap.descent, 0);
    // A concave shape need not hold its own centre.
    Dvec3 own_point =
        shape->category == CATEGORY_CONCAVE ? dvec3_sub(shape->surface.vertices[0], shape->mass.center) : (Dvec3){0};
    return overlap.found || soft_contains(target, pose_apply(leaf->frame, own_point));
}
