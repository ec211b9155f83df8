// Takes two moving shapes apart into the pairs of leaves that may meet: convex parts, triangles, and whole meshes.
//
// The time is cut into intervals in which neither turns far. In each, the smaller shape's box is cast along its chord
// through the larger one's tree of parts or of triangles. The earliest hit so far shortens every later cast.
#include "base/work_meter.h"
#include "collision/dispatch/advancement.h"
#include "collision/dispatch/tuning.h"
#include "collision/mesh/swept_triangles.h"

typedef struct {
    ToiSearch *search;
    const PartPair *parts;
} PartsVisit;

static void search_parts(ToiSearch *search, const PartPair *parts);

// The share of the interval in which a hit would still be the first.
static float share_left(const ToiSearch *search)
{
    return (float)mind((search->time - search->from) / (search->to - search->from) + FLT_EPSILON, 1);
}

static void search_part(ToiSearch *search, PartPair parts, bool of_b, uint32_t index)
{
    work_charge(WORK_SHAPE);
    ToiPart *opened = of_b ? &parts.b : &parts.a;
    assert(index < opened->shape->part_count);
    const ShapePart *part = &opened->shape->parts[index];
    opened->shape = part->shape;
    opened->place = (Transform){transform_apply(opened->place, part->place.position),
                                quat_multiply(opened->place.rotation, part->place.rotation)};
    for (int end = 0; end < 2; end++)
        pair_enter_part(&parts.ends[end], of_b, part->shape, part->place);
    search_parts(search, &parts);
}

static double visit_part_of_a(void *context, uint32_t index, double entry)
{
    (void)entry;
    const PartsVisit *visit = context;
    search_part(visit->search, *visit->parts, false, index);
    return share_left(visit->search);
}

static void search_parts_of_a(ToiSearch *search, const PartPair *parts)
{
    Chord chord = chord_between(&parts->ends[0], &parts->ends[1], parts->strays[0]);
    SweptBox swept;
    swept.box = aabb_inflate(chord_box(&chord), 4 * FLT_EPSILON * parts->a.shape->radius);
    swept.points[0] = chord.start;
    swept.points[1] = dvec3_add(chord.start, widen(chord.travel));
    swept.chord_count = 1;
    box_tree_sweep(&parts->a.shape->part_tree, &swept, share_left(search), visit_part_of_a,
                   &(PartsVisit){search, parts});
}

static void visit_triangle(TriangleSweep *sweep, uint32_t triangle)
{
    const PartsVisit *visit = sweep->context;
    advance_to_triangle(visit->search, visit->parts, &sweep->chord, triangle);
    sweep->level = triangle_hit_level(visit->search, sweep->chord.shape);
    sweep->limit = share_left(visit->search);
}

static void stop_at_triangle(TriangleSweep *sweep, uint32_t triangle)
{
    (void)triangle;
    sweep->limit = -1;
}

// Returns false if the visitor stopped it.
static bool sweep_over_mesh(ToiSearch *search, const PartPair *parts, void (*visit)(TriangleSweep *, uint32_t))
{
    TriangleSweep sweep = {parts->a.shape->concave,
                           chord_between(&parts->ends[0], &parts->ends[1], parts->strays[0]),
                           triangle_hit_level(search, parts->b.shape),
                           share_left(search),
                           visit,
                           &(PartsVisit){search, parts},
                           &search->scratch->counters};
    sweep_triangles(&sweep);
    return sweep.limit >= 0;
}

// For a compound or a mesh b, by its box. Two open meshes touch before their triangles do.
static bool may_cross_triangles(ToiSearch *search, const PartPair *parts)
{
    const carom_shape *b = parts->b.shape;
    PartPair padded = *parts;
    padded.strays[0] += b->has_concave ? b->margin : 0;
    return !sweep_over_mesh(search, &padded, stop_at_triangle);
}

static void search_parts(ToiSearch *search, const PartPair *parts)
{
    const carom_shape *a = parts->a.shape, *b = parts->b.shape;
    if (search->time < search->from)
        return;
    if (a->radius < b->radius) {
        search_parts(search, &(PartPair){parts->b,
                                         parts->a,
                                         {pair_swapped(&parts->ends[0]), pair_swapped(&parts->ends[1])},
                                         {parts->strays[1], parts->strays[0]}});
    } else if (a->category == CATEGORY_COMPOUND) {
        search_parts_of_a(search, parts);
    } else if (a->category == CATEGORY_CONCAVE && b->category == CATEGORY_CONVEX) {
        sweep_over_mesh(search, parts, visit_triangle);
    } else if (a->category == CATEGORY_CONCAVE && !may_cross_triangles(search, parts)) {
        return;
    } else if (b->category == CATEGORY_COMPOUND) {
        for (uint32_t i = 0; i < b->part_count; i++)
            search_part(search, *parts, true, i);
    } else {
        advance_parts(search, parts);
    }
}

