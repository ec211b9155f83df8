#include "geometry/hull.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/sort.h"
#include "base/work_meter.h"
#include "geometry/hull_faces.h"
#include "geometry/mass.h"
#include "math/four.h"

// Scales the points to within a unit of the origin, so that tolerances are shares of their size.
static Dvec3 *normalized(const Dvec3 *points, size_t count)
{
    Dvec3 low = points[0], high = points[0];
    for (size_t i = 1; i < count; i++) {
        low = dvec3_min(low, points[i]);
        high = dvec3_max(high, points[i]);
    }
    double size = dvec3_largest(dvec3_sub(high, low));
    Dvec3 *scaled = allocate(Dvec3, count);
    for (size_t i = 0; i < count && size > 0; i++)
        scaled[i] = dvec3_scale(dvec3_sub(points[i], dvec3_lerp(low, high, 0.5)), 2 / size);
    return scaled;
}

static int compare_points(const void *one, const void *other)
{
    const Dvec3 *a = one, *b = other;
    double difference = a->x != b->x ? a->x - b->x : a->y != b->y ? a->y - b->y : a->z - b->z;
    return (difference > 0) - (difference < 0);
}

static void sort_vertices(Hull *hull, uint32_t corner_count)
{
    Dvec3 *sorted = duplicate(Dvec3, hull->surface.vertices, hull->vertex_count);
    qsort(sorted, hull->vertex_count, sizeof *sorted, compare_points);
    for (uint32_t *corner = hull->corners; corner < hull->corners + corner_count; corner++) {
        const Dvec3 *found =
            bsearch(&hull->surface.vertices[*corner], sorted, hull->vertex_count, sizeof *sorted, compare_points);
        assert(found);
        *corner = (uint32_t)(found - sorted);
    }
    memory_free(hull->surface.vertices);
    hull->surface.vertices = sorted;
}

static uint32_t least_corner(const uint32_t *corners, uint32_t count)
{
    uint32_t least = 0;
    for (uint32_t i = 1; i < count; i++)
        least = corners[i] < corners[least] ? i : least;
    return least;
}

// Orders the vertices and faces by their coordinates alone, and takes the normals from those. So both ways of finding
// the faces give the same hull, to the bit.
static void make_canonical(Hull *hull)
{
    const HullFace *last = &hull->faces[hull->face_count - 1];
    uint32_t corner_count = last->first + last->count, next = 0;
    sort_vertices(hull, corner_count);
    uint64_t *order = allocate(uint64_t, hull->face_count);
    for (uint32_t i = 0; i < hull->face_count; i++) {
        const uint32_t *ring = hull->corners + hull->faces[i].first;
        uint32_t count = hull->faces[i].count, start = least_corner(ring, count);
        order[i] = make_key(ring[start] * hull->vertex_count + ring[(start + 1) % count], i);
    }
    sort_keys(order, hull->face_count);
    HullFace *faces = allocate(HullFace, hull->face_count);
    uint32_t *corners = allocate(uint32_t, corner_count);
    for (uint32_t i = 0; i < hull->face_count; i++) {
        HullFace face = hull->faces[(uint32_t)order[i]];
        const uint32_t *ring = hull->corners + face.first;
        for (uint32_t k = 0, start = least_corner(ring, face.count); k < face.count; k++)
            corners[next + k] = ring[(start + k) % face.count];
        Dvec3 area = polygon_area_vector(hull->surface.vertices, corners + next, face.count);
        faces[i] = (HullFace){narrow(dvec3_unit_or(area, widen(face.normal))), 0, next, face.count};
        next += face.count;
    }
    memory_free(order);
    memory_free(hull->faces);
    memory_free(hull->corners);
    hull->faces = faces;
    hull->corners = corners;
}

static void triangulate(Hull *hull)
{
    assert(hull->corners);
    ARRAY(carom_triangle) triangles = {0};
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        const uint32_t *corners = hull->corners + face->first;
        for (uint32_t i = 2; i < face->count; i++)
            array_push(&triangles, (carom_triangle){{corners[0], corners[i - 1], corners[i]}});
    }
    hull->surface.triangles = triangles.items;
    hull->surface.triangle_count = triangles.count;
}

