// Depenetration of meshes that already intersect. By Stokes' theorem, the area-weighted normal of the part of one
// surface that is inside the other is the vector area of the curve of intersection:
//
//   ∫ n dA = ½ Σ (start - c) × (end - c)
//
// over the curve's segments, for any point c. This needs no test of what is inside, so it also works for open meshes.
#include "collision/mesh/triangle_pairs.h"
#include "collision/mesh/tuning.h"

// Finds the segment where the triangle passes through a plane, and orders its ends along a direction.
static bool cut_by_plane(const PlacedTriangle *face, Vec3 heights, Vec3 direction, Crossing *cut)
{
    Vec3 ends[2];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        float from = vec3_at(heights, i), to = vec3_at(heights, (i + 1) % 3);
        if ((from > 0) != (to > 0))
            ends[count++] = vec3_add_scaled(face->corners[i], triangle_edge(face, i), from / (from - to));
    }
    if (count < 2)
        return false;
    assert(count == 2);
    bool reversed = vec3_dot(vec3_sub(ends[1], ends[0]), direction) < 0;
    *cut = (Crossing){.start = ends[reversed], .end = ends[!reversed]};
    return true;
}

void add_crossing(const MeshPair *pair, const PlacedTriangle *a, const PlacedTriangle *b, Vec3 heights_a,
                  Vec3 heights_b)
{
    Vec3 direction = vec3_cross(a->normal, b->normal);
    Crossing in_a, in_b;
    if (!cut_by_plane(a, heights_a, direction, &in_a) || !cut_by_plane(b, heights_b, direction, &in_b))
        return;
    Crossing both = {vec3_dot(vec3_sub(in_a.start, in_b.start), direction) > 0 ? in_a.start : in_b.start,
                     vec3_dot(vec3_sub(in_a.end, in_b.end), direction) < 0 ? in_a.end : in_b.end,
                     {a->normal, b->normal}};
    if (vec3_dot(vec3_sub(both.end, both.start), direction) > MIN_CROSSING_LENGTH * pair->epsilon)
        array_push(&pair->search->scratch->crossings, both);
}

// Whether every segment lies near the plane of some contact point that already pushes the meshes apart.
static bool is_accounted_for(const MeshPair *pair)
{
    const ConcaveScratch *scratch = pair->search->scratch;
    array_each (Crossing, crossing, &scratch->crossings) {
        work_charge_loop(scratch->contact_points.count);
        bool found = false;
        for (uint32_t i = 0; !found && i < scratch->contact_points.count; i++) {
            const ContactPoint *contact = &scratch->contact_points.items[i];
            Vec3 start = vec3_sub(crossing->start, contact->position), end = vec3_sub(crossing->end, contact->position);
            float off = maxf(fabsf(vec3_dot(start, contact->normal)), fabsf(vec3_dot(end, contact->normal)));
            found = contact->separation < pair->epsilon && off < pair->depth;
        }
        if (!found)
            return false;
    }
    return true;
}

// The centroid of the curve. Also gives its length.
static Vec3 middle_of_crossings(const ConcaveScratch *scratch, float *length)
{
    Vec3 sum = {0};
    *length = FLT_MIN;
    array_each (Crossing, crossing, &scratch->crossings) {
        float piece = vec3_distance(crossing->start, crossing->end);
        sum = vec3_add_scaled(sum, vec3_add(crossing->start, crossing->end), piece / 2);
        *length += piece;
    }
    return vec3_scale(sum, 1 / *length);
}

// For two solids the vector area has the right sign. An open mesh's winding means nothing, so there the smaller body
// leaves by the outside of the larger, or, if the larger is open, by the side that its own centre is on. The same rule
// serves a rod through a plate, whose two curves cancel.
static Vec3 separating_normal(const MeshPair *pair, Vec3 center_a, Vec3 middle, float length)
{
    int larger = pair->search->pair->b->radius > pair->search->pair->a->radius;
    Vec3 area = {0}, outwards = {0};
    array_each (Crossing, crossing, &pair->search->scratch->crossings) {
        area = vec3_add(area, vec3_cross(vec3_sub(crossing->start, middle), vec3_sub(crossing->end, middle)));
        outwards = vec3_add_scaled(outwards, crossing->normals[larger],
                                   vec3_distance(crossing->start, crossing->end) / length);
    }
    bool solids = pair->meshes[0].model->solid && pair->meshes[1].model->solid;
    Vec3 towards_b = larger ? vec3_sub(middle, center_a) : vec3_negate(middle);
    if (pair->meshes[larger].model->solid && vec3_length(outwards) > SOLID_NORMAL_AGREEMENT)
        towards_b = larger ? vec3_negate(outwards) : outwards;
    if (solids && vec3_length(area) > MIN_CURVE_AREA * length * length)
        return vec3_unit(area);
    // With an open mesh the curve need not close, and may enclose no area.
    if (!solids && vec3_length(outwards) > SHELL_NORMAL_AGREEMENT)
        area = outwards;
    else if (vec3_length(area) <= MIN_CURVE_AREA * length * length)
        return vec3_unit_or(towards_b, vec3_unit(area));
    return vec3_unit(vec3_dot(area, towards_b) < 0 ? vec3_negate(area) : area);
}

