#include "shapes/convex.h"

#include "base/work_meter.h"
#include "shapes/tuning.h"

static Vec3 box_support(Vec3 half, Vec3 direction)
{
    return (Vec3){copysignf(half.x, direction.x), copysignf(half.y, direction.y), copysignf(half.z, direction.z)};
}

// The unit direction from a cylinder's axis to the support point of its rim.
static Vec3 radial(Vec3 direction)
{
    return vec3_unit_or((Vec3){direction.x, 0, direction.z}, (Vec3){1, 0, 0});
}

static Vec3 triangle_support(const Vec3 *corners, Vec3 direction)
{
    int best = vec3_largest_axis(mat3_apply_transposed((Mat3){corners[0], corners[1], corners[2]}, direction));
    return corners[best];
}

Vec3 convex_support(const Convex *convex, Vec3 direction)
{
    assert(convex->kind != CONVEX_HALF_SPACE);
    switch (convex->kind) {
    case CONVEX_HULL:
        return convex->hull->vertices[hull_support(convex->hull, direction)];
    case CONVEX_CYLINDER:
        return vec3_add_scaled((Vec3){0, copysignf(convex->half.y, direction.y), 0}, radial(direction), convex->half.x);
    case CONVEX_TRIANGLE:
        return triangle_support(convex->corners, direction);
    default: // a point and a segment are boxes with no width
        return box_support(convex->half, direction);
    }
}

static void box_facing(Vec3 half, Vec3 direction, ConvexFace *face)
{
    int axis = vec3_largest_axis(vec3_abs(direction));
    float side = copysignf(1, vec3_at(direction, axis));
    face->normal = vec3_scale(vec3_axis(axis), side);
    Vec3 middle = vec3_multiply(face->normal, half);
    Vec3 u = vec3_multiply(vec3_scale(vec3_axis((axis + 1) % 3), side), half);
    Vec3 v = vec3_multiply(vec3_axis((axis + 2) % 3), half);
    face->count = 4;
    face->corners[0] = vec3_add(vec3_add(middle, u), v);
    face->corners[1] = vec3_add(vec3_sub(middle, u), v);
    face->corners[2] = vec3_sub(vec3_sub(middle, u), v);
    face->corners[3] = vec3_sub(vec3_add(middle, u), v);
}

// Takes the best of the faces at the support vertex. A face with too many corners keeps that vertex and an even spread
// of the rest.
static void hull_facing(const Hull *hull, Vec3 direction, ConvexFace *face)
{
    uint32_t vertex = hull_support(hull, direction), chosen = 0;
    work_charge_loop(hull->first_face[vertex + 1] - hull->first_face[vertex]);
    float most = -FLT_MAX;
    for (uint32_t i = hull->first_face[vertex]; i < hull->first_face[vertex + 1]; i++) {
        float alignment = vec3_dot(hull->faces[hull->faces_around[i]].normal, direction);
        chosen = alignment > most ? hull->faces_around[i] : chosen;
        most = maxf(alignment, most);
    }
    const HullFace *best = &hull->faces[chosen];
    const uint32_t *corners = hull->corners + best->first;
    assert(best->count >= 3);
    face->normal = best->normal;
    face->count = minu(best->count, MAX_FACE_CORNERS);
    if (best->count == face->count) {
        for (uint32_t i = 0; i < face->count; i++)
            face->corners[i] = hull->vertices[corners[i]];
        return;
    }
    work_charge_loop(best->count);
    uint32_t start = 0;
    while (start + 1 < best->count && corners[start] != vertex)
        start++;
    for (uint32_t i = 0; i < face->count; i++)
        face->corners[i] = hull->vertices[corners[(start + i * best->count / face->count) % best->count]];
}

static void line_facing(Vec3 middle, float half_length, ConvexFace *face)
{
    face->count = 2;
    face->corners[0] = (Vec3){middle.x, -half_length, middle.z};
    face->corners[1] = (Vec3){middle.x, half_length, middle.z};
}

// Past 45° from the axis, the supporting feature is a line on the side. Otherwise it is a cap, as a 12-gon with a
// corner at the rim's support point, so that a tilted cylinder rolls on the true circle.
static void cylinder_facing(Vec3 half, Vec3 direction, ConvexFace *face)
{
    static const float cosines[12] = {1,  0.8660254f,  0.5f,  0, -0.5f, -0.8660254f,
                                      -1, -0.8660254f, -0.5f, 0, 0.5f,  0.8660254f};
    float across = direction.x * direction.x + direction.z * direction.z, along = direction.y * direction.y;
    if (across > along) {
        line_facing(vec3_scale(radial(direction), half.x), half.y, face);
        return;
    }
    face->normal = (Vec3){0, copysignf(1, direction.y), 0};
    Vec3 u = vec3_scale(across > FLAT_CAP_TANGENT_SQUARED * along ? radial(direction) : (Vec3){1, 0, 0}, half.x);
    Vec3 v = vec3_cross(face->normal, u), middle = vec3_scale(face->normal, half.y);
    face->count = 12;
    for (uint32_t i = 0; i < 12; i++)
        face->corners[i] = vec3_add_scaled(vec3_add_scaled(middle, u, cosines[i]), v, cosines[(i + 9) % 12]);
}

static void triangle_facing(const Vec3 *corners, Vec3 direction, ConvexFace *face)
{
    Vec3 normal = vec3_unit(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    bool behind = vec3_dot(normal, direction) < 0;
    face->normal = behind ? vec3_negate(normal) : normal;
    face->count = 3;
    face->corners[0] = corners[0];
    face->corners[1] = corners[behind ? 2 : 1];
    face->corners[2] = corners[behind ? 1 : 2];
}

void convex_facing(const Convex *convex, Vec3 direction, ConvexFace *face)
{
    face->normal = direction;
    switch (convex->kind) {
    case CONVEX_SEGMENT:
        line_facing((Vec3){0}, convex->half.y, face);
        break;
    case CONVEX_BOX:
        box_facing(convex->half, direction, face);
        break;
    case CONVEX_HULL:
        hull_facing(convex->hull, direction, face);
        break;
    case CONVEX_CYLINDER:
        cylinder_facing(convex->half, direction, face);
        break;
    case CONVEX_TRIANGLE:
        triangle_facing(convex->corners, direction, face);
        break;
    default:
        face->count = 1;
        face->corners[0] = (Vec3){0};
    }
}
