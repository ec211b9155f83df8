#include "dynamics/bodies/integrators.h"

static Flight rate_of(Flight state, FlightForces forces)
{
    return (Flight){state.velocity, dvec3_add_scaled(forces.acceleration, state.velocity, -forces.damping)};
}

static Flight moved_by(Flight state, Flight rate, double step)
{
    return (Flight){dvec3_add_scaled(state.position, rate.position, step),
                    dvec3_add_scaled(state.velocity, rate.velocity, step)};
}

Flight flight_step(Flight start, FlightForces forces, carom_integrator method, double step)
{
    // Damping that would more than stop a body within a step would make an explicit method blow up.
    forces.damping = mind(forces.damping, 1 / step);
    Flight first = rate_of(start, forces);
    if (method == CAROM_INTEGRATOR_FORWARD_EULER)
        return moved_by(start, first, step);
    Flight second = rate_of(moved_by(start, first, step / 2), forces);
    if (method == CAROM_INTEGRATOR_MIDPOINT)
        return moved_by(start, second, step);
    Flight third = rate_of(moved_by(start, second, step / 2), forces),
           fourth = rate_of(moved_by(start, third, step), forces);
    return moved_by(moved_by(start, moved_by(first, fourth, 1), step / 6), moved_by(second, third, 1), step / 3);
}
