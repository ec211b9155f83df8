// Exact integrals of 1, x and x·xᵀ over a mesh's triangles, and over the tetrahedra that join them to one point.
#include "geometry/mass.h"
#include "geometry/mesh_build.h"

static MeshIntegrals about_center(const MassMoments *total, Dvec3 origin)
{
    MassProperties mass = mass_of_moments(total, origin);
    return (MeshIntegrals){mass.volume, mass.center, mass.inertia};
}

void mesh_integrate(carom_mesh *mesh)
{
    Dvec3 origin = mesh_middle(mesh); // a far mesh would lose its digits about the true origin
    MassMoments surface = {0}, volume = {0};
    for (uint32_t i = 0; i < mesh->triangle_count + mesh->caps.count; i++) {
        bool is_cap = i >= mesh->triangle_count;
        Triangle face = is_cap ? mesh->caps.items[i - mesh->triangle_count] : mesh_triangle(mesh, i);
        for (int k = 0; k < 3; k++)
            face.corners[k] = dvec3_sub(face.corners[k], origin);
        Dvec3 cross = triangle_cross(&face);
        moments_add_simplex(&volume, face.corners, dvec3_dot(cross, face.corners[0]) / 6, 4);
        if (!is_cap)
            moments_add_simplex(&surface, face.corners, dvec3_length(cross) / 2, 3);
    }
    mesh->surface = about_center(&surface, origin);
    mesh->volume = about_center(&volume, origin);
}
