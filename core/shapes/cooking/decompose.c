// Approximate convex decomposition, from the top down: the part whose hull adds the most is cut by the plane, among a
// few across each axis, that leaves the least in the two hulls (after Mamou 2016, and Wei, Liu, Ling and Su 2022).
#include "shapes/cooking/decompose.h"

#include "geometry/mass.h"
#include "geometry/polygon.h"
#include "geometry/spiral.h"

enum { MOST_PARTS = 48, MOST_PART_VERTICES = 48, MOST_FACES = 20000, TRIAL_FACES = 128, GAUGED_FACES = 400 };

// As shares of the mesh's size.
static const double good_enough = 0.008, shell_depth = 0.004;

typedef struct {
    Triangle corners;
    Dvec3 normal;
} Scrap;

// The surface within a box, and its hull.
typedef struct {
    ARRAY(Scrap) faces;
    Dvec3 low, high;
    Hull *outline;
    double excess; // about the volume that the hull adds; 0 once that is good enough
    Dvec3 hollow;  // the corner where it adds the most
} Part;

typedef struct {
    const MeshModel *model;
    PointArray points, polygon, spare;
} Cutter;

static Hull *hull_of_part(Cutter *job, const Part *piece)
{
    job->points.count = 0;
    double depth = shell_depth * mesh_size(job->model->mesh);
    array_each (Scrap, face, &piece->faces) {
        for (int i = 0; i < 3; i++) {
            array_push(&job->points, face->corners.corners[i]);
            if (!job->model->solid)
                array_push(&job->points, dvec3_add_scaled(face->corners.corners[i], face->normal, -depth));
        }
    }
    for (int i = 0; i < 8; i++) {
        Dvec3 corner = {(i & 1 ? piece->high : piece->low).x, (i & 2 ? piece->high : piece->low).y,
                        (i & 4 ? piece->high : piece->low).z};
        if (mesh_model_contains(job->model, corner))
            array_push(&job->points, corner);
    }
    return hull_create(job->points.items, job->points.count);
}

// One side of a cut, from every `stride`th face. A face that lies in the plane goes with the solid behind it.
static Part cut_part(Cutter *job, const Part *whole, int axis, double place, bool lower, uint32_t stride)
{
    Part half = {.low = whole->low, .high = whole->high};
    Dvec3 *bound = lower ? &half.high : &half.low;
    *bound = dvec3_add_scaled(*bound, dvec3_axis(axis), place - dvec3_at(*bound, axis));
    HalfSpace kept = {dvec3_scale(dvec3_axis(axis), lower ? 1 : -1), lower ? place : -place};
    double hair = 1e-7 * mesh_size(job->model->mesh);
    for (const Scrap *face = whole->faces.items; face < whole->faces.items + whole->faces.count; face += stride) {
        double deepest = DBL_MAX, highest = -DBL_MAX;
        job->polygon.count = 0;
        for (int i = 0; i < 3; i++) {
            array_push(&job->polygon, face->corners.corners[i]);
            deepest = mind(deepest, dvec3_dot(face->corners.corners[i], kept.normal) - kept.offset);
            highest = maxd(highest, dvec3_dot(face->corners.corners[i], kept.normal) - kept.offset);
        }
        if (deepest > -hair && (highest > hair || dvec3_dot(face->normal, kept.normal) <= 0))
            continue;
        if (highest > hair)
            polygon_clip(&job->polygon, kept, &job->spare);
        const Dvec3 *corners = job->polygon.items;
        for (uint32_t i = 2; i < job->polygon.count; i++)
            array_push(&half.faces, (Scrap){{{corners[0], corners[i - 1], corners[i]}}, face->normal});
    }
    half.outline = hull_of_part(job, &half);
    return half;
}

static void free_part(Part *piece)
{
    array_free(&piece->faces);
    hull_destroy(piece->outline);
}

static double distance_out(const Hull *outline, Dvec3 point, Dvec3 direction)
{
    double nearest = DBL_MAX;
    Dvec3 offset = dvec3_sub(point, outline->center);
    for (const HullFace *face = outline->faces; face < outline->faces + outline->face_count; face++) {
        double rate = dvec3_dot(widen(face->normal), direction);
        if (rate > 0.05)
            nearest = mind(nearest, (face->offset - dvec3_dot(widen(face->normal), offset)) / rate);
    }
    return nearest < DBL_MAX ? nearest : 0;
}

// How far the hull is from each face, along its normal.
static void gauge(const Cutter *job, Part *piece)
{
    double worst = 0, deepest = -1;
    uint32_t stride = 1 + piece->faces.count / GAUGED_FACES;
    for (uint32_t i = 0; piece->outline && i < piece->faces.count; i += stride) {
        const Scrap *face = &piece->faces.items[i];
        Dvec3 middle = triangle_centroid(&face->corners), outwards = face->normal;
        if (!job->model->solid && distance_out(piece->outline, middle, dvec3_negate(outwards)) >
                                      distance_out(piece->outline, middle, outwards))
            outwards = dvec3_negate(outwards);
        double gap = distance_out(piece->outline, middle, outwards);
        piece->excess += gap * dvec3_length(triangle_cross(&face->corners)) * stride;
        worst = maxd(worst, gap);
        for (int k = 0; k < 3; k++) {
            double depth = distance_out(piece->outline, face->corners.corners[k], outwards);
            piece->hollow = depth > deepest ? face->corners.corners[k] : piece->hollow;
            deepest = maxd(depth, deepest);
        }
    }
    if (worst <= (good_enough + (job->model->solid ? 0 : shell_depth)) * mesh_size(job->model->mesh))
        piece->excess = 0;
}

