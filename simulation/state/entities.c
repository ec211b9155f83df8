#include "simulation/state/entities.h"

#include <stdatomic.h>
#include <string.h>

struct label_storage {
    atomic_uint references;
    char bytes[];
};

static void release_text(struct label_storage *text)
{
    if (text && atomic_fetch_sub(&text->references, 1) == 1)
        free(text);
}

static void store_text(Entity *entity)
{
    Label *label = &entity->label;
    size_t name_size = label->name ? strlen(label->name) + 1 : 0;
    entity->text = NULL;
    if (!name_size && !label->data.size)
        return;
    entity->text = heap_allocate(1, sizeof *entity->text + name_size + label->data.size);
    atomic_init(&entity->text->references, 1);
    if (label->name)
        label->name = memcpy(entity->text->bytes, label->name, name_size);
    if (label->data.size)
        label->data.bytes = memcpy(entity->text->bytes + name_size, label->data.bytes, label->data.size);
}

static void enrol(EntityTable *entities, const Entity *entity)
{
    entities->counts[entity->kind]++;
    if (entity->label.name)
        table_insert(&entities->ids_by_name, entity->label.name, strlen(entity->label.name), entity->label.id);
}

static void strike_off(EntityTable *entities, const Entity *entity)
{
    entities->counts[entity->kind]--;
    if (entity->label.name)
        table_remove(&entities->ids_by_name, entity->label.name, strlen(entity->label.name));
}

void entities_add(EntityTable *entities, Label label, carom_kind kind, const carom_shape *drawn)
{
    Entity entity = {label, kind, .drawn = drawn};
    store_text(&entity);
    enrol(entities, &entity);
    array_push(&entities->all, entity);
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

Entity *entities_find(const EntityTable *entities, uint64_t id)
{
    Entity wanted = {.label.id = (carom_id)id};
    return entities->all.count ? bsearch(&wanted, entities->all.items, entities->all.count, sizeof wanted, compare_ids)
                               : NULL;
}

carom_id entities_id_of(const EntityTable *entities, const char *name)
{
    size_t id = 0;
    table_find(&entities->ids_by_name, name, strlen(name), &id);
    return (carom_id)id;
}

void entity_set_data(EntityTable *entities, Entity *entity, EncodedValue data)
{
    struct label_storage *old = entity->text;
    strike_off(entities, entity);
    entity->label.data = data;
    store_text(entity);
    enrol(entities, entity);
    release_text(old);
}

void entities_sweep(EntityTable *entities, const carom_world *physics, IdList *gone)
{
    size_t kept = 0;
    array_each (Entity, entity, &entities->all) {
        if (carom_world_kind(physics, entity->label.id) != CAROM_KIND_NONE) {
            entities->all.items[kept++] = *entity;
            continue;
        }
        array_push(gone, entity->label.id);
        strike_off(entities, entity);
        release_text(entity->text);
    }
    entities->all.count = kept;
}

EntityList entities_copy(const EntityList *all)
{
    EntityList copy = {0};
    array_reserve(&copy, all->count);
    array_each (const Entity, thing, all) {
        if (thing->text)
            atomic_fetch_add(&thing->text->references, 1);
        copy.items[copy.count++] = *thing;
    }
    return copy;
}

void entity_list_free(EntityList *all)
{
    array_each (Entity, entity, all)
        release_text(entity->text);
    array_free(all);
}

void entities_restore(EntityTable *entities, const EntityList *copy)
{
    entities_free(entities);
    entities->all = entities_copy(copy);
    array_each (const Entity, thing, &entities->all)
        enrol(entities, thing);
}

void entities_free(EntityTable *entities)
{
    entity_list_free(&entities->all);
    table_free(&entities->ids_by_name);
    *entities = (EntityTable){0};
}
