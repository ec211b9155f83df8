// The caller's pointers, by id. They are no part of the state, which holds no addresses.
#pragma once

#include "base/array.h"
#include "carom/types.h"

typedef struct {
    carom_id id;
    void *data; // NULL if it was taken away
} UserEntry;

// A zeroed one is empty.
typedef struct {
    ARRAY(UserEntry) entries; // by rising id
    uint32_t vacant;          // entries with no data
} UserTable;

typedef struct {
    void *of_world;
    UserTable living;
    UserTable departed; // of the things that the last step removed
} UserData;

// For a thing that is being removed. With `keep`, its data can be read until `user_data_begin_step`.
void user_data_forget(UserData *user_data, carom_id id, bool keep);
void user_data_begin_step(UserData *user_data);

// It allocates nothing if `to` has the capacity.
void user_table_assign(UserTable *to, const UserTable *from);

// The data of an id, or NULL.
void *user_table_get(const UserTable *table, carom_id id);
void user_table_put(UserTable *table, carom_id id, void *data);
