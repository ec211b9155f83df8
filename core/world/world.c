// A world's life and its settings.
#include "world/world.h"

#include "base/error.h"
#include "dynamics/bodies/inertia.h"
#include "snapshot/state_table.h"
#include "snapshot/validation/validation.h"

carom_world_def carom_world_defaults(void)
{
    return (carom_world_def){.gravity = {0, -9.81, 0},
                             .rate = 60,
                             .substeps = 4,
                             .bounce_threshold = 1,
                             .sleep = true,
                             .bounds = {{-1e5, -1e5, -1e5}, {1e5, 1e5, 1e5}},
                             .next_id = 1};
}

static carom_status allocate_world(void *result)
{
    *(carom_world **)result = allocate(carom_world, 1);
    return CAROM_OK;
}

carom_world *carom_world_create(const carom_world_def *def, carom_error *error)
{
    const KernelSet *kernels = kernels_named(def->simd);
    if (!kernels) {
        fail(error, CAROM_ERROR_INVALID, "simd", "must be portable, or avx2 or avx512 on a machine that has it");
        return NULL;
    }
    WorldSettings settings = {.gravity = def->gravity,
                              .wind = def->wind,
                              .bounds = {def->bounds[0], def->bounds[1]},
                              .rate = def->rate,
                              .bounce_threshold = def->bounce_threshold,
                              .budget = def->budget,
                              .tick = def->tick,
                              .substeps = def->substeps,
                              .sleep = def->sleep,
                              .integrator = def->integrator,
                              .max_bodies = def->max_bodies};
    carom_world *world = NULL;
    if (!check_settings(&settings, error) || guarded(allocate_world, &world, error) != CAROM_OK)
        return NULL;
    world->settings = settings;
    world->graph = (BodyGraph){&world->bodies, &world->contacts, &world->joints, &world->broad_phase};
    world->state = (WorldState){&world->settings, &world->ids,   &world->bodies,     &world->contacts,
                                &world->joints,   &world->grabs, &world->soft.state, &world->events};
    world->ids.next_id = maxu(def->next_id, 1);
    world->solver.kernels = kernels;
    return world;
}

void carom_world_destroy(carom_world *world)
{
    if (!world)
        return;
    contacts_free(&world->contacts);
    free_state(&world->state);
    broad_phase_free(&world->broad_phase);
    narrow_phase_free(&world->narrow_phase);
    soft_free_scratch(&world->soft);
    solver_free(&world->solver);
    ccd_phase_free(&world->ccd);
    array_free(&world->breakages);
    array_free(&world->piece_defs);
    event_log_free(&world->events);
    memory_free(world);
}

carom_world_def carom_world_definition(const carom_world *world)
{
    const WorldSettings *settings = &world->settings;
    return (carom_world_def){.gravity = settings->gravity,
                             .wind = settings->wind,
                             .rate = settings->rate,
                             .substeps = settings->substeps,
                             .bounce_threshold = settings->bounce_threshold,
                             .sleep = settings->sleep,
                             .integrator = settings->integrator,
                             .budget = settings->budget,
                             .bounds = {settings->bounds[0], settings->bounds[1]},
                             .max_bodies = settings->max_bodies,
                             .tick = settings->tick,
                             .next_id = world->ids.next_id,
                             .simd = world->solver.kernels->name};
}

static carom_status wake_all(void *context)
{
    carom_world *world = context;
    for (uint32_t body = 0; body < world->bodies.traits.count; body++)
        if (body_has(&world->bodies, body, BODY_DYNAMIC))
            wake_body(&world->graph, body);
    return CAROM_OK;
}

carom_status carom_world_set_gravity(carom_world *world, carom_vector gravity, carom_error *error)
{
    if (!check_vector(gravity, MAX_SPEED, "gravity", error))
        return CAROM_ERROR_INVALID;
    if (dvec3_distance(gravity, world->settings.gravity) == 0)
        return CAROM_OK;
    world->settings.gravity = gravity;
    return guarded(wake_all, world, error);
}

carom_status carom_world_set_wind(carom_world *world, carom_vector wind, carom_error *error)
{
    if (!check_vector(wind, MAX_SPEED, "wind", error))
        return CAROM_ERROR_INVALID;
    world->settings.wind = wind;
    return CAROM_OK;
}

void carom_world_set_budget(carom_world *world, uint64_t budget)
{
    world->settings.budget = budget;
}

void carom_world_set_max_bodies(carom_world *world, uint32_t max_bodies)
{
    world->settings.max_bodies = max_bodies;
}

uint64_t carom_world_hash(const carom_world *world)
{
    return hash_state(&world->state);
}

double carom_world_energy(const carom_world *world)
{
    const BodySet *bodies = &world->bodies;
    double energy = soft_energy(&world->soft.state, world->settings.gravity);
    for (uint32_t body = 0; body < bodies->traits.count; body++) {
        if (!body_has(bodies, body, BODY_DYNAMIC))
            continue;
        const BodyMotion *motion = &bodies->motions.items[body];
        const BodyTraits *traits = body_traits_of(bodies, body);
        energy += traits->mass * (dvec3_length_squared(widen(motion->velocity)) / 2 -
                                  traits->gravity_scale * dvec3_dot(world->settings.gravity, motion->center));
        if (bitset_has(&bodies->awake, body))
            energy += vec3_length_squared(body_spin(bodies, body, motion->rotation, motion->angular_velocity)) / 2;
    }
    return energy;
}

carom_kind carom_world_kind(const carom_world *world, carom_id id)
{
    const IdMapEntry *entry = id_map_entry_of(&world->ids, id);
    return entry ? entry->kind : CAROM_KIND_NONE;
}

size_t carom_world_ids(const carom_world *world, carom_kind kind, carom_id *ids, size_t capacity)
{
    size_t count = 0;
    array_each (const IdMapEntry, entry, &world->ids.entries)
        if (entry->kind == kind && kind != CAROM_KIND_NONE && count++ < capacity)
            ids[count - 1] = entry->id;
    return count;
}
