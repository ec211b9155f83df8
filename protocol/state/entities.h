// The label of every body, joint and soft body in a world, by id and by name.
#pragma once

#include "carom/world.h"
#include "protocol/base/table.h"
#include "protocol/scene/label.h"

typedef struct {
    label label;
    carom_kind kind;
    const carom_shape *drawn;   // its shape, if that has more than primitives; the physics keeps it alive
    struct label_storage *text; // holds the name and data, shared with snapshots
} entity;

typedef LIST(entity) entity_list;

typedef struct {
    entity_list all; // by rising id
    table ids_by_name;
    size_t counts[CAROM_KIND_SOFT + 1];
} entity_table;

// Copies the name and data. After ids out of order, call `entities_sort` before anything looks one up.
void entities_add(entity_table *entities, label tag, carom_kind kind, const carom_shape *drawn);
void entities_sort(entity_table *entities);

// NULL if there is none.
entity *entities_find(const entity_table *entities, uint64_t id);

// 0 if there is none.
carom_id entities_id_of(const entity_table *entities, const char *name);

void entity_set_data(entity_table *entities, entity *thing, encoded_value data);

// Forgets those that the physics no longer has, and lists them.
void entities_sweep(entity_table *entities, const carom_world *physics, id_list *gone);

// A copy that any thread may free.
entity_list entities_copy(const entity_list *all);
void entity_list_free(entity_list *all);

void entities_restore(entity_table *entities, const entity_list *copy);
void entities_free(entity_table *entities);
