// The form of a shape that collides as a mesh: the mesh's model, at a scale.
#pragma once

#include "shapes/cooking/model.h"
#include "shapes/shape.h"

// A point of the centred frame is `scale` times its offset from `center` in the mesh.
struct concave_shape {
    carom_mesh *mesh; // retained
    const mesh_model *model;
    double scale;
    dvec3 center;
};

// Gives a shape, whose mass is set, the form, bounds and radii of a mesh at a scale.
void shape_set_concave(carom_shape *shape, carom_mesh *mesh, double scale);
void concave_shape_destroy(concave_shape *concave);

bool concave_raycast(const concave_shape *concave, dvec3 origin, dvec3 direction, double limit, ray_hit *hit);

static inline dvec3 concave_to_mesh(const concave_shape *concave, dvec3 centred)
{
    return dvec3_add_scaled(concave->center, centred, 1 / concave->scale);
}
