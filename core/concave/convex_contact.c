// A convex solid against a mesh's triangles, in the solid's frame, with normals that leave the mesh.
//
// One triangle's best axis may be one that the surface as a whole does not have, as when a box slides towards a seam.
// So an axis stands only if it is across the face, or across a bend that leads along it. Any other triangle lends its
// points to the plane of a contact that hides it, or else is met across its face.
#include "concave/triangle_axis.h"

enum { MOST_PLANES = 12 };

static const float alignment = 0.9986f; // the cosine of 3°

// The mesh is behind it, and the solid in front.
typedef struct {
    vec3 normal;
    float offset, separation;
} contact_plane;

typedef struct {
    contact_search *search;
    const carom_shape *convex_shape, *concave_shape;
    const convex *solid;
    placed_mesh mesh;
    search_frame frame;
    vec3 mesh_center;
    contact_plane planes[MOST_PLANES];
    uint32_t plane_count;
    bool behind;  // some triangle has the solid's centre behind it
    bool tangled; // the contacts alone would not part them
} convex_search;

static void begin(convex_search *job, contact_search *search)
{
    const shape_pair *pair = search->pair;
    bool mesh_first = pair->a->form == FORM_CONCAVE;
    job->search = search;
    job->convex_shape = mesh_first ? pair->b : pair->a;
    job->concave_shape = mesh_first ? pair->a : pair->b;
    job->solid = &job->convex_shape->solid;
    job->plane_count = 0;
    job->behind = job->tangled = false;

    quat mesh_rotation = mesh_first ? pair->rotation_a : pair->rotation_b;
    quat rotation = job->solid->kind == CONVEX_POINT ? mesh_rotation : mesh_first ? pair->rotation_b : pair->rotation_a;
    dquat own = dquat_unit(widen_rotation(rotation));
    dquat relative = dquat_unit(dquat_multiply(dquat_inverse(own), widen_rotation(mesh_rotation)));
    dvec3 center = dquat_unrotate(own, mesh_first ? dvec3_negate(pair->offset) : pair->offset);
    vec3 origin = mesh_first ? (vec3){0} : narrow(center);
    if (job->solid->kind == CONVEX_HALF_SPACE) { // it is the same everywhere, so the frame moves under the mesh
        origin = mesh_first ? (vec3){(float)-center.x, 0, (float)-center.z} : (vec3){0, origin.y, 0};
        center.x = center.z = 0;
    }
    job->mesh = place_mesh(job->concave_shape->concave, center, dmat3_from_rotation(relative));
    job->mesh_center = narrow(center);
    job->frame = (search_frame){mat3_from_rotation(rotation), origin, mesh_first ? 1 : -1};
}

static bool solid_is_larger(const convex_search *job)
{
    return job->convex_shape->radius > job->concave_shape->radius;
}

// Holds all of the mesh that is no farther along a direction than the solid reaches.
static slab behind_solid(const convex_search *job, vec3 direction)
{
    const convex *solid = job->solid;
    vec3 front = solid->kind == CONVEX_HALF_SPACE ? (vec3){0} : convex_support(solid, direction);
    dvec3 place = dvec3_sub(point_in_mesh(&job->mesh, widen(front)), job->mesh.model->index.origin);
    vec3 axis = direction_in_mesh(&job->mesh, direction);
    double size = mesh_size(job->mesh.model->mesh);
    double top = dvec3_dot(place, widen(axis)) + solid->radius / job->mesh.scale, bottom = mind(top, -size);
    return (slab){axis, (float)((top + bottom) / 2), (float)((top - bottom) / 2)};
}

static region region_of_solid(const convex_search *job)
{
    const placed_mesh *mesh = &job->mesh;
    region area = {.box = aabb_around((vec3){0}, vec3_splat(FLT_MAX / 4))};
    if (solid_is_larger(job) || job->solid->kind == CONVEX_HALF_SPACE)
        area.slabs[area.slab_count++] = behind_solid(job, normal_towards(job->solid, job->mesh_center));
    if (job->solid->kind == CONVEX_HALF_SPACE)
        return area;
    aabb bounds = job->convex_shape->bounds;
    float shrink = 1 / mesh->scale, radius = job->solid->radius * shrink;
    vec3 half = vec3_scale(aabb_half(bounds), shrink), core = vec3_sub(half, vec3_splat(radius));
    dvec3 middle = point_in_mesh(mesh, widen(aabb_center(bounds)));
    mat3 spans = {vec3_abs(mesh->turn.x), vec3_abs(mesh->turn.y), vec3_abs(mesh->turn.z)};
    dvec3 reach = widen(vec3_add(mat3_apply_transposed(spans, core), vec3_splat(radius)));
    area.box = mesh_index_region(&mesh->model->index, dvec3_sub(middle, reach), dvec3_add(middle, reach));
    // Its own box is worth testing too if that holds many triangles' worth.
    const carom_mesh *triangles = mesh->model->mesh;
    bool spans_many = vec3_length_squared(core) * triangles->triangle_count > 4 * triangles->surface.amount;
    for (int i = 0; i < 3 && spans_many; i++) {
        vec3 axis = direction_in_mesh(mesh, vec3_axis(i));
        area.slabs[area.slab_count++] = (slab){axis, vec3_dot(axis, aabb_center(area.box)), vec3_at(half, i) * 1.0001f};
    }
    return area;
}

