#include "forces/water.h"

#include "collision/dispatch/collide.h"
#include "dynamics/bodies/inertia.h"
#include "forces/immersion.h"
#include "math/screw.h"

// A convex or concave part of a body of water. Like all here, it is placed relative to the floating body's centre.
typedef struct {
    uint32_t body;
    const carom_shape *shape;
    Pose place;
    Walls walls;    // those of its flat sides that cut the floating body
    bool is_curved; // it has other sides too
} Water;

typedef struct {
    const BodySet *bodies;
    const carom_shape *shape;
    Pose place;
    Swimmer swimmer;
    Water waters[MAX_WATERS];
    uint32_t count;
} Floater;

static const carom_water *substance_of(const BodySet *bodies, uint32_t water)
{
    return &bodies->assets.items[water].options->water;
}

static bool add_wall(Water *water, const Floater *floater, Dvec3 normal, double offset)
{
    normal = dquat_rotate(water->place.rotation, normal);
    HalfSpace plane = {normal, offset + dvec3_dot(normal, water->place.position)};
    return walls_add(&water->walls, plane, false, floater->shape, floater->place);
}

static bool add_slab(Water *water, const Floater *floater, int axis, double thickness)
{
    return add_wall(water, floater, dvec3_axis(axis), thickness / 2) &&
           add_wall(water, floater, dvec3_negate(dvec3_axis(axis)), thickness / 2);
}

static bool add_hull_walls(Water *water, const Floater *floater)
{
    const Hull *hull = water->shape->solid.hull;
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count && !water->is_curved; face++) {
        if (!add_wall(water, floater, widen(face->normal), face->offset))
            return false;
        water->is_curved = water->walls.count > MAX_HULL_WALLS;
    }
    if (water->is_curved)
        water->walls = (Walls){0};
    return true;
}

// Returns false if the body is clear of the water.
static bool find_walls(Water *water, const Floater *floater)
{
    const carom_shape_def *def = &water->shape->def;
    if (def->type == CAROM_SHAPE_PLANE)
        return add_wall(water, floater, dvec3_axis(1), 0);
    if (def->type == CAROM_SHAPE_BOX)
        return add_slab(water, floater, 1, def->size.y) && add_slab(water, floater, 0, def->size.x) &&
               add_slab(water, floater, 2, def->size.z);
    if (water->shape->category == CATEGORY_CONVEX && water->shape->solid.kind == CONVEX_HULL)
        return add_hull_walls(water, floater);
    water->is_curved = true;
    return def->type != CAROM_SHAPE_CYLINDER || add_slab(water, floater, 1, def->height);
}

static void gather_waters(Floater *floater, uint32_t body, const carom_shape *shape, Pose place)
{
    if (floater->count == MAX_WATERS ||
        dvec3_length(place.position) > (double)shape->radius + 2 * floater->shape->radius)
        return;
    if (shape->def.type == CAROM_SHAPE_COMPOUND) {
        for (uint32_t i = 0; i < shape->part_count; i++)
            gather_waters(floater, body, shape->parts[i].shape,
                          pose_multiply(place, widen_transform(shape->parts[i].place)));
        return;
    }
    Water water = {body, shape, .place = place};
    if (!find_walls(&water, floater))
        return;
    // The densest comes first, and has what it shares with others.
    uint32_t at = floater->count++;
    for (; at > 0 && substance_of(floater->bodies, floater->waters[at - 1].body)->density <
                         substance_of(floater->bodies, body)->density;
         at--)
        floater->waters[at] = floater->waters[at - 1];
    floater->waters[at] = water;
}

// The plane that touches the curved side of the water nearest to a point. Returns false if that is over `reach`
// outside.
static bool tangent_plane(const Water *water, Dvec3 point, double reach, HalfSpace *plane)
{
    Dvec3 local = pose_unapply(water->place, point), normal;
    double distance;
    if (water->shape->def.type == CAROM_SHAPE_CYLINDER) {
        normal = dvec3_unit_or((Dvec3){local.x, 0, local.z}, dvec3_axis(0));
        distance = dvec3_dot(normal, local) - water->shape->def.radius;
    } else {
        SurfaceDistance nearest;
        if (!shape_nearest(water->shape, local, (float)reach, &nearest))
            return false;
        normal = widen(nearest.normal);
        distance = nearest.distance;
    }
    normal = dquat_rotate(water->place.rotation, normal);
    *plane = (HalfSpace){normal, dvec3_dot(normal, point) - distance};
    return distance <= reach;
}

// A box in the floating body's centred frame.
typedef struct {
    Dvec3 center, half;
} Cell;

static bool plane_for(const Floater *floater, const Water *water, Cell cell, HalfSpace *plane)
{
    return tangent_plane(water, pose_apply(floater->place, cell.center), dvec3_length(cell.half), plane);
}

static Cell half_of(Cell cell, int axis, double side)
{
    Dvec3 step = dvec3_scale(dvec3_axis(axis), dvec3_at(cell.half, axis) / 2);
    return (Cell){dvec3_add_scaled(cell.center, step, side), dvec3_sub(cell.half, step)};
}

