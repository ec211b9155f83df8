// Top-down decomposition (after Mamou's V-HACD, 2016, and Wei, Liu, Ling and Su, 2022). The part whose hull adds the
// most volume is cut in two. Of a few planes across each axis, the cut takes the one that leaves the least volume in
// the two hulls.
#include "shapes/cooking/decompose.h"

#include "geometry/mass.h"
#include "geometry/polygon.h"
#include "geometry/spiral.h"
#include "shapes/cooking/tuning.h"

typedef struct {
    Triangle corners;
    Dvec3 normal;
} ClippedFace;

// The surface within a box, and its convex hull.
typedef struct {
    ARRAY(ClippedFace) faces;
    Dvec3 low, high;
    Hull *hull;
    double excess;        // about the volume that the hull adds; 0 once that is good enough
    Dvec3 deepest_corner; // the corner where it adds the most
} Part;

typedef struct {
    const MeshModel *model;
    PointArray points, polygon, spare;
} Decomposition;

static Hull *hull_of_part(Decomposition *decomposition, const Part *part)
{
    decomposition->points.count = 0;
    double depth = SHELL_DEPTH * mesh_size(decomposition->model->mesh);
    array_each (ClippedFace, face, &part->faces) {
        for (int i = 0; i < 3; i++) {
            array_push(&decomposition->points, face->corners.corners[i]);
            if (!decomposition->model->solid)
                array_push(&decomposition->points, dvec3_add_scaled(face->corners.corners[i], face->normal, -depth));
        }
    }
    for (int i = 0; i < 8; i++) {
        Dvec3 corner = {(i & 1 ? part->high : part->low).x, (i & 2 ? part->high : part->low).y,
                        (i & 4 ? part->high : part->low).z};
        if (mesh_model_contains(decomposition->model, corner))
            array_push(&decomposition->points, corner);
    }
    return hull_create(decomposition->points.items, decomposition->points.count);
}

// Makes one side of a cut, from every `stride`th face. A face that lies in the plane goes with the solid behind it.
static Part cut_part(Decomposition *decomposition, const Part *whole, int axis, double place, bool lower,
                     uint32_t stride)
{
    assert(axis >= 0 && axis < 3 && stride > 0);
    Part half = {.low = whole->low, .high = whole->high};
    Dvec3 *bound = lower ? &half.high : &half.low;
    *bound = dvec3_add_scaled(*bound, dvec3_axis(axis), place - dvec3_at(*bound, axis));
    HalfSpace kept = {dvec3_scale(dvec3_axis(axis), lower ? 1 : -1), lower ? place : -place};
    double epsilon = CUT_TOLERANCE * mesh_size(decomposition->model->mesh);
    for (const ClippedFace *face = whole->faces.items; face < whole->faces.items + whole->faces.count; face += stride) {
        double deepest = DBL_MAX, highest = -DBL_MAX;
        decomposition->polygon.count = 0;
        for (int i = 0; i < 3; i++) {
            array_push(&decomposition->polygon, face->corners.corners[i]);
            deepest = mind(deepest, dvec3_dot(face->corners.corners[i], kept.normal) - kept.offset);
            highest = maxd(highest, dvec3_dot(face->corners.corners[i], kept.normal) - kept.offset);
        }
        if (deepest > -epsilon && (highest > epsilon || dvec3_dot(face->normal, kept.normal) <= 0))
            continue;
        if (highest > epsilon)
            polygon_clip(&decomposition->polygon, kept, &decomposition->spare);
        const Dvec3 *corners = decomposition->polygon.items;
        for (uint32_t i = 2; i < decomposition->polygon.count; i++)
            array_push(&half.faces, (ClippedFace){{{corners[0], corners[i - 1], corners[i]}}, face->normal});
    }
    half.hull = hull_of_part(decomposition, &half);
    return half;
}

static void free_part(Part *part)
{
    array_free(&part->faces);
    hull_destroy(part->hull);
}

