// How much the levels of the two sphere trees add outside a mesh, by Monte Carlo.
#include <stdio.h>

#include "bench/trees/sections.h"
#include "bvh/mesh_index.h"
#include "carom/tree.h"

enum { DEPTH = 3, MOST_SPHERES = 512, SAMPLES = 100000 };

static double volume_outside(const MeshIndex *index, const carom_tree_volume *spheres, size_t count)
{
    Dvec3 low = index->mesh->low, high = index->mesh->high;
    for (const carom_tree_volume *sphere = spheres; sphere < spheres + count; sphere++) {
        low = dvec3_min(low, dvec3_sub(sphere->center, dvec3_splat(sphere->radius)));
        high = dvec3_max(high, dvec3_add(sphere->center, dvec3_splat(sphere->radius)));
    }
    Dvec3 half = dvec3_scale(dvec3_sub(high, low), 0.5);
    int outside = 0;
    for (uint64_t sample = 0, seed = 1; sample < SAMPLES; sample++) {
        Dvec3 point = dvec3_add(dvec3_add(low, half), dvec3_multiply(half, random_point(&seed, 1)));
        size_t i = 0;
        while (i < count && dvec3_distance(point, spheres[i].center) > spheres[i].radius)
            i++;
        if (i < count) {
            MeshPoint nearest = mesh_index_closest(index, point, INFINITY);
            outside += mesh_index_depth(index, point, &nearest) < 0;
        }
    }
    return 8 * half.x * half.y * half.z * outside / SAMPLES;
}

void print_fit(const model_array *models)
{
    static carom_tree_volume spheres[MOST_SPHERES];
    puts("### Sphere trees\n\nThe volume that a level adds outside the mesh, over the mesh's own.\n\n"
         "| Mesh | Tree | Level 1 | Level 2 | Level 3 | Build, s |\n| --- | --- | --: | --: | --: | --: |");
    array_each (const model, subject, models) {
        MeshIndex index = mesh_index_build(subject->mesh);
        for (int kind = CAROM_TREE_OCTREE; subject->mesh->solid && kind <= CAROM_TREE_MEDIAL; kind++) {
            double start = processor_seconds();
            carom_tree *tree = carom_tree_create(subject->mesh, (carom_tree_type)kind, DEPTH, NULL);
            double seconds = processor_seconds() - start;
            printf("| %s | %s |", subject->name, kind == CAROM_TREE_MEDIAL ? "medial" : "octree");
            for (uint32_t level = 1; level <= DEPTH; level++) {
                size_t count = carom_tree_level(tree, level, spheres, MOST_SPHERES);
                printf(" %.3f |", volume_outside(&index, spheres, count) / subject->mesh->volume.amount);
            }
            printf(" %.2f |\n", seconds);
            carom_tree_destroy(tree);
        }
        mesh_index_free(&index);
    }
    puts("");
}
