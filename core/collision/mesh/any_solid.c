// Any convex solid against the triangles near it.
//
// One triangle's best axis may be one that the surface as a whole does not have, as when a box slides towards a seam.
// So an axis stands only if it is across the face, or across a bend that leads along it. Any other triangle lends its
// points to the plane of a contact that hides it, or else is met across its face.
#include "collision/mesh/solid_and_mesh.h"
#include "collision/mesh/triangle_axis.h"

enum { MOST_PLANES = 12 };

// The mesh is behind it, and the solid in front.
typedef struct {
    vec3 normal;
    float offset, separation;
} contact_plane;

typedef struct {
    solid_and_mesh *pair;
    contact_plane planes[MOST_PLANES];
    uint32_t plane_count;
    bool tangled; // the contacts alone would not part them
} general_search;

// Returns false if the triangle has no area, or is a solid's and has its back to the whole convex solid.
static bool find_axis(const solid_and_mesh *pair, uint32_t index, near_triangle *near)
{
    placed_triangle *face = &near->face;
    place_triangle(&pair->mesh, index, face);
    float plane = vec3_dot(face->normal, face->corners[0]);
    if (plane > 0 && !pair->mesh.model->solid)
        flip_triangle(face);
    else if (plane > 0 &&
             vec3_dot(convex_support(pair->solid, face->normal), face->normal) + pair->solid->radius < plane)
        return false;
    if (vec3_length_squared(face->normal) == 0)
        return false;
    near->axis = triangle_axis(face, pair->solid, pair->search->margin, pair->search->tolerance);
    return true;
}

void measure_any_solid(const solid_and_mesh *pair, uint32_t index)
{
    near_triangle near;
    if (!find_axis(pair, index, &near))
        return;
    // An axis with no point of its own may fall well short of the distance.
    if (!near.axis.has_point && near.axis.separation > 0 && near.axis.separation <= pair->search->margin) {
        triangle_and_solid both;
        pair_with_triangle(&both, &near.face, pair->solid);
        near.axis = convex_axis(&both.pair, near.axis.normal, pair->search->margin);
    }
    search_measured(pair->search, near.axis.separation);
}

// Adds the points along a normal that are no deeper than `floor`. With the triangle's own axis there is always one.
static void clip_along(general_search *job, const near_triangle *near, const separating_axis *axis, float floor)
{
    contact_search *search = job->pair->search;
    triangle_and_solid both;
    pair_with_triangle(&both, &near->face, job->pair->solid);
    local_manifold clipped;
    convex_manifold(&both.pair, axis, search->margin, &clipped);
    for (const manifold_point *point = clipped.points; point < clipped.points + clipped.count; point++)
        if (point->separation <= search->margin && point->separation >= floor)
            search_add_point(search, point->position, clipped.normal, point->separation);
}

static void clip_only(general_search *job, const near_triangle *near, vec3 normal, float floor)
{
    clip_along(job, near, &(separating_axis){normal, FLT_MAX, .has_point = true}, floor);
}

static void accept(general_search *job, const near_triangle *near)
{
    const separating_axis *axis = &near->axis;
    float tolerance = job->pair->search->tolerance;
    if (near->kind == ACROSS_FACE && !axis->has_point)
        clip_only(job, near, axis->normal, -FLT_MAX);
    else
        clip_along(job, near, axis, -FLT_MAX);
    contact_plane added = {axis->normal, vec3_largest(corner_heights(&near->face, axis->normal)), axis->separation};
    for (contact_plane *plane = job->planes; plane < job->planes + job->plane_count; plane++) {
        float cosine = vec3_dot(plane->normal, added.normal);
        job->tangled |= cosine < -0.5f && plane->separation + added.separation < -4 * tolerance;
        if (cosine > 0.99999f) {
            *plane = added.separation < plane->separation ? added : *plane;
            return;
        }
    }
    if (job->plane_count < MOST_PLANES)
        job->planes[job->plane_count++] = added;
}

