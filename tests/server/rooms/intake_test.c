#include <criterion/criterion.h>
#include <string.h>

#include "server/base/clock.h"
#include "server/rooms/intake.h"

static const ServeOptions options = {.message_size = 1 << 20, .operation_rate = 300};
static uv_loop_t loop;
static Services services;
static Alarm alarm_of_room;
static ClientGroup group;
static WorldRunner runner;
static WorkItem work;
static Client *client;

static void ring(void *context)
{
    (void)context;
}

static void ignore_answer(void *context, Request *request)
{
    (void)context;
    (void)request;
}

// One request of that many bytes waits.
static Request *start(Role role, const char *text, size_t size)
{
    uv_loop_init(&loop);
    services = (Services){&loop, .settings = {&options, .loop_thread = uv_thread_self()}};
    usage_table_init(&services.usage_table, &options);
    alarm_init(&alarm_of_room, &loop, ring, NULL);
    group = (ClientGroup){&services, "w", .alarm = &alarm_of_room};
    client = client_join(&group, role, 1, ENCODING_JSON, ignore_answer, NULL);
    Request *request = client_begin(client, REQUEST_OPERATION, ENCODING_JSON);
    client_feed(client, text, strlen(text));
    for (size_t fed = strlen(text); fed < size; fed++)
        client_feed(client, " ", 1);
    client_submit(client);
    return request;
}

static void overdraw(QuotaKind kind, double seconds)
{
    TokenBucket *bucket = &client->usage->quota.buckets[kind];
    token_bucket_spend(bucket, bucket->capacity + seconds * bucket->rate, clock_now());
}

static size_t gathered_after(double seconds)
{
    intake_gather(&group, &runner, &work, clock_now() + seconds);
    return work.requests.count;
}

static const char PING[] = "{\"op\": \"ping\"}";
enum { LARGE = MAX_INLINE_INPUT_SIZE + 1 };

Test(intake, a_short_debt_of_time_is_waited_out)
{
    Request *request = start(ROLE_PLAY, PING, 0);
    overdraw(QUOTA_WORLD_TIME, 8);
    cr_assert_eq(gathered_after(0), 0);
    cr_assert_eq(gathered_after(9), 1);
    cr_assert_eq(request->error.code, CAROM_OK);
}

Test(intake, a_long_debt_of_time_is_a_refusal_at_once)
{
    Request *request = start(ROLE_PLAY, PING, 0);
    overdraw(QUOTA_WORLD_TIME, 100);
    cr_assert_eq(gathered_after(0), 1);
    cr_assert_eq(request->error.code, CAROM_ERROR_RATE_LIMITED);
}

Test(intake, a_large_message_that_is_refused_for_a_debt_is_never_parsed)
{
    Request *request = start(ROLE_PLAY, PING, LARGE);
    overdraw(QUOTA_PREPARATION_TIME, 100);
    cr_assert_eq(gathered_after(0), 1);
    cr_assert(request->error.code == CAROM_ERROR_RATE_LIMITED && request->input_dropped);
    cr_assert_eq(client->usage->buffered, sizeof *request);
}

Test(intake, a_player_waits_ten_seconds_for_a_background_thread_and_no_longer)
{
    Request *request = start(ROLE_PLAY, PING, LARGE);
    group.preparation_count = MAX_WORLD_PREPARATIONS;
    cr_assert_eq(gathered_after(0), 0);
    cr_assert_eq(gathered_after(5), 0);
    cr_assert_eq(gathered_after(11), 1);
    cr_assert_eq(request->error.code, CAROM_ERROR_UNAVAILABLE);
}

Test(intake, an_admin_waits_for_a_background_thread_however_long_it_takes)
{
    Request *request = start(ROLE_ADMIN, PING, LARGE);
    group.preparation_count = MAX_WORLD_PREPARATIONS;
    cr_assert_eq(gathered_after(0), 0);
    cr_assert_eq(gathered_after(1000), 0);
    cr_assert_eq(request->error.code, CAROM_OK);
}

static carom_status admission_after_blame(const char *text, double later)
{
    Request *request = start(ROLE_PLAY, text, 0);
    client_group_charge_player(&group, client->identity.client, 1000, clock_now());
    cr_assert_eq(gathered_after(later), 1);
    request_read(request);
    request_admit(request);
    return request->error.code;
}

Test(intake, a_player_whose_things_made_steps_late_cannot_spawn_even_in_a_batch)
{
    cr_assert_eq(admission_after_blame("{\"op\": \"batch\", \"ops\": [{\"op\": \"spawn\"}]}", 0),
                 CAROM_ERROR_RATE_LIMITED);
}

Test(intake, a_player_whose_things_made_steps_late_can_remove_them)
{
    cr_assert_eq(admission_after_blame("{\"op\": \"remove\", \"body\": 1}", 0), CAROM_OK);
}

Test(intake, a_player_whose_things_made_steps_late_can_spawn_again_after_a_minute)
{
    cr_assert_eq(admission_after_blame("{\"op\": \"spawn\"}", 61), CAROM_OK);
}
