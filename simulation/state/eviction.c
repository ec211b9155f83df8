#include "simulation/state/eviction.h"

#include <assert.h>

#include "base/heap.h"
#include "simulation/scene/footprint.h"
#include "simulation/state/capacity.h"
#include "simulation/state/removal.h"

// A planner enters what arrives in the world's tallies and takes its victims off them, so that the tallies show the
// world as it would be. It puts everything back when it is done.
typedef struct {
    Simulation *simulation;
    const Arrival *arrival; // NULL after a step
    carom_id first_new;     // things from here on stay
    Eviction *eviction;

    Account *sender;  // the account that what arrives goes to
    Account newcomer; // stands in for it if the sender has none yet
    ARRAY(SharedAsset *) arriving_meshes;
    int64_t mesh_change[RESOURCE_COUNT]; // of the meshes that arrive, less those that go
    uint32_t uses_at_last_search;        // for unused meshes, which need not be repeated until an asset is dropped
} Planner;

static uint64_t planned_usage(const Planner *planner, Resource resource)
{
    return resource_usage(planner->simulation, resource) + (uint64_t)planner->mesh_change[resource];
}

static void count_mesh(Planner *planner, const carom_mesh *mesh, int sign)
{
    planner->mesh_change[RESOURCE_MESHES] += sign;
    planner->mesh_change[RESOURCE_TRIANGLES] += sign * (int64_t)mesh_triangles(mesh);
    planner->mesh_change[RESOURCE_BYTES] += sign * (int64_t)mesh_footprint(mesh);
}

static void enter_arrival(Planner *planner)
{
    const Arrival *arrival = planner->arrival;
    EntityTable *entities = &planner->simulation->entities;
    Account *account = entities_account(entities, arrival->sender.client);
    planner->newcomer.owner = arrival->sender.client;
    planner->sender = account ? account : &planner->newcomer;
    array_each (const Entity, entity, arrival->entities) {
        tally_add(&entities->tally, entity);
        if (entity->label.spawned)
            tally_add(&planner->sender->spawned, entity);
    }
    array_each (const NamedMesh, entry, arrival->meshes) {
        SharedAsset *asset = asset_of_mesh(entry->mesh);
        array_push(&planner->arriving_meshes, asset);
        tally_add_asset(&planner->sender->spawned, asset);
        count_mesh(planner, entry->mesh, 1);
    }
}

static void withdraw_arrival(Planner *planner)
{
    array_each (const Entity, entity, planner->arrival->entities) {
        tally_remove(&planner->simulation->entities.tally, entity);
        if (entity->label.spawned)
            tally_remove(&planner->sender->spawned, entity);
    }
    array_each (SharedAsset *, asset, &planner->arriving_meshes) {
        tally_remove_asset(&planner->sender->spawned, *asset);
        asset_release(*asset);
    }
    array_free(&planner->arriving_meshes);
    tally_free(&planner->newcomer.spawned);
}

static bool is_mesh_wanted(const Planner *planner, const NamedMesh *entry)
{
    const Simulation *simulation = planner->simulation;
    MeshSet given = planner->arrival->fragment->meshes;
    Digest key = asset_key_of_mesh(entry->mesh);
    return tally_find(&simulation->entities.tally, &key) ||
           mesh_list_find(&(MeshList){given.items, (uint32_t)given.count, 0}, entry->name, NULL) ||
           mesh_list_find(&simulation->origin.meshes, entry->name, entry->content.text) ||
           mesh_list_find(&planner->eviction->meshes, entry->name, NULL);
}

static bool fits(const Planner *planner, Resource resource)
{
    return planned_usage(planner, resource) <= resource_limit(planner->simulation, resource);
}

// Oldest first, until the resource fits.
static void drop_unused_meshes(Planner *planner, Resource resource)
{
    uint32_t uses = planner->simulation->entities.tally.uses.count;
    bool helps = resource == RESOURCE_MESHES || resource == RESOURCE_TRIANGLES || resource == RESOURCE_BYTES;
    if (!helps || uses == planner->uses_at_last_search)
        return;
    planner->uses_at_last_search = uses;
    array_each (const NamedMesh, entry, &planner->simulation->library.meshes) {
        if (fits(planner, resource))
            return;
        if (!is_mesh_wanted(planner, entry)) {
            mesh_list_add(&planner->eviction->meshes, *entry);
            count_mesh(planner, entry->mesh, -1);
        }
    }
}

// The account's oldest thing that uses the resource and may go, which is then at the top of its heap; or NULL.
static Entity *oldest_of(const Planner *planner, Account *account, Resource resource)
{
    KeyArray *heap = &account->evictable[resource];
    for (; heap->count; heap_pop(heap)) {
        Entity *entity = entities_find(&planner->simulation->entities, heap->items[0]);
        if (entity && entity->label.spawned && !entity->is_evicted && entity_account_owner(entity) == account->owner &&
            entity_uses(entity, resource))
            return entity->label.id < planner->first_new ? entity : NULL;
    }
    return NULL;
}

static uint64_t share_of(const Account *account, Resource resource)
{
    return account->spawned.totals[resource] + account->spawned.mesh_totals[resource];
}

