// The readers of all that is stored: meshes, a scene, a checkpoint and a journal, as a history file holds them.
// The journal is played twice: as a replay, and as a recovery under other physics.
#include "simulation/history/recovery.h"
#include "simulation/history/replay.h"
#include "simulation/state/snapshot.h"
#include "world_checks.h"

enum { MOST_RECORDS = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    carom_error error;
    Replay replay = {0};
    Outcome outcome = {0};
    bool sound = replay_open(&replay, bytes, size, &(SimulationOptions){.limits = FUZZ_LIMITS}, &error);
    Snapshot *start = sound ? snapshot_take(replay.simulation) : NULL;
    for (int i = 0; sound && i < MOST_RECORDS && !journal_has_ended(&replay.player); i++)
        sound = journal_play(&replay.player, replay.simulation, NULL, &outcome, &error);
    if (sound) {
        describe_world(replay.simulation, false);
        snapshot_restore(replay.simulation, start);
        EncodedValue played = {replay.player.journal.bytes, replay.player.offset};
        if (recovery_play(replay.simulation, played, &replay.meshes, &(size_t){0}, &error))
            describe_world(replay.simulation, false);
    }
    snapshot_release(start);
    outcome_clear(&outcome);
    replay_close(&replay);
    return 0;
}
