#include <criterion/criterion.h>

#include "server/rooms/time_share.h"
#include "server/rooms/usage.h"

// Does work of that length whenever the share allows, for a minute, and returns the part of the time that it took.
static double measure_share(double seconds, bool behind)
{
    TimeShare time_share = {0};
    double now = 1, worked = 0;
    while (now < 61) {
        now = fmax(now, time_share_ready_at(&time_share, behind)) + seconds;
        worked += seconds;
        time_share_spend(&time_share, 0.4, seconds, now);
    }
    return worked / (now - 1);
}

Test(time_share, short_and_long_work_get_the_same_share)
{
    cr_assert_float_eq(measure_share(0.00002, false), 0.4, 0.01);
    cr_assert_float_eq(measure_share(0.2, false), 0.4, 0.01);
}

Test(time_share, a_world_that_is_behind_leaves_it_less)
{
    cr_assert_float_eq(measure_share(0.00002, true), SHARE_WHEN_BEHIND, 0.01);
    cr_assert_float_eq(measure_share(0.2, true), SHARE_WHEN_BEHIND, 0.01);
}

Test(token_bucket, an_overdraft_is_paid_off_at_the_rate_and_savings_stop_at_the_capacity)
{
    TokenBucket bucket = {.rate = 10, .capacity = 20};
    token_bucket_spend(&bucket, 120, 5);
    cr_assert_float_eq(token_bucket_wait(&bucket, 5), 10, 1e-9);
    cr_assert_float_eq(token_bucket_level(&bucket, 16), 10, 1e-9);
    cr_assert_eq(token_bucket_level(&bucket, 1000), 20);
}

Test(usage_table, a_debt_outlives_its_connections_and_idle_addresses_are_forgotten)
{
    UsageTable table;
    usage_table_init(&table, &(ServeOptions){.operation_rate = 300, .message_size = 1 << 20});
    Usage *debtor = usage_join(&table, 7, ROLE_PLAY, 1);
    token_bucket_spend(&debtor->quota.buckets[QUOTA_WORLD_TIME], 100, 1);
    usage_leave(debtor);
    for (uint64_t address = 100; address < 100000; address++)
        usage_leave(usage_join(&table, address, ROLE_PLAY, 2));
    cr_assert_lt(table.entries.count, 100);

    debtor = usage_join(&table, 7, ROLE_VIEW, 2);
    cr_assert_gt(token_bucket_wait(&debtor->quota.buckets[QUOTA_WORLD_TIME], 2), 100);
    usage_leave(debtor);
    usage_table_free(&table);
}
