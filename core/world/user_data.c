#include "world/user_data.h"

#include "base/error.h"
#include "world/world.h"

static uint32_t place_of(const UserTable *table, carom_id id)
{
    return position_in_order(table->entries.items, table->entries.count, sizeof(UserEntry), id);
}

void *user_table_get(const UserTable *table, carom_id id)
{
    uint32_t at = place_of(table, id);
    return at < table->entries.count && table->entries.items[at].id == id ? table->entries.items[at].data : NULL;
}

static void drop_vacant(UserTable *table)
{
    uint32_t kept = 0;
    array_each (const UserEntry, entry, &table->entries)
        if (entry->data)
            table->entries.items[kept++] = *entry;
    assert(kept + table->vacant == table->entries.count);
    table->entries.count = kept;
    table->vacant = 0;
}

// Vacant entries go only once they are the majority, so a removal takes constant time on average.
void user_table_put(UserTable *table, carom_id id, void *data)
{
    uint32_t at = place_of(table, id);
    if (at < table->entries.count && table->entries.items[at].id == id) {
        table->vacant += (uint32_t)!data - (uint32_t)!table->entries.items[at].data;
        table->entries.items[at].data = data;
    } else if (data) {
        array_insert(&table->entries, at, (UserEntry){id, data});
    }
    if (2 * table->vacant > table->entries.count)
        drop_vacant(table);
}

void user_table_assign(UserTable *to, const UserTable *from)
{
    array_reserve(&to->entries, from->entries.count);
    to->entries.count = 0;
    array_each (const UserEntry, entry, &from->entries)
        array_push(&to->entries, *entry);
    to->vacant = from->vacant;
}

void user_data_forget(UserData *user_data, carom_id id, bool keep)
{
    user_table_put(&user_data->departed, id, keep ? user_table_get(&user_data->living, id) : NULL);
    user_table_put(&user_data->living, id, NULL);
}

void user_data_begin_step(UserData *user_data)
{
    user_data->departed.entries.count = user_data->departed.vacant = 0;
}

typedef struct {
    UserTable *table;
    UserEntry entry;
} Assignment;

static carom_status assign(void *context)
{
    const Assignment *assignment = context;
    user_table_put(assignment->table, assignment->entry.id, assignment->entry.data);
    return CAROM_OK;
}

static carom_status fail_unknown(carom_id id, carom_error *error)
{
    return error_set(error, CAROM_ERROR_NOT_FOUND, "id", "nothing has the id %u", id);
}

carom_status carom_world_set_user_data(carom_world *world, carom_id id, void *data, carom_error *error)
{
    if (id == 0) {
        world->user_data.of_world = data;
        return CAROM_OK;
    }
    if (carom_world_kind(world, id) == CAROM_KIND_NONE)
        return fail_unknown(id, error);
    return guarded(assign, &(Assignment){&world->user_data.living, {id, data}}, error);
}

static bool was_just_removed(const carom_world *world, carom_id id)
{
    array_each (const carom_event, event, &world->events.published)
        if (event->type == CAROM_EVENT_REMOVED && event->a == id)
            return true;
    return false;
}

carom_status carom_world_user_data(const carom_world *world, carom_id id, void **data, carom_error *error)
{
    const UserData *user_data = &world->user_data;
    bool lives = id == 0 || carom_world_kind(world, id) != CAROM_KIND_NONE;
    *data = id == 0 ? user_data->of_world : user_table_get(lives ? &user_data->living : &user_data->departed, id);
    return lives || *data || was_just_removed(world, id) ? CAROM_OK : fail_unknown(id, error);
}
