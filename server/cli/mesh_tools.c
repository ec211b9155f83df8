#include "server/cli/mesh_tools.h"

#include <stdio.h>

#include "server/base/clock.h"
#include "server/import/mesh_file.h"

carom_mesh *load_mesh(const char *path)
{
    carom_error error;
    carom_mesh *mesh = mesh_file_read(path, &error);
    if (!mesh)
        (void)fprintf(stderr, "carom: %s\n", error.message);
    return mesh;
}

carom_tree *build_tree(const char *path, carom_mesh *mesh, int kind, uint64_t depth, double *milliseconds)
{
    carom_error error;
    double start = clock_now();
    carom_tree *tree = carom_tree_create(mesh, (carom_tree_type)kind, (uint32_t)depth, &error);
    *milliseconds += 1e3 * (clock_now() - start);
    if (!tree)
        (void)fprintf(stderr, "carom: %s: %s\n", path, error.message);
    return tree;
}

void print_written(Writer *writer)
{
    buffer_append(&writer->bytes, "\n", 1);
    (void)fwrite(writer->bytes.items, 1, writer->bytes.count, stdout);
    writer->bytes.count = 0;
}
