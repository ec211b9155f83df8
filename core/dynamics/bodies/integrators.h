// The textbook integrators, for the centre of a body that touches nothing.
#pragma once

#include "math/precise.h"

typedef struct {
    Dvec3 position, velocity;
} Flight;

typedef struct {
    Dvec3 acceleration;
    double damping;
} FlightForces;

// For CAROM_INTEGRATOR_FORWARD_EULER, CAROM_INTEGRATOR_MIDPOINT or CAROM_INTEGRATOR_RK4.
Flight flight_step(Flight start, FlightForces forces, carom_integrator method, double step);
