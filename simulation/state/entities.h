// Every body, joint and soft body of a world: by id, by name and by owner. Adding or removing one takes amortised
// logarithmic time.
#pragma once

#include "base/sort.h"
#include "simulation/state/tally.h"

typedef ARRAY(Entity) EntityList;

// The owner of the account that pools what the script and all departed clients spawned. A request over HTTP is a new
// client that leaves at once, so a flood of them competes with players as one owner.
enum { POOL = 0 };

// What one owner has in the world.
typedef struct {
    uint32_t owner;
    uint32_t count; // of its entities
    Tally spawned;  // those of them that may be evicted

    // Heaps of ids, least first. They may also hold ids that have left the account, and an id twice.
    KeyArray all;
    KeyArray evictable[RESOURCE_COUNT]; // those that use the resource
} Account;

// A zeroed one is empty.
typedef struct {
    EntityList all; // by rising id, with gaps
    uint32_t gaps;
    Table ids_by_name;
    IdList controlled;     // the bodies that have a controller, by rising id
    uint32_t secret_count; // of the bodies that have `visible_to` or `private_data`
    size_t counts[CAROM_KIND_SOFT + 1];
    Tally tally;
    ARRAY(Account *) accounts;
    Table account_indices; // by owner
} EntityTable;

// Takes the entity over. After ids out of order, call `entities_sort` before anything looks one up.
void entities_add(EntityTable *entities, Entity entity);
void entities_sort(EntityTable *entities);

// It may move the other entities.
void entities_remove(EntityTable *entities, Entity *entity);

// NULL if there is none.
Entity *entities_find(const EntityTable *entities, uint64_t id);

// 0 if there is none.
carom_id entities_id_of(const EntityTable *entities, const char *name);

// The index in `all` at which the ids from `first` on begin.
size_t entities_index_from(const EntityTable *entities, carom_id first);

// Takes over a new description of the same thing.
void entities_replace(EntityTable *entities, Entity *entity, Entity changed);

// For a soft body that has lost pins, and so takes less.
void entities_measure_again(EntityTable *entities, Entity *entity, carom_world *physics);

// Moves the entity to the pool, once its owner has left.
void entities_orphan(EntityTable *entities, Entity *entity);

// The owner of the account that the entity is in.
uint32_t entity_account_owner(const Entity *entity);

// NULL if the owner has nothing.
Account *entities_account(const EntityTable *entities, uint32_t owner);

// Enters a spawned entity in its account's tally and heaps again, after a plan for eviction took it off them.
void entities_list_spawned(EntityTable *entities, const Entity *entity);

// The ids of all that a client owns, in rising order. The caller frees them.
IdList entities_owned_by(const EntityTable *entities, uint32_t client);

// A copy without gaps, which any thread may free.
EntityList entities_copy(const EntityList *all);
void entity_list_free(EntityList *all);

void entities_restore(EntityTable *entities, const EntityList *copy);
void entities_free(EntityTable *entities);
