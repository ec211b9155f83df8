// Two boxes in each lane: the separating axis test of box_sat.c, then the manifold.
//
// Seen along the axis, the reference face is a rectangle and the incident face a parallelogram. Each corner of their
// overlap is an end of one of the parallelogram's edges as the rectangle clips it, or a corner of the rectangle. That
// makes twelve candidates in every lane, so no list grows and nothing branches.
#include "collision/box_pairs.h"
#include "collision/convex/tuning.h"
#include "math/wide_rows.h"
#include "math/wide_vector.h"

enum { CANDIDATES = 12 };

// In a's frame.
typedef struct {
    Wide3 half_a, half_b, position;
    WideMat3 axes; // of b
} Boxes;

typedef struct {
    Wide3 normal;
    Wide separation;
} Axis;

KERNEL Wide3 select3(WideMask mask, Wide3 if_set, Wide3 otherwise)
{
    return (Wide3){wide_select(mask, if_set.x, otherwise.x), wide_select(mask, if_set.y, otherwise.y),
                   wide_select(mask, if_set.z, otherwise.z)};
}

KERNEL Wide3 abs3(Wide3 v)
{
    return (Wide3){wide_abs(v.x), wide_abs(v.y), wide_abs(v.z)};
}

KERNEL Wide3 flip3(Wide3 v, Wide sign)
{
    return (Wide3){wide_flip(v.x, sign), wide_flip(v.y, sign), wide_flip(v.z, sign)};
}

KERNEL Wide largest3(Wide3 v)
{
    return wide_max(wide_max(v.x, v.y), v.z);
}

KERNEL Wide3 cycled(Wide3 v)
{
    return (Wide3){v.y, v.z, v.x};
}

// A rotation of the coordinates that makes the largest one z.
typedef struct {
    WideMask from_x, from_y;
} Cycle;

KERNEL Cycle cycle_to_largest(Wide3 v)
{
    WideMask x = (v.x >= v.y) & (v.x >= v.z);
    return (Cycle){x, ~x & (v.y >= v.z)};
}

KERNEL Wide3 pick(Cycle cycle, Wide3 x, Wide3 y, Wide3 z)
{
    return select3(cycle.from_x, x, select3(cycle.from_y, y, z));
}

KERNEL Wide3 cycle_vector(Cycle cycle, Wide3 v)
{
    return pick(cycle, cycled(v), cycled(cycled(v)), v);
}

KERNEL WideMat3 cycle_axes(Cycle cycle, WideMat3 m)
{
    return (WideMat3){pick(cycle, m.y, m.z, m.x), pick(cycle, m.z, m.x, m.y), pick(cycle, m.x, m.y, m.z)};
}

KERNEL WideMat3 select_axes(WideMask mask, WideMat3 if_set, WideMat3 otherwise)
{
    return (WideMat3){select3(mask, if_set.x, otherwise.x), select3(mask, if_set.y, otherwise.y),
                      select3(mask, if_set.z, otherwise.z)};
}

KERNEL Axis better_axis(Axis best, Axis other, Wide bias)
{
    WideMask wins = other.separation > best.separation + bias;
    return (Axis){select3(wins, other.normal, best.normal), wide_select(wins, other.separation, best.separation)};
}

KERNEL Axis best_face(WideMat3 normals, Wide3 gaps)
{
    return (Axis){pick(cycle_to_largest(gaps), normals.x, normals.y, normals.z), largest3(gaps)};
}

// Each turn of the outer loop crosses a's x axis with b's three, and then renames a's axes.
static Axis best_edges(Boxes boxes)
{
    Axis best = {.separation = wide_splat(-FLT_MAX)};
    for (int turn = 0; turn < 3; turn++) {
        const Wide3 axes[3] = {boxes.axes.x, boxes.axes.y, boxes.axes.z};
        const Wide halves[3] = {boxes.half_b.x, boxes.half_b.y, boxes.half_b.z};
        unrolled_for (int j = 0; j < 3; j++) {
            Wide3 edge = axes[j];
            Wide reach = boxes.half_a.y * wide_abs(edge.z) + boxes.half_a.z * wide_abs(edge.y) +
                         halves[(j + 1) % 3] * wide_abs(axes[(j + 2) % 3].x) +
                         halves[(j + 2) % 3] * wide_abs(axes[(j + 1) % 3].x);
            Wide squared = edge.y * edge.y + edge.z * edge.z;
            Wide gap = (wide_abs(boxes.position.z * edge.y - boxes.position.y * edge.z) - reach) /
                       wide_root(squared + FLT_MIN);
            gap = wide_select(squared > PARALLEL_BOX_EDGES_SINE_SQUARED, gap, wide_splat(-FLT_MAX));
            best = better_axis(best, (Axis){{{0}, -edge.z, edge.y}, gap}, (Wide){0});
        }
        boxes = (Boxes){cycled(boxes.half_a), boxes.half_b, cycled(boxes.position),
                        (WideMat3){cycled(axes[0]), cycled(axes[1]), cycled(axes[2])}};
        best.normal = cycled(best.normal);
    }
    best.normal = wide3_unit(best.normal);
    return best;
}

