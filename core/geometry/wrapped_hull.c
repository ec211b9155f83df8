// A hull's faces by gift wrapping (Chand and Kapur, 1970), as a browser has no Qhull.
#include "base/array.h"
#include "base/hash_table.h"
#include "base/sort.h"
#include "geometry/hull_faces.h"

// In the scaled points' units: points this near to a plane or a line are on it.
#define FLATNESS 2e-6

// Points times faces, past which it gives up rather than hold up the page.
#define MAX_WORK 5e7

typedef struct {
    const Dvec3 *points;
    uint32_t count;
    ARRAY(HullFace) faces;
    ARRAY(Dvec3) normals;
    IndexArray corners, coplanar;
    HashTable edges; // the face of each directed edge
} Wrapping;

// Turns a plane that has every point below it about a line in it, until it meets a point. The line goes through
// `pivot`, and `away` is the direction in the plane that dips. Returns the new normal.
static Dvec3 turn_plane(const Wrapping *wrapping, Dvec3 pivot, Dvec3 normal, Dvec3 away)
{
    double best_x = -1, best_y = 0; // along `away`, and below the plane
    for (uint32_t i = 0; i < wrapping->count; i++) {
        Dvec3 offset = dvec3_sub(wrapping->points[i], pivot);
        double x = dvec3_dot(offset, away), y = maxd(0, -dvec3_dot(offset, normal));
        if ((y > FLATNESS || x > FLATNESS) && (x * best_y > best_x * y || (best_x < 0 && best_y == 0))) {
            best_x = x;
            best_y = y;
        }
    }
    return dvec3_unit_or(dvec3_add(dvec3_scale(normal, best_x), dvec3_scale(away, best_y)), normal);
}

static bool is_before(Dvec3 a, Dvec3 b)
{
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

static void list_coplanar(Wrapping *wrapping, Dvec3 origin, Dvec3 normal)
{
    wrapping->coplanar.count = 0;
    for (uint32_t i = 0; i < wrapping->count; i++) {
        if (dvec3_dot(dvec3_sub(wrapping->points[i], origin), normal) < -FLATNESS)
            continue;
        array_push(&wrapping->coplanar, i);
    }
}

// The next corner anticlockwise: no point is to the right of the edge to it, and none beyond it on its line.
static uint32_t next_corner(const Wrapping *wrapping, uint32_t corner, Dvec3 normal)
{
    uint32_t best = corner;
    Dvec3 edge = {0};
    array_each (const uint32_t, i, &wrapping->coplanar) {
        Dvec3 offset = dvec3_sub(wrapping->points[*i], wrapping->points[corner]);
        double length = dvec3_length(offset), left = dvec3_dot(dvec3_cross(edge, offset), normal);
        double tolerance = FLATNESS * maxd(length, dvec3_length(edge));
        if (left < -tolerance || (left <= tolerance && length > dvec3_length(edge) + FLATNESS)) {
            best = *i;
            edge = offset;
        }
    }
    return best;
}

// Adds the face in a plane, from a corner of it. Returns false if that is no polygon, or clashes with another face.
static bool add_face(Wrapping *wrapping, uint32_t start, Dvec3 normal)
{
    HullFace face = {narrow(normal), .first = wrapping->corners.count};
    uint32_t corner = start;
    do {
        uint32_t next = next_corner(wrapping, corner, normal);
        if (!hash_table_put(&wrapping->edges, make_key(corner, next), wrapping->faces.count).added)
            return false;
        array_push(&wrapping->corners, corner);
        corner = next;
        face.count++;
    } while (corner != start);
    array_push(&wrapping->faces, face);
    array_push(&wrapping->normals, normal);
    return face.count >= 3;
}

// The plane x = least holds a vertex. One turn lays it on an edge, and another on a face.
static bool add_first_face(Wrapping *wrapping)
{
    uint32_t start = 0;
    for (uint32_t i = 1; i < wrapping->count; i++)
        start = is_before(wrapping->points[i], wrapping->points[start]) ? i : start;
    Dvec3 pivot = wrapping->points[start], normal = turn_plane(wrapping, pivot, (Dvec3){-1, 0, 0}, (Dvec3){0, 1, 0});
    list_coplanar(wrapping, pivot, normal);
    Dvec3 edge = dvec3_sub(wrapping->points[next_corner(wrapping, start, normal)], pivot);
    normal = turn_plane(wrapping, pivot, normal, dvec3_unit_or(dvec3_cross(edge, normal), (Dvec3){0}));
    list_coplanar(wrapping, pivot, normal);
    return add_face(wrapping, start, normal);
}

static bool add_neighbours(Wrapping *wrapping, uint32_t index)
{
    HullFace face = wrapping->faces.items[index];
    Dvec3 normal = wrapping->normals.items[index];
    for (uint32_t i = 0; i < face.count; i++) {
        uint32_t from = wrapping->corners.items[face.first + i], probes = 0;
        uint32_t to = wrapping->corners.items[face.first + (i + 1) % face.count];
        if (hash_table_next(&wrapping->edges, make_key(to, from), &probes) != NONE)
            continue;
        Dvec3 pivot = wrapping->points[to], edge = dvec3_sub(pivot, wrapping->points[from]);
        Dvec3 turned = turn_plane(wrapping, pivot, normal, dvec3_unit_or(dvec3_cross(edge, normal), (Dvec3){0}));
        list_coplanar(wrapping, pivot, turned);
        if (next_corner(wrapping, to, turned) != from || !add_face(wrapping, to, turned))
            return false;
    }
    return true;
}

static void take_vertices(Hull *hull, Wrapping *wrapping, const Dvec3 *points)
{
    HashTable indices = {0};
    Dvec3 *vertices = allocate(Dvec3, wrapping->corners.count);
    array_each (uint32_t, corner, &wrapping->corners) {
        HashEntry entry = hash_table_put(&indices, *corner, hull->vertex_count);
        if (entry.added)
            vertices[hull->vertex_count++] = points[*corner];
        *corner = entry.value;
    }
    hull->surface = (carom_surface){.vertices = vertices, .vertex_count = hull->vertex_count};
    hash_table_free(&indices);
}

bool hull_wrap_faces(Hull *hull, const Dvec3 *points, Dvec3 *scaled, size_t count)
{
    Wrapping wrapping = {scaled, .count = (uint32_t)count};
    bool closed = add_first_face(&wrapping);
    for (uint32_t i = 0; closed && i < wrapping.faces.count; i++)
        closed = (double)count * wrapping.faces.count <= MAX_WORK && add_neighbours(&wrapping, i);
    closed = closed && wrapping.faces.count >= 4;
    if (closed) {
        take_vertices(hull, &wrapping, points);
        hull->faces = wrapping.faces.items;
        hull->face_count = wrapping.faces.count;
        hull->corners = wrapping.corners.items;
    } else {
        array_free(&wrapping.faces);
        array_free(&wrapping.corners);
    }
    array_free(&wrapping.normals);
    array_free(&wrapping.coplanar);
    hash_table_free(&wrapping.edges);
    return closed;
}
