// A closed surface that is cut by a plane is closed again by a fan from any point of that plane to the cut edges. So
// each triangle is passed from wall to wall on its own, with its share of each fan, and no memory is needed. The fans'
// triangles may overlap, but with signs that cancel.
#include "forces/immersion.h"

#include "shapes/concave.h"

typedef enum {
    FACE_WET,        // of the body
    FACE_WATERPLANE, // where the water's surface passes through it
    FACE_INNER,      // only closes the volume
} FaceKind;

typedef struct {
    Immersion *sum;
    const Swimmer *swimmer;
    Walls walls;
    Dvec3 hubs[MAX_WALLS]; // of the fans
    double sign;
    bool has_small_faces; // so that one sample of each will do
} Clipper;

static double height_over(HalfSpace plane, Dvec3 point)
{
    return dvec3_dot(plane.normal, point) - plane.offset;
}

static bool is_shell(const carom_shape *shape)
{
    return shape->def.type == CAROM_SHAPE_MESH && !shape->def.mesh->solid;
}

static double reach_along(const carom_shape *shape, Dquat rotation, Dvec3 direction)
{
    return shape_reach(shape, narrow(dquat_unrotate(rotation, direction))) +
           (is_shell(shape) ? shape->def.thickness / 2 : 0);
}

bool walls_add(Walls *walls, HalfSpace plane, bool inner, const carom_shape *shape, Pose place)
{
    double height = height_over(plane, place.position), far = 2 * shape->radius;
    if (height < -far || height + reach_along(shape, place.rotation, plane.normal) <= 0)
        return true;
    if (walls->count == MAX_WALLS || height >= reach_along(shape, place.rotation, dvec3_negate(plane.normal)))
        return false;
    walls->inner |= (uint32_t)inner << walls->count;
    walls->planes[walls->count++] = plane;
    return true;
}

static Dvec3 swimmer_velocity(const Swimmer *swimmer, Dvec3 point)
{
    return dvec3_add(swimmer->velocity, dvec3_cross(swimmer->angular_velocity, point));
}

static void add_force(Damping *damping, Dvec3 point, Dvec3 force)
{
    damping->force = dvec3_add(damping->force, force);
    damping->torque = dvec3_add(damping->torque, dvec3_cross(point, force));
}

// The acceleration along a direction that a unit force there gives a point.
static double mobility(const Swimmer *swimmer, Dvec3 point, Dvec3 direction)
{
    Dvec3 arm = dvec3_cross(point, direction);
    return swimmer->inverse_mass + dvec3_dot(arm, dmat3_apply(swimmer->inverse_inertia, arm));
}

static void add_damper(Damping *damping, const Swimmer *swimmer, Dvec3 point, Dvec3 direction, double coefficient)
{
    double speed = dvec3_dot(swimmer_velocity(swimmer, point), direction);
    add_force(damping, point, dvec3_scale(direction, -coefficient * speed));
    damping->rate += coefficient * mobility(swimmer, point, direction);
}

static double skin_friction(const Swimmer *swimmer, double speed)
{
    return SKIN_FRICTION * speed + SLOW_SKIN_FRICTION * swimmer->wave_speed;
}

static void drag_sample(Damping *drag, const Swimmer *swimmer, Dvec3 point, Dvec3 normal, double area)
{
    Dvec3 velocity = swimmer_velocity(swimmer, point);
    double speed = dvec3_dot(velocity, normal);
    add_damper(drag, swimmer, point, normal,
               area * (PRESSURE_DRAG * fabs(speed) + SLOW_PRESSURE_DRAG * swimmer->wave_speed));
    Dvec3 sliding = dvec3_add_scaled(velocity, normal, -speed);
    double friction = area * skin_friction(swimmer, dvec3_length(sliding));
    add_force(drag, point, dvec3_scale(sliding, -friction));
    const Dmat3 *inverse = &swimmer->inverse_inertia; // this bounds the two mobilities across the normal
    drag->rate += friction * (2 * swimmer->inverse_mass +
                              dvec3_length_squared(point) * (inverse->x.x + inverse->y.y + inverse->z.z));
}

