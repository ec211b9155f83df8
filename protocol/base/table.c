#include "protocol/base/table.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/hash.h"

// It differs in each process. No result depends on it, since nothing reads a table in the order of its hashes.
static HashSecret secret;

static void draw_secret(void)
{
    if (getentropy(secret.bytes, sizeof secret.bytes) != 0) {
        perror("carom: the system gives no random numbers");
        _Exit(1);
    }
}

static uint64_t hash_key(const void *key, size_t size)
{
    static pthread_once_t drawn = PTHREAD_ONCE_INIT;
    pthread_once(&drawn, draw_secret);
    return keyed_hash_of(&secret, key, size);
}

// The index of the key's entry, or NONE.
static uint32_t index_of(const Table *table, const void *key, size_t size)
{
    uint64_t hash = hash_key(key, size);
    hash_table_each (index, &table->indices, hash) {
        const TableEntry *entry = &table->entries.items[index];
        if (entry->size == size && memcmp(entry->key, key, size) == 0)
            return index;
    }
    return NONE;
}

bool table_find(const Table *table, const void *key, size_t size, size_t *number)
{
    uint32_t index = index_of(table, key, size);
    if (index != NONE)
        *number = table->entries.items[index].number;
    return index != NONE;
}

void table_insert(Table *table, const void *key, size_t size, size_t number)
{
    assert(index_of(table, key, size) == NONE);
    hash_table_add(&table->indices, hash_key(key, size), table->entries.count);
    array_push(&table->entries, (TableEntry){key, size, number});
}

// The last entry takes the place of the one that goes.
void table_remove(Table *table, const void *key, size_t size)
{
    uint32_t index = index_of(table, key, size);
    if (index == NONE)
        return;
    hash_table_remove(&table->indices, hash_key(key, size), index);
    TableEntry last = array_pop(&table->entries);
    if (index == table->entries.count)
        return;
    uint64_t hash = hash_key(last.key, last.size);
    hash_table_remove(&table->indices, hash, table->entries.count);
    hash_table_add(&table->indices, hash, index);
    table->entries.items[index] = last;
}

void table_free(Table *table)
{
    array_free(&table->entries);
    hash_table_free(&table->indices);
}
