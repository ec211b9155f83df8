#include "shapes/cooking/model.h"

#include "base/sort.h"
#include "carom/shape.h"
#include "shapes/cooking/tuning.h"

static carom_mesh *with_caps(const carom_mesh *mesh)
{
    uint32_t cap_count = mesh->caps.count;
    Dvec3 *vertices = allocate(Dvec3, mesh->vertex_count + 3 * (size_t)cap_count);
    carom_triangle *triangles = allocate(carom_triangle, mesh->triangle_count + (size_t)cap_count);
    memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    memcpy(vertices + mesh->vertex_count, mesh->caps.items, cap_count * sizeof(Triangle));
    memcpy(triangles, mesh->triangles, mesh->triangle_count * sizeof *triangles);
    for (uint32_t i = 0, first = mesh->vertex_count; i < cap_count; i++, first += 3)
        triangles[mesh->triangle_count + i] = (carom_triangle){{first, first + 1, first + 2}};
    carom_surface surface = {vertices, mesh->vertex_count + 3 * (size_t)cap_count, triangles,
                             mesh->triangle_count + (size_t)cap_count};
    carom_mesh *capped = mesh_create_as_wound(&surface); // NULL if the caps take it past the limit
    memory_free(vertices);
    memory_free(triangles);
    return capped;
}

static float cell_size(const carom_mesh *mesh, double surface_cells)
{
    Dvec3 extent = dvec3_sub(mesh->high, mesh->low);
    double least =
        maxd(cube_root(extent.x * extent.y * extent.z / MAX_GRID_CELLS), dvec3_largest(extent) / MAX_GRID_CELLS_ACROSS);
    return (float)maxd(sqrt(mesh->surface.amount / surface_cells), least);
}

static void add_grid(MeshModel *model, float cell)
{
    model->grid = distance_grid_build(&model->index, cell);
    double sum = 0;
    array_each (Probe, point, &model->probes.probes) {
        float miss = grid_distance(&model->grid, point->position);
        sum += miss * miss;
    }
    model->grid_error = (float)sqrt(sum / model->probes.probes.count);
    model->dense = model->mesh->triangle_count > DENSE_TRIANGLES;
    if (!model->dense && model->grid_error > MAX_GRID_ERROR_IN_CELLS * cell)
        distance_grid_free(&model->grid);
}

// Casts rays inwards from probes to measure the solid's thickness. The inner radius is half the lower quartile, and the
// core is the deepest of the rays' midpoints. Thicknesses are sorted in fixed point.
static void measure_thickness(MeshModel *model)
{
    assert(model->solid && model->probes.probes.count > 0);
    uint64_t thicknesses[THICKNESS_RAYS];
    double size = mesh_size(model->mesh);
    for (uint32_t i = 0; i < THICKNESS_RAYS; i++) {
        const Probe *from = &model->probes.probes.items[(uint64_t)i * model->probes.probes.count / THICKNESS_RAYS];
        Dvec3 inwards = widen(vec3_negate(from->normal));
        Dvec3 start = dvec3_add_scaled(dvec3_add(model->index.origin, widen(from->position)), inwards,
                                       THICKNESS_RAY_OFFSET * size);
        double thickness = mesh_model_exit(model, start, inwards);
        thicknesses[i] = (uint64_t)(thickness / size * 0x1p40);
        Dvec3 middle = dvec3_add_scaled(start, inwards, thickness / 2);
        if (thickness / 2 <= model->core_radius)
            continue;
        float clearance = (float)mesh_index_closest(&model->index, middle, thickness).distance;
        if (clearance > model->core_radius) {
            model->core_radius = clearance;
            model->core = narrow(dvec3_sub(middle, model->index.origin));
        }
    }
    sort_keys(thicknesses, THICKNESS_RAYS);
    uint64_t thin = thicknesses[THICKNESS_RAYS / 4];
    model->inner_radius = minf((float)((double)thin * 0x1p-41 * size), model->core_radius);
}

static void destroy_model(MeshAttachment *attachment)
{
    MeshModel *model = (MeshModel *)attachment;
    distance_grid_free(&model->grid);
    probe_tree_free(&model->probes);
    active_features_free(&model->active_features);
    mesh_index_free(&model->index);
    carom_mesh_release(model->capped);
    memory_free(model);
}

static MeshAttachment *build_model(carom_mesh *mesh)
{
    MeshModel *model = allocate(MeshModel, 1);
    model->attachment.destroy = destroy_model;
    model->solid = mesh->solid;
    model->capped = mesh->solid && mesh->caps.count ? with_caps(mesh) : NULL;
    model->mesh = model->capped ? model->capped : mesh;
    model->index = mesh_index_build(model->mesh);
    model->active_features = active_features_build(&model->index, model->solid);
    bool gridded = model->solid && mesh->triangle_count >= MIN_GRID_TRIANGLES;
    float cell = cell_size(mesh, gridded ? GRID_SURFACE_CELLS : PLAIN_SURFACE_CELLS);
    model->probes = probe_tree_build(&model->active_features, cell);
    if (gridded)
        add_grid(model, cell);
    if (model->solid)
        measure_thickness(model);
    return &model->attachment;
}

const MeshModel *mesh_model_of(carom_mesh *mesh)
{
    return (const MeshModel *)mesh_attached(mesh, CAROM_COLLIDER_EXACT, build_model);
}

double mesh_model_exit(const MeshModel *model, Dvec3 point, Dvec3 direction)
{
    if (!model->solid)
        return 0;
    MeshRayHit hit = mesh_index_ray(&model->index, point, direction, mesh_size(model->mesh));
    bool leaves =
        hit.triangle != NONE && dvec3_dot(widen(model->active_features.facets[hit.triangle].normal), direction) > 0;
    return leaves ? hit.distance : 0;
}

// A point is inside if the first triangle that a ray meets faces away. The ray goes up, which is the short way out of
// terrain, but is tilted so as to lie in no likely face.
bool mesh_model_contains(const MeshModel *model, Dvec3 point)
{
    Dvec3 clearance = dvec3_min(dvec3_sub(point, model->mesh->low), dvec3_sub(model->mesh->high, point));
    return dvec3_smallest(clearance) > 0 && mesh_model_exit(model, point, (Dvec3){0.0123, 1, 0.0217}) > 0;
}
