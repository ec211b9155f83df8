// Goes back to a tick: restores the keyframe before it, and plays the journal from there.
#include <inttypes.h>

#include "protocol/history/inside.h"
#include "protocol/state/notices.h"

uint64_t history_oldest_tick(const history *past)
{
    return timeline_oldest_tick(&past->past, past->newest_tick);
}

uint64_t history_newest_tick(const history *past)
{
    return past->newest_tick;
}

bool history_is_rewinding(const history *past)
{
    return past->rewinding;
}

static bool begin_rewind(history *self, operation *request)
{
    simulation *world = self->world;
    uint64_t tick = request->item.clock.ticks, oldest = history_oldest_tick(self);
    uint64_t newest = self->newest_tick;
    if (tick < oldest || tick > newest)
        return refuse(&request->why, PROBLEM_INVALID, "tick",
                      "is %" PRIu64 ", but the history holds the ticks from %" PRIu64 " to %" PRIu64, tick, oldest,
                      newest);
    if (!self->unsettled) {
        list_free(&self->holds);
        self->holds = holds_copy(&world->holds);
    }
    keyframe *start = timeline_keyframe_for(&self->past, tick);
    bool paused = world->paused;
    self->before_rewind = snapshot_take(world);
    snapshot_restore(world, start->state);
    world->paused = paused;
    self->player = (journal_player){timeline_slice(&self->past, timeline_start(&self->past), timeline_end(&self->past)),
                                    start->position - timeline_start(&self->past), &start->meshes,
                                    .scratch = self->player.scratch};
    request->under_way = self->rewinding = self->unsettled = true;
    return true;
}

static void play_one_tick(history *self, carom_jobs *jobs)
{
    outcome unseen = {.silent = true};
    problem why;
    bool paused = self->world->paused;
    for (uint64_t steps = self->player.steps; steps == self->player.steps && !journal_has_ended(&self->player);)
        if (!journal_play(&self->player, self->world, jobs, &unseen, &why))
            self->player.offset = self->player.journal.size;
    self->world->paused = paused;
    outcome_clear(&unseen);
}

bool history_rewind(history *self, operation *request, carom_jobs *jobs, outcome *result)
{
    if (!request->under_way && !begin_rewind(self, request))
        return true;
    uint64_t tick = request->item.clock.ticks;
    if (history_tick(self) < tick)
        play_one_tick(self, jobs);
    if (history_tick(self) < tick && !journal_has_ended(&self->player))
        return false;

    self->position = timeline_start(&self->past) + self->player.offset;
    snapshot_release(self->before_rewind);
    self->before_rewind = NULL;
    self->stored.jumped = true;
    if (self->stored.position > self->position)
        self->stored.position = self->position;
    outcome unseen = {.silent = true};
    if (!request->item.clock.scrub)
        history_settle(self, &unseen);
    outcome_clear(&unseen);
    notice_afresh(result);
    return history_finish(self, request);
}
