#include "protocol/state/capacity.h"

#include <inttypes.h>

#include "protocol/scene/shape_form.h"

static uint64_t cap_of(const simulation *world)
{
    return world->origin.item.max_spawned ? world->origin.item.max_spawned : world->limits.spawned;
}

static size_t count_spawned(const simulation *world, carom_kind kind)
{
    size_t count = 0;
    list_each (const entity, thing, &world->entities.all)
        count += thing->label.spawned && thing->kind == kind;
    return count;
}

bool check_room_for(const simulation *world, const fragment *content, bool is_spawn, problem *why)
{
    const size_t *counts = world->entities.counts;
    uint64_t limit = world->limits.bodies, cap = is_spawn ? cap_of(world) : 0;
    double staying = (double)(counts[CAROM_KIND_BODY] - (cap ? count_spawned(world, CAROM_KIND_BODY) : 0)), coming = 0;
    for (size_t i = 0; i < content->body_count; i++) {
        coming += body_copies(&content->bodies[i]);
        if (staying + coming <= (double)limit && (!cap || coming <= (double)cap))
            continue;
        const char *key = content->bodies[i].repeat.count[0] ? "repeat" : "";
        if (staying + coming > (double)limit)
            refuse(why, PROBLEM_LIMIT, key, "makes %.0f bodies, over the limit of %" PRIu64 " a world",
                   staying + coming, limit);
        else
            refuse(why, PROBLEM_LIMIT, key, "makes %.0f bodies, over the limit of %" PRIu64 " spawned ones", coming,
                   cap);
        return refuse_within(why, "bodies[%zu]", i);
    }
    return !content->joint_count || counts[CAROM_KIND_JOINT] + content->joint_count <= JOINTS_PER_BODY * limit ||
           refuse(why, PROBLEM_LIMIT, "joints", "makes %zu joints, over the limit of %" PRIu64 " a world",
                  counts[CAROM_KIND_JOINT] + content->joint_count, JOINTS_PER_BODY * limit);
}

void enforce_cap(simulation *world, carom_id first_new, outcome *result)
{
    uint64_t cap = cap_of(world);
    if (!cap)
        return;
    size_t spawned = count_spawned(world, CAROM_KIND_BODY) + count_spawned(world, CAROM_KIND_SOFT);
    size_t bodies = world->entities.counts[CAROM_KIND_BODY], before = spawned;
    list_each (const entity, thing, &world->entities.all) {
        bool is_body = thing->kind == CAROM_KIND_BODY;
        if (thing->label.spawned && thing->label.id < first_new &&
            (spawned > cap || (is_body && bodies > world->limits.bodies))) {
            carom_world_remove(world->physics, thing->label.id);
            spawned--;
            bodies -= is_body;
        }
    }
    if (spawned < before)
        forget_removed(world, result);
}

static size_t count_soft_points(const simulation *world)
{
    size_t count = 0;
    carom_soft_state state;
    list_each (const entity, thing, &world->entities.all)
        if (thing->kind == CAROM_KIND_SOFT && carom_soft_get(world->physics, thing->label.id, &state) == CAROM_OK)
            count += state.surface.vertex_count;
    return count;
}

// The different shapes and meshes in use, by address, and the triangles of those shapes that have no mesh.
typedef struct {
    arena keys;
    table seen;
    size_t triangles;
} census;

static bool has_seen(const census *count, const void *address)
{
    size_t unused = 0;
    return table_find(&count->seen, &address, sizeof address, &unused);
}

static void count_shape(const carom_shape *shape, void *context)
{
    census *count = context;
    const carom_shape_def *def = carom_shape_definition(shape);
    const void *address = def->type == CAROM_SHAPE_MESH ? (const void *)def->mesh : shape;
    if (has_seen(count, address))
        return;
    table_insert(&count->seen, arena_copy(&count->keys, &address, sizeof address), sizeof address, 0);
    count->triangles += def->type == CAROM_SHAPE_MESH ? 0 : carom_shape_surface(shape).triangle_count;
}

static census take_census(const simulation *world)
{
    census count = {0};
    list_each (const entity, thing, &world->entities.all)
        if (thing->drawn)
            shape_visit_surfaces(thing->drawn, count_shape, &count);
    list_each (const named_mesh, entry, &world->shared.meshes)
        count.triangles += mesh_triangles(entry->mesh);
    return count;
}

static void census_free(census *count)
{
    table_free(&count->seen);
    arena_free(&count->keys);
}

static bool check_soft_points(const simulation *world, problem *why)
{
    size_t points = count_soft_points(world);
    return points <= world->limits.soft_points ||
           refuse(why, PROBLEM_LIMIT, "soft", "makes %zu soft points, over the limit of %" PRIu64 " a world", points,
                  world->limits.soft_points);
}

static bool check_triangles(const simulation *world, const char *key, size_t triangles, size_t meshes, problem *why)
{
    if (meshes > MESH_LIMIT)
        return refuse(why, PROBLEM_LIMIT, key, "makes %zu meshes, over the limit of %d a world", meshes, MESH_LIMIT);
    return triangles <= world->limits.triangles ||
           refuse(why, PROBLEM_LIMIT, key, "makes %zu triangles, over the limit of %" PRIu64 " a world", triangles,
                  world->limits.triangles);
}

bool check_within_limits(const simulation *world, problem *why)
{
    census count = take_census(world);
    bool fits = check_triangles(world, "meshes", count.triangles, world->shared.meshes.count, why);
    census_free(&count);
    return fits && check_soft_points(world, why);
}

static bool is_wanted(const simulation *world, const census *count, mesh_set fresh, const named_mesh *entry)
{
    mesh_list fresh_list = {fresh.items, fresh.count, fresh.count};
    return has_seen(count, entry->mesh) || mesh_list_find(&fresh_list, entry->name, NULL) ||
           mesh_list_find(&world->origin.meshes, entry->name, entry->content.text);
}

// Drops uploaded meshes that nothing uses, oldest first, until the triangles fit. Returns whether they do.
static bool fit_triangles(simulation *world, mesh_set fresh, problem *why)
{
    census count = take_census(world);
    const char *key = fresh.count ? "meshes" : "bodies";
    size_t meshes = world->shared.meshes.count;
    mesh_list kept = {0};
    list_each (const named_mesh, entry, &world->shared.meshes) {
        if (check_triangles(world, key, count.triangles, meshes, why) || is_wanted(world, &count, fresh, entry)) {
            mesh_list_add(&kept, *entry);
        } else {
            count.triangles -= mesh_triangles(entry->mesh);
            meshes--;
        }
    }
    library_set_meshes(&world->shared, kept);
    bool fits = check_triangles(world, key, count.triangles, meshes, why);
    census_free(&count);
    return fits;
}

// Removes the oldest spawned soft body, or else thing with triangles, if the world has a cap.
static bool evict(simulation *world, bool soft, carom_id first_new, outcome *result)
{
    list_each (const entity, thing, &world->entities.all)
        if (cap_of(world) && thing->label.spawned && thing->label.id < first_new &&
            (soft ? thing->kind == CAROM_KIND_SOFT : thing->drawn != NULL)) {
            carom_world_remove(world->physics, thing->label.id);
            forget_removed(world, result);
            return true;
        }
    return false;
}

bool make_room(simulation *world, const fragment *spawned, carom_id first_new, outcome *result, problem *why)
{
    while (spawned->soft_count && !check_soft_points(world, why))
        if (!evict(world, true, first_new, result))
            return false;
    while (!fit_triangles(world, spawned->meshes, why))
        if (!evict(world, false, first_new, result))
            return false;
    return true;
}
