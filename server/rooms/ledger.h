// What each address has used of the server, and the memory that all clients together make it hold. An account outlives
// its connections, so that neither reconnecting nor opening more connections gets round a limit. Loop thread only.
#pragma once

#include "protocol/base/table.h"
#include "server/rooms/limits.h"

typedef struct {
    uint64_t address;
    bool admin; // the one account that all admins share
    Quota quota;
    size_t client_count;
    size_t preparation_count; // requests that background threads have
    size_t buffered;          // bytes of its unanswered requests and unsent replies
    size_t unsent_hellos;     // bytes
} Account;

typedef struct {
    const ServeOptions *options;
    Account admins;
    ARRAY(Account *) accounts;
    Table by_address; // to an index into `accounts`
    size_t sweep_at;  // the number of accounts at which the idle ones are dropped
    size_t buffered;  // of all accounts
    size_t parsed;    // bytes of large messages that are held as trees of values, which take several times as much
} Ledger;

void ledger_init(Ledger *ledger, const ServeOptions *options);
void ledger_free(Ledger *ledger);

// Counts one more client of the account, which lasts at least until `ledger_leave`.
Account *ledger_join(Ledger *ledger, uint64_t address, Role role, double now);
void ledger_leave(Account *account);

void ledger_hold(Ledger *ledger, Account *account, size_t size);
void ledger_release(Ledger *ledger, Account *account, size_t size);

// Whether the account may make the server hold more. Light messages may use a reserve that large ones cannot fill.
bool ledger_check_capacity(const Ledger *ledger, const Account *account, bool light, carom_error *error);

// Whether a background thread may take one more of the account's requests now. `large` ones are yet to be parsed.
bool ledger_may_prepare(const Ledger *ledger, const Account *account, bool large);

// Whether the account's viewers have read enough of their hellos for it to get another.
bool ledger_may_greet(const Account *account);
