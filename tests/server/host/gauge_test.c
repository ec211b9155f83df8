#include <criterion/criterion.h>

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

Test(gauge, one_hiccup_is_forgiven_and_two_are_not)
{
    gauge link = gauge_start(0, 0);
    gauge_note_skip(&link, 5);
    gauge_note_skip(&link, 100);
    cr_assert_eq(link.demotion, 0);
    gauge_note_skip(&link, 102);
    cr_assert_gt(link.demotion, 0);
}

Test(gauge, a_link_that_cannot_carry_a_faster_tier_is_tried_ever_more_seldom)
{
    gauge link = gauge_start(0, 0);
    gauge_note_skip(&link, 1);
    gauge_note_skip(&link, 2);
    unsigned fitting = link.demotion, tries = 0;
    for (int second = 3; second < 600; second++) {
        if (link.demotion < fitting)
            gauge_note_skip(&link, second);
        tries += gauge_promote(&link, second);
        cr_assert_leq(link.demotion, fitting);
    }
    cr_assert(tries >= 5 && tries <= 15, "%u tries", tries);
}
