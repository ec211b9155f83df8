#include "simulation/state/entities.h"

#include <assert.h>
#include <string.h>

#include "base/heap.h"

// A heap is cleared of stale ids once it holds twice as many ids as its account has entities, plus this many.
enum { HEAP_SPARE = 16 };

uint32_t entity_account_owner(const Entity *entity)
{
    return entity->label.orphaned ? POOL : entity->label.owner;
}

// The scene's own things, and fixtures whose admin has left, are in no account.
static bool has_account(const Entity *entity)
{
    return entity->label.spawned || entity_account_owner(entity) != POOL;
}

Account *entities_account(const EntityTable *entities, uint32_t owner)
{
    size_t index = 0;
    return table_find(&entities->account_indices, &owner, sizeof owner, &index) ? entities->accounts.items[index]
                                                                                : NULL;
}

static void index_account(EntityTable *entities, Account *account, size_t index)
{
    entities->accounts.items[index] = account;
    table_insert(&entities->account_indices, &account->owner, sizeof account->owner, index);
}

static Account *open_account(EntityTable *entities, uint32_t owner)
{
    Account *account = entities_account(entities, owner);
    if (account)
        return account;
    account = heap_new(Account, 1);
    account->owner = owner;
    array_push(&entities->accounts, NULL);
    index_account(entities, account, entities->accounts.count - 1);
    return account;
}

static void account_destroy(Account *account)
{
    tally_free(&account->spawned);
    array_free(&account->all);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        array_free(&account->evictable[resource]);
    free(account);
}

static void close_account(EntityTable *entities, Account *account)
{
    assert(account->count == 0 && account->spawned.uses.count == 0 && account->spawned.totals[RESOURCE_BYTES] == 0);
    size_t index = 0;
    table_find(&entities->account_indices, &account->owner, sizeof account->owner, &index);
    table_remove(&entities->account_indices, &account->owner, sizeof account->owner);
    Account *last = array_pop(&entities->accounts);
    if (last != account) {
        table_remove(&entities->account_indices, &last->owner, sizeof last->owner);
        index_account(entities, last, index);
    }
    account_destroy(account);
}

// Leaves the ids in rising order, which is also a valid heap.
static void drop_stale_ids(const EntityTable *entities, uint32_t owner, KeyArray *ids)
{
    uint32_t kept = 0;
    array_each (const uint64_t, id, ids) {
        const Entity *entity = entities_find(entities, *id);
        if (entity && entity_account_owner(entity) == owner)
            ids->items[kept++] = *id;
    }
    ids->count = kept;
    sort_distinct_keys(ids);
}

static void list_id(const EntityTable *entities, const Account *account, KeyArray *heap, carom_id id)
{
    if (heap->count >= 2 * account->count + HEAP_SPARE)
        drop_stale_ids(entities, account->owner, heap);
    heap_push(heap, id);
}

void entities_list_spawned(EntityTable *entities, const Entity *entity)
{
    Account *account = entities_account(entities, entity_account_owner(entity));
    assert(account && entity->label.spawned);
    tally_add(&account->spawned, entity);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (entity_uses(entity, resource))
            list_id(entities, account, &account->evictable[resource], entity->label.id);
}

static void join_account(EntityTable *entities, const Entity *entity)
{
    if (!has_account(entity))
        return;
    Account *account = open_account(entities, entity_account_owner(entity));
    account->count++;
    if (account->owner != POOL)
        list_id(entities, account, &account->all, entity->label.id);
    if (entity->label.spawned)
        entities_list_spawned(entities, entity);
}

static void leave_account(EntityTable *entities, const Entity *entity)
{
    if (!has_account(entity))
        return;
    Account *account = entities_account(entities, entity_account_owner(entity));
    assert(account && account->count > 0);
    if (entity->label.spawned)
        tally_remove(&account->spawned, entity);
    if (--account->count == 0)
        close_account(entities, account);
}

