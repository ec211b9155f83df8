// The direction of least penetration, by the expanding polytope algorithm (van den Bergen, GDC 2001). A polytope grows
// inside the Minkowski difference, always through the face of least offset from the origin. That offset is a lower
// bound on the depth, and each support point gives an upper bound. The first polytope need not contain the origin.
#include "base/work_meter.h"
#include "collision/convex/axis.h"
#include "collision/convex/simplex.h"
#include "collision/convex/tuning.h"

// A vertex's edges are the bits of one 64-bit word. A closed polytope of V vertices has 2V - 4 triangles.
enum { MAX_VERTICES = 64, MAX_FACES = 2 * MAX_VERTICES };

typedef struct {
    Vec3 normal; // outwards
    float offset;
    uint8_t vertices[3];
} PolytopeFace;

typedef struct {
    Vec3 vertices[MAX_VERTICES];
    PolytopeFace faces[MAX_FACES];
    uint32_t vertex_count, face_count;
} Polytope;

static Vec3 support(const ConvexPair *pair, Vec3 direction)
{
    return support_vertex(pair, vec3_negate(direction)).difference;
}

// A face with no area gets an infinite offset, so it is never the nearest and no vertex sees it.
static void add_face(Polytope *polytope, uint8_t a, uint8_t b, uint8_t c)
{
    assert(polytope->face_count < MAX_FACES);
    assert(a < polytope->vertex_count && b < polytope->vertex_count && c < polytope->vertex_count);
    Vec3 first = polytope->vertices[a];
    Vec3 normal = vec3_unit_or(
        vec3_cross(vec3_sub(polytope->vertices[b], first), vec3_sub(polytope->vertices[c], first)), (Vec3){0});
    float offset = vec3_length_squared(normal) > 0 ? vec3_dot(normal, first) : FLT_MAX;
    polytope->faces[polytope->face_count++] = (PolytopeFace){normal, offset, {a, b, c}};
}

// The support point along a line or against it, whichever is farther from `from`.
static Vec3 support_either_way(const ConvexPair *pair, Vec3 from, Vec3 line)
{
    Vec3 ahead = support(pair, line), behind = support(pair, vec3_negate(line));
    return vec3_dot(vec3_sub(ahead, from), line) >= vec3_dot(vec3_sub(from, behind), line) ? ahead : behind;
}

static void begin_polytope(Polytope *polytope, const ConvexPair *pair, Vec3 start)
{
    Vec3 a = support(pair, vec3_negate(start)), b = support(pair, start);
    Vec3 c = support_either_way(pair, a, vec3_perpendicular(vec3_unit(vec3_sub(b, a))));
    Vec3 normal = vec3_unit(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))), d = support_either_way(pair, a, normal);
    bool above = vec3_dot(vec3_sub(d, a), normal) > 0;
    memcpy(polytope->vertices, (Vec3[]){a, above ? c : b, above ? b : c, d}, 4 * sizeof(Vec3));
    polytope->vertex_count = 4;
    polytope->face_count = 0;
    add_face(polytope, 0, 1, 2);
    add_face(polytope, 1, 0, 3);
    add_face(polytope, 2, 1, 3);
    add_face(polytope, 0, 2, 3);
}

// Replaces the faces that a new vertex sees with a fan from their horizon. Returns false if rounding has left too many
// faces, or none.
static bool add_vertex(Polytope *polytope, Vec3 vertex, float tolerance)
{
    assert(polytope->vertex_count < MAX_VERTICES);
    uint64_t edges[MAX_VERTICES] = {0}; // bit b of edges[a] is set if a visible face has an edge from a to b
    for (uint32_t i = polytope->face_count; i-- > 0;) {
        PolytopeFace *face = &polytope->faces[i];
        if (vec3_dot(face->normal, vertex) - face->offset <= tolerance)
            continue;
        for (int side = 0; side < 3; side++)
            edges[face->vertices[side]] |= UINT64_C(1) << face->vertices[(side + 1) % 3];
        *face = polytope->faces[--polytope->face_count];
    }
    uint8_t apex = (uint8_t)polytope->vertex_count++;
    polytope->vertices[apex] = vertex;
    for (uint8_t a = 0; a < apex; a++)
        for (uint64_t ends = edges[a]; ends; ends &= ends - 1) {
            uint8_t b = (uint8_t)__builtin_ctzll(ends);
            if (polytope->face_count == MAX_FACES)
                return false;
            if (!(edges[b] >> a & 1))
                add_face(polytope, a, b, apex);
        }
    return polytope->face_count > 0;
}

Vec3 epa_axis(const ConvexPair *pair, Vec3 start, float tolerance)
{
    Polytope polytope;
    begin_polytope(&polytope, pair, start);
    Vec3 best = start;
    float least = -vec3_dot(polytope.vertices[0], start);
    for (;;) {
        work_charge(WORK_AXIS + polytope.face_count);
        PolytopeFace nearest = polytope.faces[0];
        for (uint32_t i = 1; i < polytope.face_count; i++)
            nearest = polytope.faces[i].offset < nearest.offset ? polytope.faces[i] : nearest;
        if (nearest.offset == FLT_MAX)
            return best;
        Vec3 vertex = support(pair, nearest.normal);
        float depth = vec3_dot(vertex, nearest.normal);
        if (depth < least) {
            least = depth;
            best = vec3_negate(nearest.normal);
        }
        if (least - nearest.offset <= EPA_GAP_IN_TOLERANCES * tolerance + EPA_RELATIVE_GAP * fabsf(least) ||
            polytope.vertex_count == MAX_VERTICES || !add_vertex(&polytope, vertex, tolerance))
            return best;
    }
}
