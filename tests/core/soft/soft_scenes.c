#include "core/soft/soft_scenes.h"

carom_world *world_with_gravity(double downwards)
{
    carom_world_def def = carom_world_defaults();
    def.gravity = (Dvec3){0, -downwards, 0};
    return carom_world_create(&def, NULL);
}

void run_for(carom_world *world, double seconds)
{
    long ticks = lround(seconds * carom_world_definition(world).rate);
    for (long tick = 0; tick < ticks; tick++)
        cr_assert(carom_world_step(world, NULL) == CAROM_OK);
}

carom_shape *ball_shape(double radius)
{
    return carom_shape_create(&(carom_shape_def){.type = CAROM_SHAPE_SPHERE, .radius = radius}, NULL);
}

carom_shape *block_shape(Dvec3 size)
{
    return carom_shape_create(&(carom_shape_def){.type = CAROM_SHAPE_BOX, .size = size}, NULL);
}

carom_body_def body_at(carom_shape *shape, Dvec3 position, double mass)
{
    carom_body_def def = carom_body_defaults();
    def.shape = shape;
    def.pose.position = position;
    def.motion = mass > 0 ? CAROM_MOTION_DYNAMIC : CAROM_MOTION_STATIC;
    def.mass = mass;
    return def;
}

carom_id put_body(carom_world *world, carom_body_def def)
{
    carom_error error;
    carom_id id = carom_body_create(world, &def, &error);
    cr_assert(id, "%s: %s", error.path, error.message);
    carom_shape_release(def.shape);
    return id;
}

carom_id put_floor(carom_world *world)
{
    return put_body(world,
                    body_at(carom_shape_create(&(carom_shape_def){.type = CAROM_SHAPE_PLANE}, NULL), (Dvec3){0}, 0));
}

carom_body_state state_of(const carom_world *world, carom_id body)
{
    carom_body_state state;
    cr_assert(carom_body_get(world, body, &state) == CAROM_OK);
    return state;
}

carom_soft_def rope_between(Dvec3 from, Dvec3 to, uint32_t segments)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_ROPE);
    def.from = from;
    def.to = to;
    def.segments = segments;
    return def;
}

carom_soft_def cloth_from(Dvec3 origin, Dvec3 u, Dvec3 v, uint32_t resolution)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_CLOTH);
    def.origin = origin;
    def.u = u;
    def.v = v;
    def.resolution[0] = def.resolution[1] = resolution;
    return def;
}

carom_soft_def level_cloth(double height, double side, uint32_t resolution)
{
    return cloth_from((Dvec3){-side / 2, height, -side / 2}, (Dvec3){side, 0, 0}, (Dvec3){0, 0, side}, resolution);
}

carom_soft_def solid_at(carom_shape *shape, Dvec3 position, double young, uint32_t modes)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SOLID);
    def.shape = shape;
    def.pose.position = position;
    def.young = young;
    def.modes = modes;
    return def;
}

carom_id put_soft(carom_world *world, carom_soft_def def)
{
    carom_error error;
    carom_id id = carom_soft_create(world, &def, NULL, &error);
    cr_assert(id, "%s: %s", error.path, error.message);
    carom_shape_release(def.shape);
    return id;
}

carom_surface surface_of(const carom_world *world, carom_id soft)
{
    carom_soft_state state;
    cr_assert(carom_soft_get(world, soft, &state) == CAROM_OK);
    return state.surface;
}

Dvec3 point_of(const carom_world *world, carom_id soft, size_t point)
{
    return surface_of(world, soft).vertices[point];
}

static Dvec3 fold(const Dvec3 *values, size_t count, Dvec3 (*combine)(Dvec3, Dvec3))
{
    Dvec3 result = values[0];
    for (size_t i = 1; i < count; i++)
        result = combine(result, values[i]);
    return result;
}

Dvec3 mean_point(const carom_world *world, carom_id soft)
{
    carom_surface surface = surface_of(world, soft);
    return dvec3_scale(fold(surface.vertices, surface.vertex_count, dvec3_add), 1.0 / (double)surface.vertex_count);
}

