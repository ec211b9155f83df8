// The label of every body, joint and soft body in a world, by id and by name.
#pragma once

#include "carom/world.h"
#include "protocol/base/table.h"
#include "simulation/scene/label.h"

typedef struct {
    Label label;
    carom_kind kind;
    const carom_shape *drawn;   // its shape, if that has more than primitives; the physics keeps it alive
    struct label_storage *text; // holds the name and data, shared with snapshots
} Entity;

typedef ARRAY(Entity) EntityList;

typedef struct {
    EntityList all; // by rising id
    Table ids_by_name;
    size_t counts[CAROM_KIND_SOFT + 1];
} EntityTable;

// Copies the name and data. After ids out of order, call `entities_sort` before anything looks one up.
void entities_add(EntityTable *entities, Label label, carom_kind kind, const carom_shape *drawn);
void entities_sort(EntityTable *entities);

// NULL if there is none.
Entity *entities_find(const EntityTable *entities, uint64_t id);

// 0 if there is none.
carom_id entities_id_of(const EntityTable *entities, const char *name);

void entity_set_data(EntityTable *entities, Entity *entity, EncodedValue data);

// Forgets those that the physics no longer has, and lists them.
void entities_sweep(EntityTable *entities, const carom_world *physics, IdList *gone);

// A copy that any thread may free.
EntityList entities_copy(const EntityList *all);
void entity_list_free(EntityList *all);

void entities_restore(EntityTable *entities, const EntityList *copy);
void entities_free(EntityTable *entities);
