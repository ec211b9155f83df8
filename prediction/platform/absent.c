// What the shared sources call, and a browser has no library or thread for. Each does without, or fails
// as its callers allow.
#include <msgpack.h>

#include "base/jobs.h"
#include "geometry/delaunay.h"
#include "geometry/hull_faces.h"

carom_jobs *jobs_acquire(carom_jobs *jobs)
{
    (void)jobs;
    return NULL;
}

void jobs_release(carom_jobs *jobs)
{
    (void)jobs;
}

uint32_t jobs_workers(const carom_jobs *jobs)
{
    (void)jobs;
    return 1;
}

void jobs_for(carom_jobs *jobs, uint32_t count, uint32_t grain, JobFunction *function, void *context)
{
    (void)jobs, (void)grain;
    if (count)
        function(context, 0, count, 0);
}

bool hull_find_faces(Hull *hull, const Dvec3 *points, Dvec3 *scaled, size_t count)
{
    return hull_wrap_faces(hull, points, scaled, count);
}

TetrahedronArray delaunay_tetrahedra(const Vec3 *points, uint32_t count)
{
    (void)points, (void)count;
    return (TetrahedronArray){0};
}

msgpack_unpack_return msgpack_unpack(const char *data, size_t len, size_t *off, msgpack_zone *result_zone,
                                     msgpack_object *result)
{
    (void)data, (void)len, (void)off, (void)result_zone, (void)result;
    return MSGPACK_UNPACK_PARSE_ERROR;
}
