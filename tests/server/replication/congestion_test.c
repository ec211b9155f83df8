#include <criterion/criterion.h>
#include <math.h>

#include "server/replication/congestion.h"

enum { KEY_SIZE = 1000 };

// A link with that round trip, on which a ping went at time 10, and `size` bytes after it.
static CongestionEstimator pinged(double round_trip, size_t size)
{
    CongestionEstimator congestion = congestion_start(0, 0);
    congestion_note_write(&congestion, 0, true, 1);
    congestion_note_pong(&congestion, 1 + round_trip);
    congestion_note_write(&congestion, 0, true, 10);
    congestion_note_write(&congestion, size, false, 10);
    return congestion;
}

Test(congestion_estimator, a_far_viewer_is_not_a_slow_one)
{
    CongestionEstimator near = pinged(0.01, 2 * KEY_SIZE), far = pinged(0.6, 2 * KEY_SIZE);
    cr_assert(congestion_is_behind(&near, KEY_SIZE, 10.7));
    cr_assert_not(congestion_is_behind(&far, KEY_SIZE, 10.7));
    cr_assert(congestion_is_behind(&far, KEY_SIZE, 11.3));
}

Test(congestion_estimator, a_burst_of_notices_holds_frames_up_for_a_while_before_any_is_skipped)
{
    CongestionEstimator congestion = pinged(0.01, 2 * KEY_SIZE);
    congestion.unread = (Backlog){.frames = 2 * KEY_SIZE, .notices = 1 << 20};
    cr_assert_not(congestion_is_behind(&congestion, KEY_SIZE, 12));
    cr_assert(congestion_is_behind(&congestion, KEY_SIZE, 13));

    congestion_note_pong(&congestion, 13);
    congestion_note_write(&congestion, 0, true, 13);
    congestion_note_pong(&congestion, 13.1);
    congestion_note_write(&congestion, 0, true, 20);
    congestion_note_write(&congestion, 2 * KEY_SIZE, false, 20);
    cr_assert(congestion_is_behind(&congestion, KEY_SIZE, 20.7), "once they are read, they excuse nothing");
}

Test(congestion_estimator, less_than_a_key_frame_is_not_worth_skipping)
{
    CongestionEstimator congestion = pinged(0.01, KEY_SIZE / 2);
    cr_assert_not(congestion_is_behind(&congestion, KEY_SIZE, 20));
}

Test(congestion_estimator, only_a_pong_with_nothing_after_its_ping_shows_that_all_was_read)
{
    CongestionEstimator congestion = pinged(0.01, KEY_SIZE);
    congestion_note_pong(&congestion, 11);
    cr_assert_not(congestion_is_drained(&congestion));
    congestion_note_write(&congestion, 0, true, 11);
    cr_assert_not(congestion_is_drained(&congestion));
    congestion_note_pong(&congestion, 12);
    cr_assert(congestion_is_drained(&congestion));
}

// The viewer falls behind, and takes the two seconds before `now` to read its frames at `rate`.
static void fall_behind(CongestionEstimator *congestion, unsigned rate, double now)
{
    congestion_note_key(congestion, now - 2);
    congestion->frames = 2 * rate;
    congestion_note_skip(congestion, now);
}

Test(congestion_estimator, one_hiccup_is_forgiven_and_a_second_sets_the_rate_by_what_got_through)
{
    CongestionEstimator congestion = congestion_start(0, 0);
    fall_behind(&congestion, 13, 5);
    fall_behind(&congestion, 13, 100);
    cr_assert(isinf(congestion.rate));
    fall_behind(&congestion, 13, 102);
    cr_assert(congestion.rate >= 10 && congestion.rate < 13);
}

Test(congestion_estimator, a_link_that_cannot_carry_more_is_tried_ever_more_seldom_and_one_that_can_recovers)
{
    CongestionEstimator congestion = congestion_start(0, 0);
    unsigned tries = 0;
    for (int second = 2; second < 600; second += 2) {
        if (congestion.rate > 13)
            fall_behind(&congestion, 13, second);
        tries += congestion_promote(&congestion, second);
    }
    cr_assert(tries >= 5 && tries <= 15, "%u tries", tries);
    for (int second = 600; second < 800; second++)
        congestion_promote(&congestion, second);
    cr_assert(isinf(congestion.rate));
}
