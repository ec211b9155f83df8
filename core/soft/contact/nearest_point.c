#include "soft/contact/nearest_point.h"

#include "geometry/triangle.h"
#include "soft/contact/tuning.h"

static int max_iterations(const FeatureProbe *probe)
{
    return probe->shape->category == CATEGORY_CONCAVE ? CONCAVE_SEARCH_ITERATIONS : CONVEX_SEARCH_ITERATIONS;
}

// A sphere is nearest to the foot of the perpendicular from its centre.
static bool nearest_on_edge_to_sphere(const FeatureProbe *probe, SurfacePointProbe *nearest)
{
    Dvec3 start = probe->corners[0].position, edge = dvec3_sub(probe->corners[1].position, start);
    double along = -dvec3_dot(start, edge) / (dvec3_length_squared(edge) + DBL_MIN);
    if (!(along > 0 && along < 1))
        return false;
    Dvec3 foot = dvec3_add_scaled(start, edge, along);
    double distance = dvec3_length(foot);
    *nearest = (SurfacePointProbe){
        foot, {1 - along, along}, dvec3_scale(foot, 1 / (distance + DBL_MIN)), distance - probe->shape->solid.radius};
    return distance > 0;
}

// Brackets the minimum of the distance along the edge. Each trial is where the tangents at the bracket's ends meet,
// which is exact at a crease.
static bool nearest_on_edge(const FeatureProbe *probe, SurfacePointProbe *nearest)
{
    assert(probe->count == 2);
    if (probe->shape->category == CATEGORY_CONVEX && probe->shape->solid.kind == CONVEX_POINT)
        return nearest_on_edge_to_sphere(probe, nearest);
    SurfacePointProbe low = probe->corners[0], high = probe->corners[1];
    Dvec3 edge = dvec3_sub(high.position, low.position);
    double length = dvec3_length(edge);
    for (int round = 0; round < max_iterations(probe); round++) {
        double fall = dvec3_dot(low.normal, edge), rise = dvec3_dot(high.normal, edge);
        double width = high.weights[1] - low.weights[1];
        if (fall >= 0 || rise <= 0)
            break;
        double along = clampd((high.distance - low.distance - rise * width) / (fall - rise), width / BRACKET_PARTS,
                              width * (BRACKET_PARTS - 1) / BRACKET_PARTS);
        if (round > 0 && nearest->distance - (low.distance + fall * along) < probe->tolerance)
            break;
        SurfacePointProbe middle = {.position = dvec3_add_scaled(low.position, edge, along)};
        middle.weights[1] = low.weights[1] + along;
        middle.weights[0] = 1 - middle.weights[1];
        probe_shape(probe->shape, maxd(low.distance, 0) + length, &middle);
        if (middle.distance < nearest->distance)
            *nearest = middle;
        *(dvec3_dot(middle.normal, edge) < 0 ? &low : &high) = middle;
    }
    if (nearest->weights[0] * nearest->weights[1] == 0)
        return false;
    // At the minimum the normal is perpendicular to the edge, and a blend of the normals on either side, even at a
    // crease.
    Dvec3 blend = dvec3_add_scaled(dvec3_scale(low.normal, dvec3_dot(high.normal, edge)), high.normal,
                                   -dvec3_dot(low.normal, edge));
    nearest->normal = dvec3_unit_or(blend, nearest->normal);
    return dvec3_length(blend) > MIN_NORMAL_BLEND * dvec3_dot(dvec3_sub(high.normal, low.normal), edge);
}

// Projected gradient descent, with the step |Δx|² / (Δx·Δn) of Barzilai and Borwein (1988) for the last move Δx and
// change of normal Δn.
static bool nearest_on_face(const FeatureProbe *probe, SurfacePointProbe *nearest)
{
    assert(probe->count == 3);
    Triangle face = {{probe->corners[0].position, probe->corners[1].position, probe->corners[2].position}};
    double size = dvec3_distance(face.corners[0], face.corners[1]) + dvec3_distance(face.corners[0], face.corners[2]);
    double step = maxd(nearest->distance + probe->shape->round_radius, probe->tolerance);
    for (int round = 0; round < max_iterations(probe); round++) {
        TrianglePoint goal = triangle_closest(&face, dvec3_add_scaled(nearest->position, nearest->normal, -step));
        Dvec3 move = dvec3_sub(goal.point, nearest->position);
        if (-dvec3_dot(move, nearest->normal) < probe->tolerance)
            break;
        SurfacePointProbe next = {.position = goal.point,
                                  .weights = {goal.weights[0], goal.weights[1], goal.weights[2]}};
        probe_shape(probe->shape, maxd(nearest->distance, 0) + size, &next);
        if (next.distance >= nearest->distance) {
            step /= 2;
            continue;
        }
        double bend = dvec3_dot(move, dvec3_sub(next.normal, nearest->normal));
        step = bend * MAX_STEP_GROWTH * step > dvec3_length_squared(move) ? dvec3_length_squared(move) / bend
                                                                          : MAX_STEP_GROWTH * step;
        *nearest = next;
    }
    if (nearest->weights[0] * nearest->weights[1] * nearest->weights[2] == 0)
        return false;
    Dvec3 normal = dvec3_unit(triangle_cross(&face));
    double facing = dvec3_dot(normal, nearest->normal);
    nearest->normal = facing < 0 ? dvec3_negate(normal) : normal;
    return fabs(facing) > FACE_ON_COSINE;
}

bool nearest_surface_point(const FeatureProbe *probe, SurfacePointProbe *nearest)
{
    assert(probe->count >= 1 && probe->count <= 3);
    assert(probe->tolerance > 0);
    *nearest = probe->corners[0];
    for (uint32_t i = 1; i < probe->count; i++)
        if (probe->corners[i].distance < nearest->distance)
            *nearest = probe->corners[i];
    for (uint32_t i = 0; i < probe->count; i++)
        if (isinf(probe->corners[i].distance))
            return false;
    return probe->count == 1 || (probe->count == 2 ? nearest_on_edge(probe, nearest) : nearest_on_face(probe, nearest));
}

uint32_t corners_over_face(const FeatureProbe *probe, SurfacePointProbe surface_points[MAX_FACE_CORNERS])
{
    assert(probe->count == 3 && probe->shape->category == CATEGORY_CONVEX);
    Triangle face = {{probe->corners[0].position, probe->corners[1].position, probe->corners[2].position}};
    Dvec3 normal = dvec3_unit(triangle_cross(&face));
    if (dvec3_dot(normal, face.corners[0]) < 0)
        normal = dvec3_negate(normal);
    ConvexFace side;
    convex_facing(&probe->shape->solid, narrow(normal), &side);
    assert(side.count <= MAX_FACE_CORNERS);
    uint32_t count = 0;
    for (uint32_t i = 0; i < side.count; i++) {
        TrianglePoint below = triangle_closest(&face, widen(side.corners[i]));
        const double *weights = below.weights;
        double distance =
            dvec3_dot(dvec3_sub(below.point, widen(side.corners[i])), normal) - probe->shape->solid.radius;
        // A corner that is far through the face, as a pole is through a flag, is not pushed back along its length.
        if (weights[0] * weights[1] * weights[2] > 0 && distance > -probe->shape->inner_radius)
            surface_points[count++] =
                (SurfacePointProbe){below.point, {weights[0], weights[1], weights[2]}, normal, distance};
    }
    return count;
}
