#include "server/rooms/limits.h"

#include "server/runner/request.h"

// Seconds' worth of messages or of bulk that may come at once.
static const double BURST_SECONDS = 2;

// An address may stand for many people, so it gets the rates of several connections. Few send bulk at the same time.
static const double ADDRESS_MESSAGE_FACTOR = 10, ADDRESS_BULK_FACTOR = 4;

// In processor seconds a second, and seconds at once.
static const TokenBucket CONNECTION_WORLD_TIME = {.rate = 0.1, .capacity = 0.5};
static const TokenBucket ADDRESS_WORLD_TIME = {.rate = 0.25, .capacity = 1};
static const TokenBucket ADDRESS_PREPARATION_TIME = {.rate = 0.5, .capacity = 20};
static const TokenBucket ADDRESS_STEP_TIME = {.rate = 0.01, .capacity = 0.25};

// The role `view` sends only queries. This many bytes hold a full batch of them, or a compound with the most parts.
enum { MAX_VIEW_MESSAGE_SIZE = 1 << 20 };

static Quota unlimited_quota(void)
{
    Quota quota;
    for (QuotaKind kind = 0; kind < QUOTA_KIND_COUNT; kind++)
        quota.buckets[kind] = UNLIMITED_BUCKET;
    return quota;
}

static TokenBucket message_bucket(double rate)
{
    return (TokenBucket){.rate = rate, .capacity = BURST_SECONDS * rate};
}

// However low the rate, it holds the work of one full batch.
static TokenBucket bulk_bucket(double rate)
{
    return (TokenBucket){.rate = rate, .capacity = MAX_WORK_CHARGE + BURST_SECONDS * rate};
}

Quota quota_of_connection(const ServeOptions *options, Role role)
{
    Quota quota = unlimited_quota();
    quota.buckets[QUOTA_MESSAGES] = message_bucket((double)options->operation_rate);
    if (role == ROLE_ADMIN)
        return quota;
    quota.buckets[QUOTA_BULK] = bulk_bucket((double)options->operation_rate);
    quota.buckets[QUOTA_WORLD_TIME] = CONNECTION_WORLD_TIME;
    return quota;
}

Quota quota_of_address(const ServeOptions *options, Role role)
{
    Quota quota = unlimited_quota();
    if (role == ROLE_ADMIN)
        return quota;
    quota.buckets[QUOTA_MESSAGES] = message_bucket(ADDRESS_MESSAGE_FACTOR * (double)options->operation_rate);
    quota.buckets[QUOTA_BULK] = bulk_bucket(ADDRESS_BULK_FACTOR * (double)options->operation_rate);
    quota.buckets[QUOTA_WORLD_TIME] = ADDRESS_WORLD_TIME;
    quota.buckets[QUOTA_PREPARATION_TIME] = ADDRESS_PREPARATION_TIME;
    quota.buckets[QUOTA_STEP_TIME] = ADDRESS_STEP_TIME;
    return quota;
}

bool quota_is_full(const Quota *quota, double now)
{
    for (QuotaKind kind = 0; kind < QUOTA_KIND_COUNT; kind++) {
        if (quota->buckets[kind].full_at > now)
            return false;
    }
    return true;
}

uint64_t message_size_limit(const ServeOptions *options, Role role)
{
    return role == ROLE_VIEW && options->message_size > MAX_VIEW_MESSAGE_SIZE ? MAX_VIEW_MESSAGE_SIZE
                                                                              : options->message_size;
}

bool check_message_size(const ServeOptions *options, Role role, uint64_t size, carom_error *error)
{
    uint64_t limit = message_size_limit(options, role);
    return size <= limit || fail(error, CAROM_ERROR_TOO_LARGE, "", "the message is over the limit of %llu bytes %s",
                                 (unsigned long long)limit,
                                 limit < options->message_size ? "for the role view" : "(--max-message-size)");
}

static bool has_message(const Quota *quota, const char *whose, double now, carom_error *error)
{
    const TokenBucket *bucket = &quota->buckets[QUOTA_MESSAGES];
    return token_bucket_level(bucket, now) >= 1 ||
           fail(error, CAROM_ERROR_RATE_LIMITED, "",
                "over the limit of %.0f operations a second for one %s (--max-operations-per-second)", bucket->rate,
                whose);
}

bool take_message(Quota *connection, Quota *address, double now, carom_error *error)
{
    if (!has_message(connection, "connection", now, error) || !has_message(address, "address", now, error))
        return false;
    token_bucket_spend(&connection->buckets[QUOTA_MESSAGES], 1, now);
    token_bucket_spend(&address->buckets[QUOTA_MESSAGES], 1, now);
    return true;
}
