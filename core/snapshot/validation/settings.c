// Checks of the world's settings, whether they come from a definition or from a serialised state.
#include "base/error.h"
#include "dynamics/bodies/definition.h"
#include "snapshot/validation/validation.h"

bool check_settings(const WorldSettings *settings, carom_error *error)
{
    if (!check_vector(settings->bounds[0], MAX_POSITION, "bounds", error) ||
        !check_vector(settings->bounds[1], MAX_POSITION, "bounds", error))
        return false;
    if (dvec3_smallest(dvec3_sub(settings->bounds[1], settings->bounds[0])) <= 0)
        return !error_set(error, CAROM_ERROR_INVALID, "bounds",
                          "must have its first corner below its second on every axis");
    return check_vector(settings->gravity, MAX_SPEED, "gravity", error) &&
           check_vector(settings->wind, MAX_SPEED, "wind", error) &&
           check_range(settings->rate, 0.01, 1e6, "rate", error) &&
           check_range(settings->time_offset, -1e22, 1e22, "clock.offset", error) &&
           (settings->last_rate == 0 || check_range(settings->last_rate, 0.01, 1e6, "clock.last_rate", error)) &&
           check_range(settings->substeps, 1, 1024, "substeps", error) &&
           check_range(settings->bounce_threshold, 0, MAX_SPEED, "bounce_threshold", error) &&
           check_range(settings->integrator, CAROM_INTEGRATOR_EULER, CAROM_INTEGRATOR_RK4, "integrator", error);
}