// The distance along a ray from a point in the hull to its boundary.
static double distance_out(const Hull *hull, Dvec3 point, Dvec3 direction)
{
    double nearest = DBL_MAX;
    Dvec3 offset = dvec3_sub(point, hull->center);
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        double rate = dvec3_dot(widen(face->normal), direction);
        if (rate > MIN_EXIT_COSINE)
            nearest = mind(nearest, (face->offset - dvec3_dot(widen(face->normal), offset)) / rate);
    }
    return nearest < DBL_MAX ? nearest : 0;
}

// Sums the distance from each face to the hull along its normal, times its area.
static void measure_concavity(const Decomposition *decomposition, Part *part)
{
    double worst = 0, deepest = -1;
    uint32_t stride = 1 + part->faces.count / CONCAVITY_FACES;
    for (uint32_t i = 0; part->hull && i < part->faces.count; i += stride) {
        const ClippedFace *face = &part->faces.items[i];
        Dvec3 middle = triangle_centroid(&face->corners), outwards = face->normal;
        if (!decomposition->model->solid &&
            distance_out(part->hull, middle, dvec3_negate(outwards)) > distance_out(part->hull, middle, outwards))
            outwards = dvec3_negate(outwards);
        double gap = distance_out(part->hull, middle, outwards);
        part->excess += gap * dvec3_length(triangle_cross(&face->corners)) * stride;
        worst = maxd(worst, gap);
        for (int k = 0; k < 3; k++) {
            double depth = distance_out(part->hull, face->corners.corners[k], outwards);
            part->deepest_corner = depth > deepest ? face->corners.corners[k] : part->deepest_corner;
            deepest = maxd(depth, deepest);
        }
    }
    if (worst <=
        (MAX_CONCAVITY + (decomposition->model->solid ? 0 : SHELL_DEPTH)) * mesh_size(decomposition->model->mesh))
        part->excess = 0;
}

static double trial_volume(Decomposition *decomposition, const Part *whole, int axis, double place, bool lower)
{
    Part half = cut_part(decomposition, whole, axis, place, lower, 1 + whole->faces.count / TRIAL_FACES);
    double volume = half.hull ? mass_of_surface(&half.hull->surface).volume : 0;
    free_part(&half);
    return volume;
}

// Tries each axis at the deepest corner and at the three quarters. No first cut of a ring reduces the volume, so
// balanced cuts across the length are slightly favoured.
static void split(Decomposition *decomposition, Part *whole, Part *other)
{
    assert(whole->hull);
    Dvec3 low = dvec3_splat(DBL_MAX), high = dvec3_splat(-DBL_MAX);
    for (size_t i = 0; i < whole->hull->surface.vertex_count; i++) {
        low = dvec3_min(low, whole->hull->surface.vertices[i]);
        high = dvec3_max(high, whole->hull->surface.vertices[i]);
    }
    Dvec3 size = dvec3_sub(high, low);
    double least = DBL_MAX, best_place = 0;
    int best_axis = 0;
    for (int trial = 0; trial < 12; trial++) {
        int axis = trial % 3, quarters = trial / 3;
        double start = dvec3_at(low, axis), length = dvec3_at(size, axis);
        double place = quarters ? start + length * quarters / 4 : dvec3_at(whole->deepest_corner, axis);
        double thinner = mind(place - start, start + length - place) / dvec3_largest(size);
        if (thinner < THINNEST_CUT)
            continue;
        double volume = trial_volume(decomposition, whole, axis, place, true);
        volume += trial_volume(decomposition, whole, axis, place, false);
        double cost =
            volume * (1 - BALANCE_BONUS * thinner * (whole->faces.count > TRIAL_FACES ? 1 : COARSE_BALANCE_SHARE));
        best_axis = cost < least ? axis : best_axis;
        best_place = cost < least ? place : best_place;
        least = mind(cost, least);
    }
    Part halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = cut_part(decomposition, whole, best_axis, best_place, i == 0, 1);
    free_part(whole);
    measure_concavity(decomposition, &halves[0]);
    measure_concavity(decomposition, &halves[1]);
    *whole = halves[0];
    *other = halves[1];
}