// Whether one plane will do for the cell: it is deep in the water, or its halves along every axis have that plane too.
static bool is_flat_over(const Floater *floater, const Water *water, Cell cell, HalfSpace plane)
{
    double size = dvec3_length(cell.half);
    Dvec3 center = pose_apply(floater->place, cell.center);
    double depth = plane.offset - dvec3_dot(plane.normal, center);
    for (int i = 0; i < 6 && depth < size; i++) {
        HalfSpace other;
        if (!plane_for(floater, water, half_of(cell, i / 2, i % 2 ? 1 : -1), &other) ||
            size * dvec3_distance(other.normal, plane.normal) +
                    fabs(other.offset - dvec3_dot(other.normal, center) - depth) >
                FLAT_WATER_TOLERANCE * size)
            return false;
    }
    return true;
}

static void immerse_cell(Immersion *sum, const Floater *floater, const Water *water, Walls walls, Cell cell, int splits,
                         double sign)
{
    HalfSpace plane;
    if (!plane_for(floater, water, cell, &plane))
        return;
    if (splits == MAX_CELL_SPLITS || walls.count + 2 > MAX_WALLS || is_flat_over(floater, water, cell, plane)) {
        if (walls_add(&walls, plane, false, floater->shape, floater->place))
            immerse(sum, &floater->swimmer, floater->shape, floater->place, &walls, sign);
        return;
    }
    int axis = dvec3_largest_axis(cell.half);
    for (int side = -1; side <= 1; side += 2) {
        Dvec3 normal = dvec3_scale(dquat_rotate(floater->place.rotation, dvec3_axis(axis)), -side);
        Walls inner = walls;
        if (walls_add(&inner, (HalfSpace){normal, -side * dvec3_at(cell.center, axis)}, true, floater->shape,
                      floater->place))
            immerse_cell(sum, floater, water, inner, half_of(cell, axis, side), splits + 1, sign);
    }
}

static Cell whole_cell(const Floater *floater)
{
    return (Cell){widen(aabb_center(floater->shape->bounds)), widen(aabb_half(floater->shape->bounds))};
}

// Narrows the walls to another water, whose curved side counts as flat. Returns false if none of the body is left.
static bool narrow_to(Walls *walls, const Floater *floater, const Water *other)
{
    for (uint32_t i = 0; i < other->walls.count; i++)
        if (!walls_add(walls, other->walls.planes[i], false, floater->shape, floater->place))
            return false;
    HalfSpace plane;
    return !other->is_curved || (plane_for(floater, other, whole_cell(floater), &plane) &&
                                 walls_add(walls, plane, false, floater->shape, floater->place));
}

// Adds what is in the water and within the walls, less what the first `earlier` waters have, by inclusion and
// exclusion.
static void immerse_once(Immersion *sum, const Floater *floater, const Water *water, const Walls *walls,
                         uint32_t earlier, int overlaps)
{
    double sign = overlaps % 2 ? 1 : -1, before = sum->volume;
    if (water->is_curved)
        immerse_cell(sum, floater, water, *walls, whole_cell(floater), 0, sign);
    else
        immerse(sum, &floater->swimmer, floater->shape, floater->place, walls, sign);
    if (overlaps == MAX_OVERLAPS || fabs(sum->volume - before) <= FLT_EPSILON * floater->shape->mass.volume)
        return;
    for (uint32_t i = 0; i < earlier; i++) {
        Walls shared = *walls;
        if (narrow_to(&shared, floater, &floater->waters[i]))
            immerse_once(sum, floater, water, &shared, i, overlaps + 1);
    }
}

static Pose pose_after(const BodyMotion *motion, double time)
{
    Dquat turn = rotation_from_vector(dvec3_scale(widen(motion->angular_velocity), time));
    return (Pose){dvec3_add_scaled(motion->center, widen(motion->velocity), time),
                  dquat_unit(dquat_multiply(turn, widen_rotation(motion->rotation)))};
}

// A force F that is held through a tick T moves a body by k T² F / m. Buoyancy is a spring, which then neither gains
// nor loses energy if it is measured (1 - k) T ahead. An exact step has k = 1/2, and n Euler substeps (n + 1) / 2n. The
// solver may give a constrained body more substeps, so that gets the larger lead, which can only lose.
static double lead_time(const BodySet *bodies, uint32_t body, const TickSettings *tick)
{
    bool is_euler = tick->integrator == CAROM_INTEGRATOR_EULER && !body_has(bodies, body, BODY_CONSTRAINED);
    return tick->duration * (is_euler ? (tick->substeps - 1.0) / (2 * tick->substeps) : 0.5);
}

