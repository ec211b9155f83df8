#include "dynamics/bodies/integrators.h"

static flight rate_of(flight state, flight_forces forces)
{
    return (flight){state.velocity, dvec3_add_scaled(forces.acceleration, state.velocity, -forces.damping)};
}

static flight moved_by(flight state, flight rate, double step)
{
    return (flight){dvec3_add_scaled(state.position, rate.position, step),
                    dvec3_add_scaled(state.velocity, rate.velocity, step)};
}

flight flight_step(flight start, flight_forces forces, carom_integrator method, double step)
{
    // Damping that would more than stop a body within a step would make an explicit method blow up.
    forces.damping = mind(forces.damping, 1 / step);
    flight first = rate_of(start, forces);
    if (method == CAROM_INTEGRATOR_FORWARD_EULER)
        return moved_by(start, first, step);
    flight second = rate_of(moved_by(start, first, step / 2), forces);
    if (method == CAROM_INTEGRATOR_MIDPOINT)
        return moved_by(start, second, step);
    flight third = rate_of(moved_by(start, second, step / 2), forces),
           fourth = rate_of(moved_by(start, third, step), forces);
    return moved_by(moved_by(start, moved_by(first, fourth, 1), step / 6), moved_by(second, third, 1), step / 3);
}
