#include "server/rooms/ledger.h"

#include <assert.h>

// What may be buffered is a number of bytes, plus a number of messages of the largest size. One connection can hold two
// such messages, so alone it cannot fill its address's share.
enum { ADDRESS_BUFFER_SIZE = 8 << 20, ADDRESS_MESSAGES = 2 };
enum { SERVER_BUFFER_SIZE = 96 << 20, SERVER_MESSAGES = 4 };

// Light messages, and an admin's, are refused only at this multiple of the capacity.
enum { RESERVE_FACTOR = 2 };

enum { MAX_PARSED_SIZE = 8 << 20 };         // bytes; the message that passes it is the last to be admitted
enum { MAX_ADDRESS_PREPARATIONS = 2 };      // fewer than a world's, so that one address cannot take them all
enum { MAX_ADDRESS_HELLO_SIZE = 32 << 20 }; // bytes
enum { MIN_SWEEP_INTERVAL = 64 };           // new accounts

void ledger_init(Ledger *ledger, const ServeOptions *options)
{
    *ledger = (Ledger){.options = options, .admins = {.admin = true, .quota = quota_of_address(options, ROLE_ADMIN)}};
}

void ledger_free(Ledger *ledger)
{
    assert(ledger->buffered == 0 && ledger->parsed == 0 && ledger->admins.client_count == 0);
    array_each (Account *, account, &ledger->accounts) {
        assert((*account)->client_count == 0);
        free(*account);
    }
    array_free(&ledger->accounts);
    table_free(&ledger->by_address);
}

// A sweep comes when the accounts have doubled, so its cost for each new account is constant.
static void sweep(Ledger *ledger, double now)
{
    size_t kept = 0;
    table_free(&ledger->by_address);
    ledger->by_address = (Table){0};
    array_each (Account *, each, &ledger->accounts) {
        Account *account = *each;
        if (account->client_count == 0 && quota_is_full(&account->quota, now)) {
            assert(account->buffered == 0 && account->unsent_hellos == 0 && account->preparation_count == 0);
            free(account);
            continue;
        }
        table_insert(&ledger->by_address, &account->address, sizeof account->address, kept);
        ledger->accounts.items[kept++] = account;
    }
    ledger->accounts.count = kept;
    ledger->sweep_at = 2 * kept + MIN_SWEEP_INTERVAL;
}

static Account *find_account(Ledger *ledger, uint64_t address, Role role, double now)
{
    size_t index = 0;
    if (role == ROLE_ADMIN)
        return &ledger->admins;
    if (table_find(&ledger->by_address, &address, sizeof address, &index))
        return ledger->accounts.items[index];
    if (ledger->accounts.count >= ledger->sweep_at)
        sweep(ledger, now);
    Account *account = heap_new(Account, 1);
    *account = (Account){.address = address, .quota = quota_of_address(ledger->options, role)};
    table_insert(&ledger->by_address, &account->address, sizeof account->address, ledger->accounts.count);
    array_push(&ledger->accounts, account);
    return account;
}

Account *ledger_join(Ledger *ledger, uint64_t address, Role role, double now)
{
    Account *account = find_account(ledger, address, role, now);
    account->client_count++;
    return account;
}

void ledger_leave(Account *account)
{
    assert(account->client_count > 0);
    account->client_count--;
}

void ledger_hold(Ledger *ledger, Account *account, size_t size)
{
    account->buffered += size;
    ledger->buffered += size;
}

void ledger_release(Ledger *ledger, Account *account, size_t size)
{
    assert(size <= account->buffered && account->buffered <= ledger->buffered);
    account->buffered -= size;
    ledger->buffered -= size;
}

bool ledger_check_capacity(const Ledger *ledger, const Account *account, bool light, carom_error *error)
{
    uint64_t message_size = ledger->options->message_size, factor = light || account->admin ? RESERVE_FACTOR : 1;
    if (!account->admin && account->buffered >= factor * (ADDRESS_BUFFER_SIZE + ADDRESS_MESSAGES * message_size))
        return fail(error, CAROM_ERROR_RATE_LIMITED, "",
                    "this address has too many bytes of messages and unread replies under way; try again");
    return ledger->buffered < factor * (SERVER_BUFFER_SIZE + SERVER_MESSAGES * message_size) ||
           fail(error, CAROM_ERROR_UNAVAILABLE, "", "the server has too many large messages under way; try again");
}

bool ledger_may_prepare(const Ledger *ledger, const Account *account, bool large)
{
    return account->admin ||
           (account->preparation_count < MAX_ADDRESS_PREPARATIONS && (!large || ledger->parsed < MAX_PARSED_SIZE));
}

bool ledger_may_greet(const Account *account)
{
    return account->admin || account->unsent_hellos < MAX_ADDRESS_HELLO_SIZE;
}
