// The form of a shape that collides as a mesh: the mesh's model, at a scale.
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

// Gives a shape, whose mass is set, the form, bounds and radii of a mesh at a scale.
void shape_set_concave(carom_shape *shape, carom_mesh *mesh, double scale);
void concave_shape_destroy(ConcaveShape *concave);

bool concave_raycast(const ConcaveShape *concave, Dvec3 origin, Dvec3 direction, double limit, RayHit *hit);

static inline Dvec3 concave_to_mesh(const ConcaveShape *concave, Dvec3 centred)
{
    return dvec3_add_scaled(concave->center, centred, 1 / concave->scale);
}
