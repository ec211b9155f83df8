#include <criterion/criterion.h>
#include <math.h>

#include "server/host/gauge.h"

enum { KEY_SIZE = 1000 };

// A link with that round trip, on which a ping went at time 10, and `size` bytes after it.
static gauge pinged(double round_trip, size_t size)
{
    gauge link = gauge_start(0, 0);
    gauge_note_write(&link, 0, true, 1);
    gauge_note_pong(&link, 1 + round_trip);
    gauge_note_write(&link, 0, true, 10);
    gauge_note_write(&link, size, false, 10);
    return link;
}

Test(gauge, a_far_viewer_is_not_a_slow_one)
{
    gauge near = pinged(0.01, 2 * KEY_SIZE), far = pinged(0.6, 2 * KEY_SIZE);
    cr_assert(gauge_is_behind(&near, KEY_SIZE, 10.7));
    cr_assert_not(gauge_is_behind(&far, KEY_SIZE, 10.7));
    cr_assert(gauge_is_behind(&far, KEY_SIZE, 11.3));
}

Test(gauge, less_than_a_key_frame_is_not_worth_skipping)
{
    gauge link = pinged(0.01, KEY_SIZE / 2);
    cr_assert_not(gauge_is_behind(&link, KEY_SIZE, 20));
}

Test(gauge, only_a_pong_with_nothing_after_its_ping_shows_that_all_was_read)
{
    gauge link = pinged(0.01, KEY_SIZE);
    gauge_note_pong(&link, 11);
    cr_assert_not(gauge_is_drained(&link));
    gauge_note_write(&link, 0, true, 11);
    cr_assert_not(gauge_is_drained(&link));
    gauge_note_pong(&link, 12);
    cr_assert(gauge_is_drained(&link));
}

// The viewer falls behind, and takes the two seconds before `now` to read its frames at `rate`.
static void fall_behind(gauge *link, unsigned rate, double now)
{
    gauge_note_key(link, now - 2);
    link->frames = 2 * rate;
    gauge_note_skip(link, now);
}

Test(gauge, one_hiccup_is_forgiven_and_a_second_sets_the_rate_by_what_got_through)
{
    gauge link = gauge_start(0, 0);
    fall_behind(&link, 13, 5);
    fall_behind(&link, 13, 100);
    cr_assert(isinf(link.rate));
    fall_behind(&link, 13, 102);
    cr_assert(link.rate >= 10 && link.rate < 13);
}

Test(gauge, a_link_that_cannot_carry_more_is_tried_ever_more_seldom_and_one_that_can_recovers)
{
    gauge link = gauge_start(0, 0);
    unsigned tries = 0;
    for (int second = 2; second < 600; second += 2) {
        if (link.rate > 13)
            fall_behind(&link, 13, second);
        tries += gauge_promote(&link, second);
    }
    cr_assert(tries >= 5 && tries <= 15, "%u tries", tries);
    for (int second = 600; second < 800; second++)
        gauge_promote(&link, second);
    cr_assert(isinf(link.rate));
}
