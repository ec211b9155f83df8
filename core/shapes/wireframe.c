#include "shapes/wireframe.h"

#include "shapes/concave.h"

enum { CIRCLE_SEGMENTS = 24 };
enum { PLANE_HALF_WIDTH = 10 }; // in cells of 1 m

static void draw_line(const Pen *pen, Pose frame, Dvec3 from, Dvec3 to)
{
    pen->line(pen->context, pose_apply(frame, from), pose_apply(frame, to));
}

void draw_arc(const Pen *pen, Pose frame, Dvec3 center, Dvec3 u, Dvec3 v, double turns)
{
    Dvec3 last = dvec3_add(center, u);
    for (int i = 1; i <= turns * CIRCLE_SEGMENTS; i++) {
        double angle = 2 * PI * i / CIRCLE_SEGMENTS;
        Dvec3 next = dvec3_add_scaled(dvec3_add_scaled(center, u, cosine(angle)), v, sine(angle));
        draw_line(pen, frame, last, next);
        last = next;
    }
}

static Dvec3 box_corner(Dvec3 half, int corner)
{
    return dvec3_multiply(half, (Dvec3){corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1});
}

void draw_box(const Pen *pen, Pose frame, Dvec3 half)
{
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                draw_line(pen, frame, box_corner(half, corner), box_corner(half, corner | bit));
}

// A cylinder along y, with half spheres on its ends if it is `round`. A sphere is that with no height.
static void draw_tube(const Pen *pen, Pose frame, double radius, double half_height, bool round)
{
    Dvec3 x = {radius, 0, 0}, z = {0, 0, radius}, top = {0, half_height, 0};
    for (int end = 1; end >= -1; end -= 2) {
        Dvec3 center = dvec3_scale(top, end), outward = {0, end * radius, 0};
        if (end > 0 || half_height > 0)
            draw_arc(pen, frame, center, x, z, 1);
        for (int way = 0; way < 2; way++) {
            Dvec3 side = dvec3_scale(way ? z : x, end);
            if (round)
                draw_arc(pen, frame, center, side, outward, 0.5);
            if (half_height > 0)
                draw_line(pen, frame, dvec3_sub(side, top), dvec3_add(side, top));
        }
    }
}

// Two faces run along each edge, in opposite ways, so taking it in the order of its vertices draws it once.
static void draw_hull(const Pen *pen, Pose frame, const Hull *hull)
{
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        for (uint32_t k = 0; k < face->count; k++) {
            uint32_t from = hull->corners[face->first + k], to = hull->corners[face->first + (k + 1) % face->count];
            if (from < to)
                draw_line(pen, frame, widen(hull->vertices[from]), widen(hull->vertices[to]));
        }
}

static void draw_plane(const Pen *pen, Pose frame)
{
    Dvec3 focus = pose_unapply(frame, pen->focus);
    double x = round(focus.x), z = round(focus.z);
    for (int i = -PLANE_HALF_WIDTH; i <= PLANE_HALF_WIDTH; i++) {
        draw_line(pen, frame, (Dvec3){x + i, 0, z - PLANE_HALF_WIDTH}, (Dvec3){x + i, 0, z + PLANE_HALF_WIDTH});
        draw_line(pen, frame, (Dvec3){x - PLANE_HALF_WIDTH, 0, z + i}, (Dvec3){x + PLANE_HALF_WIDTH, 0, z + i});
    }
}

static void draw_convex(const Pen *pen, Pose frame, const Convex *convex)
{
    if (convex->kind == CONVEX_POINT || convex->kind == CONVEX_SEGMENT)
        draw_tube(pen, frame, convex->radius, convex->half.y, true);
    else if (convex->kind == CONVEX_CYLINDER)
        draw_tube(pen, frame, convex->half.x, convex->half.y, false);
    else if (convex->kind == CONVEX_BOX)
        draw_box(pen, frame, widen(convex->half));
    else if (convex->kind == CONVEX_HULL)
        draw_hull(pen, frame, convex->hull);
    else
        draw_plane(pen, frame);
}

// An edge with no twin has NONE, which is above every index.
static void draw_concave(const Pen *pen, Pose frame, const ConcaveShape *concave)
{
    const carom_mesh *mesh = concave->model->mesh;
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
        if (edge < mesh->twins[edge])
            draw_line(
                pen, frame,
                dvec3_scale(dvec3_sub(mesh->vertices[half_edge_start(mesh, edge)], concave->center), concave->scale),
                dvec3_scale(dvec3_sub(mesh->vertices[half_edge_end(mesh, edge)], concave->center), concave->scale));
}

void draw_shape(const Pen *pen, const carom_shape *shape, Pose frame)
{
    if (shape->category == CATEGORY_CONVEX)
        draw_convex(pen, frame, &shape->solid);
    else if (shape->category == CATEGORY_CONCAVE)
        draw_concave(pen, frame, shape->concave);
    for (uint32_t i = 0; i < shape->part_count; i++)
        draw_shape(pen, shape->parts[i].shape, pose_multiply(frame, widen_transform(shape->parts[i].place)));
}
