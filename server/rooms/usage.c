#include "server/rooms/usage.h"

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
enum { MIN_SWEEP_INTERVAL = 64 };           // new entries

void usage_table_init(UsageTable *table, const ServeOptions *options)
{
    *table =
        (UsageTable){.options = options, .admins = {.admin = true, .quota = quota_of_address(options, ROLE_ADMIN)}};
}

void usage_table_free(UsageTable *table)
{
    assert(table->buffered == 0 && table->parsed == 0 && table->admins.client_count == 0);
    array_each (Usage *, usage, &table->entries) {
        assert((*usage)->client_count == 0);
        free(*usage);
    }
    array_free(&table->entries);
    table_free(&table->by_address);
}

// A sweep comes when the entries have doubled, so its cost for each new entry is constant.
static void sweep(UsageTable *table, double now)
{
    size_t kept = 0;
    table_free(&table->by_address);
    table->by_address = (Table){0};
    array_each (Usage *, each, &table->entries) {
        Usage *usage = *each;
        if (usage->client_count == 0 && quota_is_full(&usage->quota, now)) {
            assert(usage->buffered == 0 && usage->unsent_hellos == 0 && usage->preparation_count == 0);
            free(usage);
            continue;
        }
        table_insert(&table->by_address, &usage->address, sizeof usage->address, kept);
        table->entries.items[kept++] = usage;
    }
    table->entries.count = kept;
    table->sweep_at = 2 * kept + MIN_SWEEP_INTERVAL;
}

static Usage *find_usage(UsageTable *table, uint64_t address, Role role, double now)
{
    size_t index = 0;
    if (role == ROLE_ADMIN)
        return &table->admins;
    if (table_find(&table->by_address, &address, sizeof address, &index))
        return table->entries.items[index];
    if (table->entries.count >= table->sweep_at)
        sweep(table, now);
    Usage *usage = heap_new(Usage, 1);
    *usage = (Usage){.address = address, .quota = quota_of_address(table->options, role)};
    table_insert(&table->by_address, &usage->address, sizeof usage->address, table->entries.count);
    array_push(&table->entries, usage);
    return usage;
}

Usage *usage_join(UsageTable *table, uint64_t address, Role role, double now)
{
    Usage *usage = find_usage(table, address, role, now);
    usage->client_count++;
    return usage;
}

void usage_leave(Usage *usage)
{
    assert(usage->client_count > 0);
    usage->client_count--;
}

void usage_hold(UsageTable *table, Usage *usage, size_t size)
{
    usage->buffered += size;
    table->buffered += size;
}

void usage_release(UsageTable *table, Usage *usage, size_t size)
{
    assert(size <= usage->buffered && usage->buffered <= table->buffered);
    usage->buffered -= size;
    table->buffered -= size;
}

bool usage_check_capacity(const UsageTable *table, const Usage *usage, bool light, carom_error *error)
{
    uint64_t message_size = table->options->message_size, factor = light || usage->admin ? RESERVE_FACTOR : 1;
    if (!usage->admin && usage->buffered >= factor * (ADDRESS_BUFFER_SIZE + ADDRESS_MESSAGES * message_size))
        return fail(error, CAROM_ERROR_RATE_LIMITED, "",
                    "this address has too many bytes of messages and unread replies under way; try again");
    return table->buffered < factor * (SERVER_BUFFER_SIZE + SERVER_MESSAGES * message_size) ||
           fail(error, CAROM_ERROR_UNAVAILABLE, "", "the server has too many large messages under way; try again");
}

bool usage_may_prepare(const UsageTable *table, const Usage *usage, bool large)
{
    return usage->admin ||
           (usage->preparation_count < MAX_ADDRESS_PREPARATIONS && (!large || table->parsed < MAX_PARSED_SIZE));
}

bool usage_may_greet(const Usage *usage)
{
    return usage->admin || usage->unsent_hellos < MAX_ADDRESS_HELLO_SIZE;
}