// A total order, since the order of the accounts themselves differs after a restore.
static bool loses_before(const Planner *planner, Account *account, Account *other, Resource resource)
{
    if (!other)
        return true;
    if (planner->simulation->limits.oldest_first)
        return oldest_of(planner, account, resource)->label.id < oldest_of(planner, other, resource)->label.id;
    uint64_t share = share_of(account, resource), other_share = share_of(other, resource);
    if (share != other_share)
        return share > other_share;
    return account == planner->sender || (other != planner->sender && account->owner < other->owner);
}

// NULL if nobody should lose anything.
static Account *choose_loser(const Planner *planner, Resource resource)
{
    const Simulation *simulation = planner->simulation;
    Account *loser = NULL, *pool = NULL;
    uint64_t kept_share = share_of(&planner->newcomer, resource); // the largest of an owner with nothing old to lose
    array_each (Account *, each, &simulation->entities.accounts) {
        Account *account = *each;
        if (!oldest_of(planner, account, resource)) {
            kept_share = share_of(account, resource) > kept_share ? share_of(account, resource) : kept_share;
            continue;
        }
        pool = account->owner == POOL ? account : pool;
        loser = loses_before(planner, account, loser, resource) ? account : loser;
    }
    if (!loser || simulation->limits.oldest_first || share_of(loser, resource) > kept_share)
        return loser;

    // The new things alone are the largest share. No player who is present gives way to them, unless to an admin.
    if (planner->sender && oldest_of(planner, planner->sender, resource))
        return planner->sender;
    return pool || !planner->arrival || planner->arrival->sender.role != ROLE_ADMIN ? pool : loser;
}

static bool take_victim(Planner *planner, Resource resource)
{
    Account *account = spawn_cap(planner->simulation) ? choose_loser(planner, resource) : NULL;
    if (!account)
        return false;
    Entity *victim = oldest_of(planner, account, resource);
    assert(victim && victim->label.spawned);
    victim->is_evicted = true;
    tally_remove(&planner->simulation->entities.tally, victim);
    tally_remove(&account->spawned, victim);
    array_push(&planner->eviction->things, victim->label.id);
    return true;
}

// A victim may have been dropped from any of its account's heaps, and to be in one twice does no harm.
static void restore_victims(const Planner *planner)
{
    EntityTable *entities = &planner->simulation->entities;
    array_each (const carom_id, id, &planner->eviction->things) {
        Entity *victim = entities_find(entities, *id);
        victim->is_evicted = false;
        tally_add(&entities->tally, victim);
        entities_list_spawned(entities, victim);
    }
}

static bool make_room(Planner *planner, Resource resource)
{
    planner->uses_at_last_search = NONE;
    while (!fits(planner, resource)) {
        if (planner->arrival)
            drop_unused_meshes(planner, resource);
        if (!fits(planner, resource) && !take_victim(planner, resource))
            return false;
    }
    return true;
}

bool eviction_plan(Simulation *simulation, const Arrival *arrival, Eviction *eviction, Outcome *outcome,
                   carom_error *error)
{
    uint64_t before[RESOURCE_COUNT];
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        before[resource] = resource_usage(simulation, resource);
    Planner planner = {simulation, arrival, carom_world_definition(simulation->physics).next_id, .eviction = eviction};
    enter_arrival(&planner);

    // A stored world can be over today's limits. It then takes only what adds nothing to the resource that is short.
    bool grows[RESOURCE_COUNT], planned = true;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        grows[resource] = planned_usage(&planner, resource) > before[resource];
    for (Resource resource = 0; planned && resource < RESOURCE_COUNT; resource++)
        planned = !grows[resource] || make_room(&planner, resource) || arrival->replayed ||
                  fail_over_limit(simulation, resource, planned_usage(&planner, resource),
                                  resource_key(resource, arrival->fragment), error);

    uint64_t size = planned_usage(&planner, RESOURCE_BYTES);
    eviction->growth = size > before[RESOURCE_BYTES] ? size - before[RESOURCE_BYTES] : 0;
    outcome->work += eviction->things.count;
    restore_victims(&planner);
    withdraw_arrival(&planner);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        assert(resource_usage(simulation, resource) == before[resource]);
    return planned;
}

void eviction_apply(Simulation *simulation, const Eviction *eviction, Outcome *outcome)
{
    remove_things(simulation, &eviction->things, outcome);
    if (!eviction->meshes.count)
        return;
    MeshList kept = {0};
    array_each (const NamedMesh, entry, &simulation->library.meshes) {
        if (mesh_list_find(&eviction->meshes, entry->name, NULL))
            simulation->released_bytes += mesh_footprint(entry->mesh);
        else
            mesh_list_add(&kept, *entry);
    }
    library_set_meshes(&simulation->library, kept);
}

void eviction_free(Eviction *eviction)
{
    array_free(&eviction->things);
    mesh_list_free(&eviction->meshes);
}

void evict_for_pieces(Simulation *simulation, carom_id first_new, Outcome *outcome)
{
    Eviction eviction = {0};
    Planner planner = {simulation, .first_new = first_new, .eviction = &eviction};
    make_room(&planner, RESOURCE_SPAWNED);
    restore_victims(&planner);
    eviction_apply(simulation, &eviction, outcome);
    eviction_free(&eviction);
}
