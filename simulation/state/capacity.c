#include "simulation/state/capacity.h"

#include <inttypes.h>

#include "simulation/scene/shape_schema.h"

static uint64_t cap_of(const Simulation *simulation)
{
    return simulation->origin.item.max_spawned ? simulation->origin.item.max_spawned : simulation->limits.spawned;
}

static size_t count_spawned(const Simulation *simulation, carom_kind kind)
{
    size_t count = 0;
    array_each (const Entity, thing, &simulation->entities.all)
        count += thing->label.spawned && thing->kind == kind;
    return count;
}

bool check_capacity_for(const Simulation *simulation, const Fragment *fragment, bool is_spawn, carom_error *error)
{
    const size_t *counts = simulation->entities.counts;
    uint64_t limit = simulation->limits.bodies, cap = is_spawn ? cap_of(simulation) : 0;
    double staying = (double)(counts[CAROM_KIND_BODY] - (cap ? count_spawned(simulation, CAROM_KIND_BODY) : 0)),
           coming = 0;
    for (size_t i = 0; i < fragment->body_count; i++) {
        coming += body_copies(&fragment->bodies[i]);
        if (staying + coming <= (double)limit && (!cap || coming <= (double)cap))
            continue;
        const char *key = fragment->bodies[i].repeat.count[0] ? "repeat" : "";
        if (staying + coming > (double)limit)
            fail(error, CAROM_ERROR_LIMIT, key, "makes %.0f bodies, over the limit of %" PRIu64 " a world",
                 staying + coming, limit);
        else
            fail(error, CAROM_ERROR_LIMIT, key, "makes %.0f bodies, over the limit of %" PRIu64 " spawned ones", coming,
                 cap);
        return error_within(error, "bodies[%zu]", i);
    }
    return !fragment->joint_count || counts[CAROM_KIND_JOINT] + fragment->joint_count <= JOINTS_PER_BODY * limit ||
           fail(error, CAROM_ERROR_LIMIT, "joints", "makes %zu joints, over the limit of %" PRIu64 " a world",
                counts[CAROM_KIND_JOINT] + fragment->joint_count, JOINTS_PER_BODY * limit);
}

void enforce_cap(Simulation *simulation, carom_id first_new, Outcome *outcome)
{
    uint64_t cap = cap_of(simulation);
    if (!cap)
        return;
    size_t spawned = count_spawned(simulation, CAROM_KIND_BODY) + count_spawned(simulation, CAROM_KIND_SOFT);
    size_t bodies = simulation->entities.counts[CAROM_KIND_BODY], before = spawned;
    array_each (const Entity, thing, &simulation->entities.all) {
        bool is_body = thing->kind == CAROM_KIND_BODY;
        if (thing->label.spawned && thing->label.id < first_new &&
            (spawned > cap || (is_body && bodies > simulation->limits.bodies))) {
            carom_world_remove(simulation->physics, thing->label.id);
            spawned--;
            bodies -= is_body;
        }
    }
    if (spawned < before)
        forget_removed(simulation, outcome);
}

static size_t count_soft_points(const Simulation *simulation)
{
    size_t count = 0;
    carom_soft_state state;
    array_each (const Entity, thing, &simulation->entities.all)
        if (thing->kind == CAROM_KIND_SOFT && carom_soft_get(simulation->physics, thing->label.id, &state) == CAROM_OK)
            count += state.surface.vertex_count;
    return count;
}

// The different shapes and meshes in use, by address, and the triangles of those shapes that have no mesh.
typedef struct {
    Arena keys;
    Table seen;
    size_t triangles;
} Census;

static bool has_seen(const Census *census, const void *address)
{
    size_t unused = 0;
    return table_find(&census->seen, &address, sizeof address, &unused);
}

static void count_shape(const carom_shape *shape, void *context)
{
    Census *census = context;
    const carom_shape_def *def = carom_shape_definition(shape);
    const void *address = def->type == CAROM_SHAPE_MESH ? (const void *)def->mesh : shape;
    if (has_seen(census, address))
        return;
    table_insert(&census->seen, arena_copy(&census->keys, &address, sizeof address), sizeof address, 0);
    census->triangles += def->type == CAROM_SHAPE_MESH ? 0 : carom_shape_surface(shape).triangle_count;
}