KERNEL Axis best_axis(const Boxes *boxes, Wide bias)
{
    WideMat3 reach = {abs3(boxes->axes.x), abs3(boxes->axes.y), abs3(boxes->axes.z)};
    Wide3 of_a = wide3_sub(abs3(boxes->position), wide3_add(boxes->half_a, wide_mat3_apply(reach, boxes->half_b)));
    Wide3 of_b = wide3_sub(abs3(wide_mat3_apply_transposed(boxes->axes, boxes->position)),
                           wide3_add(boxes->half_b, wide_mat3_apply_transposed(reach, boxes->half_a)));
    Axis best = best_face((WideMat3){wide3_axis(0), wide3_axis(1), wide3_axis(2)}, of_a);
    best = better_axis(best, best_face(boxes->axes, of_b), bias);
    best = better_axis(best, best_edges(*boxes), 2 * bias);
    best.normal = flip3(best.normal, wide3_dot(best.normal, boxes->position));
    return best;
}

// A face, in a's frame.
typedef struct {
    WideMat3 axes; // z is its normal
    Wide3 middle, half;
    Wide facing;
} Face;

KERNEL Face face_towards(WideMat3 axes, Wide3 center, Wide3 half, Wide3 direction)
{
    Wide3 local = wide_mat3_apply_transposed(axes, direction);
    Cycle cycle = cycle_to_largest(abs3(local));
    Face face = {cycle_axes(cycle, axes), .half = cycle_vector(cycle, half), .facing = largest3(abs3(local))};
    face.axes.z = flip3(face.axes.z, cycle_vector(cycle, local).z);
    face.middle = wide3_add_scaled(center, face.axes.z, face.half.z);
    return face;
}

KERNEL Face select_face(WideMask mask, const Face *if_set, const Face *otherwise)
{
    return (Face){select_axes(mask, if_set->axes, otherwise->axes), select3(mask, if_set->middle, otherwise->middle),
                  select3(mask, if_set->half, otherwise->half), wide_select(mask, if_set->facing, otherwise->facing)};
}

// A point's x and y are where it projects onto the reference face along the axis, and its z is the separation there.
typedef struct {
    Wide3 points[CANDIDATES];
    WideMask present[CANDIDATES];
} Candidates;

// Narrows the shares of an edge to those at which one coordinate is within ±half (Liang and Barsky, 1984).
KERNEL void clip_edge(Wide start, Wide span, Wide half, Wide *enter, Wide *leave)
{
    Wide inverse = 1 / (wide_abs(span) + FLT_MIN), ahead = wide_flip(start, span);
    *enter = wide_max(*enter, (-half - ahead) * inverse);
    *leave = wide_min(*leave, (half - ahead) * inverse);
}

// The parallelogram's corners are middle ± u ± v.
static void list_candidates(Candidates *list, Wide3 middle, Wide3 u, Wide3 v, Wide3 half)
{
    Wide area = u.x * v.y - u.y * v.x, inverse = wide_flip(wide_inverse(wide_abs(area)), area);
    Wide3 corner = half;
    for (int i = 0; i < 4; i++) {
        Wide3 start = wide3_sub(wide3_add(middle, u), v), span = wide3_add(v, v);
        Wide enter = {0}, leave = wide_splat(1);
        clip_edge(start.x, span.x, half.x * (1 + 2 * SIDE_PLANE_OFFSET), &enter, &leave);
        clip_edge(start.y, span.y, half.y * (1 + 2 * SIDE_PLANE_OFFSET), &enter, &leave);
        WideMask crosses = enter <= leave;
        list->points[i] = wide3_add_scaled(start, span, wide_if(crosses, enter));
        list->present[i] = crosses;
        list->points[i + 4] = wide3_add_scaled(start, span, wide_if(crosses, leave));
        list->present[i + 4] = crosses & (leave < 1);
        Wide3 next = wide3_negate(u);
        u = v;
        v = next;
    }
    for (int i = 0; i < 4; i++) {
        Wide x = corner.x - middle.x, y = corner.y - middle.y;
        Wide along_u = (x * v.y - y * v.x) * inverse, along_v = (u.x * y - u.y * x) * inverse;
        WideMask inside = (wide_max(wide_abs(along_u), wide_abs(along_v)) <= 1) & (inverse != 0);
        list->points[i + 8] = (Wide3){corner.x, corner.y, wide_if(inside, middle.z + along_u * u.z + along_v * v.z)};
        list->present[i + 8] = inside;
        *(i % 2 ? &corner.y : &corner.x) *= -1;
    }
}

