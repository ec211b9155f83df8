// Any convex shape against the triangles near it.
//
// A triangle's own best axis may be a normal that the surface does not have, as when a box slides towards an internal
// edge of a flat floor: a ghost collision. So an axis is accepted only if it is the face's normal, or comes from an
// edge or vertex that is active in that direction. Any other triangle is clipped along the normal of an accepted
// contact whose plane hides it, or else along its own face normal.
#include "collision/mesh/convex_mesh.h"
#include "collision/mesh/polytope.h"
#include "collision/mesh/triangle_axis.h"
#include "collision/mesh/tuning.h"

// The plane of an accepted contact. The mesh is behind it, and the convex shape in front.
typedef struct {
    Vec3 normal;
    float offset, separation;
} ContactPlane;

typedef struct {
    ConvexMeshPair *pair;
    ContactPlane planes[MAX_CONTACT_PLANES];
    uint32_t plane_count;
    bool tangled; // the contacts alone would not separate the shapes
} GeneralSearch;

// The best of the faces' normals, which leaves out the edges' axes.
static SeparatingAxis rough_axis(const PlacedTriangle *face, const Hull *hull, SeparatingAxis face_axis)
{
    work_charge_loop(hull->face_count);
    Polytope polytope = polytope_of_hull(hull);
    SurfaceDistance gap = polytope_face_gap(&polytope, face->corners, 3);
    return gap.distance > face_axis.separation ? (SeparatingAxis){vec3_negate(gap.normal), .separation = gap.distance}
                                               : face_axis;
}

// Returns false if the triangle has no area, or if it belongs to a solid mesh and the convex shape is wholly behind it.
static bool find_axis(const ConvexMeshPair *pair, uint32_t index, bool is_buried, NearTriangle *near)
{
    PlacedTriangle *face = &near->face;
    place_triangle(&pair->mesh, index, face);
    float plane = vec3_dot(face->normal, face->corners[0]);
    if (plane > 0 && !pair->mesh.model->solid)
        flip_triangle(face);
    else if (plane > 0 &&
             vec3_dot(convex_support(pair->convex, face->normal), face->normal) + pair->convex->radius < plane)
        return false;
    if (vec3_length_squared(face->normal) == 0)
        return false;
    near->axis = triangle_face_axis(face, pair->convex);
    if (near->axis.separation > minf(margin_along(pair, face->normal), pair->search->margin))
        return true;
    near->axis =
        is_buried && pair->convex->kind == CONVEX_HULL
            ? rough_axis(face, pair->convex->hull, near->axis)
            : triangle_axis_from(face, pair->convex, near->axis, pair->search->margin, pair->search->tolerance);
    return true;
}

void measure_general_convex(const ConvexMeshPair *pair, uint32_t index)
{
    NearTriangle near;
    if (!find_axis(pair, index, false, &near))
        return;
    // An axis with no witness point gives only a lower bound, so GJK finds the distance.
    if (!near.axis.has_point && near.axis.separation > 0 && near.axis.separation <= pair->search->margin) {
        TriangleConvexPair both;
        pair_with_triangle(&both, &near.face, pair->convex);
        near.axis = convex_axis(&both.pair, near.axis.normal, pair->search->margin);
    }
    search_found_distance(pair->search, near.axis.separation);
}

// Adds the manifold points along an axis whose separations are at least `floor`.
static void clip_along(GeneralSearch *general, const NearTriangle *near, const SeparatingAxis *axis, float floor)
{
    TriangleConvexPair both;
    pair_with_triangle(&both, &near->face, general->pair->convex);
    LocalManifold clipped;
    convex_manifold(&both.pair, axis, margin_along(general->pair, axis->normal), &clipped);
    for (const ManifoldPoint *point = clipped.points; point < clipped.points + clipped.count; point++)
        if (point->separation >= floor)
            add_point_if_near(general->pair, point->position, clipped.normal, point->separation);
}

// The same along a normal that is not the triangle's own axis. No witness point is added if clipping finds nothing.
static void clip_only(GeneralSearch *general, const NearTriangle *near, Vec3 normal, float floor)
{
    clip_along(general, near, &(SeparatingAxis){normal, FLT_MAX, .has_point = true}, floor);
}

static void accept_axis(GeneralSearch *general, const NearTriangle *near)
{
    assert(near->kind != AXIS_INACTIVE_FEATURE && general->plane_count <= MAX_CONTACT_PLANES);
    const SeparatingAxis *axis = &near->axis;
    float tolerance = general->pair->search->tolerance;
    if (near->kind == AXIS_FACE && !axis->has_point)
        clip_only(general, near, axis->normal, -FLT_MAX);
    else
        clip_along(general, near, axis, -FLT_MAX);
    ContactPlane added = {axis->normal, vec3_largest(corner_heights(&near->face, axis->normal)), axis->separation};
    for (ContactPlane *plane = general->planes; plane < general->planes + general->plane_count; plane++) {
        float cosine = vec3_dot(plane->normal, added.normal);
        general->tangled |= cosine < -WEDGED_COSINE && plane->separation + added.separation < -WEDGED_DEPTH * tolerance;
        if (cosine > SAME_PLANE_COSINE) {
            *plane = added.separation < plane->separation ? added : *plane;
            return;
        }
    }
    if (general->plane_count < MAX_CONTACT_PLANES)
        general->planes[general->plane_count++] = added;
}