// The midpoints of a triangle's edges integrate a quadratic exactly, and the torque of a damper is one.
static void add_triangle(const Clipper *clipper, Dvec3 a, Dvec3 b, Dvec3 c, FaceKind kind)
{
    Immersion *sum = clipper->sum;
    const Swimmer *swimmer = clipper->swimmer;
    Dvec3 corners = dvec3_add(dvec3_add(a, b), c);
    Dvec3 area = dvec3_scale(dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a)), 0.5);
    double volume = clipper->sign * dvec3_dot(a, area) / 3;
    sum->volume += volume;
    sum->moment = dvec3_add_scaled(sum->moment, corners, volume / 4);
    double size = kind == FACE_WET ? dvec3_length(area) : dvec3_dot(area, swimmer->up);
    if (kind == FACE_INNER || size == 0)
        return;
    *(kind == FACE_WET ? &sum->wet_area : &sum->waterplane_area) += clipper->sign * size;
    if (kind == FACE_WET && clipper->has_small_faces) {
        drag_sample(&sum->drag, swimmer, dvec3_scale(corners, 1.0 / 3), dvec3_scale(area, 1 / size),
                    clipper->sign * size);
        return;
    }
    const Dvec3 samples[] = {dvec3_lerp(a, b, 0.5), dvec3_lerp(b, c, 0.5), dvec3_lerp(c, a, 0.5)};
    for (int i = 0; i < 3; i++) {
        if (kind == FACE_WET)
            drag_sample(&sum->drag, swimmer, samples[i], dvec3_scale(area, 1 / size), clipper->sign * size / 3);
        else
            add_damper(&sum->waterplane, swimmer, samples[i], swimmer->up, clipper->sign * size / 3);
    }
}

static void clip_triangle(const Clipper *clipper, uint32_t wall, Dvec3 a, Dvec3 b, Dvec3 c, FaceKind kind)
{
    if (wall == clipper->walls.count) {
        add_triangle(clipper, a, b, c, kind);
        return;
    }
    HalfSpace plane = clipper->walls.planes[wall];
    const Dvec3 corners[] = {a, b, c};
    const double heights[] = {height_over(plane, a), height_over(plane, b), height_over(plane, c)};
    Dvec3 kept[4], leaving = {0}, entering = {0};
    int count = 0, inside = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if (heights[i] <= 0) {
            kept[count++] = corners[i];
            inside++;
        }
        if ((heights[i] <= 0) == (heights[next] <= 0))
            continue;
        kept[count] = dvec3_lerp(corners[i], corners[next], heights[i] / (heights[i] - heights[next]));
        *(heights[i] <= 0 ? &leaving : &entering) = kept[count++];
    }
    for (int i = 2; i < count; i++)
        clip_triangle(clipper, wall + 1, kept[0], kept[i - 1], kept[i], kind);
    if (inside == 0 || inside == 3)
        return;
    bool is_surface = !(clipper->walls.inner >> wall & 1) && dvec3_dot(plane.normal, clipper->swimmer->up) > 0;
    clip_triangle(clipper, wall + 1, clipper->hubs[wall], entering, leaving, is_surface ? FACE_WATERPLANE : FACE_INNER);
}

// The corners go anticlockwise, seen from outside.
static void clip_quad(const Clipper *clipper, Dvec3 a, Dvec3 b, Dvec3 c, Dvec3 d, FaceKind kind)
{
    clip_triangle(clipper, 0, a, b, c, kind);
    clip_triangle(clipper, 0, a, c, d, kind);
}

// Each face is a fan about its middle, so that the samples of drag are as symmetric as the box.
static void clip_box(const Clipper *clipper, Dvec3 size, Pose place)
{
    Dmat3 halves = dmat3_multiply(dmat3_from_rotation(place.rotation), dmat3_diagonal(dvec3_scale(size, 0.5)));
    for (int face = 0; face < 6; face++) {
        double side = face < 3 ? 1 : -1;
        Dvec3 middle = dvec3_add_scaled(place.position, dmat3_column(halves, face % 3), side);
        Dvec3 u = dvec3_scale(dmat3_column(halves, (face + 1) % 3), side), v = dmat3_column(halves, (face + 2) % 3);
        const Dvec3 spokes[] = {dvec3_add(u, v), dvec3_sub(v, u), dvec3_negate(dvec3_add(u, v)), dvec3_sub(u, v)};
        for (int i = 0; i < 4; i++)
            clip_triangle(clipper, 0, middle, dvec3_add(middle, spokes[i]), dvec3_add(middle, spokes[(i + 1) % 4]),
                          FACE_WET);
    }
}

// A circle about a shape's y axis.
typedef struct {
    double radius, y;
} Ring;

enum { MAX_RINGS = 2 * ROUND_RINGS + 2 };

