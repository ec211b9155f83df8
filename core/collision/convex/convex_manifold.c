// The contact manifold across a separating axis. Each shape offers its supporting face, edge or vertex. The face that
// is nearer to the axis is the reference, and the other, the incident feature, is clipped against its side planes.
#include "base/work_meter.h"
#include "collision/convex/axis.h"
#include "collision/convex/tuning.h"

// Each side plane adds at most one corner to a convex polygon.
enum { MAX_CLIPPED = 2 * MAX_FACE_CORNERS + 2 };

typedef struct {
    ManifoldPoint points[MAX_CLIPPED + 1];
    uint32_t count;
    float deepest;
} PointList;

// Keeps the point if it is within the margin and the list has a place for it. The list has a spare slot, so the store
// needs no branch.
static void add_point(PointList *list, Vec3 position, float separation, float margin)
{
    assert(list->count <= MAX_CLIPPED);
    list->points[list->count] = (ManifoldPoint){position, separation};
    list->count += separation <= margin && list->count < MAX_CLIPPED;
    list->deepest = minf(list->deepest, separation);
}

// Keeps the part of a polygon, or of a segment, that is behind a plane (Sutherland and Hodgman, 1974).
static uint32_t clip(const Vec3 *corners, uint32_t count, Vec3 origin, Vec3 outwards, Vec3 *kept)
{
    assert(count >= 1 && count <= MAX_CLIPPED && corners != kept);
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

// `axis` points out of the reference face.
typedef struct {
    const ConvexFace *reference, *incident;
    float reference_radius, incident_radius;
    Vec3 axis;
} FacePair;

static void clip_faces(const FacePair *faces, float margin, PointList *list)
{
    assert(faces->reference->count >= 2 && faces->reference->count <= MAX_FACE_CORNERS);
    assert(faces->incident->count >= 1 && faces->incident->count <= MAX_FACE_CORNERS);
    const ConvexFace *reference = faces->reference;
    work_charge_loop((uint64_t)reference->count * (reference->count + faces->incident->count));
    Vec3 buffers[2][MAX_CLIPPED];
    const Vec3 *corners = faces->incident->corners;
    uint32_t count = faces->incident->count;
    for (uint32_t i = 0, before = reference->count - 1; i < reference->count && count > 0; before = i++) {
        Vec3 end = reference->corners[i], edge = vec3_sub(end, reference->corners[before]);
        // A face is bounded by its sides, and an edge by its ends.
        Vec3 outwards = reference->count > 2 ? vec3_cross(edge, faces->axis) : edge;
        // The offset keeps two equal faces from cutting each other's corners by rounding alone.
        Vec3 origin = vec3_add_scaled(end, outwards, reference->count > 2 ? SIDE_PLANE_OFFSET : 0);
        count = clip(corners, count, origin, outwards, buffers[i % 2]);
        corners = buffers[i % 2];
    }
    Vec3 normal = reference->count > 2 ? reference->normal : faces->axis;
    // The height above the reference plane, divided by the cosine, is the distance along the axis.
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
                          vec3_unit(vec3_sub(b->corners[1], b->corners[0])))) > FLUSH_COSINE;
}

// Returns the manifold's normal.
static Vec3 points_between_faces(const ConvexPair *pair, Vec3 normal, float margin, PointList *list)
{
    ConvexFace a, b;
    convex_facing(pair->a, normal, &a);
    facing_of_b(pair, vec3_negate(normal), &b);
    float facing_a = a.count > 2 ? vec3_dot(a.normal, normal) : 0;
    float facing_b = b.count > 2 ? -vec3_dot(b.normal, normal) : 0;
    if (maxf(facing_a, facing_b) < MIN_REFERENCE_COSINE && !parallel_edges(&a, &b))
        return normal;
    bool of_b = facing_b > facing_a + REFERENCE_BIAS;
    FacePair faces = of_b ? (FacePair){&b, &a, pair->b->radius, pair->a->radius, vec3_negate(normal)}
                          : (FacePair){&a, &b, pair->a->radius, pair->b->radius, normal};
    if (maxf(facing_a, facing_b) > FLUSH_COSINE)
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

// A small hull offers all its vertices, since it may rest on several faces that are nearly coplanar.
static void points_on_half_space(const ConvexPair *pair, float margin, PointList *list)
{
    assert(pair->a->kind == CONVEX_HALF_SPACE);
    const Hull *hull = pair->b->hull;
    if (pair->b->kind == CONVEX_HULL && hull->vertex_count <= MAX_CLIPPED) {
        for (uint32_t i = 0; i < hull->vertex_count; i++)
            add_above_ground(list, point_of_b(pair, hull->vertices[i]), 0, margin);
        return;
    }
    ConvexFace face;
    facing_of_b(pair, (Vec3){0, -1, 0}, &face);
    for (uint32_t i = 0; i < face.count; i++)
        add_above_ground(list, face.corners[i], pair->b->radius, margin);
}

void convex_manifold(const ConvexPair *pair, const SeparatingAxis *axis, float margin, LocalManifold *manifold)
{
    assert(pair->a->kind >= pair->b->kind);
    work_charge(WORK_MANIFOLD);
    PointList list;
    list.count = 0;
    list.deepest = FLT_MAX;
    manifold->normal = axis->normal;
    if (pair->b->kind != CONVEX_POINT && pair->a->kind == CONVEX_HALF_SPACE)
        points_on_half_space(pair, margin, &list);
    else if (pair->b->kind != CONVEX_POINT)
        manifold->normal = points_between_faces(pair, axis->normal, margin, &list);

    // Clipping may miss the closest point itself: at a vertex, or on a cylinder's rim between its polygon's corners.
    float missed = list.deepest - axis->separation;
    if (list.count == 0 || (axis->has_point && missed > MISSED_DEPTH * minf(pair->a->size, pair->b->size))) {
        SeparatingAxis nearest = axis->has_point ? *axis : gjk_axis(pair, axis->normal, FLT_MAX);
        if (list.count == 0)
            manifold->normal = nearest.normal;
        list.points[list.count++] = (ManifoldPoint){nearest.point, nearest.separation};
    }
    local_manifold_reduce(manifold, list.points, list.count);
    assert(manifold->count >= 1);
}
