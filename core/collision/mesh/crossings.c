// Meshes that already overlap. By Stokes' theorem, the area-weighted normal of the part of one surface that is inside
// the other is the vector area of the curve along which they cross, so it needs no test of what is inside, and shells
// have one too.
#include "collision/mesh/features.h"

// Where the triangle passes through a plane, in order along a direction.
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
    bool reversed = vec3_dot(vec3_sub(ends[1], ends[0]), direction) < 0;
    *cut = (Crossing){.start = ends[reversed], .end = ends[!reversed]};
    return true;
}

void note_crossing(const MeshPair *pair, const PlacedTriangle *a, const PlacedTriangle *b, Vec3 heights_a,
                   Vec3 heights_b)
{
    Vec3 direction = vec3_cross(a->normal, b->normal);
    Crossing in_a, in_b;
    if (!cut_by_plane(a, heights_a, direction, &in_a) || !cut_by_plane(b, heights_b, direction, &in_b))
        return;
    Crossing both = {vec3_dot(vec3_sub(in_a.start, in_b.start), direction) > 0 ? in_a.start : in_b.start,
                     vec3_dot(vec3_sub(in_a.end, in_b.end), direction) < 0 ? in_a.end : in_b.end,
                     {a->normal, b->normal}};
    if (vec3_dot(vec3_sub(both.end, both.start), direction) > 1e-4f * pair->epsilon)
        array_push(&pair->search->scratch->crossings, both);
}

// Whether each crossing is near the plane of some touch that is already undoing it.
static bool is_accounted_for(const MeshPair *pair)
{
    const ConcaveScratch *scratch = pair->search->scratch;
    array_each (Crossing, line, &scratch->crossings) {
        work_charge_loop(scratch->contact_points.count);
        bool found = false;
        for (uint32_t i = 0; !found && i < scratch->contact_points.count; i++) {
            const ContactPoint *contact = &scratch->contact_points.items[i];
            Vec3 start = vec3_sub(line->start, contact->position), end = vec3_sub(line->end, contact->position);
            float off = maxf(fabsf(vec3_dot(start, contact->normal)), fabsf(vec3_dot(end, contact->normal)));
            found = contact->separation < pair->epsilon && off < pair->depth;
        }
        if (!found)
            return false;
    }
    return true;
}

static Vec3 middle_of_crossings(const ConcaveScratch *scratch, float *length)
{
    Vec3 sum = {0};
    *length = FLT_MIN;
    array_each (Crossing, line, &scratch->crossings) {
        float piece = vec3_distance(line->start, line->end);
        sum = vec3_add_scaled(sum, vec3_add(line->start, line->end), piece / 2);
        *length += piece;
    }
    return vec3_scale(sum, 1 / *length);
}

// A shell's winding says nothing, so the smaller body leaves the larger by its outside, or if that is a shell, by the
// side that its own centre is on. The same goes for a rod through a plate, whose two curves cancel.
static Vec3 parting_normal(const MeshPair *pair, Vec3 center_a, Vec3 middle, float length)
{
    int larger = pair->search->pair->b->radius > pair->search->pair->a->radius;
    Vec3 area = {0}, outwards = {0};
    array_each (Crossing, line, &pair->search->scratch->crossings) {
        area = vec3_add(area, vec3_cross(vec3_sub(line->start, middle), vec3_sub(line->end, middle)));
        outwards = vec3_add_scaled(outwards, line->normals[larger], vec3_distance(line->start, line->end) / length);
    }
    bool solids = pair->meshes[0].model->solid && pair->meshes[1].model->solid;
    Vec3 towards_b = larger ? vec3_sub(middle, center_a) : vec3_negate(middle);
    if (pair->meshes[larger].model->solid && vec3_length(outwards) > 0.5f)
        towards_b = larger ? vec3_negate(outwards) : outwards;
    if (solids && vec3_length(area) > 1e-3f * length * length)
        return vec3_unit(area);
    // Where a shell crosses, the curve need not close, and may hold no area at all.
    if (!solids && vec3_length(outwards) > 0.9f)
        area = outwards;
    else if (vec3_length(area) <= 1e-3f * length * length)
        return vec3_unit_or(towards_b, vec3_unit(area));
    return vec3_unit(vec3_dot(area, towards_b) < 0 ? vec3_negate(area) : area);
}

static float exit_length(const PlacedMesh *mesh, Vec3 point, Vec3 direction)
{
    return (float)mesh_model_exit(mesh->model, point_in_mesh(mesh, point), widen(direction_in_mesh(mesh, direction))) *
           mesh->scale;
}

// How deep the smaller mesh's farthest probe near the crossing is, if it is indeed behind the other's surface.
static float reach_past(const MeshPair *pair, Vec3 middle, Vec3 normal)
{
    int smaller = pair->search->pair->b->radius <= pair->search->pair->a->radius;
    const PlacedMesh *mesh = &pair->meshes[smaller], *other = &pair->meshes[!smaller];
    Vec3 outwards = smaller ? normal : vec3_negate(normal), inwards = direction_in_mesh(mesh, vec3_negate(outwards));
    Vec3 center = narrow(dvec3_sub(point_in_mesh(mesh, middle), mesh->model->index.origin)), deepest = center;
    work_charge_loop(mesh->model->probes.probes.count);
    float most = 0, near = 0;
    array_each (Crossing, line, &pair->search->scratch->crossings)
        near = maxf(near, 2 * vec3_distance(line->start, middle) / mesh->scale);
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

// Whether the surfaces cross at more than a graze anywhere, so that there may be more behind than the touches show.
static bool is_steep(const ConcaveScratch *scratch)
{
    array_each (Crossing, line, &scratch->crossings)
        if (fabsf(vec3_dot(line->normals[0], line->normals[1])) < 0.97f)
            return true;
    return false;
}

void part_crossed_meshes(const MeshPair *pair, Vec3 center_a)
{
    ContactSearch *search = pair->search;
    bool accounted_for = is_accounted_for(pair);
    if (accounted_for && !is_steep(search->scratch))
        return;
    float length, known = 0;
    Vec3 middle = middle_of_crossings(search->scratch, &length);
    Vec3 normal = parting_normal(pair, center_a, middle, length);
    float depth = reach_past(pair, middle, normal);
    bool same_way = false;
    array_each (ContactPoint, contact, &search->scratch->contact_points) {
        known = maxf(known, -contact->separation);
        same_way |= contact->separation < pair->epsilon && vec3_dot(contact->normal, normal) > 0.9f;
    }
    if (accounted_for && (!same_way || depth < 1.5f * known + search->tolerance))
        return;
    depth = maxf(depth, exit_length(&pair->meshes[0], middle, normal) +
                            exit_length(&pair->meshes[1], middle, vec3_negate(normal)));
    array_each (Crossing, line, &search->scratch->crossings)
        depth = maxf(depth, fabsf(vec3_dot(vec3_sub(line->start, middle), normal)));
    depth = clampf(depth, pair->depth > 0 ? pair->epsilon : 2 * pair->skin,
                   minf(search->pair->a->radius, search->pair->b->radius) / 2);
    if (depth > search->tolerance)
        drop_opposing_points(search, normal);
    array_each (Crossing, line, &search->scratch->crossings)
        search_add_point(search, line->start, normal, -depth);
}
