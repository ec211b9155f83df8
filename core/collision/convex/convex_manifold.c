// The patch across a separating axis: one solid's nearest face or edge, clipped to the outline of the other's face.
#include "base/work_meter.h"
#include "collision/convex/axis.h"

enum { MAX_CLIPPED = 2 * MAX_FACE_CORNERS + 2 };

// The cosine of 2.5°: a face this near the axis is taken as the axis, as its normal is exact.
static const float flush = 0.999f;

typedef struct {
    ManifoldPoint points[MAX_CLIPPED + 1];
    uint32_t count;
    float deepest;
} PointList;

static void add_point(PointList *list, Vec3 position, float separation, float margin)
{
    list->points[list->count] = (ManifoldPoint){position, separation};
    list->count += separation <= margin && list->count < MAX_CLIPPED;
    list->deepest = minf(list->deepest, separation);
}

// Keeps the part of a polygon, or of a segment, behind a plane (Sutherland and Hodgman, 1974).
static uint32_t clip(const Vec3 *corners, uint32_t count, Vec3 origin, Vec3 outwards, Vec3 *kept)
{
    uint32_t kept_count = 0;
    Vec3 before = corners[count - 1];
    float height_before = vec3_dot(vec3_sub(before, origin), outwards);
    for (uint32_t i = 0; i < count && kept_count + 2 <= MAX_CLIPPED; i++) {
        float height = vec3_dot(vec3_sub(corners[i], origin), outwards);
        if ((height > 0) != (height_before > 0) && (count > 2 || i == 1))
            kept[kept_count++] = vec3_lerp(before, corners[i], height_before / (height_before - height));
        kept[kept_count] = corners[i];
        kept_count += height <= 0;
        before = corners[i];
        height_before = height;
    }
    return kept_count;
}

// The face that is clipped against, and what is clipped. `axis` leaves the reference.
typedef struct {
    const ConvexFace *reference, *incident;
    float reference_radius, incident_radius;
    Vec3 axis;
} FacePair;

static void clip_faces(const FacePair *faces, float margin, PointList *list)
{
    const ConvexFace *reference = faces->reference;
    work_charge_loop((uint64_t)reference->count * (reference->count + faces->incident->count));
    Vec3 buffers[2][MAX_CLIPPED];
    const Vec3 *corners = faces->incident->corners;
    uint32_t count = faces->incident->count;
    for (uint32_t i = 0, before = reference->count - 1; i < reference->count && count > 0; before = i++) {
        Vec3 end = reference->corners[i], edge = vec3_sub(end, reference->corners[before]);
        // A face is bounded by its sides, and an edge by its ends.
        Vec3 outwards = reference->count > 2 ? vec3_cross(edge, faces->axis) : edge;
        // Pushed out by a hair, so that equal faces do not cut each other's corners on rounding alone.
        Vec3 origin = vec3_add_scaled(end, outwards, reference->count > 2 ? 1e-5f : 0);
        count = clip(corners, count, origin, outwards, buffers[i % 2]);
        corners = buffers[i % 2];
    }
    Vec3 normal = reference->count > 2 ? reference->normal : faces->axis;
    float slant = 1 / vec3_dot(normal, faces->axis);
    for (uint32_t i = 0; i < count; i++) {
        float cores = vec3_dot(vec3_sub(corners[i], reference->corners[0]), normal) * slant;
        float separation = cores - faces->reference_radius - faces->incident_radius;
        add_point(list, vec3_add_scaled(corners[i], faces->axis, -faces->incident_radius - separation / 2), separation,
                  margin);
    }
}

static void facing_of_b(const ConvexPair *pair, Vec3 direction, ConvexFace *face)
{
    convex_facing(pair->b, mat3_apply_transposed(pair->axes, direction), face);
    face->normal = mat3_apply(pair->axes, face->normal);
    for (uint32_t i = 0; i < face->count; i++)
        face->corners[i] = point_of_b(pair, face->corners[i]);
}

static bool parallel_edges(const ConvexFace *a, const ConvexFace *b)
{
    return a->count == 2 && b->count == 2 &&
           fabsf(vec3_dot(vec3_unit(vec3_sub(a->corners[1], a->corners[0])),
                          vec3_unit(vec3_sub(b->corners[1], b->corners[0])))) > flush;
}

// Returns the patch's normal.
static Vec3 points_between_faces(const ConvexPair *pair, Vec3 normal, float margin, PointList *list)
{
    ConvexFace a, b;
    convex_facing(pair->a, normal, &a);
    facing_of_b(pair, vec3_negate(normal), &b);
    float facing_a = a.count > 2 ? vec3_dot(a.normal, normal) : 0;
    float facing_b = b.count > 2 ? -vec3_dot(b.normal, normal) : 0;
    if (maxf(facing_a, facing_b) < 0.5f && !parallel_edges(&a, &b))
        return normal;
    bool of_b = facing_b > facing_a + 1e-5f;
    FacePair faces = of_b ? (FacePair){&b, &a, pair->b->radius, pair->a->radius, vec3_negate(normal)}
                          : (FacePair){&a, &b, pair->a->radius, pair->b->radius, normal};
    if (maxf(facing_a, facing_b) > flush)
        faces.axis = faces.reference->normal;
    clip_faces(&faces, margin, list);
    if (list->deepest == FLT_MAX)
        return normal;
    return of_b ? vec3_negate(faces.axis) : faces.axis;
}

static void add_above_ground(PointList *list, Vec3 core, float radius, float margin)
{
    float separation = core.y - radius;
    add_point(list, (Vec3){core.x, separation / 2, core.z}, separation, margin);
}

// A small hull offers all its vertices, since it may rest on several faces that are nearly one.
static void points_on_half_space(const ConvexPair *pair, float margin, PointList *list)
{
    const Hull *polyhedron = pair->b->hull;
    if (pair->b->kind == CONVEX_HULL && polyhedron->vertex_count <= MAX_CLIPPED) {
        for (uint32_t i = 0; i < polyhedron->vertex_count; i++)
            add_above_ground(list, point_of_b(pair, polyhedron->vertices[i]), 0, margin);
        return;
    }
    ConvexFace face;
    facing_of_b(pair, (Vec3){0, -1, 0}, &face);
    for (uint32_t i = 0; i < face.count; i++)
        add_above_ground(list, face.corners[i], pair->b->radius, margin);
}

void convex_manifold(const ConvexPair *pair, const SeparatingAxis *axis, float margin, LocalManifold *result)
{
    work_charge(WORK_MANIFOLD);
    PointList list;
    list.count = 0;
    list.deepest = FLT_MAX;
    result->normal = axis->normal;
    if (pair->b->kind != CONVEX_POINT && pair->a->kind == CONVEX_HALF_SPACE)
        points_on_half_space(pair, margin, &list);
    else if (pair->b->kind != CONVEX_POINT)
        result->normal = points_between_faces(pair, axis->normal, margin, &list);

    // The faces may miss the nearest point itself, as at a corner, or on a rim between its polygon's corners.
    float missed = list.deepest - axis->separation;
    if (list.count == 0 || (axis->has_point && missed > 4e-3f * minf(pair->a->size, pair->b->size))) {
        SeparatingAxis nearest = axis->has_point ? *axis : gjk_axis(pair, axis->normal, FLT_MAX);
        if (list.count == 0)
            result->normal = nearest.normal;
        list.points[list.count++] = (ManifoldPoint){nearest.point, nearest.separation};
    }
    local_manifold_reduce(result, list.points, list.count);
}
