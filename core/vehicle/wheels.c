#include "vehicle/wheels.h"

uint32_t first_wheel(const WheelArray *wheels, uint32_t body)
{
    uint32_t low = 0, high = wheels->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (wheels->items[middle].body < body)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void reserve_wheels(WheelArray *wheels, const carom_body_def *def)
{
    if (def->vehicle.wheel_count)
        array_reserve(wheels, wheels->count + def->vehicle.wheel_count);
}

void remove_wheels(WheelArray *wheels, uint32_t body)
{
    uint32_t first = first_wheel(wheels, body), count = first_wheel(wheels, body + 1) - first;
    if (count)
        array_erase(wheels, first, count);
}

void fit_wheels(WheelArray *wheels, const BodySet *bodies, uint32_t body)
{
    uint32_t first = first_wheel(wheels, body), count = wheel_count(bodies, body);
    if (first_wheel(wheels, body + 1) - first == count)
        return;
    remove_wheels(wheels, body);
    if (count == 0)
        return;
    assert(wheels->count + count <= wheels->capacity);
    array_shift(wheels->items, wheels->count, first, first + count, sizeof(Wheel));
    wheels->count += count;
    const BodyMotion *motion = &bodies->motions.items[body];
    float speed = quat_unrotate(motion->rotation, motion->velocity).z;
    for (uint32_t i = 0; i < count; i++)
        wheels->items[first + i] = (Wheel){.body = body,
                                           .steering = (float)bodies->settings.items[body].steer,
                                           .spin = speed / (float)vehicle_model(bodies, body)->wheels[i].radius};
}
