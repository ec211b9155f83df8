#include "server/rooms/alarm.h"

#include <assert.h>
#include <math.h>

static void on_timer(uv_timer_t *timer)
{
    const Alarm *alarm = timer->data;
    alarm->ring(alarm->context);
}

static void on_closed(uv_handle_t *timer)
{
    const Alarm *alarm = timer->data;
    alarm->closed(alarm->context);
}

void alarm_init(Alarm *alarm, uv_loop_t *loop, void (*ring)(void *context), void *context)
{
    *alarm = (Alarm){.ring = ring, .context = context};
    uv_timer_init(loop, &alarm->timer);
    alarm->timer.data = alarm;
}

void alarm_close(Alarm *alarm, void (*closed)(void *context))
{
    assert(!alarm->closed);
    alarm->closed = closed;
    uv_close((uv_handle_t *)&alarm->timer, on_closed);
}

void alarm_ring_soon(Alarm *alarm)
{
    assert(!alarm->closed);
    uv_timer_start(&alarm->timer, on_timer, 0, 0);
}

void alarm_set(Alarm *alarm, double time, double now)
{
    assert(!alarm->closed && time >= now);
    if (isinf(time)) {
        uv_timer_stop(&alarm->timer);
        return;
    }
    // libuv counts from the start of the loop's iteration unless it is told the time.
    uv_update_time(alarm->timer.loop);
    uv_timer_start(&alarm->timer, on_timer, (uint64_t)ceil(1000 * (time - now)), 0);
}
