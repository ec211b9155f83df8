// A player's input, and how it moves a body. The body's definition sets the limits, so no input can exceed them.
#ifndef CAROM_INPUT_H
#define CAROM_INPUT_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

// A zeroed input lets go.
typedef struct {
    double move[2];         // along x and z; cut to length 1
    bool jump;              // acts once, as carom_body_jump at the body's `jump_speed`
    double throttle, steer; // cut to -1..1
    double brake;           // cut to 0..1
} carom_input;

// Drives a body until the next input:
//
//   a walker               `walk` becomes `speed` times `move`
//   a vehicle              takes `throttle`, `steer` and `brake`
//   any with a move_force  is pushed by `move_force` times `move`, until it goes that way at `speed` times `move`
//
// Any other body ignores it. An input that changes nothing wakes nothing.
carom_status carom_body_input(carom_world *world, carom_id id, const carom_input *input, carom_error *error);

// Sends a dynamic body or a walker up at `speed` (m/s) from what it stands on, which takes the recoil. It does nothing
// to one that stands on nothing.
carom_status carom_body_jump(carom_world *world, carom_id id, double speed, carom_error *error);

CAROM_END_DECLARATIONS

#endif
