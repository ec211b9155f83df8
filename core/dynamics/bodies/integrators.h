// The textbook integrators, for the centre of a body that touches nothing.
#pragma once

#include "math/precise.h"

typedef struct {
    dvec3 position, velocity;
} flight;

typedef struct {
    dvec3 acceleration;
    double damping;
} flight_forces;

// For CAROM_INTEGRATOR_FORWARD_EULER, CAROM_INTEGRATOR_MIDPOINT or CAROM_INTEGRATOR_RK4.
flight flight_step(flight start, flight_forces forces, carom_integrator method, double step);
