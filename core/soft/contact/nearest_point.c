#include "soft/contact/nearest_point.h"

#include "geometry/triangle.h"

static int most_rounds(const FeatureProbe *part)
{
    return part->shape->category == CATEGORY_CONCAVE ? 5 : 12;
}

// Brackets the minimum, and tries where the tangents at the two ends meet, which is exact for a crease.
static bool nearest_on_edge(const FeatureProbe *part, SurfacePointProbe *nearest)
{
    SurfacePointProbe low = part->corners[0], high = part->corners[1];
    Dvec3 edge = dvec3_sub(high.position, low.position);
    double length = dvec3_length(edge);
    for (int round = 0; round < most_rounds(part); round++) {
        double fall = dvec3_dot(low.normal, edge), rise = dvec3_dot(high.normal, edge);
        double width = high.weights[1] - low.weights[1];
        if (fall >= 0 || rise <= 0)
            break;
        double along =
            clampd((high.distance - low.distance - rise * width) / (fall - rise), width / 20, width * 19 / 20);
        if (round > 0 && nearest->distance - (low.distance + fall * along) < part->tolerance)
            break;
        SurfacePointProbe middle = {.position = dvec3_add_scaled(low.position, edge, along)};
        middle.weights[1] = low.weights[1] + along;
        middle.weights[0] = 1 - middle.weights[1];
        probe_shape(part->shape, maxd(low.distance, 0) + length, &middle);
        if (middle.distance < nearest->distance)
            *nearest = middle;
        *(dvec3_dot(middle.normal, edge) < 0 ? &low : &high) = middle;
    }
    if (nearest->weights[0] * nearest->weights[1] == 0)
        return false;
    // At the minimum the normal is square to the edge, and between those on either side, even at a crease.
    Dvec3 blend = dvec3_add_scaled(dvec3_scale(low.normal, dvec3_dot(high.normal, edge)), high.normal,
                                   -dvec3_dot(low.normal, edge));
    nearest->normal = dvec3_unit_or(blend, nearest->normal);
    return dvec3_length(blend) > 1e-3 * dvec3_dot(dvec3_sub(high.normal, low.normal), edge);
}

// Projected descent, by steps that suit the curvature just seen (Barzilai and Borwein 1988).
static bool nearest_on_face(const FeatureProbe *part, SurfacePointProbe *nearest)
{
    Triangle face = {{part->corners[0].position, part->corners[1].position, part->corners[2].position}};
    double size = dvec3_distance(face.corners[0], face.corners[1]) + dvec3_distance(face.corners[0], face.corners[2]);
    double step = maxd(nearest->distance + part->shape->round_radius, part->tolerance);
    for (int round = 0; round < most_rounds(part); round++) {
        TrianglePoint goal = triangle_closest(&face, dvec3_add_scaled(nearest->position, nearest->normal, -step));
        Dvec3 move = dvec3_sub(goal.point, nearest->position);
        if (-dvec3_dot(move, nearest->normal) < part->tolerance)
            break;
        SurfacePointProbe next = {.position = goal.point,
                                  .weights = {goal.weights[0], goal.weights[1], goal.weights[2]}};
        probe_shape(part->shape, maxd(nearest->distance, 0) + size, &next);
        if (next.distance >= nearest->distance) {
            step /= 2;
            continue;
        }
        double bend = dvec3_dot(move, dvec3_sub(next.normal, nearest->normal));
        step = bend * 4 * step > dvec3_length_squared(move) ? dvec3_length_squared(move) / bend : 4 * step;
        *nearest = next;
    }
    if (nearest->weights[0] * nearest->weights[1] * nearest->weights[2] == 0)
        return false;
    Dvec3 normal = dvec3_unit(triangle_cross(&face));
    double facing = dvec3_dot(normal, nearest->normal);
    nearest->normal = facing < 0 ? dvec3_negate(normal) : normal;
    return fabs(facing) > 0.5;
}

bool nearest_surface_point(const FeatureProbe *part, SurfacePointProbe *nearest)
{
    *nearest = part->corners[0];
    for (uint32_t i = 1; i < part->count; i++)
        if (part->corners[i].distance < nearest->distance)
            *nearest = part->corners[i];
    for (uint32_t i = 0; i < part->count; i++)
        if (isinf(part->corners[i].distance))
            return false;
    return part->count == 1 || (part->count == 2 ? nearest_on_edge(part, nearest) : nearest_on_face(part, nearest));
}

uint32_t corners_over_face(const FeatureProbe *part, SurfacePointProbe surface_points[MAX_FACE_CORNERS])
{
    Triangle face = {{part->corners[0].position, part->corners[1].position, part->corners[2].position}};
    Dvec3 normal = dvec3_unit(triangle_cross(&face));
    if (dvec3_dot(normal, face.corners[0]) < 0)
        normal = dvec3_negate(normal);
    ConvexFace side;
    convex_facing(&part->shape->solid, narrow(normal), &side);
    uint32_t count = 0;
    for (uint32_t i = 0; i < side.count; i++) {
        TrianglePoint below = triangle_closest(&face, widen(side.corners[i]));
        const double *weights = below.weights;
        double distance = dvec3_dot(dvec3_sub(below.point, widen(side.corners[i])), normal) - part->shape->solid.radius;
        // What is far through, as a pole is through a flag, is not pushed back along its length.
        if (weights[0] * weights[1] * weights[2] > 0 && distance > -part->shape->inner_radius)
            surface_points[count++] =
                (SurfacePointProbe){below.point, {weights[0], weights[1], weights[2]}, normal, distance};
    }
    return count;
}