static void center_vertices(Hull *hull)
{
    assert(hull->corners);
    hull->center = mass_of_surface(&hull->surface).center;
    hull->vertices = allocate(Vec3, hull->vertex_count);
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        hull->vertices[i] = narrow(dvec3_sub(hull->surface.vertices[i], hull->center));
    for (HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        face->offset = vec3_dot(face->normal, hull->vertices[hull->corners[face->first]]);
}

static void list_faces_around(Hull *hull)
{
    assert(hull->face_count > 0);
    const HullFace *last = &hull->faces[hull->face_count - 1];
    uint32_t corner_count = last->first + last->count;
    uint32_t *first = hull->first_face = allocate(uint32_t, hull->vertex_count + 1);
    hull->faces_around = allocate(uint32_t, corner_count);
    for (uint32_t i = 0; i < corner_count; i++)
        first[hull->corners[i]]++;
    for (uint32_t vertex = 1; vertex <= hull->vertex_count; vertex++)
        first[vertex] += first[vertex - 1];
    for (uint32_t face = 0; face < hull->face_count; face++)
        for (uint32_t i = 0; i < hull->faces[face].count; i++)
            hull->faces_around[--first[hull->corners[hull->faces[face].first + i]]] = face;
}

// Writes the values of one item into its lane, and into the later lanes of its row, so that the last item fills its
// row.
static void set_columns(float *columns, uint32_t item, const float *values, uint32_t count)
{
    for (uint32_t value = 0; value < count; value++)
        for (uint32_t lane = item % 4; lane < 4; lane++)
            columns[(item / 4 * count + value) * 4 + lane] = values[value];
}

static void fill_columns(Hull *hull)
{
    const HullFace *last = &hull->faces[hull->face_count - 1];
    uint32_t edge_count = 0;
    for (const HullFace *face = hull->faces; face <= last; face++)
        for (uint32_t i = 0; i < face->count; i++)
            edge_count += hull->corners[face->first + i] < hull->corners[face->first + (i + 1) % face->count];
    hull->columns = allocate(float, 3 * ((size_t)hull->vertex_count + 3));
    hull->face_columns = allocate(float, 4 * ((size_t)hull->face_count + 3));
    hull->edge_columns = allocate(float, 6 * ((size_t)edge_count + 3));
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        set_columns(hull->columns, i, (float[]){hull->vertices[i].x, hull->vertices[i].y, hull->vertices[i].z}, 3);
    for (const HullFace *face = hull->faces; face <= last; face++) {
        set_columns(hull->face_columns, (uint32_t)(face - hull->faces),
                    (float[]){face->normal.x, face->normal.y, face->normal.z, face->offset}, 4);
        for (uint32_t i = 0; i < face->count; i++) {
            uint32_t from = hull->corners[face->first + i], to = hull->corners[face->first + (i + 1) % face->count];
            Vec3 start = hull->vertices[from], span = vec3_sub(hull->vertices[to], start);
            if (from < to)
                set_columns(hull->edge_columns, hull->edge_count++,
                            (float[]){start.x, start.y, start.z, span.x, span.y, span.z}, 6);
        }
    }
}

static Hull *find_faces(const Dvec3 *points, size_t count)
{
    Dvec3 *scaled = normalized(points, count);
    Hull found = {0};
    bool has_volume = hull_find_faces(&found, points, scaled, count);
    memory_free(scaled);
    return has_volume ? duplicate(Hull, &found, 1) : NULL;
}

Hull *hull_as_found(const Dvec3 *points, size_t count)
{
    Hull *hull = find_faces(points, count);
    if (!hull)
        memory_exhausted();
    triangulate(hull);
    return hull;
}

Hull *hull_create(const Dvec3 *points, size_t count)
{
    Hull *hull = count < 4 || count > INT32_MAX / 32 || work_is_exhausted() ? NULL : find_faces(points, count);
    if (!hull)
        return NULL;
    make_canonical(hull);
    triangulate(hull);
    center_vertices(hull);
    list_faces_around(hull);
    fill_columns(hull);
    return hull;
}

void hull_destroy(Hull *hull)
{
    if (!hull)
        return;
    memory_free(hull->vertices);
    memory_free(hull->columns);
    memory_free(hull->face_columns);
    memory_free(hull->edge_columns);
    memory_free(hull->faces);
    memory_free(hull->corners);
    memory_free(hull->first_face);
    memory_free(hull->faces_around);
    memory_free(hull->surface.vertices);
    memory_free(hull->surface.triangles);
    memory_free(hull);
}

uint32_t hull_support(const Hull *hull, Vec3 direction)
{
    assert(hull->vertex_count > 0);
    work_charge_loop(hull->vertex_count / 4);
    const Float4 *row = (const Float4 *)hull->columns;
    Float4 best = {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
    Mask4 index = {0, 1, 2, 3}, best_index = {0};
    for (uint32_t i = 0; i < hull->vertex_count; i += 4, row += 3, index += 4) {
        Float4 along = row[0] * direction.x + row[1] * direction.y + row[2] * direction.z;
        best_index = mask4_select(along > best, index, best_index);
        best = float4_max(along, best);
    }
    return minu((uint32_t)best_index[largest_lane(best)], hull->vertex_count - 1);
}
