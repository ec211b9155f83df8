// A world's life and its settings.
#include "world/world.h"

#include "base/error.h"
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

static WorldSettings world_settings_of(const carom_world_def *def)
{
    return (WorldSettings){.gravity = def->gravity,
                           .wind = def->wind,
                           .bounds = {def->bounds[0], def->bounds[1]},
                           .rate = def->rate,
                           .bounce_threshold = def->bounce_threshold,
                           .time_offset = def->clock.offset,
                           .last_rate = def->clock.last_rate,
                           .budget = def->budget,
                           .tick = def->tick,
                           .substeps = def->substeps,
                           .sleep = def->sleep,
                           .integrator = def->integrator,
                           .max_bodies = def->max_bodies};
}

carom_world *carom_world_create(const carom_world_def *def, carom_error *error)
{
    const KernelSet *kernels = kernels_named(def->simd);
    if (!kernels) {
        fail(error, CAROM_ERROR_INVALID, "simd", "must be portable, or avx2 or avx512 on a machine that has it");
        return NULL;
    }
    WorldSettings settings = world_settings_of(def);
    carom_world *world = NULL;
    if (!check_settings(&settings, error) || guarded(allocate_world, &world, error) != CAROM_OK)
        return NULL;
    world->settings = settings;
    world->graph = (BodyGraph){&world->bodies, &world->contacts, &world->joints, &world->broad_phase};
    world->state =
        (WorldState){&world->settings, &world->ids,        &world->bodies, &world->contacts,       &world->joints,
                     &world->grabs,    &world->soft.state, &world->events, &world->vehicles.wheels};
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
    soft_bounds_free(&world->soft_bounds);
    soft_sensing_free(&world->soft_sensing);
    vehicles_free_scratch(&world->vehicles);
    solver_free(&world->solver);
    ccd_phase_free(&world->ccd);
    conservation_free(&world->conservation);
    stale_blocks_free(&world->stale);
    array_free(&world->breakages);
    array_free(&world->piece_defs);
    force_phase_free(&world->forces);
    array_free(&world->found);
    array_free(&world->marked);
    array_free(&world->user_data.living.entries);
    array_free(&world->user_data.departed.entries);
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
                             .simd = world->solver.kernels->name,
                             .clock = {settings->time_offset, settings->last_rate}};
}

static carom_status wake_all(void *context)
{
    carom_world *world = context;
    for (uint32_t body = 0; body < world->bodies.traits.count; body++)
        if (body_has(&world->bodies, body, BODY_DYNAMIC))
            wake_body(&world->graph, body);
    return CAROM_OK;
}

// Every contact and forecast was made for the old length of a tick.
static carom_status retime_all(void *context)
{
    carom_world *world = context;
    TickSettings tick = tick_settings_of(world);
    bitset_each (body, &world->bodies.awake)
        body_redirected(&world->graph, body, &tick);
    bitset_each (index, &world->contacts.awake)
        world->contacts.pairs.items[index].motion_bound = 0;
    return CAROM_OK;
}

carom_status carom_world_configure(carom_world *world, const carom_world_def *def, carom_error *error)
{
    WorldSettings old = world->settings, settings = world_settings_of(def);
    settings.tick = old.tick;
    settings.time_offset = old.time_offset;
    settings.last_rate = old.last_rate;
    bool retimed = settings.rate != old.rate;
    if (retimed && settings.rate > 0) {
        settings.time_offset += (double)old.tick / old.rate - (double)old.tick / settings.rate;
        settings.last_rate = old.last_rate > 0 ? old.last_rate : old.rate;
    }
    if (!check_settings(&settings, error))
        return CAROM_ERROR_INVALID;
    world->settings = settings;
    // A sleeper would not notice new gravity, or that it is now out of bounds.
    bool wakes =
        dvec3_distance(settings.gravity, old.gravity) > 0 || settings.sleep < old.sleep ||
        dvec3_distance(settings.bounds[0], old.bounds[0]) + dvec3_distance(settings.bounds[1], old.bounds[1]) > 0;
    carom_status status = wakes ? guarded(wake_all, world, error) : CAROM_OK;
    return status == CAROM_OK && retimed ? guarded(retime_all, world, error) : status;
}

carom_status carom_world_set_gravity(carom_world *world, carom_vector gravity, carom_error *error)
{
    carom_world_def def = carom_world_definition(world);
    def.gravity = gravity;
    return carom_world_configure(world, &def, error);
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

carom_kind carom_world_kind(const carom_world *world, carom_id id)
{
    const IdMapEntry *entry = id_map_entry_of(&world->ids, id);
    return entry ? entry->kind : CAROM_KIND_NONE;
}

size_t carom_world_ids(const carom_world *world, carom_kind kind, carom_id *ids, size_t capacity)
{
    size_t count = 0;
    // A server asks for these at every tick, and they may be a few among a million things.
    if (kind == CAROM_KIND_SOFT) {
        for (; count < capacity && count < world->soft.state.records.count; count++)
            ids[count] = world->soft.state.records.items[count].id;
        return world->soft.state.records.count;
    }
    array_each (const IdMapEntry, entry, &world->ids.entries)
        if (entry->kind == kind && kind != CAROM_KIND_NONE && count++ < capacity)
            ids[count - 1] = entry->id;
    return count;
}