static void meet_ground(convex_search *job, uint32_t index)
{
    contact_search *search = job->search;
    const mesh_model *model = job->mesh.model;
    for (uint32_t owned = model->relief.facets[index].vertices; owned;) {
        vec3 point =
            placed_point(&job->mesh, model->mesh->vertices[model->mesh->triangles[index].corners[take_lane(&owned)]]);
        search_saw(search, point.y);
        if (search->measuring)
            search_measured(search, point.y);
        else if (point.y <= search->margin)
            search_touch(search, (vec3){point.x, point.y / 2, point.z}, (vec3){0, -1, 0}, point.y);
    }
}

// An axis with no point of its own may fall well short of the distance.
static float distance_to(const convex_search *job, const near_triangle *near)
{
    if (near->axis.has_point || near->axis.separation <= 0 || near->axis.separation > job->search->margin)
        return near->axis.separation;
    triangle_and_solid both;
    pair_with_triangle(&both, &near->face, job->solid);
    return convex_axis(&both.pair, near->axis.normal, job->search->margin).separation;
}

static void meet_triangle(convex_search *job, uint32_t index)
{
    contact_search *search = job->search;
    near_triangle *near = array_add(&search->scratch->triangles);
    search->scratch->triangles.count--;
    placed_triangle *face = &near->face;
    place_triangle(&job->mesh, index, face);
    if (vec3_length_squared(face->normal) == 0)
        return;
    float plane = vec3_dot(face->normal, face->corners[0]);
    if (plane > 0 && !job->mesh.model->solid) {
        turn_over(face);
    } else if (plane > 0) {
        job->behind = true;
        if (vec3_dot(convex_support(job->solid, face->normal), face->normal) + job->solid->radius < plane)
            return;
    }
    near->axis = triangle_axis(face, job->solid, search->margin, search->tolerance);
    if (search->measuring) {
        search_measured(search, distance_to(job, near));
        return;
    }
    search_saw(search, near->axis.separation);
    search->scratch->triangles.count += near->axis.separation <= search->margin;
}

static void gather(convex_search *job)
{
    contact_search *search = job->search;
    const fixed_node *nodes = job->mesh.model->index.boxes.items;
    region area = region_of_solid(job);
    struct {
        uint32_t child;
        float gap;
    } stack[TREE_DEPTH * TREE_WIDTH];
    stack[0].child = 0;
    stack[0].gap = -FLT_MAX;
    for (uint32_t height = 1; height > 0 && !(search->measuring && search->margin <= 0 && search->least <= 0);) {
        uint32_t child = stack[--height].child;
        if (stack[height].gap > search->margin && search->measuring)
            continue;
        if (child & TREE_LEAF) {
            (job->solid->kind == CONVEX_HALF_SPACE ? meet_ground : meet_triangle)(job, child & ~TREE_LEAF);
            continue;
        }
        if (!search_spend(search, nodes[child].count))
            return;
        float gaps[TREE_WIDTH];
        uint32_t siblings = height;
        for (uint32_t near = children_near(search, &nodes[child], &area, job->mesh.scale, gaps); near;) {
            int lane = take_lane(&near);
            uint32_t place = height++;
            for (; search->measuring && place > siblings && stack[place - 1].gap < gaps[lane]; place--)
                stack[place] = stack[place - 1];
            stack[place].child = nodes[child].children[lane];
            stack[place].gap = gaps[lane];
        }
    }
}

// Adds the points along a normal that are no deeper than `floor`. With the triangle's own axis there is always one.
static void clip_along(convex_search *job, const near_triangle *near, const separating_axis *axis, float floor)
{
    contact_search *search = job->search;
    if (job->solid->kind == CONVEX_POINT) {
        if (axis->separation <= search->margin)
            search_touch(search, axis->point, axis->normal, axis->separation);
        return;
    }
    triangle_and_solid both;
    pair_with_triangle(&both, &near->face, job->solid);
    patch clipped;
    convex_patch(&both.pair, axis, search->margin, &clipped);
    for (const patch_point *point = clipped.points; point < clipped.points + clipped.count; point++)
        if (point->separation <= search->margin && point->separation >= floor)
            search_touch(search, point->position, clipped.normal, point->separation);
}

static void clip_only(convex_search *job, const near_triangle *near, vec3 normal, float floor)
{
    clip_along(job, near, &(separating_axis){normal, FLT_MAX, .has_point = true}, floor);
}