static double trial_volume(Cutter *job, const Part *whole, int axis, double place, bool lower)
{
    Part half = cut_part(job, whole, axis, place, lower, 1 + whole->faces.count / TRIAL_FACES);
    double volume = half.outline ? mass_of_surface(&half.outline->surface).volume : 0;
    free_part(&half);
    return volume;
}

// No first cut of a ring gains anything, so cuts across the length and through the middle are slightly favoured.
static void split(Cutter *job, Part *whole, Part *other)
{
    Dvec3 low = dvec3_splat(DBL_MAX), high = dvec3_splat(-DBL_MAX);
    for (size_t i = 0; i < whole->outline->surface.vertex_count; i++) {
        low = dvec3_min(low, whole->outline->surface.vertices[i]);
        high = dvec3_max(high, whole->outline->surface.vertices[i]);
    }
    Dvec3 size = dvec3_sub(high, low);
    double least = DBL_MAX, best_place = 0;
    int best_axis = 0;
    for (int trial = 0; trial < 12; trial++) {
        int axis = trial % 3, quarters = trial / 3;
        double start = dvec3_at(low, axis), length = dvec3_at(size, axis);
        double place = quarters ? start + length * quarters / 4 : dvec3_at(whole->hollow, axis);
        double thinner = mind(place - start, start + length - place) / dvec3_largest(size);
        if (thinner < 0.02)
            continue;
        double cost = (trial_volume(job, whole, axis, place, true) + trial_volume(job, whole, axis, place, false)) *
                      (1 - 0.4 * thinner * (whole->faces.count > TRIAL_FACES ? 1 : 0.05));
        best_axis = cost < least ? axis : best_axis;
        best_place = cost < least ? place : best_place;
        least = mind(cost, least);
    }
    Part halves[2] = {cut_part(job, whole, best_axis, best_place, true, 1),
                      cut_part(job, whole, best_axis, best_place, false, 1)};
    free_part(whole);
    gauge(job, &halves[0]);
    gauge(job, &halves[1]);
    *whole = halves[0];
    *other = halves[1];
}

// Keeps the vertices that lie farthest along the axes and along a spiral of directions, stretched to the hull's box.
static Hull *simplified(Hull *outline)
{
    if (outline->vertex_count <= MOST_PART_VERTICES)
        return outline;
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < outline->vertex_count; i++)
        box = aabb_include(box, outline->vertices[i]);
    Dvec3 half = widen(aabb_half(box)), points[MOST_PART_VERTICES];
    for (int i = 0; i < MOST_PART_VERTICES; i++) {
        Dvec3 direction =
            i < 6 ? dvec3_scale(dvec3_axis(i / 2), i % 2 ? 1 : -1) : spiral_direction(i - 6, MOST_PART_VERTICES - 6);
        Vec3 stretched = narrow(dvec3_unit((Dvec3){direction.x / half.x, direction.y / half.y, direction.z / half.z}));
        points[i] = dvec3_add(outline->center, widen(outline->vertices[hull_support(outline, stretched)]));
    }
    Hull *simpler = hull_create(points, MOST_PART_VERTICES);
    hull_destroy(simpler ? outline : NULL);
    return simpler ? simpler : outline;
}

static Part whole_mesh(Cutter *job)
{
    const carom_mesh *mesh = job->model->mesh;
    Dvec3 clearance = dvec3_splat(mesh_size(mesh));
    Part whole = {.low = dvec3_sub(mesh->low, clearance), .high = dvec3_add(mesh->high, clearance)};
    // Of a very fine mesh, a sample of the small triangles will do.
    double large = 4 * mesh->surface.amount / MOST_FACES;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Triangle face = mesh_triangle(mesh, i);
        Dvec3 cross = triangle_cross(&face);
        if (dvec3_length(cross) > (i % (1 + mesh->triangle_count / MOST_FACES) ? large : 0))
            array_push(&whole.faces, (Scrap){face, dvec3_unit(cross)});
    }
    whole.outline = hull_of_part(job, &whole);
    gauge(job, &whole);
    return whole;
}

HullSet decompose(const MeshModel *model)
{
    Cutter job = {.model = model};
    Part parts[MOST_PARTS] = {whole_mesh(&job)};
    uint32_t count = 1;
    for (; count < MOST_PARTS; count++) {
        Part *worst = parts;
        for (Part *piece = parts; piece < parts + count; piece++)
            worst = piece->excess > worst->excess ? piece : worst;
        if (worst->excess <= 0)
            break;
        split(&job, worst, &parts[count]);
    }
    HullSet set = {0};
    for (Part *piece = parts; piece < parts + count; piece++) {
        if (piece->outline)
            array_push(&set, simplified(piece->outline));
        array_free(&piece->faces);
    }
    array_free(&job.points);
    array_free(&job.polygon);
    array_free(&job.spare);
    return set;
}

HullSet enclose(const carom_mesh *mesh)
{
    Hull *outline = hull_create(mesh->vertices, mesh->vertex_count);
    if (!outline) {
        Dvec3 normal = {0}, *points = allocate(Dvec3, 2 * (size_t)mesh->vertex_count);
        for (uint32_t i = 0; i < mesh->triangle_count && dvec3_length_squared(normal) == 0; i++) {
            Triangle face = mesh_triangle(mesh, i);
            normal = dvec3_unit_or(triangle_cross(&face), normal);
        }
        for (uint32_t i = 0; i < 2 * mesh->vertex_count; i++)
            points[i] = dvec3_add_scaled(mesh->vertices[i / 2], normal, i % 2 ? -shell_depth * mesh_size(mesh) : 0);
        outline = hull_create(points, 2 * (size_t)mesh->vertex_count);
        memory_free(points);
    }
    HullSet set = {0};
    if (outline)
        array_push(&set, outline);
    return set;
}

void hull_set_free(HullSet *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        hull_destroy(set->items[i]);
    array_free(set);
}
