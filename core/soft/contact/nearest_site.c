#include "soft/contact/nearest_site.h"

#include "geometry/triangle.h"

enum { MOST_ROUNDS = 8 };

// Takes the normal as square to a direction, as it is at a true minimum, unless it is far from that.
static bool straighten_normal(site_probe *nearest, dvec3 square)
{
    double squared = dvec3_length_squared(square);
    if (squared < 0.25)
        return false;
    nearest->normal = dvec3_scale(square, 1 / sqrt(squared));
    return true;
}

// Brackets the minimum, and tries where the tangents at the two ends meet, which is exact for a crease.
static bool nearest_on_edge(const feature_probe *part, site_probe *nearest)
{
    site_probe low = part->corners[0], high = part->corners[1];
    dvec3 edge = dvec3_sub(high.position, low.position);
    double length = dvec3_length(edge);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double fall = dvec3_dot(low.normal, edge), rise = dvec3_dot(high.normal, edge);
        double width = high.weights[1] - low.weights[1];
        if (fall >= 0 || rise <= 0)
            break;
        double along =
            clampd((high.distance - low.distance - rise * width) / (fall - rise), width / 20, width * 19 / 20);
        if (round > 0 && nearest->distance - (low.distance + fall * along) < part->tolerance)
            break;
        site_probe middle = {.position = dvec3_add_scaled(low.position, edge, along)};
        middle.weights[1] = low.weights[1] + along;
        middle.weights[0] = 1 - middle.weights[1];
        probe_shape(part->shape, maxd(low.distance, 0) + length, &middle);
        if (middle.distance < nearest->distance)
            *nearest = middle;
        *(dvec3_dot(middle.normal, edge) < 0 ? &low : &high) = middle;
    }
    if (nearest->weights[0] * nearest->weights[1] == 0)
        return false;
    dvec3 normal = nearest->normal;
    return straighten_normal(nearest, dvec3_add_scaled(normal, edge, -dvec3_dot(normal, edge) / (length * length)));
}

// Projected descent, by steps that suit the curvature just seen (Barzilai and Borwein 1988).
static bool nearest_on_face(const feature_probe *part, site_probe *nearest)
{
    triangle face = {{part->corners[0].position, part->corners[1].position, part->corners[2].position}};
    double size = dvec3_distance(face.corners[0], face.corners[1]) + dvec3_distance(face.corners[0], face.corners[2]);
    double step = maxd(nearest->distance + part->shape->round_radius, part->tolerance);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        triangle_point goal = triangle_closest(&face, dvec3_add_scaled(nearest->position, nearest->normal, -step));
        dvec3 move = dvec3_sub(goal.point, nearest->position);
        if (-dvec3_dot(move, nearest->normal) < part->tolerance / 8)
            break;
        site_probe next = {.position = goal.point, .weights = {goal.weights[0], goal.weights[1], goal.weights[2]}};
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
    dvec3 normal = dvec3_unit(triangle_cross(&face));
    return straighten_normal(nearest, dvec3_scale(normal, dvec3_dot(normal, nearest->normal)));
}

bool nearest_site(const feature_probe *part, site_probe *nearest)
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