static void accept(convex_search *job, const near_triangle *near)
{
    const separating_axis *axis = &near->axis;
    float tolerance = job->search->tolerance;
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
static const contact_plane *hiding_plane(const convex_search *job, const near_triangle *near)
{
    const contact_plane *best = NULL;
    float hair = 0.05f * job->search->tolerance, most = -FLT_MAX;
    for (const contact_plane *plane = job->planes; plane < job->planes + job->plane_count; plane++) {
        float likeness = vec3_dot(plane->normal, near->axis.normal);
        if (likeness > most && plane->separation <= near->axis.separation + hair &&
            vec3_largest(corner_heights(&near->face, plane->normal)) <= plane->offset + hair) {
            best = plane;
            most = likeness;
        }
    }
    return best;
}

static void touch_beside_seam(convex_search *job, const near_triangle *near)
{
    const contact_plane *plane = hiding_plane(job, near);
    float separation = near->axis.separation, tolerance = job->search->tolerance;
    if (plane) {
        clip_only(job, near, plane->normal, -FLT_MAX);
        return;
    }
    job->tangled |= separation < -2 * tolerance;
    clip_only(job, near, near->face.normal, separation > 0 ? 0 : 2 * separation - tolerance);
}

static void touch_triangles(convex_search *job)
{
    concave_scratch *scratch = job->search->scratch;
    array_each (near_triangle, near, &scratch->triangles) {
        near->kind = vec3_dot(near->axis.normal, near->face.normal) > 0.999999f ? ACROSS_FACE : ACROSS_SEAM;
        if (near->kind == ACROSS_FACE)
            accept(job, near);
    }
    array_each (near_triangle, near, &scratch->triangles) {
        if (near->kind == ACROSS_SEAM && job->mesh.model->relief.facets[near->face.index].has_bend &&
            triangle_leads(&job->mesh, &near->face, near->axis.normal)) {
            near->kind = ACROSS_BEND;
            accept(job, near);
        }
    }
    if (job->solid->kind == CONVEX_POINT && job->search->scratch->touches.count > 0)
        return; // a ball touches only where the surface is nearest
    array_each (near_triangle, near, &scratch->triangles)
        if (near->kind == ACROSS_SEAM)
            touch_beside_seam(job, near);
}

// Parts them along the area-weighted normal of the triangles that the solid overlaps.
static void untangle(convex_search *job)
{
    contact_search *search = job->search;
    vec3 sum = {0};
    float total = 0, most = job->convex_shape->radius * job->convex_shape->radius;
    array_each (near_triangle, near, &search->scratch->triangles) {
        float area = minf(vec3_length(vec3_cross(triangle_edge(&near->face, 0), triangle_edge(&near->face, 1))), most);
        sum = vec3_add_scaled(sum, near->face.normal, near->axis.separation < 0 ? area : 0);
        total += near->axis.separation < 0 ? area : 0;
    }
    if (vec3_length(sum) < 0.05f * total && !solid_is_larger(job))
        return; // it is wedged, and any way is as bad as another
    vec3 normal =
        vec3_length(sum) < 0.05f * total ? vec3_negate(normal_towards(job->solid, job->mesh_center)) : vec3_unit(sum);
    clear_way_out(search, normal);
    aabb within = job->convex_shape->bounds;
    array_each (near_triangle, near, &search->scratch->triangles) {
        const vec3 *corners = near->face.corners;
        triangle face = {{widen(corners[0]), widen(corners[1]), widen(corners[2])}};
        vec3 point = narrow(triangle_closest(&face, (dvec3){0}).point);
        if (near->axis.separation < 0)
            search_touch(search, vec3_min(vec3_max(point, within.low), within.high), normal, near->axis.separation);
    }
}

// The solid's centre is inside the mesh, so it takes the shortest way out.
static void unbury(convex_search *job)
{
    contact_search *search = job->search;
    surface_distance exit = way_out(&job->mesh, (vec3){0});
    float extent = job->solid->radius - vec3_dot(convex_support(job->solid, vec3_negate(exit.normal)), exit.normal);
    search_saw(search, exit.distance - extent);
    search->scratch->touches.count = 0;
    if (!search->measuring)
        search_touch(search, (vec3){0}, exit.normal, exit.distance - extent);
}

static bool is_buried(const convex_search *job)
{
    const contact_search *search = job->search;
    bool in_the_clear = search->scratch->triangles.count > 0 && !job->behind;
    return job->mesh.model->solid && job->solid->kind != CONVEX_HALF_SPACE && !in_the_clear &&
           (job->plane_count == 0 || search->least < -job->convex_shape->inner_radius / 2) &&
           mesh_model_contains(job->mesh.model, point_in_mesh(&job->mesh, (dvec3){0}));
}

void search_convex(contact_search *search)
{
    convex_search job;
    begin(&job, search);
    search->scratch->triangles.count = 0;
    gather(&job);
    touch_triangles(&job);
    if (!search->cut_short && is_buried(&job))
        unbury(&job);
    else if (job.tangled)
        untangle(&job);
    group_touches(search, &job.frame, alignment);
}
