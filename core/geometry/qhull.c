#include "geometry/qhull.h"

#include "base/memory.h"
#include "base/work_meter.h"

bool qhull_begin(QhullRun *run, char *command, double *coordinates, size_t count)
{
    run->messages = fmemopen(run->unread, sizeof run->unread, "w");
    if (!run->messages)
        memory_exhausted();
    qh_zero(&run->state, run->messages);
    bool built = qh_new_qhull(&run->state, 3, (int)count, coordinates, False, command, NULL, run->messages) == 0;
    // Each merge of coplanar facets looks at the vertices of the merged face, which may be most of them, and
    // tests its outside points against planes again.
    qhT *qh = &run->state;
    uint64_t vertices = qh->vertex_id, merges = (uint64_t)zzval_(Ztotmerge);
    work_charge(WORK_HULL_POINT * count + (WORK_HULL_VERTEX + merges) * vertices + (uint32_t)zzval_(Zdistplane));
    return built;
}

void qhull_end(QhullRun *run)
{
    int blocks_left, bytes_left;
    qh_freeqhull(&run->state, !qh_ALL);
    qh_memfreeshort(&run->state, &blocks_left, &bytes_left);
    (void)fclose(run->messages);
}
