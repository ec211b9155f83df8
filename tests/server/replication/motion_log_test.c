#include <criterion/criterion.h>

#include "server/replication/motion_log.h"

static void note_first(MotionLog *log, carom_id count)
{
    FrameState moved = {0};
    for (carom_id id = 1; id <= count; id++)
        array_push(&moved.bodies, (carom_body_state){id, .pose.position.x = (double)log->stamp});
    motion_log_note(log, &moved);
    frame_state_free(&moved);
}

Test(motion_log, what_has_come_to_rest_goes_though_some_reader_is_always_behind)
{
    MotionLog log = {0};
    note_first(&log, 1000);
    note_first(&log, 10);
    motion_log_forget(&log, 0);
    cr_assert_not_null(motion_log_find(&log, 500, 0), "a reader has yet to learn of it");
    note_first(&log, 5);
    motion_log_forget(&log, 1);
    cr_assert_eq(log.motions.count, 10);
    cr_assert_not_null(motion_log_find(&log, 8, 1));
    cr_assert_null(motion_log_find(&log, 8, 2));
    cr_assert_eq(motion_log_find(&log, 3, 2)->state.pose.position.x, 2);
    motion_log_free(&log);
}