static float exit_length(const PlacedMesh *mesh, Vec3 point, Vec3 direction)
{
    return (float)mesh_model_exit(mesh->model, point_in_mesh(mesh, point), widen(direction_in_mesh(mesh, direction))) *
           mesh->scale;
}

// The depth of the smaller mesh's deepest probe near the curve, or 0 if that probe is not behind the other's surface.
static float probe_depth(const MeshPair *pair, Vec3 middle, Vec3 normal)
{
    int smaller = pair->search->pair->b->radius <= pair->search->pair->a->radius;
    const PlacedMesh *mesh = &pair->meshes[smaller], *other = &pair->meshes[!smaller];
    Vec3 outwards = smaller ? normal : vec3_negate(normal), inwards = direction_in_mesh(mesh, vec3_negate(outwards));
    Vec3 center = narrow(dvec3_sub(point_in_mesh(mesh, middle), mesh->model->index.origin)), deepest = center;
    work_charge_loop(mesh->model->probes.probes.count);
    float most = 0, near = 0;
    array_each (Crossing, crossing, &pair->search->scratch->crossings)
        near = maxf(near, 2 * vec3_distance(crossing->start, middle) / mesh->scale);
    array_each (Probe, point, &mesh->model->probes.probes) {
        Vec3 offset = vec3_sub(point->position, center);
        if (vec3_dot(offset, inwards) > most && vec3_length_squared(offset) < near * near) {
            most = vec3_dot(offset, inwards);
            deepest = point->position;
        }
    }
    Vec3 point = vec3_of(placed_lanes(mesh, dvec3_add(mesh->model->index.origin, widen(deepest))));
    if (other->model->solid)
        return minf(exit_length(other, point, outwards), 2 * most * mesh->scale);
    MeshRayHit hit = mesh_index_ray(&other->model->index, point_in_mesh(other, point),
                                    widen(direction_in_mesh(other, outwards)), 2 * most * mesh->scale / other->scale);
    return hit.triangle == NONE ? 0 : (float)hit.distance * other->scale;
}

// Whether the surfaces intersect at more than a graze anywhere. The overlap may then be deeper than the contact points
// show.
static bool is_steep(const ConcaveScratch *scratch)
{
    array_each (Crossing, crossing, &scratch->crossings)
        if (fabsf(vec3_dot(crossing->normals[0], crossing->normals[1])) < GRAZING_COSINE)
            return true;
    return false;
}

void separate_crossed_meshes(const MeshPair *pair, Vec3 center_a)
{
    assert(pair->search->scratch->crossings.count > 0);
    ContactSearch *search = pair->search;
    bool accounted_for = is_accounted_for(pair);
    if (accounted_for && !is_steep(search->scratch))
        return;
    float length, known = 0;
    Vec3 middle = middle_of_crossings(search->scratch, &length);
    Vec3 normal = separating_normal(pair, center_a, middle, length);
    float depth = probe_depth(pair, middle, normal);
    bool same_way = false;
    array_each (ContactPoint, contact, &search->scratch->contact_points) {
        known = maxf(known, -contact->separation);
        same_way |= contact->separation < pair->epsilon && vec3_dot(contact->normal, normal) > SAME_WAY_COSINE;
    }
    if (accounted_for && (!same_way || depth < HIDDEN_DEPTH_RATIO * known + search->tolerance))
        return;
    depth = maxf(depth, exit_length(&pair->meshes[0], middle, normal) +
                            exit_length(&pair->meshes[1], middle, vec3_negate(normal)));
    array_each (Crossing, crossing, &search->scratch->crossings)
        depth = maxf(depth, fabsf(vec3_dot(vec3_sub(crossing->start, middle), normal)));
    depth = clampf(depth, pair->depth > 0 ? pair->epsilon : 2 * pair->skin,
                   minf(search->pair->a->radius, search->pair->b->radius) / 2);
    if (depth > search->tolerance)
        drop_opposing_points(search, normal);
    array_each (Crossing, crossing, &search->scratch->crossings)
        search_add_point(search, crossing->start, normal, -depth);
}
