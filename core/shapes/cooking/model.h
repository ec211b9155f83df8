// A cooked mesh: all that collision needs to know of it. It is made once, in the mesh's own units, and lives as long as
// the mesh, so bodies of every scale share it.
#pragma once

#include "shapes/cooking/distance_grid.h"
#include "shapes/cooking/probes.h"

typedef struct {
    MeshAttachment attachment;
    const carom_mesh *mesh; // with its holes capped, if it is a solid
    carom_mesh *capped;
    bool solid;
    MeshIndex index;
    ActiveFeatures active_features;
    ProbeTree probes;

    DistanceGrid grid; // only for a solid that is smooth, or has too many triangles to collide one by one
    float grid_error;  // the root mean square of the grid's distance at the probes
    bool dense;        // it has too many triangles to test one by one

    float inner_radius; // half the thickness of its thin parts; 0 for an open mesh
    Vec3 core;          // a point deep inside, from the index's origin
    float core_radius;  // the depth of that point
} MeshModel;

// Any thread may ask at any time. Returns NULL only if the thread's work budget ran out.
const MeshModel *mesh_model_of(carom_mesh *mesh);

// Whether a point, in the mesh's coordinates, is inside it.
bool mesh_model_contains(const MeshModel *model, Dvec3 point);

// How far a ray from inside runs before it leaves; 0 from outside.
double mesh_model_exit(const MeshModel *model, Dvec3 point, Dvec3 direction);