// A sphere's rotation does not affect collision.
static Vec3 spin_of(const Trajectory *path)
{
    return path->shape->symmetry == SYMMETRY_SPHERICAL ? (Vec3){0} : path->angular_velocity;
}

// Over a time t, a path whose acceleration is at most g strays from its chord by at most g t² / 8. In the rotating
// frame of a, b's centre is at d and has the acceleration g_b - g_a - 2 ω_a × v + ω_a × (ω_a × d), for the relative
// velocity v. A point at r from it has at most (|ω_b - ω_a|² + |ω_a × ω_b|) r more. However fast they spin, a point
// that stays in a ball strays by no more than its diameter.
static float stray_seen_from(const ToiSearch *search, const Trajectory *a, const Trajectory *b, float distance)
{
    float span = (float)(search->to - search->from), factor = span * span / 8, spin = vec3_length(spin_of(a));
    float center = search->acceleration * factor;
    if (spin > 0) {
        float speed = maxf(vec3_distance(trajectory_velocity(a, search->from), trajectory_velocity(b, search->from)),
                           vec3_distance(trajectory_velocity(a, search->to), trajectory_velocity(b, search->to)));
        distance += center;
        center = minf(center + spin * (2 * speed + spin * distance) * factor, 2 * distance);
    }
    if (b->shape->symmetry == SYMMETRY_SPHERICAL)
        return center;
    float turning = vec3_length_squared(vec3_sub(b->angular_velocity, spin_of(a))) +
                    vec3_length(vec3_cross(spin_of(a), b->angular_velocity));
    return center + minf(turning * factor, 2) * b->shape->radius;
}

static void search_intervals(ToiSearch *search)
{
    const Trajectory *a = search->a, *b = search->b;
    double start = search->from, end = search->to;
    float angle = (vec3_length(spin_of(a)) + vec3_length(spin_of(b))) * (float)(end - start);
    int count = 1 + (int)minf(angle / TOI_INTERVAL_ANGLE, TOI_MAX_INTERVALS - 1);
    Transform whole = {.rotation = quat_identity()};
    PartPair parts = {{a, a->shape, whole}, {b, b->shape, whole}, .ends[1] = trajectories_at(a, b, start)};
    search->to = start;
    for (int i = 1; i <= count && search->to <= search->time; i++) {
        search->from = search->to;
        search->to = i == count ? end : start + (end - start) * i / count;
        parts.ends[0] = parts.ends[1];
        parts.ends[1] = trajectories_at(a, b, search->to);
        float distance =
            (float)sqrt(maxd(dvec3_length_squared(parts.ends[0].offset), dvec3_length_squared(parts.ends[1].offset)));
        parts.strays[0] = stray_seen_from(search, a, b, distance);
        parts.strays[1] = stray_seen_from(search, b, a, distance);
        search_parts(search, &parts);
    }
}

// On a screw, the centre accelerates by |ω × v|.
static float centripetal_acceleration(const Trajectory *trajectory)
{
    return trajectory->screw
               ? (float)dvec3_length(dvec3_cross(trajectory->screw->rotation_vector, trajectory->screw->velocity))
               : 0;
}

ToiResult time_of_impact(const Trajectory *a, const Trajectory *b, const ToiInput *input, CollideScratch *scratch,
                         double *time)
{
    assert(input->slop >= 0 && input->depth >= 0 && input->touching_depth >= 0);
    float travel = trajectories_travel(a, b, input->from, input->to);
    if (!(travel > 0))
        return TOI_NONE;
    ToiSearch search = {.a = a,
                        .b = b,
                        .input = input,
                        .scratch = scratch,
                        .speed = travel / (float)(input->to - input->from),
                        .acceleration = vec3_distance(a->acceleration, b->acceleration) + centripetal_acceleration(a) +
                                        centripetal_acceleration(b),
                        .from = input->from,
                        .to = input->to,
                        .time = input->latest > 0 ? mind(input->latest, input->to) : input->to};
    const carom_shape *larger = a->shape->radius < b->shape->radius ? b->shape : a->shape;
    if (larger->category == CATEGORY_CONVEX && a->shape->category != CATEGORY_COMPOUND &&
        b->shape->category != CATEGORY_COMPOUND)
        advance_whole(&search);
    else
        search_intervals(&search);
    if (search.result != TOI_NONE)
        *time = search.time;
    return search.result;
}
