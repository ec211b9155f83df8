#include "simulation/state/inputs.h"

#include <math.h>

// Adding zero turns -0 into 0, which is what a journal would give back.
static double cut(double value, double low, double high)
{
    return fmax(low, fmin(value, high)) + 0.0;
}

Input input_as_applied(const Simulation *simulation, const Input *given)
{
    Input input = *given;
    uint64_t next = carom_world_definition(simulation->physics).tick + 1;
    input.tick = input.tick > next ? input.tick : next;
    carom_input *controls = &input.controls;
    double length = fmax(sqrt(controls->move[0] * controls->move[0] + controls->move[1] * controls->move[1]), 1);
    controls->move[0] = cut(controls->move[0] / length, -1, 1);
    controls->move[1] = cut(controls->move[1] / length, -1, 1);
    controls->throttle = cut(controls->throttle, -1, 1);
    controls->steer = cut(controls->steer, -1, 1);
    controls->brake = cut(controls->brake, 0, 1);
    return input;
}

// Of two inputs for one tick, the first counts only for its jump and its data. So one without data is merged into the
// second, and a paused world, in which every input is for the same tick, never fills the buffer with them.
bool inputs_add(Player *player, const Input *input, carom_error *error)
{
    size_t position = player->waiting.count;
    while (position > 0 && player->waiting.items[position - 1].tick > input->tick)
        position--;
    Input *before = position > 0 ? &player->waiting.items[position - 1] : NULL;
    if (before && before->tick == input->tick && !before->data.size) {
        bool jumps = before->controls.jump || input->controls.jump;
        *before = *input;
        before->controls.jump = jumps;
        return true;
    }
    if (player->waiting.count == MAX_WAITING_INPUTS)
        return fail(error, CAROM_ERROR_RATE_LIMITED, "", "this player has %d inputs waiting, which is the limit",
                    MAX_WAITING_INPUTS);
    array_insert(&player->waiting, position, *input);
    return true;
}

void inputs_clear(Player *player)
{
    player->input = NO_INPUT;
    player->waiting.count = 0;
}

// The first frame that no longer shows the input.
static uint64_t end_of(const Input *input, double rate)
{
    return input->tick + (uint64_t)(INPUT_LIFE * rate);
}

// A jump lasts for one step, and is not lost to a later input for the same step.
static void take_input(Simulation *simulation, Player *player, const Input *input)
{
    QueuedCall *call = rules_notify(simulation, HOOK_INPUT, player);
    if (call)
        call->input = *input;
    bool jumps = player->input.controls.jump || input->controls.jump;
    player->input = *input;
    player->input.controls.jump = jumps;
}

static void take_due_inputs(Simulation *simulation, Player *player, uint64_t tick, double rate)
{
    player->input.controls.jump = false;
    if (player->input.tick && tick >= end_of(&player->input, rate))
        player->input = NO_INPUT;
    size_t due = 0;
    for (; due < player->waiting.count && player->waiting.items[due].tick <= tick; due++)
        take_input(simulation, player, &player->waiting.items[due]);
    if (due)
        array_erase(&player->waiting, 0, due);
}

void inputs_apply(Simulation *simulation)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    array_each (Player, player, &simulation->players.all)
        take_due_inputs(simulation, player, def.tick + 1, def.rate);

    // A body whose player is gone gets a zeroed input, so that it never runs on by itself.
    static const carom_input let_go;
    array_each (const carom_id, id, &simulation->entities.controlled) {
        const Label *label = &entities_find(&simulation->entities, *id)->label;
        const Player *player = players_find(&simulation->players, label->controller);
        if (carom_body_input(simulation->physics, *id, player ? &player->input.controls : &let_go, NULL) != CAROM_OK)
            heap_exhausted();
    }
}

uint64_t inputs_next_tick(const Simulation *simulation)
{
    double rate = carom_world_definition(simulation->physics).rate;
    uint64_t next = UINT64_MAX;
    array_each (const Player, player, &simulation->players.all) {
        uint64_t ends = player->input.tick ? end_of(&player->input, rate) - 1 : UINT64_MAX;
        uint64_t due = player->waiting.count ? player->waiting.items[0].tick - 1 : UINT64_MAX;
        next = ends < next ? ends : next;
        next = due < next ? due : next;
    }
    return next;
}