static Census take_census(const Simulation *simulation)
{
    Census census = {0};
    array_each (const Entity, thing, &simulation->entities.all)
        if (thing->drawn)
            shape_visit_surfaces(thing->drawn, count_shape, &census);
    array_each (const NamedMesh, entry, &simulation->library.meshes)
        census.triangles += mesh_triangles(entry->mesh);
    return census;
}

static void census_free(Census *census)
{
    table_free(&census->seen);
    arena_free(&census->keys);
}

static bool check_soft_points(const Simulation *simulation, carom_error *error)
{
    size_t points = count_soft_points(simulation);
    return points <= simulation->limits.soft_points ||
           fail(error, CAROM_ERROR_LIMIT, "soft", "makes %zu soft points, over the limit of %" PRIu64 " a world",
                points, simulation->limits.soft_points);
}

static bool check_triangles(const Simulation *simulation, const char *key, size_t triangles, size_t meshes,
                            carom_error *error)
{
    if (meshes > MESH_LIMIT)
        return fail(error, CAROM_ERROR_LIMIT, key, "makes %zu meshes, over the limit of %d a world", meshes,
                    MESH_LIMIT);
    return triangles <= simulation->limits.triangles ||
           fail(error, CAROM_ERROR_LIMIT, key, "makes %zu triangles, over the limit of %" PRIu64 " a world", triangles,
                simulation->limits.triangles);
}

bool check_within_limits(const Simulation *simulation, carom_error *error)
{
    Census census = take_census(simulation);
    bool fits = check_triangles(simulation, "meshes", census.triangles, simulation->library.meshes.count, error);
    census_free(&census);
    return fits && check_soft_points(simulation, error);
}

static bool is_wanted(const Simulation *simulation, const Census *census, MeshSet fresh, const NamedMesh *entry)
{
    MeshList fresh_list = {fresh.items, fresh.count, fresh.count};
    return has_seen(census, entry->mesh) || mesh_list_find(&fresh_list, entry->name, NULL) ||
           mesh_list_find(&simulation->origin.meshes, entry->name, entry->content.text);
}

// Drops uploaded meshes that nothing uses, oldest first, until the triangles fit. Returns whether they do.
static bool fit_triangles(Simulation *simulation, MeshSet fresh, carom_error *error)
{
    Census census = take_census(simulation);
    const char *key = fresh.count ? "meshes" : "bodies";
    size_t meshes = simulation->library.meshes.count;
    MeshList kept = {0};
    array_each (const NamedMesh, entry, &simulation->library.meshes) {
        if (check_triangles(simulation, key, census.triangles, meshes, error) ||
            is_wanted(simulation, &census, fresh, entry)) {
            mesh_list_add(&kept, *entry);
        } else {
            census.triangles -= mesh_triangles(entry->mesh);
            meshes--;
        }
    }
    library_set_meshes(&simulation->library, kept);
    bool fits = check_triangles(simulation, key, census.triangles, meshes, error);
    census_free(&census);
    return fits;
}

// Removes the oldest spawned soft body, or else thing with triangles, if the world has a cap.
static bool evict(Simulation *simulation, bool soft, carom_id first_new, Outcome *outcome)
{
    array_each (const Entity, thing, &simulation->entities.all)
        if (cap_of(simulation) && thing->label.spawned && thing->label.id < first_new &&
            (soft ? thing->kind == CAROM_KIND_SOFT : thing->drawn != NULL)) {
            carom_world_remove(simulation->physics, thing->label.id);
            forget_removed(simulation, outcome);
            return true;
        }
    return false;
}

bool free_capacity(Simulation *simulation, const Fragment *spawned, carom_id first_new, Outcome *outcome,
                   carom_error *error)
{
    while (spawned->soft_count && !check_soft_points(simulation, error))
        if (!evict(simulation, true, first_new, outcome))
            return false;
    while (!fit_triangles(simulation, spawned->meshes, error))
        if (!evict(simulation, false, first_new, outcome))
            return false;
    return true;
}