// From the bottom to the top. Returns how many there are.
static int profile_of(const Convex *solid, Ring rings[MAX_RINGS])
{
    double half = solid->half.y;
    if (solid->kind == CONVEX_CYLINDER) {
        const Ring can[] = {{0, -half}, {solid->half.x, -half}, {solid->half.x, half}, {0, half}};
        memcpy(rings, can, sizeof can);
        return count_of(can);
    }
    for (int i = 0; i <= ROUND_RINGS; i++) {
        double angle = PI / 2 * i / ROUND_RINGS;
        rings[i] = (Ring){solid->radius * sine(angle), -half - solid->radius * cosine(angle)};
        rings[MAX_RINGS - 1 - i] = (Ring){rings[i].radius, -rings[i].y};
    }
    return MAX_RINGS;
}

// The facets are widened until they hold the true volume. They are also turned to be symmetric about the vertical, and
// a sphere's axis is upright, so that they give no torque that a round shape would not.
static void clip_round(const Clipper *clipper, const carom_shape *shape, Pose place)
{
    Dvec3 up = clipper->swimmer->up;
    Dvec3 axis = shape->solid.kind == CONVEX_POINT ? up : dquat_rotate(place.rotation, dvec3_axis(1));
    Dvec3 across = dvec3_cross(axis, up);
    across = dvec3_length_squared(across) > 1e-12 ? dvec3_unit(across) : dvec3_perpendicular(axis);
    Ring rings[MAX_RINGS];
    int count = profile_of(&shape->solid, rings);
    double volume = 0, unit_area = ROUND_SIDES * sine(2 * PI / ROUND_SIDES) / 2;
    for (const Ring *low = rings, *high = rings + 1; high < rings + count; low++, high++)
        volume += unit_area * (high->y - low->y) *
                  (low->radius * low->radius + low->radius * high->radius + high->radius * high->radius) / 3;
    double widening = sqrt(shape->mass.volume / volume);
    Dvec3 spokes[ROUND_SIDES];
    for (int i = 0; i < ROUND_SIDES; i++) {
        double angle = 2 * PI * i / ROUND_SIDES;
        spokes[i] = dvec3_add_scaled(dvec3_scale(across, widening * cosine(angle)), dvec3_cross(axis, across),
                                     widening * sine(angle));
    }
    for (const Ring *low = rings, *high = rings + 1; high < rings + count; low++, high++) {
        Dvec3 bottom = dvec3_add_scaled(place.position, axis, low->y),
              top = dvec3_add_scaled(place.position, axis, high->y);
        for (int i = 0; i < ROUND_SIDES; i++) {
            Dvec3 one = spokes[i], next = spokes[(i + 1) % ROUND_SIDES];
            clip_quad(clipper, dvec3_add_scaled(bottom, one, low->radius), dvec3_add_scaled(bottom, next, low->radius),
                      dvec3_add_scaled(top, next, high->radius), dvec3_add_scaled(top, one, high->radius), FACE_WET);
        }
    }
}

// A triangle of an open mesh is a slab as thick as it weighs.
static void clip_slab(const Clipper *clipper, const Dvec3 corners[3], double thickness)
{
    Dvec3 normal = dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
    Dvec3 half = dvec3_scale(dvec3_unit_or(normal, (Dvec3){0}), thickness / 2), front[3], back[3];
    for (int i = 0; i < 3; i++) {
        front[i] = dvec3_add(corners[i], half);
        back[i] = dvec3_sub(corners[i], half);
    }
    clip_triangle(clipper, 0, front[0], front[1], front[2], FACE_WET);
    clip_triangle(clipper, 0, back[2], back[1], back[0], FACE_WET);
    for (int i = 0; i < 3; i++)
        clip_quad(clipper, back[i], back[(i + 1) % 3], front[(i + 1) % 3], front[i], FACE_INNER);
}

static void clip_surface(const Clipper *clipper, const carom_shape *shape, Pose place)
{
    Dmat3 axes = dmat3_from_rotation(place.rotation);
    Dvec3 origin = dvec3_sub(place.position, dmat3_apply(axes, shape->mass.center));
    const carom_surface *surface = &shape->surface;
    for (size_t i = 0; i < surface->triangle_count; i++) {
        Dvec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = dvec3_add(origin, dmat3_apply(axes, surface->vertices[surface->triangles[i].corners[k]]));
        if (is_shell(shape))
            clip_slab(clipper, corners, shape->def.thickness);
        else
            clip_triangle(clipper, 0, corners[0], corners[1], corners[2], FACE_WET);
    }
}