static void find_waters(Floater *floater, const BodyGraph *graph, uint32_t body, double lead)
{
    const BodySet *bodies = graph->bodies;
    Pose pose = pose_after(&bodies->motions.items[body], lead);
    floater->bodies = bodies;
    floater->shape = body_shape(bodies, body);
    floater->place = (Pose){{0, 0, 0}, pose.rotation};
    floater->count = 0;
    edges_each (at, &graph->contacts->edges, bodies->adjacency.items[body].first_contact) {
        uint32_t other = contact_partner(graph->contacts, at);
        if (!bitset_has(&bodies->forcing, other) || !(bodies->assets.items[other].options->water.density > 0))
            continue;
        Pose place = pose_after(&bodies->motions.items[other], lead);
        place.position = dvec3_sub(place.position, pose.position);
        gather_waters(floater, other, body_shape(bodies, other), place);
    }
}

static void set_flow(Swimmer *swimmer, const BodySet *bodies, uint32_t body, uint32_t water)
{
    const BodyMotion *own = &bodies->motions.items[body], *its = &bodies->motions.items[water];
    Vec3 flow =
        vec3_add(velocity_at(its, narrow(dvec3_sub(own->center, its->center))), body_surface_velocity(bodies, water));
    swimmer->velocity = dvec3_sub(widen(own->velocity), widen(flow));
    swimmer->angular_velocity = dvec3_sub(widen(own->angular_velocity), widen(its->angular_velocity));
}

// How quickly the water acts on the body alone.
typedef struct {
    double damping;   // 1/s
    double stiffness; // 1/s²
    double drag_area; // kg/m: its drag over its speed squared, about
} Quickness;

static void add_damping(WaterLoad *load, Quickness *quickness, Damping damping, double factor)
{
    load->force = dvec3_add_scaled(load->force, damping.force, factor);
    load->torque = dvec3_add_scaled(load->torque, damping.torque, factor);
    quickness->damping += factor * maxd(damping.rate, 0);
}

// Floating freely, the body has the mass ρ V and the stiffness ρ g A, so its critical damping is 2 ρ A √(g V / A).
static void add_load(WaterLoad *load, Quickness *quickness, const Immersion *wet, const Swimmer *swimmer,
                     carom_water water, double gravity)
{
    double weight = water.density * gravity, viscosity = water.density * water.drag;
    load->is_wet = true;
    load->force = dvec3_add_scaled(load->force, swimmer->up, weight * wet->volume);
    load->torque = dvec3_add_scaled(load->torque, dvec3_cross(wet->moment, swimmer->up), weight);
    add_damping(load, quickness, wet->drag, viscosity);
    if (wet->waterplane_area > FLT_EPSILON * wet->wet_area && wet->waterplane_area > 0)
        add_damping(load, quickness, wet->waterplane,
                    viscosity * 2 * WAVE_DAMPING_RATIO * sqrt(gravity * wet->volume / wet->waterplane_area));
    const Dmat3 *inverse = &swimmer->inverse_inertia;
    quickness->stiffness += weight * (maxd(wet->waterplane.rate, 0) +
                                      dvec3_length(wet->moment) * (inverse->x.x + inverse->y.y + inverse->z.z));
    quickness->drag_area += viscosity * PRESSURE_DRAG * maxd(wet->wet_area, 0) / 4;
}

WaterLoad water_load(const BodyGraph *graph, uint32_t body, const TickSettings *tick)
{
    const BodySet *bodies = graph->bodies;
    assert(body_has(bodies, body, BODY_DYNAMIC));
    WaterLoad load = {.mass_factor = 1};
    Floater floater;
    find_waters(&floater, graph, body, lead_time(bodies, body, tick));
    if (floater.count == 0)
        return load;

    const BodyTraits *traits = body_traits_of(bodies, body);
    Dvec3 down = dvec3_scale(widen(tick->gravity), traits->gravity_scale);
    double gravity = dvec3_length(down);
    Mat3 inverse = body_inverse_inertia(bodies, body, narrow_rotation(floater.place.rotation));
    floater.swimmer =
        (Swimmer){.up = dvec3_unit_or(dvec3_negate(down), dvec3_axis(1)),
                  .wave_speed = sqrtf(vec3_length(tick->gravity) * body_given_shape(bodies, body)->radius),
                  .inverse_mass = traits->inverse_mass,
                  .inverse_inertia = {widen(inverse.x), widen(inverse.y), widen(inverse.z)}};
    Quickness quickness = {0};
    for (uint32_t i = 0; i < floater.count; i++) {
        const Water *water = &floater.waters[i];
        Immersion wet = {0};
        set_flow(&floater.swimmer, bodies, body, water->body);
        immerse_once(&wet, &floater, water, &water->walls, i, 1);
        if (wet.volume > 0)
            add_load(&load, &quickness, &wet, &floater.swimmer, *substance_of(bodies, water->body), gravity);
    }
    // With the mass times x, no damper reverses a motion within the tick, no spring turns through more than a radian,
    // and the net force does not take the body past its terminal speed. √(1 + x²) is at least x, and for an everyday
    // body differs from 1 only in the second order.
    double duration = tick->duration, net = dvec3_length(dvec3_add_scaled(load.force, down, traits->mass));
    double x = duration * (quickness.damping + duration * quickness.stiffness +
                           sqrt(net * quickness.drag_area) * traits->inverse_mass);
    load.mass_factor = sqrt(1 + x * x);
    return load;
}
