// scene_hashes SECONDS SCENE prints the hash of the world's state at every tick. It needs none of the server's
// libraries, so it is quick to build with other compilers and for other processors.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "protocol/base/digest.h"
#include "simulation/world/simulation.h"

// Digests only tell one mesh from another here, so any good hash stands in for SHA-256.
static unsigned char *wide_hash(const unsigned char *bytes, size_t size, unsigned char *hash)
{
    for (size_t at = 0; at < SHA256_SIZE; at += sizeof(uint64_t))
        memcpy(hash + at, &(uint64_t){hash_of(at, bytes, size)}, sizeof(uint64_t));
    return hash;
}

int main(int count, char **words)
{
    if (count != 3) {
        (void)fputs("usage: scene_hashes SECONDS SCENE\n", stderr);
        return 2;
    }
    digest_set_sha256(wide_hash);
    carom_error error;
    Simulation *simulation =
        simulation_load_file(words[2], &(SimulationOptions){WIDEST_LIMITS, .single_use = true}, &error);
    if (!simulation) {
        (void)fprintf(stderr, "%s: %s: %s\n", words[2], error.path, error.message);
        return 1;
    }
    uint64_t ticks = (uint64_t)(strtod(words[1], NULL) * simulation_get_status(simulation).rate);
    Outcome outcome = {0};
    bool stepped = true;
    for (uint64_t tick = 0; stepped && tick <= ticks; tick++) {
        printf("%016" PRIx64 "\n", carom_world_hash(simulation_physics(simulation)));
        outcome_clear(&outcome);
        stepped = tick == ticks || simulation_step(simulation, NULL, &outcome);
    }
    outcome_clear(&outcome);
    simulation_destroy(simulation);
    return stepped ? 0 : 1;
}
