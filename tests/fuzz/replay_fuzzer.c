// The readers of all that is stored: meshes, a scene, a checkpoint and a journal, as a replay file holds them.
#include "simulation/history/replay.h"
#include "world_checks.h"

enum { MOST_RECORDS = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    carom_error error;
    Replay replay = {0};
    Outcome outcome = {0};
    bool sound = replay_open(&replay, bytes, size, &(SimulationOptions){.limits = FUZZ_LIMITS}, &error);
    for (int i = 0; sound && i < MOST_RECORDS && !journal_has_ended(&replay.player); i++)
        sound = journal_play(&replay.player, replay.simulation, NULL, &outcome, &error);
    if (sound)
        describe_world(replay.simulation, false);
    outcome_clear(&outcome);
    replay_close(&replay);
    return 0;
}
