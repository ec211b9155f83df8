#include "simulation/scene/limits_schema.h"

#define AT(member) offsetof(WorldLimits, member)
#define COUNT(name, member) ROW(name, &long_key, AT(member), "", RANGE(0, UINT32_MAX), .always = true)

// Release 0.1 wrote neither `bytes` nor `oldest_first`.
static void start_limits(void *record, int variant)
{
    (void)variant;
    ((WorldLimits *)record)->oldest_first = true;
}

const Schema limits_schema = {
    "limits",
    sizeof(WorldLimits),
    KEYS(COUNT("bodies", bodies), COUNT("triangles", triangles), COUNT("soft_points", soft_points),
         COUNT("spawned", spawned), {"bytes", &long_key, AT(bytes), "", RANGE(0, MOST_WORLD_BYTES)},
         {"oldest_first", &boolean_key, AT(oldest_first), .help = ""}),
    .start = start_limits,
};
