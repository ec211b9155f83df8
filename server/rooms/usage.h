// What each address has used of the server, and the memory that all clients together make it hold. An entry outlives
// its connections, so that neither reconnecting nor opening more connections gets round a limit. Loop thread only.
#pragma once

#include "protocol/base/table.h"
#include "server/rooms/limits.h"

typedef struct {
    uint64_t address;
    bool admin; // the one entry that all admins share
    Quota quota;
    size_t client_count;
    size_t preparation_count; // requests that background threads have
    size_t buffered;          // bytes of its unanswered requests and unsent replies
    size_t unsent_hellos;     // bytes
} Usage;

typedef struct {
    const ServeOptions *options;
    Usage admins;
    ARRAY(Usage *) entries;
    Table by_address; // to an index into `entries`
    size_t sweep_at;  // the number of entries at which the idle ones are dropped
    size_t buffered;  // of all addresses
    size_t parsed;    // bytes of large messages that are held as trees of values, which take several times as much
} UsageTable;

void usage_table_init(UsageTable *table, const ServeOptions *options);
void usage_table_free(UsageTable *table);

// Counts one more client of the address, whose entry lasts at least until `usage_leave`.
Usage *usage_join(UsageTable *table, uint64_t address, Role role, double now);
void usage_leave(Usage *usage);

void usage_hold(UsageTable *table, Usage *usage, size_t size);
void usage_release(UsageTable *table, Usage *usage, size_t size);

// Whether the address may make the server hold more. Light messages may use a reserve that large ones cannot fill.
bool usage_check_capacity(const UsageTable *table, const Usage *usage, bool light, carom_error *error);

// Whether a background thread may take one more of the address's requests now. `large` ones are yet to be parsed.
bool usage_may_prepare(const UsageTable *table, const Usage *usage, bool large);

// Whether the address's viewers have read enough of their hellos for it to get another.
bool usage_may_greet(const Usage *usage);