// A sphere under at most one plane is a cap of the depth h: V = π h² (3 r - h) / 3, with its centre
// 3 (2 r - h)² / (4 (3 r - h)) below the sphere's. Its drag is the whole sphere's, times the share that is wet.
static void add_cap(const Clipper *clipper, double radius, Dvec3 center)
{
    Immersion *sum = clipper->sum;
    const Swimmer *swimmer = clipper->swimmer;
    HalfSpace plane = clipper->walls.count ? clipper->walls.planes[0] : (HalfSpace){swimmer->up, DBL_MAX};
    double depth = clampd(radius - height_over(plane, center), 0, 2 * radius), rest = 2 * radius - depth;
    double volume = clipper->sign * PI * depth * depth * (3 * radius - depth) / 3;
    sum->volume += volume;
    sum->moment = dvec3_add_scaled(
        sum->moment, dvec3_add_scaled(center, plane.normal, -0.75 * rest * rest / (3 * radius - depth)), volume);
    double disc = clipper->sign * PI * depth * rest * maxd(dvec3_dot(plane.normal, swimmer->up), 0);
    sum->waterplane_area += disc;
    add_damper(&sum->waterplane, swimmer, center, swimmer->up, disc);

    // Over a sphere, the mean of |cos|³ is 1/4, that of cos² 1/3, and that of sin² 2/3.
    double area = clipper->sign * 2 * PI * radius * depth, speed = dvec3_length(swimmer_velocity(swimmer, center));
    double friction = area * 2 / 3 * skin_friction(swimmer, speed + radius * dvec3_length(swimmer->angular_velocity));
    double pressure = area * (PRESSURE_DRAG * speed / 4 + SLOW_PRESSURE_DRAG * swimmer->wave_speed / 3);
    sum->wet_area += area;
    for (int axis = 0; axis < 3; axis++) {
        add_damper(&sum->drag, swimmer, center, dvec3_axis(axis), pressure + friction);
        sum->drag.rate += friction * radius * radius * dvec3_at(dmat3_column(swimmer->inverse_inertia, axis), axis);
    }
    sum->drag.torque = dvec3_add_scaled(sum->drag.torque, swimmer->angular_velocity, -friction * radius * radius);
}

static void immerse_leaf(Clipper *clipper, const carom_shape *shape, Pose place)
{
    enum { FEW_TRIANGLES = 256 };
    for (uint32_t i = 0; i < clipper->walls.count; i++) {
        HalfSpace plane = clipper->walls.planes[i];
        clipper->hubs[i] = dvec3_add_scaled(place.position, plane.normal, -height_over(plane, place.position));
    }
    clipper->has_small_faces = shape->surface.triangle_count > FEW_TRIANGLES;
    carom_shape_type type = shape->def.type;
    if (type == CAROM_SHAPE_SPHERE && clipper->walls.count <= 1 && !clipper->walls.inner)
        add_cap(clipper, shape->def.radius, place.position);
    else if (type == CAROM_SHAPE_SPHERE || type == CAROM_SHAPE_CAPSULE || type == CAROM_SHAPE_CYLINDER)
        clip_round(clipper, shape, place);
    else if (type == CAROM_SHAPE_BOX)
        clip_box(clipper, shape->def.size, place);
    else if (shape->mass.volume > 0)
        clip_surface(clipper, shape, place);
}

void immerse(Immersion *sum, const Swimmer *swimmer, const carom_shape *shape, Pose place, const Walls *walls,
             double sign)
{
    Clipper clipper = {sum, swimmer, .sign = sign};
    for (uint32_t i = 0; i < walls->count; i++)
        if (!walls_add(&clipper.walls, walls->planes[i], walls->inner >> i & 1, shape, place))
            return;
    if (shape->def.type != CAROM_SHAPE_COMPOUND) {
        immerse_leaf(&clipper, shape, place);
        return;
    }
    for (size_t i = 0; i < shape->def.part_count; i++) {
        const carom_part *part = &shape->def.parts[i];
        Pose own = {dvec3_sub(part->pose.position, shape->mass.center), dquat_unit(part->pose.rotation)};
        own.position = pose_apply(own, part->shape->mass.center);
        if (!is_sensor_part(part))
            immerse(sum, swimmer, part->shape, pose_multiply(place, own), &clipper.walls, sign);
    }
}
