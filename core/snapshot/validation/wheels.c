// Checks of the wheels: each vehicle has its own, in order.
#include "snapshot/validation/numbers.h"
#include "snapshot/validation/validation.h"

static bool wheel_is_valid(const Wheel *wheel, uint32_t body)
{
    return wheel->body == body && are_finite(&wheel->steering, sizeof *wheel - offsetof(Wheel, steering)) &&
           fabsf(wheel->steering) <= 1 && wheel->load >= 0;
}

bool wheels_are_valid(const WorldState *state)
{
    uint32_t next = 0;
    for (uint32_t body = 0; body < state->bodies->traits.count; body++)
        for (uint32_t i = 0; i < wheel_count(state->bodies, body); i++, next++)
            if (next == state->wheels->count || !wheel_is_valid(&state->wheels->items[next], body))
                return false;
    return next == state->wheels->count;
}
