// The data of a shape that collides as a mesh: the mesh's cooked model, and a scale.
#pragma once

#include "shapes/cooking/model.h"
#include "shapes/shape.h"

// A point of the centred frame is `scale` times its offset from `center` in the mesh.
struct ConcaveShape {
    carom_mesh *mesh; // retained
    const MeshModel *model;
    double scale;
    Dvec3 center;
};

// Makes the shape collide as the mesh at a scale, and sets its bounds and radii. Its mass must be set already.
void shape_set_concave(carom_shape *shape, carom_mesh *mesh, double scale);
void concave_shape_destroy(ConcaveShape *concave);

bool concave_raycast(const ConcaveShape *concave, Dvec3 origin, Dvec3 direction, double limit, RayHit *hit);

// Takes a point from the centred frame to the mesh's coordinates.
static inline Dvec3 concave_to_mesh(const ConcaveShape *concave, Dvec3 centred)
{
    return dvec3_add_scaled(concave->center, centred, 1 / concave->scale);
}