// The index in `controlled` of the first id that is not below this one.
static size_t controlled_position(const EntityTable *entities, carom_id id)
{
    size_t low = 0, high = entities->controlled.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (entities->controlled.items[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void index_names(EntityTable *entities, const Entity *entity)
{
    entities->secret_count += is_secret(&entity->label);
    if (entity->label.name)
        table_insert(&entities->ids_by_name, entity->label.name, strlen(entity->label.name), entity->label.id);
    if (entity->label.controller) {
        size_t position = controlled_position(entities, entity->label.id);
        array_insert(&entities->controlled, position, entity->label.id);
    }
}

static void unindex_names(EntityTable *entities, const Entity *entity)
{
    entities->secret_count -= is_secret(&entity->label);
    if (entity->label.name)
        table_remove(&entities->ids_by_name, entity->label.name, strlen(entity->label.name));
    if (entity->label.controller) {
        size_t position = controlled_position(entities, entity->label.id);
        array_erase(&entities->controlled, position, 1);
    }
}

static void index_entity(EntityTable *entities, const Entity *entity)
{
    entities->counts[entity->kind]++;
    index_names(entities, entity);
    tally_add(&entities->tally, entity);
    join_account(entities, entity);
}

void entities_add(EntityTable *entities, Entity entity)
{
    assert(entity.label.id && entity.kind != CAROM_KIND_NONE);
    assert(!entity.label.name || !entities_id_of(entities, entity.label.name));
    array_push(&entities->all, entity);
    index_entity(entities, &entity);
}

static void close_gaps(EntityTable *entities)
{
    uint32_t kept = 0;
    array_each (const Entity, entity, &entities->all)
        if (entity->kind != CAROM_KIND_NONE)
            entities->all.items[kept++] = *entity;
    assert(kept + entities->gaps == entities->all.count);
    entities->all.count = kept;
    entities->gaps = 0;
}

void entities_remove(EntityTable *entities, Entity *entity)
{
    assert(entities->counts[entity->kind] > 0 && !entity->is_evicted);
    entities->counts[entity->kind]--;
    unindex_names(entities, entity);
    tally_remove(&entities->tally, entity);
    leave_account(entities, entity);
    entity_release(entity);
    *entity = (Entity){.label.id = entity->label.id}; // the id keeps the list in order
    if (++entities->gaps > entities->all.count / 2)
        close_gaps(entities);
}

static int compare_ids(const void *a, const void *b)
{
    carom_id first = ((const Entity *)a)->label.id, second = ((const Entity *)b)->label.id;
    return (first > second) - (first < second);
}

void entities_sort(EntityTable *entities)
{
    EntityList *all = &entities->all;
    size_t sorted = 1;
    while (sorted < all->count && all->items[sorted - 1].label.id < all->items[sorted].label.id)
        sorted++;
    if (sorted < all->count)
        qsort(all->items, all->count, sizeof(Entity), compare_ids);
}

size_t entities_index_from(const EntityTable *entities, carom_id first)
{
    const EntityList *all = &entities->all;
    return all->count ? position_in_order(&all->items[0].label.id, all->count, sizeof(Entity), first) : 0;
}

Entity *entities_find(const EntityTable *entities, uint64_t id)
{
    size_t index = entities_index_from(entities, (carom_id)id);
    if (index == entities->all.count)
        return NULL;
    Entity *entity = &entities->all.items[index];
    return entity->label.id == id && entity->kind != CAROM_KIND_NONE ? entity : NULL;
}

carom_id entities_id_of(const EntityTable *entities, const char *name)
{
    size_t id = 0;
    table_find(&entities->ids_by_name, name, strlen(name), &id);
    return (carom_id)id;
}

// The new entity is counted before the old one is taken off, so that what both use is never dropped in between.
static void replace(EntityTable *entities, Entity *entity, Entity changed)
{
    Entity old = *entity;
    *entity = changed;
    tally_add(&entities->tally, entity);
    join_account(entities, entity);
    tally_remove(&entities->tally, &old);
    leave_account(entities, &old);
}

void entities_replace(EntityTable *entities, Entity *entity, Entity changed)
{
    assert(changed.label.id == entity->label.id && changed.kind == entity->kind);
    Entity old = *entity;
    unindex_names(entities, &old);
    replace(entities, entity, changed);
    index_names(entities, entity);
    entity_release(&old);
}

void entities_measure_again(EntityTable *entities, Entity *entity, carom_world *physics)
{
    Entity changed = *entity;
    entity_measure(physics, &changed);
    replace(entities, entity, changed);
}

void entities_orphan(EntityTable *entities, Entity *entity)
{
    Entity changed = *entity;
    changed.label.orphaned = true;
    replace(entities, entity, changed);
}

IdList entities_owned_by(const EntityTable *entities, uint32_t client)
{
    IdList ids = {0};
    Account *account = client == POOL ? NULL : entities_account(entities, client);
    if (!account)
        return ids;
    drop_stale_ids(entities, client, &account->all);
    assert(account->all.count == account->count);
    array_each (const uint64_t, id, &account->all)
        array_push(&ids, (carom_id)*id);
    return ids;
}

EntityList entities_copy(const EntityList *all)
{
    EntityList copy = {0};
    array_reserve(&copy, all->count);
    array_each (const Entity, entity, all) {
        if (entity->kind == CAROM_KIND_NONE)
            continue;
        entity_retain(entity);
        copy.items[copy.count++] = *entity;
    }
    return copy;
}

void entity_list_free(EntityList *all)
{
    array_each (const Entity, entity, all)
        entity_release(entity);
    array_free(all);
}

void entities_restore(EntityTable *entities, const EntityList *copy)
{
    entities_free(entities);
    entities->all = entities_copy(copy);
    array_each (const Entity, entity, &entities->all)
        index_entity(entities, entity);
}

void entities_free(EntityTable *entities)
{
    entity_list_free(&entities->all);
    table_free(&entities->ids_by_name);
    array_free(&entities->controlled);
    tally_free(&entities->tally);
    array_each (Account *, account, &entities->accounts)
        account_destroy(*account);
    array_free(&entities->accounts);
    table_free(&entities->account_indices);
    *entities = (EntityTable){0};
}
