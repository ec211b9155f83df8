#include "geometry/mesh.h"

#include "base/error.h"
#include "base/work_meter.h"
#include "geometry/mesh_build.h"

// A mesh whose diagonal is under this, in its own units, is taken to be a point.
static const double MIN_MESH_SIZE = 1e-10;

// A mesh is a solid if its holes are under this share of its area. A scan's are; the mouth of a tall cup is not.
static const double MAX_HOLE_SHARE = 0.04;

// A volume under this share of area × size is rounding error, as between the two faces of a doubled sheet.
static const double MIN_VOLUME_SHARE = 1e-9;

static bool check_list(const void *items, size_t count, size_t limit, const char *path, carom_error *error)
{
    if (count == 0)
        error_set(error, CAROM_ERROR_INVALID, path, "is empty, but a mesh needs at least one triangle");
    else if (count > limit)
        error_set(error, CAROM_ERROR_LIMIT, path, "has %zu %s, over the limit of %zu", count, path, limit);
    return count > 0 && count <= limit && check_items(items, count, path, error);
}

static bool check_surface(const carom_surface *surface, carom_error *error)
{
    if (!check_list(surface->triangles, surface->triangle_count, CAROM_MAX_MESH_TRIANGLES, "triangles", error) ||
        !check_list(surface->vertices, surface->vertex_count, CAROM_MAX_MESH_VERTICES, "vertices", error))
        return false;
    for (size_t i = 0; i < surface->vertex_count; i++) {
        if (!check_vector(surface->vertices[i], CAROM_MAX_MESH_COORDINATE, "", error)) {
            error_within(error, "vertices[%zu]", i);
            return false;
        }
    }
    for (size_t i = 0; i < 3 * surface->triangle_count; i++) {
        uint32_t vertex = surface->triangles[i / 3].corners[i % 3];
        if (vertex >= surface->vertex_count) {
            error_set(error, CAROM_ERROR_INVALID, "", "names vertex %u, but they go from 0 to %zu", vertex,
                      surface->vertex_count - 1);
            error_within(error, "triangles[%zu]", i / 3);
            return false;
        }
    }
    return true;
}

// Returns whether anything with an area is left.
static bool prepare(carom_mesh *mesh, bool wound)
{
    mesh_weld(mesh);
    if (mesh->triangle_count == 0 || mesh_size(mesh) < MIN_MESH_SIZE)
        return false;
    if (!wound)
        mesh_orient(mesh);
    double hole_area = mesh_connect(mesh);
    mesh_integrate(mesh);
    double area = mesh->surface.amount;
    mesh->solid = mesh->volume.amount > MIN_VOLUME_SHARE * area * mesh_size(mesh) && hole_area < MAX_HOLE_SHARE * area;
    mesh->closed = mesh->solid && mesh->caps.count == 0;
    return area > 0;
}

static carom_mesh *make_mesh(const carom_surface *surface, bool wound, carom_error *error)
{
    if (!check_surface(surface, error))
        return NULL;
    carom_mesh *mesh = allocate(carom_mesh, 1);
    atomic_init(&mesh->references, 1);
    mesh->vertex_count = (uint32_t)surface->vertex_count;
    mesh->triangle_count = (uint32_t)surface->triangle_count;
    mesh->vertices = duplicate(Dvec3, surface->vertices, surface->vertex_count);
    mesh->triangles = duplicate(carom_triangle, surface->triangles, surface->triangle_count);
    if (prepare(mesh, wound))
        return mesh;
    carom_mesh_release(mesh);
    error_set(error, CAROM_ERROR_INVALID, "triangles", "has no triangle with any area");
    return NULL;
}

carom_mesh *mesh_create_as_wound(const carom_surface *surface)
{
    return make_mesh(surface, true, NULL);
}

typedef struct {
    const carom_surface *surface;
    carom_error *error;
    carom_mesh *mesh;
} MeshRequest;

static carom_status create(void *context)
{
    MeshRequest *call = context;
    call->mesh = make_mesh(call->surface, false, call->error);
    return CAROM_OK;
}

carom_mesh *carom_mesh_create(const carom_surface *surface, carom_error *error)
{
    MeshRequest call = {surface, error, NULL};
    guarded(create, &call, error);
    return call.mesh;
}

carom_mesh *carom_mesh_retain(carom_mesh *mesh)
{
    if (mesh)
        atomic_fetch_add(&mesh->references, 1);
    return mesh;
}

void carom_mesh_release(carom_mesh *mesh)
{
    if (!mesh || atomic_fetch_sub(&mesh->references, 1) > 1)
        return;
    for (uint32_t slot = 0; slot < MESH_ATTACHMENTS; slot++) {
        MeshAttachment *attachment = mesh->attachments[slot];
        if (attachment)
            attachment->destroy(attachment);
    }
    memory_free(mesh->vertices);
    memory_free(mesh->triangles);
    memory_free(mesh->twins);
    array_free(&mesh->caps);
    memory_free(mesh);
}

const MeshAttachment *mesh_attached(carom_mesh *mesh, uint32_t slot, MeshAttachment *(*make)(carom_mesh *mesh))
{
    assert(slot < MESH_ATTACHMENTS);
    MeshAttachment *present = mesh->attachments[slot];
    if (present)
        return present;
    MeshAttachment *made = make(mesh);
    if (work_is_exhausted()) {
        made->destroy(made);
        return NULL;
    }
    if (atomic_compare_exchange_strong(&mesh->attachments[slot], &present, made))
        return made;
    made->destroy(made);
    return present;
}

carom_surface carom_mesh_surface(const carom_mesh *mesh)
{
    return (carom_surface){mesh->vertices, mesh->vertex_count, mesh->triangles, mesh->triangle_count};
}

carom_mesh_measures carom_mesh_measure(const carom_mesh *mesh, double thickness)
{
    const MeshIntegrals *mass = mesh->solid ? &mesh->volume : &mesh->surface;
    double factor = mesh->solid ? 1 : thickness;
    carom_mesh_measures measures = {.bounds = {mesh->low, mesh->high},
                                    .closed = mesh->closed,
                                    .solid = mesh->solid,
                                    .area = mesh->surface.amount,
                                    .volume = mass->amount * factor,
                                    .center_of_mass = mass->center};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            measures.inertia[row][column] = dvec3_at(dmat3_column(mass->inertia, column), row) * factor;
    return measures;
}
