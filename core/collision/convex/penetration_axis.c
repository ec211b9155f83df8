// The shallowest way out of an overlap, by the expanding polytope algorithm (van den Bergen, 2001). The polytope grows
// inside the cores' difference, always through the face that the origin is nearest to, or farthest outside.
#include "base/work_meter.h"
#include "collision/convex/axis.h"
#include "collision/convex/simplex.h"

enum { MAX_CORNERS = 64, MAX_FACES = 2 * MAX_CORNERS };

typedef struct {
    Vec3 normal; // outwards
    float offset;
    uint8_t corners[3];
} PolytopeFace;

typedef struct {
    Vec3 corners[MAX_CORNERS];
    PolytopeFace faces[MAX_FACES];
    uint32_t corner_count, face_count;
} Polytope;

static Vec3 farthest(const ConvexPair *pair, Vec3 direction)
{
    return lowest_vertex(pair, vec3_negate(direction)).difference;
}

// A face with no area is never the nearest, and never in sight.
static void add_face(Polytope *shape, uint8_t a, uint8_t b, uint8_t c)
{
    Vec3 first = shape->corners[a];
    Vec3 normal =
        vec3_unit_or(vec3_cross(vec3_sub(shape->corners[b], first), vec3_sub(shape->corners[c], first)), (Vec3){0});
    float offset = vec3_length_squared(normal) > 0 ? vec3_dot(normal, first) : FLT_MAX;
    shape->faces[shape->face_count++] = (PolytopeFace){normal, offset, {a, b, c}};
}

// Whichever way along a line the difference reaches farther from a point of it.
static Vec3 farthest_either_way(const ConvexPair *pair, Vec3 from, Vec3 line)
{
    Vec3 ahead = farthest(pair, line), behind = farthest(pair, vec3_negate(line));
    return vec3_dot(vec3_sub(ahead, from), line) >= vec3_dot(vec3_sub(from, behind), line) ? ahead : behind;
}

static void begin_polytope(Polytope *shape, const ConvexPair *pair, Vec3 start)
{
    Vec3 a = farthest(pair, vec3_negate(start)), b = farthest(pair, start);
    Vec3 c = farthest_either_way(pair, a, vec3_perpendicular(vec3_unit(vec3_sub(b, a))));
    Vec3 normal = vec3_unit(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))), d = farthest_either_way(pair, a, normal);
    bool above = vec3_dot(vec3_sub(d, a), normal) > 0;
    memcpy(shape->corners, (Vec3[]){a, above ? c : b, above ? b : c, d}, 4 * sizeof(Vec3));
    shape->corner_count = 4;
    shape->face_count = 0;
    add_face(shape, 0, 1, 2);
    add_face(shape, 1, 0, 3);
    add_face(shape, 2, 1, 3);
    add_face(shape, 0, 2, 3);
}

// Replaces the faces that a new corner sees with a fan from it. Returns false if rounding has made that too many.
static bool add_corner(Polytope *shape, Vec3 corner, float tolerance)
{
    uint64_t edges[MAX_CORNERS] = {0}; // bit b of edges[a]: a face in sight runs from a to b
    for (uint32_t i = shape->face_count; i-- > 0;) {
        PolytopeFace *face = &shape->faces[i];
        if (vec3_dot(face->normal, corner) - face->offset <= tolerance)
            continue;
        for (int side = 0; side < 3; side++)
            edges[face->corners[side]] |= UINT64_C(1) << face->corners[(side + 1) % 3];
        *face = shape->faces[--shape->face_count];
    }
    uint8_t apex = (uint8_t)shape->corner_count++;
    shape->corners[apex] = corner;
    for (uint8_t a = 0; a < apex; a++)
        for (uint64_t ends = edges[a]; ends; ends &= ends - 1) {
            uint8_t b = (uint8_t)__builtin_ctzll(ends);
            if (shape->face_count == MAX_FACES)
                return false;
            if (!(edges[b] >> a & 1))
                add_face(shape, a, b, apex);
        }
    return shape->face_count > 0;
}

Vec3 penetration_axis(const ConvexPair *pair, Vec3 start, float tolerance)
{
    Polytope shape;
    begin_polytope(&shape, pair, start);
    Vec3 best = start;
    float least = -vec3_dot(shape.corners[0], start);
    for (;;) {
        work_charge(WORK_AXIS + shape.face_count);
        PolytopeFace nearest = shape.faces[0];
        for (uint32_t i = 1; i < shape.face_count; i++)
            nearest = shape.faces[i].offset < nearest.offset ? shape.faces[i] : nearest;
        if (nearest.offset == FLT_MAX)
            return best;
        Vec3 corner = farthest(pair, nearest.normal);
        float depth = vec3_dot(corner, nearest.normal);
        if (depth < least) {
            least = depth;
            best = vec3_negate(nearest.normal);
        }
        if (least - nearest.offset <= 16 * tolerance + 0.01f * fabsf(least) || shape.corner_count == MAX_CORNERS ||
            !add_corner(&shape, corner, tolerance))
            return best;
    }
}
