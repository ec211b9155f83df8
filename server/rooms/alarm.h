// The timer that makes a room look for work. The parts of a room ring it without knowing of the room.
#pragma once

#include <uv.h>

typedef struct {
    uv_timer_t timer;
    void (*ring)(void *context);
    void (*closed)(void *context);
    void *context;
} Alarm;

// The alarm may not move afterwards.
void alarm_init(Alarm *alarm, uv_loop_t *loop, void (*ring)(void *context), void *context);

// Calls `closed` once the loop has let go of the alarm.
void alarm_close(Alarm *alarm, void (*closed)(void *context));

// Makes it ring once the caller has returned to the loop.
void alarm_ring_soon(Alarm *alarm);

// Replaces the time at which it rings. With INFINITY it does not ring.
void alarm_set(Alarm *alarm, double time, double now);
