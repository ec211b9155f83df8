#include "shapes/cooking/approximations.h"

#include "bvh/sphere_tree.h"
#include "geometry/voxel_surface.h"
#include "shapes/cooking/tuning.h"

typedef struct {
    MeshAttachment attachment;
    HullSet hulls;
    BallSet balls;
} Approximation;

static void destroy(MeshAttachment *attachment)
{
    Approximation *made = (Approximation *)attachment;
    hull_set_free(&made->hulls);
    array_free(&made->balls);
    memory_free(made);
}

static MeshAttachment *keep(Approximation made)
{
    made.attachment.destroy = destroy;
    return &duplicate(Approximation, &made, 1)->attachment;
}

static MeshAttachment *make_parts(carom_mesh *mesh)
{
    const MeshModel *model = mesh_model_of(mesh);
    return keep((Approximation){.hulls = model ? decompose(model) : (HullSet){0}});
}

static MeshAttachment *make_hull(carom_mesh *mesh)
{
    return keep((Approximation){.hulls = enclose(mesh)});
}

static MeshAttachment *make_spheres(carom_mesh *mesh)
{
    SphereTree tree = sphere_tree_from_medial_axis(mesh, SPHERE_DEPTH);
    BallSet leaves = {0};
    for (uint32_t i = 0; i < tree.spheres.count; i++)
        if (!tree.shape.clusters.items[i].child_count)
            array_push(&leaves, tree.spheres.items[i]);
    sphere_tree_free(&tree);
    return keep((Approximation){.balls = leaves});
}

// A cube is filled if its centre is inside, or within `reach` of the surface.
static carom_mesh *fill_with_cubes(const MeshModel *model, double reach_in_cubes)
{
    Dvec3 size = dvec3_sub(model->mesh->high, model->mesh->low);
    double edge = dvec3_largest(size) / VOXELS_ACROSS;
    int32_t counts[3];
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = (int32_t)maxd(floor(dvec3_at(size, axis) / edge + 0.5), 1);
    Dvec3 origin = dvec3_add_scaled(model->index.origin, (Dvec3){counts[0], counts[1], counts[2]}, -edge / 2);
    ARRAY(carom_cell) filled = {0};
    for (int32_t i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        carom_cell cell = {i % counts[0], i / counts[0] % counts[1], i / counts[0] / counts[1]};
        Dvec3 center = dvec3_add_scaled(origin, (Dvec3){cell.i + 0.5, cell.j + 0.5, cell.k + 0.5}, edge);
        if (mesh_model_contains(model, center) ||
            (reach_in_cubes > 0 && mesh_index_closest(&model->index, center, reach_in_cubes * edge).triangle != NONE))
            array_push(&filled, cell);
    }
    carom_mesh *cubes = filled.count ? voxel_surface(filled.items, filled.count, origin, edge) : NULL;
    array_free(&filled);
    return cubes;
}

// A shell, or a solid whose walls are thinner than a cube, takes every cube that it passes through.
carom_mesh *mesh_voxels(carom_mesh *mesh)
{
    const MeshModel *model = mesh_model_of(mesh);
    if (!model)
        return NULL;
    bool thin = 2 * model->inner_radius < dvec3_largest(dvec3_sub(mesh->high, mesh->low)) / VOXELS_ACROSS;
    carom_mesh *cubes = fill_with_cubes(model, thin ? THIN_WALL_REACH : 0);
    return cubes ? cubes : fill_with_cubes(model, 2);
}

const HullSet *mesh_parts(carom_mesh *mesh)
{
    const Approximation *made = (const Approximation *)mesh_attached(mesh, CAROM_COLLIDER_PARTS, make_parts);
    return made ? &made->hulls : NULL;
}

const HullSet *mesh_convex_hull(carom_mesh *mesh)
{
    const Approximation *made = (const Approximation *)mesh_attached(mesh, CAROM_COLLIDER_HULL, make_hull);
    return made ? &made->hulls : NULL;
}

const BallSet *mesh_spheres(carom_mesh *mesh)
{
    const Approximation *made = (const Approximation *)mesh_attached(mesh, CAROM_COLLIDER_SPHERES, make_spheres);
    return made ? &made->balls : NULL;
}