// Of the planes that have the whole triangle behind them, the one that is most like its own axis.
static const contact_plane *hiding_plane(const general_search *job, const near_triangle *near)
{
    const contact_plane *best = NULL;
    float epsilon = 0.05f * job->pair->search->tolerance, most = -FLT_MAX;
    for (const contact_plane *plane = job->planes; plane < job->planes + job->plane_count; plane++) {
        float likeness = vec3_dot(plane->normal, near->axis.normal);
        if (likeness > most && plane->separation <= near->axis.separation + epsilon &&
            vec3_largest(corner_heights(&near->face, plane->normal)) <= plane->offset + epsilon) {
            best = plane;
            most = likeness;
        }
    }
    return best;
}

static void touch_beside_seam(general_search *job, const near_triangle *near)
{
    const contact_plane *plane = hiding_plane(job, near);
    float separation = near->axis.separation, tolerance = job->pair->search->tolerance;
    if (plane) {
        clip_only(job, near, plane->normal, -FLT_MAX);
        return;
    }
    // The face's plane may cut through a long solid, as that of a ring's does through the rod that it slides on.
    if (job->pair->solid_is_larger && separation > -tolerance) {
        clip_along(job, near, &near->axis, -FLT_MAX);
        return;
    }
    job->tangled |= separation < -2 * tolerance;
    clip_only(job, near, near->face.normal, separation > 0 ? 0 : 2 * separation - tolerance);
}

static void touch_triangles(general_search *job)
{
    concave_scratch *scratch = job->pair->search->scratch;
    array_each (near_triangle, near, &scratch->triangles) {
        near->kind = vec3_dot(near->axis.normal, near->face.normal) > 0.999999f ? ACROSS_FACE : ACROSS_SEAM;
        if (near->kind == ACROSS_FACE)
            accept(job, near);
    }
    array_each (near_triangle, near, &scratch->triangles) {
        if (near->kind == ACROSS_SEAM && triangle_is_active(&job->pair->mesh, &near->face, near->axis.normal)) {
            near->kind = ACROSS_BEND;
            accept(job, near);
        }
    }
    array_each (near_triangle, near, &scratch->triangles)
        if (near->kind == ACROSS_SEAM)
            touch_beside_seam(job, near);
}

// Parts them along the area-weighted normal of the triangles that the solid overlaps.
static void untangle(general_search *job)
{
    contact_search *search = job->pair->search;
    vec3 sum = {0};
    float total = 0, most = job->pair->convex_shape->radius * job->pair->convex_shape->radius;
    array_each (near_triangle, near, &search->scratch->triangles) {
        float area = minf(vec3_length(vec3_cross(triangle_edge(&near->face, 0), triangle_edge(&near->face, 1))), most);
        sum = vec3_add_scaled(sum, near->face.normal, near->axis.separation < 0 ? area : 0);
        total += near->axis.separation < 0 ? area : 0;
    }
    if (vec3_length(sum) < 0.05f * total && !job->pair->solid_is_larger)
        return; // it is wedged, and any way is as bad as another
    vec3 normal = vec3_length(sum) < 0.05f * total
                      ? vec3_negate(normal_towards(job->pair->solid, job->pair->mesh_center))
                      : vec3_unit(sum);
    drop_opposing_points(search, normal);
    aabb within = job->pair->convex_shape->bounds;
    array_each (near_triangle, near, &search->scratch->triangles) {
        const vec3 *corners = near->face.corners;
        triangle face = {{widen(corners[0]), widen(corners[1]), widen(corners[2])}};
        vec3 point = narrow(triangle_closest(&face, (dvec3){0}).point);
        if (near->axis.separation < 0)
            search_add_point(search, vec3_min(vec3_max(point, within.low), within.high), normal, near->axis.separation);
    }
}

void collide_any_solid(solid_and_mesh *pair)
{
    contact_search *search = pair->search;
    concave_scratch *scratch = search->scratch;
    scratch->triangles.count = scratch->contact_points.count = 0;
    array_reserve(&scratch->triangles, scratch->candidates.count);
    array_each (uint32_t, index, &scratch->candidates) {
        near_triangle *near = &scratch->triangles.items[scratch->triangles.count];
        if (find_axis(pair, *index, near)) {
            search_saw(search, near->axis.separation);
            scratch->triangles.count += near->axis.separation <= search->margin;
        }
    }
    general_search job;
    job.pair = pair;
    job.plane_count = 0;
    job.tangled = false;
    touch_triangles(&job);
    if (job.tangled)
        untangle(&job);
    pair->in_the_open = job.plane_count > 0 && search->least > -pair->convex_shape->inner_radius / 2;
}
