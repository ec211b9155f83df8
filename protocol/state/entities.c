#include "protocol/state/entities.h"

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

static void store_text(entity *thing)
{
    label *tag = &thing->label;
    size_t name_size = tag->name ? strlen(tag->name) + 1 : 0;
    thing->text = NULL;
    if (!name_size && !tag->data.size)
        return;
    thing->text = heap_allocate(1, sizeof *thing->text + name_size + tag->data.size);
    atomic_init(&thing->text->references, 1);
    if (tag->name)
        tag->name = memcpy(thing->text->bytes, tag->name, name_size);
    if (tag->data.size)
        tag->data.bytes = memcpy(thing->text->bytes + name_size, tag->data.bytes, tag->data.size);
}

static void enrol(entity_table *entities, const entity *thing)
{
    entities->counts[thing->kind]++;
    if (thing->label.name)
        table_insert(&entities->ids_by_name, thing->label.name, strlen(thing->label.name), thing->label.id);
}

static void strike_off(entity_table *entities, const entity *thing)
{
    entities->counts[thing->kind]--;
    if (thing->label.name)
        table_remove(&entities->ids_by_name, thing->label.name, strlen(thing->label.name));
}

void entities_add(entity_table *entities, label tag, carom_kind kind, const carom_shape *drawn)
{
    entity thing = {tag, kind, .drawn = drawn};
    store_text(&thing);
    enrol(entities, &thing);
    list_push(&entities->all, thing);
}

static int compare_ids(const void *a, const void *b)
{
    carom_id first = ((const entity *)a)->label.id, second = ((const entity *)b)->label.id;
    return (first > second) - (first < second);
}

void entities_sort(entity_table *entities)
{
    entity_list *all = &entities->all;
    size_t sorted = 1;
    while (sorted < all->count && all->items[sorted - 1].label.id < all->items[sorted].label.id)
        sorted++;
    if (sorted < all->count)
        qsort(all->items, all->count, sizeof(entity), compare_ids);
}

entity *entities_find(const entity_table *entities, uint64_t id)
{
    entity wanted = {.label.id = (carom_id)id};
    return entities->all.count ? bsearch(&wanted, entities->all.items, entities->all.count, sizeof wanted, compare_ids)
                               : NULL;
}

carom_id entities_id_of(const entity_table *entities, const char *name)
{
    size_t id = 0;
    table_find(&entities->ids_by_name, name, strlen(name), &id);
    return (carom_id)id;
}

void entity_set_data(entity_table *entities, entity *thing, encoded_value data)
{
    struct label_storage *old = thing->text;
    strike_off(entities, thing);
    thing->label.data = data;
    store_text(thing);
    enrol(entities, thing);
    release_text(old);
}

void entities_sweep(entity_table *entities, const carom_world *physics, id_list *gone)
{
    size_t kept = 0;
    list_each (entity, thing, &entities->all) {
        if (carom_world_kind(physics, thing->label.id) != CAROM_KIND_NONE) {
            entities->all.items[kept++] = *thing;
            continue;
        }
        list_push(gone, thing->label.id);
        strike_off(entities, thing);
        release_text(thing->text);
    }
    entities->all.count = kept;
}

entity_list entities_copy(const entity_list *all)
{
    entity_list copy = {0};
    list_reserve(&copy, all->count);
    list_each (const entity, thing, all) {
        if (thing->text)
            atomic_fetch_add(&thing->text->references, 1);
        copy.items[copy.count++] = *thing;
    }
    return copy;
}

void entity_list_free(entity_list *all)
{
    list_each (entity, thing, all)
        release_text(thing->text);
    list_free(all);
}

void entities_restore(entity_table *entities, const entity_list *copy)
{
    entities_free(entities);
    entities->all = entities_copy(copy);
    list_each (const entity, thing, &entities->all)
        enrol(entities, thing);
}

void entities_free(entity_table *entities)
{
    entity_list_free(&entities->all);
    table_free(&entities->ids_by_name);
    *entities = (entity_table){0};
}