// Keeps the vertices that lie farthest along the axes and along a spiral of directions, stretched to the hull's box.
static Hull *simplified(Hull *hull)
{
    if (hull->vertex_count <= MAX_PART_VERTICES)
        return hull;
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        box = aabb_include(box, hull->vertices[i]);
    Dvec3 half = widen(aabb_half(box)), points[MAX_PART_VERTICES];
    for (int i = 0; i < MAX_PART_VERTICES; i++) {
        Dvec3 direction =
            i < 6 ? dvec3_scale(dvec3_axis(i / 2), i % 2 ? 1 : -1) : spiral_direction(i - 6, MAX_PART_VERTICES - 6);
        Vec3 stretched = narrow(dvec3_unit((Dvec3){direction.x / half.x, direction.y / half.y, direction.z / half.z}));
        points[i] = dvec3_add(hull->center, widen(hull->vertices[hull_support(hull, stretched)]));
    }
    Hull *simpler = hull_create(points, MAX_PART_VERTICES);
    hull_destroy(simpler ? hull : NULL);
    return simpler ? simpler : hull;
}

static Part whole_mesh(Decomposition *decomposition)
{
    const carom_mesh *mesh = decomposition->model->mesh;
    Dvec3 clearance = dvec3_splat(mesh_size(mesh));
    Part whole = {.low = dvec3_sub(mesh->low, clearance), .high = dvec3_add(mesh->high, clearance)};
    // A very fine mesh keeps its large triangles, and a sample of the small ones.
    double large = 4 * mesh->surface.amount / MAX_DECOMPOSED_FACES;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Triangle face = mesh_triangle(mesh, i);
        Dvec3 cross = triangle_cross(&face);
        if (dvec3_length(cross) > (i % (1 + mesh->triangle_count / MAX_DECOMPOSED_FACES) ? large : 0))
            array_push(&whole.faces, (ClippedFace){face, dvec3_unit(cross)});
    }
    whole.hull = hull_of_part(decomposition, &whole);
    measure_concavity(decomposition, &whole);
    return whole;
}

HullSet decompose(const MeshModel *model)
{
    Decomposition decomposition = {.model = model};
    Part parts[MAX_PARTS] = {whole_mesh(&decomposition)};
    uint32_t count = 1;
    for (; count < MAX_PARTS; count++) {
        Part *worst = parts;
        for (Part *part = parts; part < parts + count; part++)
            worst = part->excess > worst->excess ? part : worst;
        if (worst->excess <= 0)
            break;
        split(&decomposition, worst, &parts[count]);
    }
    HullSet set = {0};
    for (Part *part = parts; part < parts + count; part++) {
        if (part->hull)
            array_push(&set, simplified(part->hull));
        array_free(&part->faces);
    }
    array_free(&decomposition.points);
    array_free(&decomposition.polygon);
    array_free(&decomposition.spare);
    return set;
}

HullSet enclose(const carom_mesh *mesh)
{
    Hull *hull = hull_create(mesh->vertices, mesh->vertex_count);
    if (!hull) {
        Dvec3 normal = {0}, *points = allocate(Dvec3, 2 * (size_t)mesh->vertex_count);
        for (uint32_t i = 0; i < mesh->triangle_count && dvec3_length_squared(normal) == 0; i++) {
            Triangle face = mesh_triangle(mesh, i);
            normal = dvec3_unit_or(triangle_cross(&face), normal);
        }
        for (uint32_t i = 0; i < 2 * mesh->vertex_count; i++)
            points[i] = dvec3_add_scaled(mesh->vertices[i / 2], normal, i % 2 ? -SHELL_DEPTH * mesh_size(mesh) : 0);
        hull = hull_create(points, 2 * (size_t)mesh->vertex_count);
        memory_free(points);
    }
    HullSet set = {0};
    if (hull)
        array_push(&set, hull);
    return set;
}

void hull_set_free(HullSet *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        hull_destroy(set->items[i]);
    array_free(set);
}
