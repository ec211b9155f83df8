// Predicted against counted tests on meshes, from coarse to fine, as a table and a plot.
#include <stdio.h>

#include "bench/trees/sections.h"
#include "bvh/hierarchy.h"
#include "carom/tree.h"

enum { POSES = 2000, MOST_TRIANGLES = 300000, PLOT_SIZE = 400, MARGIN = 60 };
static const double least_plotted = 100, decades = 3;

typedef struct {
    uint32_t model;
    double predicted, counted;
} comparison;

typedef ARRAY(comparison) comparison_array;

// Each overlapping pair costs `width` tests to open one side, and as many again for each child that still overlaps.
double predicted_tests(Dvec3 alpha, double leaf_count, double width)
{
    double halvings = log2(width), survivors = width, growth = pow(4 * alpha.x * alpha.y * alpha.z, halvings);
    for (int axis = 0; axis < 3; axis++)
        survivors *= (1 + pow(dvec3_at(alpha, axis), halvings)) / 2;
    double levels = log2(leaf_count) / halvings;
    return 1 + width * (1 + survivors) * (fabs(growth - 1) < 1e-6 ? levels : (pow(growth, levels) - 1) / (growth - 1));
}

// Releases the mesh, and returns it with each triangle cut in four.
static carom_mesh *subdivide(carom_mesh *mesh)
{
    Draft finer = {0};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        Triangle face = mesh_triangle(mesh, i);
        for (uint32_t k = 0; k < 3; k++) {
            array_push(&finer.vertices, face.corners[k]);
            array_push(&finer.vertices, dvec3_scale(dvec3_add(face.corners[k], face.corners[(k + 1) % 3]), 0.5));
            array_push(&finer.triangles, (carom_triangle){{6 * i + 2 * k, 6 * i + 2 * k + 1, 6 * i + (2 * k + 5) % 6}});
        }
        array_push(&finer.triangles, (carom_triangle){{6 * i + 1, 6 * i + 3, 6 * i + 5}});
    }
    carom_mesh_release(mesh);
    return draft_finish(&finer);
}

// Over random poses in which the roots overlap.
static double counted_tests(const carom_tree *tree, const carom_mesh *mesh)
{
    uint64_t seed = 1, tests = 0;
    for (int poses = 0; poses < POSES;) {
        Pose place = pose_multiply(random_pose(&seed, mesh_size(mesh)),
                                   (Pose){dvec3_negate(mesh_middle(mesh)), dquat_identity()});
        place.position = dvec3_add(place.position, mesh_middle(mesh));
        carom_tree_answer answer;
        carom_tree_collide(tree, tree, place, CAROM_QUERY_PAIRS, 0, &answer, NULL);
        poses += answer.volume_tests > 1;
        tests += answer.volume_tests > 1 ? answer.volume_tests : 0;
    }
    return (double)tests / POSES;
}

static double plotted(double tests)
{
    return PLOT_SIZE * log10(tests / least_plotted) / decades;
}

static void draw(FILE *file, const model_array *models, const comparison_array *points)
{
    static const char *const colors[] = {"#e4572e", "#4c78a8", "#54a24b", "#b279a2", "#9d9d9d"};
    const int side = PLOT_SIZE + 2 * MARGIN;
    (void)fprintf(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>\n"
        "<title>Predicted against counted volume tests</title>\n<rect width='100%%' height='100%%' fill='white'/>\n"
        "<g transform='translate(%d %d)'>\n<path d='M0 0l%d -%d' stroke='#888' stroke-dasharray='4'/>\n"
        "<text y='40'>Predicted volume tests</text><text y='-%d'>Counted volume tests</text>\n",
        side, side, MARGIN, MARGIN + PLOT_SIZE, PLOT_SIZE, PLOT_SIZE, PLOT_SIZE + 15);
    for (int decade = 0; decade <= decades; decade++) {
        double tests = least_plotted * pow(10, decade), at = plotted(tests);
        (void)fprintf(
            file,
            "<path d='M%.0f 0v-%d M0 %.0fh%d' stroke='#ddd'/><text x='%.0f' y='18' text-anchor='middle'>%.0f</text>"
            "<text x='-6' y='%.0f' text-anchor='end'>%.0f</text>\n",
            at, PLOT_SIZE, -at, PLOT_SIZE, at, tests, 4 - at, tests);
    }
    for (uint32_t i = 0; i < models->count; i++)
        (void)fprintf(file, "<text x='12' y='%d' fill='%s'>● %.*s</text>\n", 22 + 16 * (int)i - PLOT_SIZE,
                      colors[i % count_of(colors)], (int)strcspn(models->items[i].name, "<&"), models->items[i].name);
    array_each (const comparison, point, points)
        (void)fprintf(file, "<circle cx='%.1f' cy='%.1f' r='4' fill='%s'/>\n", plotted(point->predicted),
                      -plotted(point->counted), colors[point->model % count_of(colors)]);
    (void)fputs("</g>\n</svg>\n", file);
}

static bool save_plot(const char *folder, const model_array *models, const comparison_array *points)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/cost-model.svg", folder);
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        return false;
    }
    draw(file, models, points);
    return fclose(file) == 0;
}

bool print_prediction(const model_array *models, const char *plot_folder)
{
    puts("### Predicted and counted tests\n\nAll pairs of a mesh and its copy, with AABB trees, over random poses in "
         "which the "
         "roots overlap. Finer meshes are subdivided ones.\n\n"
         "| Mesh | Triangles | α | Predicted | Counted |\n| --- | --: | --: | --: | --: |");
    comparison_array points = {0};
    for (uint32_t i = 0; i < models->count; i++) {
        carom_mesh *mesh = carom_mesh_retain(models->items[i].mesh);
        for (;; mesh = subdivide(mesh)) {
            carom_tree *tree = carom_tree_create(mesh, CAROM_TREE_AABB, 0, NULL);
            Dvec3 alpha = carom_tree_alpha(tree);
            comparison point = {i, predicted_tests(alpha, mesh->triangle_count, TREE_WIDTH), counted_tests(tree, mesh)};
            printf("| %s | %u | %.3f | %.0f | %.0f |\n", models->items[i].name, mesh->triangle_count,
                   alpha.x * alpha.y * alpha.z, point.predicted, point.counted);
            array_push(&points, point);
            carom_tree_destroy(tree);
            if (4 * mesh->triangle_count > MOST_TRIANGLES)
                break;
        }
        carom_mesh_release(mesh);
    }
    puts("");
    bool saved = !plot_folder || save_plot(plot_folder, models, &points);
    array_free(&points);
    return saved;
}
