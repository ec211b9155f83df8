#include "simulation/state/capacity.h"

#include <assert.h>
#include <inttypes.h>

// Players together get as many soft points as step in about real time. An operator who raises the world's limit far
// above its default raises theirs too.
enum { PLAYERS_SOFT_POINTS = 16384, PLAYERS_SOFT_DIVISOR = 16 };

static uint64_t players_soft_limit(const WorldLimits *limits)
{
    if (limits->oldest_first) // release 0.1 had no such limit
        return UINT64_MAX;
    uint64_t share = limits->soft_points / PLAYERS_SOFT_DIVISOR;
    return share > PLAYERS_SOFT_POINTS ? share : PLAYERS_SOFT_POINTS;
}

uint64_t spawn_cap(const Simulation *simulation)
{
    return simulation->settings.max_spawned ? simulation->settings.max_spawned : simulation->limits.spawned;
}

uint64_t resource_limit(const Simulation *simulation, Resource resource)
{
    const WorldLimits *limits = &simulation->limits;
    switch (resource) {
    case RESOURCE_SPAWNED:
        return spawn_cap(simulation) ? spawn_cap(simulation) : UINT64_MAX;
    case RESOURCE_BODIES:
        return limits->bodies;
    case RESOURCE_JOINTS:
        return JOINTS_PER_BODY * limits->bodies;
    case RESOURCE_SOFT_POINTS:
        return limits->soft_points;
    case RESOURCE_PLAYERS_SOFT_POINTS:
        return players_soft_limit(limits);
    case RESOURCE_MESHES:
        return MESH_LIMIT;
    case RESOURCE_TRIANGLES:
        return limits->triangles;
    case RESOURCE_REPEATS:
        return byte_limit(limits, SHARE_REPEATS);
    default:
        assert(resource == RESOURCE_BYTES);
        return byte_limit(limits, SHARE_WHOLE);
    }
}

uint64_t resource_usage(const Simulation *simulation, Resource resource)
{
    const Library *library = &simulation->library;
    uint64_t of_entities = simulation->entities.tally.totals[resource];
    switch (resource) {
    case RESOURCE_MESHES:
        return library->meshes.count;
    case RESOURCE_TRIANGLES:
        return of_entities + library->mesh_triangles;
    case RESOURCE_BYTES:
        return of_entities + library->mesh_bytes + simulation->origin.bytes + rules_bytes(&simulation->rules);
    default:
        return of_entities;
    }
}

bool fail_over_limit(const Simulation *simulation, Resource resource, uint64_t usage, const char *key,
                     carom_error *error)
{
    static const struct {
        const char *unit, *scope;
    } words[RESOURCE_COUNT] = {
        [RESOURCE_SPAWNED] = {"spawned bodies", "that the world's players share"},
        [RESOURCE_BODIES] = {"bodies", "a world"},
        [RESOURCE_JOINTS] = {"joints", "a world"},
        [RESOURCE_SOFT_POINTS] = {"soft points", "a world; a costly soft body counts as more points than it has"},
        [RESOURCE_PLAYERS_SOFT_POINTS] = {"soft points", "that a world's players share; an admin may spawn more"},
        [RESOURCE_MESHES] = {"meshes", "a world"},
        [RESOURCE_TRIANGLES] = {"triangles", "a world"},
        [RESOURCE_REPEATS] = {"bytes of repeated shapes, paths and data",
                              "that --max-world-size allows; a shape in `meshes` is sent only once"},
        [RESOURCE_BYTES] = {"bytes", "that --max-world-size sets"},
    };
    return fail(error, CAROM_ERROR_LIMIT, key, "makes %" PRIu64 " %s, over the limit of %" PRIu64 " %s", usage,
                words[resource].unit, resource_limit(simulation, resource), words[resource].scope);
}

const char *resource_key(Resource resource, const Fragment *fragment)
{
    if (resource == RESOURCE_JOINTS)
        return "joints";
    if (resource == RESOURCE_SOFT_POINTS || resource == RESOURCE_PLAYERS_SOFT_POINTS)
        return "soft";
    bool of_meshes = resource == RESOURCE_MESHES || resource == RESOURCE_TRIANGLES || resource == RESOURCE_BYTES;
    if (of_meshes && fragment->meshes.count)
        return "meshes";
    return fragment->body_count ? "bodies" : fragment->soft_count ? "soft" : "joints";
}

bool check_counts(const Simulation *simulation, const Fragment *fragment, bool is_spawn, carom_error *error)
{
    // A world with a cap may evict, so there only what comes is counted.
    uint64_t cap = is_spawn ? spawn_cap(simulation) : 0, limit = simulation->limits.bodies;
    double bodies = cap ? 0 : (double)resource_usage(simulation, RESOURCE_BODIES);
    for (size_t i = 0; i < fragment->body_count; i++) {
        bodies += body_copies(&fragment->bodies[i]);
        if (bodies <= (double)limit && (!cap || bodies <= (double)cap))
            continue;
        fail_over_limit(simulation, bodies > (double)limit ? RESOURCE_BODIES : RESOURCE_SPAWNED, (uint64_t)bodies,
                        fragment->bodies[i].repeat.count[0] ? "repeat" : "", error);
        return error_within(error, "bodies[%zu]", i);
    }
    uint64_t joints = (cap ? 0 : resource_usage(simulation, RESOURCE_JOINTS)) + fragment->joint_count;
    return !fragment->joint_count || joints <= resource_limit(simulation, RESOURCE_JOINTS) ||
           fail_over_limit(simulation, RESOURCE_JOINTS, joints, "joints", error);
}

// A saved scene may hold more than its cap, as the pieces of a step are never evicted in that step.
bool check_within_limits(const Simulation *simulation, bool is_own_file, carom_error *error)
{
    for (Resource resource = RESOURCE_BODIES; resource < RESOURCE_COUNT; resource++) {
        uint64_t usage = resource_usage(simulation, resource);
        if (usage > resource_limit(simulation, resource) && !(is_own_file && resource == RESOURCE_SOFT_POINTS))
            return fail_over_limit(simulation, resource, usage,
                                   resource_key(resource, &simulation->origin.item.content), error);
    }
    return true;
}

void report_size(Simulation *simulation)
{
    uint64_t size = simulation->physics ? resource_usage(simulation, RESOURCE_BYTES) : 0;
    if (!simulation->total_size || size == simulation->reported_size)
        return;
    atomic_fetch_add(&simulation->total_size->used, size - simulation->reported_size); // a decrease wraps around
    simulation->reported_size = size;
}

bool reserve_size(Simulation *simulation, uint64_t bytes, const char *key, carom_error *error)
{
    TotalSize *total = simulation->total_size;
    if (!total || !bytes)
        return true;
    uint64_t used = atomic_fetch_add(&total->used, bytes) + bytes;
    if (used <= total->limit) {
        simulation->reported_size += bytes;
        return true;
    }
    atomic_fetch_sub(&total->used, bytes);
    return fail(error, CAROM_ERROR_LIMIT, key,
                "makes %" PRIu64 " bytes in all worlds, over the limit of %" PRIu64 " that --max-total-size sets", used,
                total->limit);
}
