// Meshes with known measures, for tests and benchmarks.
#pragma once

#include "base/random.h"
#include "geometry/mesh.h"

// Triangles before they are made a mesh. Needs a memory guard only if memory runs out.
typedef struct {
    ARRAY(Dvec3) vertices;
    ARRAY(carom_triangle) triangles;
} Draft;

// A grid of quadrilaterals over the unit square, whose points `place` maps into space. Its seams are left unwelded.
static inline void draft_grid(Draft *mesh, uint32_t columns, uint32_t rows, Dvec3 (*place)(double u, double v))
{
    uint32_t first = mesh->vertices.count;
    for (uint32_t j = 0; j <= rows; j++)
        for (uint32_t i = 0; i <= columns; i++)
            array_push(&mesh->vertices, place((double)i / columns, (double)j / rows));
    for (uint32_t j = 0; j < rows; j++) {
        for (uint32_t i = 0; i < columns; i++) {
            uint32_t near = first + j * (columns + 1) + i, far = near + columns + 1;
            array_push(&mesh->triangles, (carom_triangle){{near, near + 1, far + 1}});
            array_push(&mesh->triangles, (carom_triangle){{near, far + 1, far}});
        }
    }
}

static inline Dvec3 on_sphere(double u, double v)
{
    return (Dvec3){sin(PI * v) * cos(2 * PI * u), cos(PI * v), sin(PI * v) * sin(2 * PI * u)};
}

// Radius 1 and tube 0.25, about y.
static inline Dvec3 on_torus(double u, double v)
{
    double radius = 1 + 0.25 * cos(2 * PI * v);
    return (Dvec3){radius * cos(2 * PI * u), -0.25 * sin(2 * PI * v), radius * sin(2 * PI * u)};
}

// A ball with lobes and hollows, about 1 in radius.
static inline Dvec3 on_blob(double u, double v)
{
    Dvec3 at = on_sphere(u, v);
    return dvec3_scale(at, 0.8 + 0.3 * sin(4 * at.x + 1) * sin(3 * at.y) + 0.15 * cos(6 * at.z + 2 * at.x));
}

static inline void draft_box(Draft *mesh, Dvec3 low, Dvec3 high)
{
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    uint32_t first = mesh->vertices.count;
    for (int i = 0; i < 8; i++)
        array_push(&mesh->vertices, (Dvec3){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z});
    for (int i = 0; i < 12; i++) {
        const uint32_t *face = faces[i / 2];
        array_push(&mesh->triangles,
                   (carom_triangle){{first + face[0], first + face[1 + i % 2], first + face[2 + i % 2]}});
    }
}

// Frees the draft.
static inline carom_mesh *draft_finish(Draft *mesh)
{
    carom_surface surface = {mesh->vertices.items, mesh->vertices.count, mesh->triangles.items, mesh->triangles.count};
    carom_mesh *made = carom_mesh_create(&surface, NULL);
    array_free(&mesh->vertices);
    array_free(&mesh->triangles);
    return made;
}

static inline carom_mesh *grid_mesh(uint32_t columns, uint32_t rows, Dvec3 (*place)(double u, double v))
{
    Draft mesh = {0};
    draft_grid(&mesh, columns, rows, place);
    return draft_finish(&mesh);
}

static inline carom_mesh *box_mesh(Dvec3 low, Dvec3 high)
{
    Draft mesh = {0};
    draft_box(&mesh, low, high);
    return draft_finish(&mesh);
}

static inline Dvec3 random_point(uint64_t *seed, double reach)
{
    double x = random_between(seed, -reach, reach), y = random_between(seed, -reach, reach);
    return (Dvec3){x, y, random_between(seed, -reach, reach)};
}

static inline Pose random_pose(uint64_t *seed, double reach)
{
    Dvec3 position = random_point(seed, reach), axis = random_point(seed, 1);
    return (Pose){position, dquat_unit((Dquat){axis.x, axis.y, axis.z, random_between(seed, -1, 1)})};
}

static inline Triangle random_triangle(uint64_t *seed, double reach)
{
    Triangle face;
    for (int k = 0; k < 3; k++)
        face.corners[k] = random_point(seed, reach);
    return face;
}
