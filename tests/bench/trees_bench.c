// The cost model against counted tests, the fit of sphere trees, and how mesh files scale. Its arguments are models to
// use beside the generated ones. CAROM_CCD_QUERIES may name a folder of continuous queries with known answers.
#include <stdio.h>
#include <stdlib.h>

#include "bench/trees/sections.h"
#include "server/import/mesh_file.h"

int main(int count, char **words)
{
    puts("## Trees and mesh files\n");
    print_reading(); // first, while the process's peak memory is still its own
    model_array models = {0};
    array_push(&models, (model){"ring", grid_mesh(96, 32, on_torus)});
    array_push(&models, (model){"blob", grid_mesh(96, 48, on_blob)});
    for (int i = 1; i < count; i++) {
        carom_error error;
        const char *slash = strrchr(words[i], '/');
        model given = {slash ? slash + 1 : words[i], mesh_file_read(words[i], &error)};
        if (!given.mesh) {
            (void)fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        array_push(&models, given);
    }
    print_growth();
    bool sound = print_prediction(&models, getenv("CAROM_PLOTS"));
    print_costs(models.items[models.count - 1]);
    print_fit(&models);
    const char *queries = getenv("CAROM_CCD_QUERIES");
    sound &= !queries || print_continuous(queries);
    array_each (model, done, &models)
        carom_mesh_release(done->mesh);
    array_free(&models);
    return !sound;
}