// Of the planes that have the whole triangle behind them, returns the one closest to its axis; or NULL.
static const ContactPlane *hiding_plane(const GeneralSearch *general, const NearTriangle *near)
{
    const ContactPlane *best = NULL;
    float epsilon = HIDING_PLANE_TOLERANCE * general->pair->search->tolerance, most = -FLT_MAX;
    for (const ContactPlane *plane = general->planes; plane < general->planes + general->plane_count; plane++) {
        float likeness = vec3_dot(plane->normal, near->axis.normal);
        if (likeness > most && plane->separation <= near->axis.separation + epsilon &&
            vec3_largest(corner_heights(&near->face, plane->normal)) <= plane->offset + epsilon) {
            best = plane;
            most = likeness;
        }
    }
    return best;
}

static void collide_inactive(GeneralSearch *general, const NearTriangle *near)
{
    assert(near->kind == AXIS_INACTIVE_FEATURE);
    const ContactPlane *plane = hiding_plane(general, near);
    float separation = near->axis.separation, tolerance = general->pair->search->tolerance;
    if (plane) {
        clip_only(general, near, plane->normal, -FLT_MAX);
        return;
    }
    // The triangle's plane may cut through a long shape, as a ring's does through the rod that it slides on.
    if (general->pair->convex_is_larger && separation > -tolerance) {
        clip_along(general, near, &near->axis, -FLT_MAX);
        return;
    }
    general->tangled |= separation < -TANGLED_DEPTH * tolerance;
    clip_only(general, near, near->face.normal, separation > 0 ? 0 : 2 * separation - tolerance);
}

// Faces go first and active features second, so that their planes are known when the inactive ones need them.
static void collide_triangles(GeneralSearch *general)
{
    ConcaveScratch *scratch = general->pair->search->scratch;
    array_each (NearTriangle, near, &scratch->triangles) {
        near->kind =
            vec3_dot(near->axis.normal, near->face.normal) > FACE_AXIS_COSINE ? AXIS_FACE : AXIS_INACTIVE_FEATURE;
        if (near->kind == AXIS_FACE)
            accept_axis(general, near);
    }
    array_each (NearTriangle, near, &scratch->triangles) {
        if (near->kind == AXIS_INACTIVE_FEATURE &&
            triangle_is_active(&general->pair->mesh, &near->face, near->axis.normal)) {
            near->kind = AXIS_ACTIVE_FEATURE;
            accept_axis(general, near);
        }
    }
    array_each (NearTriangle, near, &scratch->triangles)
        if (near->kind == AXIS_INACTIVE_FEATURE)
            collide_inactive(general, near);
}

// Separates the shapes along the area-weighted normal of the triangles that overlap.
static void untangle(GeneralSearch *general)
{
    ContactSearch *search = general->pair->search;
    Vec3 sum = {0};
    float total = 0, most = general->pair->convex_shape->radius * general->pair->convex_shape->radius;
    array_each (NearTriangle, near, &search->scratch->triangles) {
        float area = minf(vec3_length(vec3_cross(triangle_edge(&near->face, 0), triangle_edge(&near->face, 1))), most);
        sum = vec3_add_scaled(sum, near->face.normal, near->axis.separation < 0 ? area : 0);
        total += near->axis.separation < 0 ? area : 0;
    }
    if (vec3_length(sum) < CANCELLED_NORMALS * total && !general->pair->convex_is_larger)
        return; // it is wedged, and no direction is better than another
    Vec3 normal = vec3_length(sum) < CANCELLED_NORMALS * total
                      ? vec3_negate(normal_towards(general->pair->convex, general->pair->mesh_center))
                      : vec3_unit(sum);
    drop_opposing_points(search, normal);
    Aabb within = general->pair->convex_shape->bounds;
    array_each (NearTriangle, near, &search->scratch->triangles) {
        const Vec3 *corners = near->face.corners;
        Triangle face = {{widen(corners[0]), widen(corners[1]), widen(corners[2])}};
        Vec3 point = narrow(triangle_closest(&face, (Dvec3){0}).point);
        if (near->axis.separation < 0)
            search_add_point(search, vec3_min(vec3_max(point, within.low), within.high), normal, near->axis.separation);
    }
}

void collide_general_convex(ConvexMeshPair *pair)
{
    assert(pair->convex->kind != CONVEX_HALF_SPACE);
    ContactSearch *search = pair->search;
    ConcaveScratch *scratch = search->scratch;
    scratch->triangles.count = scratch->contact_points.count = 0;
    array_reserve(&scratch->triangles, scratch->candidates.count);
    uint32_t deep = 0;
    array_each (uint32_t, index, &scratch->candidates) {
        NearTriangle *near = &scratch->triangles.items[scratch->triangles.count];
        if (find_axis(pair, *index, deep > MAX_DEEP_TRIANGLES, near)) {
            deep += near->axis.separation < -TANGLED_DEPTH * search->tolerance;
            search_lower_bound(search, near->axis.separation);
            scratch->triangles.count += near->axis.separation <= margin_along(pair, near->axis.normal);
        }
    }
    GeneralSearch general;
    general.pair = pair;
    general.plane_count = 0;
    general.tangled = false;
    collide_triangles(&general);
    if (general.tangled)
        untangle(&general);
    pair->center_is_outside = general.plane_count > 0 && search->least > -pair->convex_shape->inner_radius / 2;
}
