// The readers of all that is stored: meshes, a scene, a checkpoint and a journal, as a replay file holds them.
#include "protocol/history/replay.h"
#include "world_checks.h"

enum { MOST_RECORDS = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    problem why;
    replay film = {0};
    outcome result = {0};
    bool sound = replay_open(&film, bytes, size, &(simulation_options){.limits = FUZZ_LIMITS}, &why);
    for (int i = 0; sound && i < MOST_RECORDS && !journal_has_ended(&film.player); i++)
        sound = journal_play(&film.player, film.world, NULL, &result, &why);
    if (sound)
        describe_world(film.world, false);
    outcome_clear(&result);
    replay_close(&film);
    return 0;
}
