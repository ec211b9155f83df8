// Time and memory to read a mesh file and build its tree, up to two million triangles.
#include <stdio.h>
#include <sys/resource.h>

#include "bench/trees/sections.h"
#include "carom/tree.h"
#include "protocol/base/buffer.h"
#include "server/import/mesh_file.h"

static void write_obj(const Draft *mesh, Buffer *file)
{
    char line[100];
    array_each (const Dvec3, at, &mesh->vertices)
        buffer_append(file, line, (size_t)snprintf(line, sizeof line, "v %.7f %.7f %.7f\n", at->x, at->y, at->z));
    array_each (const carom_triangle, face, &mesh->triangles)
        buffer_append(file, line,
                      (size_t)snprintf(line, sizeof line, "f %u %u %u\n", face->corners[0] + 1, face->corners[1] + 1,
                                       face->corners[2] + 1));
}

static void write_stl(const Draft *mesh, Buffer *file)
{
    static const char zeros[80] = "";
    buffer_append(file, zeros, sizeof zeros);
    buffer_append(file, &mesh->triangles.count, sizeof mesh->triangles.count);
    array_each (const carom_triangle, face, &mesh->triangles) {
        Vec3 record[4] = {0};
        for (int k = 0; k < 3; k++)
            record[k + 1] = narrow(mesh->vertices.items[face->corners[k]]);
        buffer_append(file, record, sizeof record);
        buffer_append(file, zeros, 2);
    }
}

// Prints the microseconds that a triangle took.
static carom_mesh *time_reading(const Draft *source, void (*write)(const Draft *mesh, Buffer *file))
{
    Buffer file = {0};
    write(source, &file);
    double start = processor_seconds();
    carom_mesh *mesh =
        mesh_file_parse(&(NamedBytes){"ring", file.items, file.count}, 1, CAROM_MAX_MESH_TRIANGLES, NULL);
    printf(" %.2f |", 1e6 * (processor_seconds() - start) / source->triangles.count);
    array_free(&file);
    return mesh;
}

void print_reading(void)
{
    puts("### Large files\n\nMicroseconds a triangle, with welding and winding; and the process's peak memory.\n\n"
         "| Triangles | OBJ | Binary STL | OBB tree | Bytes a triangle |\n| --: | --: | --: | --: | --: |");
    for (uint32_t side = 250; side <= 1000; side *= 2) {
        Draft source = {0};
        draft_grid(&source, side, side, on_torus);
        printf("| %u |", source.triangles.count);
        carom_mesh_release(time_reading(&source, write_obj));
        carom_mesh *mesh = time_reading(&source, write_stl);
        array_free(&source.vertices);
        array_free(&source.triangles);
        double start = processor_seconds();
        carom_tree_destroy(carom_tree_create(mesh, CAROM_TREE_OBB, 0, NULL));
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf(" %.2f | %.0f |\n", 1e6 * (processor_seconds() - start) / mesh->triangle_count,
               1024.0 * (double)usage.ru_maxrss / mesh->triangle_count);
        carom_mesh_release(mesh);
    }
    puts("");
}