typedef struct {
    Wide3 point;
    Wide score;
} Choice;

KERNEL void consider(Choice *choice, WideMask allowed, Wide3 point, Wide score)
{
    WideMask wins = allowed & (score > choice->score);
    *choice = (Choice){select3(wins, point, choice->point), wide_select(wins, score, choice->score)};
}

// Twice the signed area of a triangle.
KERNEL Wide area_of(Wide3 from, Wide3 to, Wide3 point)
{
    return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

// As local_manifold_reduce. The points go round their polygon. Returns how many there are.
static WideMask reduce(Candidates *list, Wide margin, Wide3 *kept)
{
    Choice deepest = {.score = wide_splat(-FLT_MAX)}, farthest = {0}, third = {0}, fourth = {0};
    for (int i = 0; i < CANDIDATES; i++) {
        list->present[i] &= list->points[i].z <= margin;
        consider(&deepest, list->present[i], list->points[i], -list->points[i].z);
    }
    Wide3 first = deepest.point;
    Wide distances[CANDIDATES], weights[CANDIDATES], span = {0};
    for (int i = 0; i < CANDIDATES; i++) {
        Wide x = list->points[i].x - first.x, y = list->points[i].y - first.y;
        distances[i] = wide_if(list->present[i], x * x + y * y);
        span = wide_max(span, distances[i]);
    }
    Wide softness = SOFTNESS_IN_SPANS * wide_root(span) + FLT_MIN, negligible = softness * softness;
    for (int i = 0; i < CANDIDATES; i++) {
        Wide ratio = softness / (softness + wide_if(list->present[i], list->points[i].z - first.z));
        weights[i] = ratio * ratio;
        consider(&farthest, list->present[i] & (distances[i] > negligible), list->points[i], distances[i] * weights[i]);
    }
    Wide3 second = farthest.point;
    for (int i = 0; i < CANDIDATES; i++) {
        Wide area = wide_abs(area_of(first, second, list->points[i]));
        consider(&third, list->present[i] & (farthest.score > 0) & (area > negligible), list->points[i],
                 area * weights[i]);
    }
    Wide outwards = -area_of(first, second, third.point);
    for (int i = 0; i < CANDIDATES; i++) {
        Wide3 point = list->points[i];
        Wide area = largest3(flip3((Wide3){area_of(first, second, point), area_of(second, third.point, point),
                                           area_of(third.point, first, point)},
                                   outwards));
        consider(&fourth, list->present[i] & (third.score > 0) & (area > negligible), point, area * weights[i]);
    }
    WideMask four = fourth.score > 0;
    WideMask after_first = four & (wide_flip(area_of(first, second, fourth.point), outwards) > 0);
    WideMask before_third =
        after_first | (four & (wide_flip(area_of(second, third.point, fourth.point), outwards) > 0));
    kept[0] = first;
    kept[1] = select3(after_first, fourth.point, second);
    kept[2] = select3(after_first, second, select3(before_third, fourth.point, third.point));
    kept[3] = select3(before_third, third.point, fourth.point);
    return -((deepest.score > -FLT_MAX) + (farthest.score > 0) + (third.score > 0) + four);
}

// Takes a vector from a's frame to that of the candidates. `axis` is in the reference face's frame.
KERNEL Wide3 project(const Face *reference, Wide3 axis, Wide3 vector)
{
    Wide3 local = wide_mat3_apply_transposed(reference->axes, vector);
    Wide along = local.z / axis.z;
    return (Wide3){local.x - along * axis.x, local.y - along * axis.y, along};
}

// Leaves the points in a's frame, replaces the normal with the manifold's, and returns the number of points.
KERNEL WideMask find_manifold(const Boxes *boxes, Wide3 *normal, Wide margin, Wide3 *points, Wide *separations)
{
    Face a = face_towards((WideMat3){wide3_axis(0), wide3_axis(1), wide3_axis(2)}, (Wide3){0}, boxes->half_a, *normal);
    Face b = face_towards(boxes->axes, boxes->position, boxes->half_b, wide3_negate(*normal));
    WideMask of_b = b.facing > a.facing + REFERENCE_BIAS;
    Face reference = select_face(of_b, &b, &a), incident = select_face(of_b, &a, &b);
    Wide sense = wide_select(of_b, wide_splat(-1), wide_splat(1));
    Wide3 axis = select3(reference.facing > FLUSH_COSINE, reference.axes.z, flip3(*normal, sense));
    Wide3 local_axis = wide_mat3_apply_transposed(reference.axes, axis);
    Candidates list;
    list_candidates(&list, project(&reference, local_axis, wide3_sub(incident.middle, reference.middle)),
                    project(&reference, local_axis, wide3_scale(incident.axes.x, incident.half.x)),
                    project(&reference, local_axis, wide3_scale(incident.axes.y, incident.half.y)), reference.half);
    WideMask count = reduce(&list, margin, points);
    WideMat3 back = {reference.axes.x, reference.axes.y, wide3_scale(axis, wide_splat(0.5f))};
    for (int i = 0; i < MAX_MANIFOLD_POINTS; i++) {
        separations[i] = points[i].z;
        points[i] = wide3_add(reference.middle, wide_mat3_apply(back, points[i]));
    }
    *normal = flip3(axis, sense);
    return count;
}

static void collide_block(const BoxPair *pairs, BoxContact *contacts)
{
    _Static_assert(sizeof *pairs == 24 * sizeof(float) && sizeof *contacts == sizeof *pairs, "three rows each");
    static const uint32_t records[BOX_PAIRS_A_BLOCK] = {0,   24,  48,  72,  96,  120, 144, 168,
                                                        192, 216, 240, 264, 288, 312, 336, 360};
    WideRow rotations = rows_load(pairs, records), motion = rows_load(&pairs->offset, records);
    WideRow halves = rows_load(&pairs->half_a, records);
    WideQuat rotation_a = wide_quat_from(rotations.at);
    WideMat3 frame = wide_quat_axes(rotation_a);
    Boxes boxes = {wide3_from(halves.at), wide3_from(halves.at + 4),
                   wide_mat3_apply_transposed(frame, wide3_from(motion.at)),
                   wide_quat_axes(wide_quat_multiply(wide_quat_inverse(rotation_a), wide_quat_from(rotations.at + 4)))};
    Axis best = best_axis(&boxes, BOX_AXIS_BIAS * motion.at[7]);
    Wide3 axis = wide_mat3_apply(frame, best.normal), normal = best.normal, points[MAX_MANIFOLD_POINTS];
    Wide margin = motion.at[3] + wide_positive(-wide3_dot(axis, wide3_from(motion.at + 4)));
    Wide separations[MAX_MANIFOLD_POINTS];
    WideMask count = find_manifold(&boxes, &normal, margin, points, separations);
    count = (best.separation <= margin) & (count | (count == 0));
    normal = wide_mat3_apply(frame, normal);
    rows_store(contacts, records,
               (WideRow){{axis.x, axis.y, axis.z, best.separation, normal.x, normal.y, normal.z, (Wide)count}});
    for (int i = 0; i < MAX_MANIFOLD_POINTS; i += 2) {
        Wide3 one = wide_mat3_apply(frame, wide3_sub(points[i], boxes.position));
        Wide3 next = wide_mat3_apply(frame, wide3_sub(points[i + 1], boxes.position));
        rows_store(&contacts->points[i], records,
                   (WideRow){{one.x, one.y, one.z, separations[i], next.x, next.y, next.z, separations[i + 1]}});
    }
}

void PER_SET(collide_boxes)(BoxPair *pairs, BoxContact *contacts, uint32_t count)
{
    for (uint32_t spare = count; spare % LANES; spare++)
        pairs[spare] = pairs[0];
    for (uint32_t first = 0; first < count; first += LANES)
        collide_block(pairs + first, contacts + first);
}
