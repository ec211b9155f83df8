// Exact integrals of 1, x and x·xᵀ over a mesh's triangles, and over the tetrahedra that join them to one point.
#include "geometry/mesh_stages.h"

typedef struct {
    double amount;
    dvec3 first;
    dmat3 second;
} moments;

// A simplex of n corners has a mean x·xᵀ of (Σv·vᵀ + Σv·Σvᵀ) / (n·(n + 1)). A tetrahedron's fourth is the origin.
static void add_simplex(moments *total, const triangle *face, double amount, int corner_count)
{
    dvec3 sum = dvec3_add(dvec3_add(face->corners[0], face->corners[1]), face->corners[2]);
    dmat3 products = dmat3_outer(sum, sum);
    for (int k = 0; k < 3; k++)
        products = dmat3_add(products, dmat3_outer(face->corners[k], face->corners[k]));
    total->amount += amount;
    total->first = dvec3_add_scaled(total->first, sum, amount / corner_count);
    total->second = dmat3_add(total->second, dmat3_scale(products, amount / (corner_count * (corner_count + 1))));
}

static mesh_integrals about_center(const moments *total, dvec3 origin)
{
    dvec3 center = dvec3_scale(total->first, total->amount > 0 ? 1 / total->amount : 0);
    dmat3 spread = dmat3_add(total->second, dmat3_scale(dmat3_outer(center, center), -total->amount));
    dmat3 inertia =
        dmat3_add(dmat3_diagonal(dvec3_splat(spread.x.x + spread.y.y + spread.z.z)), dmat3_scale(spread, -1));
    return (mesh_integrals){total->amount, dvec3_add(origin, center), inertia};
}

void mesh_integrate(carom_mesh *mesh)
{
    dvec3 origin = mesh_middle(mesh); // a far mesh would lose its digits about the true origin
    moments surface = {0}, volume = {0};
    for (uint32_t i = 0; i < mesh->triangle_count + mesh->caps.count; i++) {
        bool is_cap = i >= mesh->triangle_count;
        triangle face = is_cap ? mesh->caps.items[i - mesh->triangle_count] : mesh_triangle(mesh, i);
        for (int k = 0; k < 3; k++)
            face.corners[k] = dvec3_sub(face.corners[k], origin);
        dvec3 cross = triangle_cross(&face);
        add_simplex(&volume, &face, dvec3_dot(cross, face.corners[0]) / 6, 4);
        if (!is_cap)
            add_simplex(&surface, &face, dvec3_length(cross) / 2, 3);
    }
    mesh->surface = about_center(&surface, origin);
    mesh->volume = about_center(&volume, origin);
}
