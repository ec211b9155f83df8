// The API's record of where bodies stood.
#include "query/past.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/work_meter.h"
#include "world/world.h"

typedef struct {
    carom_past *past;
    const carom_world *world;
    double tick;
} PastCall;

static carom_status create(void *context)
{
    *(carom_past **)context = allocate(carom_past, 1);
    return CAROM_OK;
}

carom_past *carom_past_create(uint32_t ticks, carom_error *error)
{
    carom_past *past = NULL;
    if (guarded(create, (void *)&past, error) == CAROM_OK)
        past->reach = ticks;
    return past;
}

void carom_past_destroy(carom_past *past)
{
    if (past)
        past_free(past);
    memory_free(past);
}

void carom_past_forget(carom_past *past)
{
    past_forget(past);
}

static carom_status record(void *context)
{
    const PastCall *call = context;
    past_record(call->past, &call->world->bodies, call->world->settings.tick);
    return CAROM_OK;
}

carom_status carom_past_record(carom_past *past, const carom_world *world, carom_error *error)
{
    carom_status status = guarded(record, &(PastCall){past, .world = world}, error);
    if (status != CAROM_OK)
        past_forget(past);
    return status;
}

uint64_t carom_past_oldest_tick(const carom_past *past, const carom_world *world)
{
    return past->has_begun && past->tick == world->settings.tick ? past_oldest_tick(past) : world->settings.tick;
}

static void recall(void *context)
{
    const PastCall *call = context;
    past_recall(call->past, &call->world->bodies, call->tick);
}

carom_status carom_past_recall(carom_past *past, const carom_world *world, double tick, carom_work_budget *budget,
                               carom_error *error)
{
    uint64_t oldest = carom_past_oldest_tick(past, world), now = world->settings.tick;
    if (!(tick >= (double)oldest && tick <= (double)now)) {
        fail(error, CAROM_ERROR_INVALID, "tick", "is %.15g, but the past holds the ticks from %" PRIu64 " to %" PRIu64,
             tick, oldest, now);
        return CAROM_ERROR_INVALID;
    }
    PastCall call = {past, world, tick};
    carom_status status = carom_past_record(past, world, error);
    if (status != CAROM_OK)
        return status;
    if (work_run_within(budget, OVERDRAFT_UNWINDS, recall, &call))
        return CAROM_OK;
    status = budget && budget->exhausted ? CAROM_ERROR_LIMIT : CAROM_ERROR_MEMORY;
    fail(error, status, "tick", "needs more %s than is left", status == CAROM_ERROR_LIMIT ? "work" : "memory");
    return status;
}
