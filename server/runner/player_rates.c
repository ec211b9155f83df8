#include "server/runner/player_rates.h"

#include "base/sort.h"
#include "protocol/messages/error.h"

// Seconds' worth that may come at once.
static const double BURST_SECONDS = 2;

typedef struct RateBucket {
    uint64_t key; // of the player and the operation's index
    TokenBucket bucket;
} RateBucket;

static size_t position_of(const PlayerRates *rates, uint64_t key)
{
    size_t low = 0, high = rates->buckets.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rates->buckets.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static TokenBucket *find_bucket(const PlayerRates *rates, uint64_t key)
{
    size_t position = position_of(rates, key);
    bool found = position < rates->buckets.count && rates->buckets.items[position].key == key;
    return found ? &rates->buckets.items[position].bucket : NULL;
}

// However low the rate, it holds one operation.
static TokenBucket full_bucket(double rate)
{
    return (TokenBucket){.rate = rate, .capacity = fmax(1, BURST_SECONDS * rate)};
}

bool player_rates_check(const PlayerRates *rates, const PlayerSettings *settings, uint32_t player,
                        const Operation *operation, double now, carom_error *error)
{
    for (uint32_t type = 0; type < MAX_OPERATION_TYPES; type++) {
        double rate = settings->rates[type];
        size_t count = rate > 0 ? operation_count_of(operation, type) : 0;
        if (!count)
            continue;
        const TokenBucket *bucket = find_bucket(rates, make_key(player, type));
        if ((bucket ? token_bucket_level(bucket, now) : full_bucket(rate).capacity) < (double)count)
            return fail(error, CAROM_ERROR_RATE_LIMITED, "",
                        "over the limit of %g a second on `%s` for one player (players.rates)", rate,
                        operation_name_at(type));
    }
    return true;
}

static void drop_full_buckets(PlayerRates *rates, double now)
{
    uint32_t kept = 0;
    array_each (const RateBucket, each, &rates->buckets)
        if (each->bucket.full_at > now)
            rates->buckets.items[kept++] = *each;
    rates->buckets.count = kept;
}

void player_rates_charge(PlayerRates *rates, const PlayerSettings *settings, uint32_t player,
                         const Operation *operation, double now)
{
    for (uint32_t type = 0; type < MAX_OPERATION_TYPES; type++) {
        size_t count = settings->rates[type] > 0 ? operation_count_of(operation, type) : 0;
        uint64_t key = make_key(player, type);
        if (count && !find_bucket(rates, key)) {
            drop_full_buckets(rates, now);
            size_t position = position_of(rates, key);
            array_insert(&rates->buckets, position, (RateBucket){key, full_bucket(settings->rates[type])});
        }
        if (count)
            token_bucket_spend(find_bucket(rates, key), (double)count, now);
    }
}

void player_rates_free(PlayerRates *rates)
{
    array_free(&rates->buckets);
}