Dvec3 mean_velocity(carom_world *world, carom_id soft)
{
    carom_soft_def def;
    cr_assert(carom_soft_definition(world, soft, &def) == CAROM_OK);
    return dvec3_scale(fold(def.velocities, def.point_count, dvec3_add), 1.0 / (double)def.point_count);
}

Dvec3 lowest_corner(const carom_world *world, carom_id soft)
{
    return fold(surface_of(world, soft).vertices, surface_of(world, soft).vertex_count, dvec3_min);
}

Dvec3 highest_corner(const carom_world *world, carom_id soft)
{
    return fold(surface_of(world, soft).vertices, surface_of(world, soft).vertex_count, dvec3_max);
}

double path_length(const Dvec3 *points, size_t count, size_t stride)
{
    double length = 0;
    for (size_t i = 1; i < count; i++)
        length += dvec3_distance(points[(i - 1) * stride], points[i * stride]);
    return length;
}

double longest_thread(const carom_world *world, carom_id cloth)
{
    carom_surface surface = surface_of(world, cloth);
    size_t side = (size_t)sqrt((double)surface.vertex_count);
    double longest = 0;
    for (size_t i = 0; i < side; i++)
        longest = maxd(longest, maxd(path_length(surface.vertices + i * side, side, 1),
                                     path_length(surface.vertices + i, side, side)));
    return longest;
}

static bool is_above(Dvec3 a, Dvec3 b, Dvec3 c, Dvec3 point)
{
    return dvec3_dot(dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a)), dvec3_sub(point, a)) > 0;
}

static bool pierces(Dvec3 p, Dvec3 q, Dvec3 a, Dvec3 b, Dvec3 c)
{
    Dvec3 low = dvec3_min(dvec3_min(a, b), c), high = dvec3_max(dvec3_max(a, b), c);
    if (dvec3_largest(dvec3_max(dvec3_sub(low, dvec3_max(p, q)), dvec3_sub(dvec3_min(p, q), high))) > 0)
        return false;
    // An edge in the face's own plane is on both sides of it, to rounding.
    if (fabs(dvec3_dot(dvec3_unit(dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a))), dvec3_sub(q, p))) < 1e-9)
        return false;
    return is_above(a, b, c, p) != is_above(a, b, c, q) && is_above(p, q, a, b) == is_above(p, q, b, c) &&
           is_above(p, q, a, b) == is_above(p, q, c, a);
}

static size_t edge_crossings(const Dvec3 *points, uint32_t p, uint32_t q, carom_surface faces)
{
    size_t count = 0;
    for (size_t i = 0; i < faces.triangle_count; i++) {
        const uint32_t *at = faces.triangles[i].corners;
        bool joined = points == faces.vertices &&
                      (p == at[0] || p == at[1] || p == at[2] || q == at[0] || q == at[1] || q == at[2]);
        count += !joined &&
                 pierces(points[p], points[q], faces.vertices[at[0]], faces.vertices[at[1]], faces.vertices[at[2]]);
    }
    return count;
}

// A body with no faces is taken as one strand.
static size_t crossings_through(carom_surface edges, carom_surface faces)
{
    size_t count = 0;
    for (uint32_t i = 1; !edges.triangle_count && i < edges.vertex_count; i++)
        count += edge_crossings(edges.vertices, i - 1, i, faces);
    for (size_t i = 0; i < 3 * edges.triangle_count; i++)
        count += edge_crossings(edges.vertices, edges.triangles[i / 3].corners[i % 3],
                                edges.triangles[i / 3].corners[(i + 1) % 3], faces);
    return count;
}

size_t crossings_between(const carom_world *world, carom_id a, carom_id b)
{
    carom_surface first = surface_of(world, a), second = surface_of(world, b);
    return crossings_through(first, second) + (a == b ? 0 : crossings_through(second, first));
}
