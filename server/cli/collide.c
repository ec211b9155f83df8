// `carom collide`: exact queries between two meshes, at each of a file of poses.
#include <stdio.h>
#include <string.h>

#include "carom/mesh.h"
#include "server/base/clock.h"
#include "server/cli/commands.h"
#include "server/cli/mesh_tools.h"
#include "server/cli/pose_file.h"
#include "server/cli/progress.h"

enum { BATCH_SIZE = 256 }; // queries between two readings of the clock

typedef struct {
    const char *poses;
    int query, tree;
    uint64_t depth, budget;
    bool stats;
} CollideOptions;

typedef struct {
    const CollideOptions *options;
    carom_tree *trees[2];
    double build_ms, query_seconds;
    Writer writer;
} CollideRun;

static void print_answer(CollideRun *run, const PoseLine *line, const carom_tree_answer *answer)
{
    Writer *writer = &run->writer;
    write_map(writer);
    write_boolean(write_key(writer, "hit"), answer->hit);
    if (line->sweep)
        write_real(write_key(writer, "time"), answer->time);
    else if (run->options->query == CAROM_QUERY_PAIRS)
        write_integer(write_key(writer, "pairs"), (int64_t)answer->pairs);
    else if (run->options->query == CAROM_QUERY_DISTANCE)
        write_real(write_key(writer, "distance"), answer->distance);
    if (run->options->budget)
        write_boolean(write_key(writer, "certain"), answer->certain);
    write_integer(write_key(writer, "volume_tests"), (int64_t)answer->volume_tests);
    write_integer(write_key(writer, "triangle_tests"), (int64_t)answer->triangle_tests);
    write_end(writer);
    print_written(writer);
}

static void print_stats(CollideRun *run, size_t query_count)
{
    Writer *writer = &run->writer;
    write_map(writer);
    write_map(write_key(writer, "stats"));
    write_real(write_key(writer, "query_us"), query_count ? 1e6 * run->query_seconds / (double)query_count : 0);
    write_real(write_key(writer, "build_ms"), run->build_ms);
    write_end(writer);
    write_end(writer);
    print_written(writer);
}

static carom_status query_pose(const CollideRun *run, const PoseLine *line, carom_tree_answer *answer,
                               carom_error *error)
{
    const CollideOptions *options = run->options;
    if (line->sweep)
        return carom_tree_sweep(run->trees[0], run->trees[1], line->from, line->to, options->budget, answer, error);
    return carom_tree_collide(run->trees[0], run->trees[1], line->from, (carom_tree_query)options->query,
                              options->budget, answer, error);
}

static bool answer_all(CollideRun *run, const PoseList *poses)
{
    Progress progress = progress_start("poses", poses->count);
    carom_tree_answer answers[BATCH_SIZE];
    carom_error error = {0};
    for (size_t first = 0, count; first < poses->count && !error.code; first += count) {
        double start = clock_now();
        for (count = 0; count < BATCH_SIZE && first + count < poses->count; count++)
            if (query_pose(run, &poses->items[first + count], &answers[count], &error) != CAROM_OK)
                break;
        run->query_seconds += clock_now() - start;
        progress_make_way(&progress);
        for (size_t i = 0; i < count; i++)
            print_answer(run, &poses->items[first + i], &answers[i]);
        progress_update(&progress, first + count);
    }
    progress_hide(&progress);
    if (error.code)
        (void)fprintf(stderr, "carom: %s\n", error.message);
    else if (run->options->stats)
        print_stats(run, poses->count);
    return !error.code;
}

// A file that is named twice is read once, and has one tree.
static bool build_trees(CollideRun *run, const char *const *paths)
{
    int count = strcmp(paths[0], paths[1]) == 0 ? 1 : 2;
    for (int i = 0; i < count; i++) {
        carom_mesh *mesh = load_mesh(paths[i]);
        if (mesh)
            run->trees[i] = build_tree(paths[i], mesh, run->options->tree, run->options->depth, &run->build_ms);
        carom_mesh_release(mesh);
        if (!run->trees[i])
            return false;
    }
    run->trees[1] = run->trees[count - 1];
    return true;
}

static int collide(const void *given, WordList arguments)
{
    CollideRun run = {given, .writer.format = ENCODING_JSON};
    PoseList poses = {0};
    carom_error error;
    int status = STATUS_BAD_INPUT;
    if (!pose_file_read(run.options->poses, &poses, &error))
        complain_of_input(run.options->poses, &error);
    else if (build_trees(&run, arguments.items) && answer_all(&run, &poses))
        status = STATUS_OK;
    if (run.trees[1] != run.trees[0])
        carom_tree_destroy(run.trees[1]);
    carom_tree_destroy(run.trees[0]);
    array_free(&run.writer.bytes);
    array_free(&poses);
    return status;
}

const Command collide_command = {
    .name = "collide",
    .usage = "A B --poses FILE [FLAG…]",
    .summary = "Tests two mesh files against each other, at each of many poses.",
    .details = "A keeps still. Each line of the file puts B at {\"position\", \"rotation\"}, "
               "or sweeps it along the screw {\"from\": POSE, \"to\": POSE}. Each gets a line of JSON.",
    .examples = "carom collide cow.obj cow.obj --poses poses.jsonl --query distance\n"
                "echo '{\"from\": {\"position\": [0, 5, 0]}, \"to\": {}}' | carom collide bowl.stl cow.obj --poses -\n",
    .flags =
        (const Flag[]){
            {"poses", FLAG_TEXT, offsetof(CollideOptions, poses), "FILE", .help = "The poses; - is standard input",
             .required = true},
            {"query", FLAG_CHOICE, offsetof(CollideOptions, query), "WHAT", "hit", "What to find",
             .choices = (const char *const[]){"hit", "pairs", "distance", NULL}},
            {"tree", FLAG_CHOICE, offsetof(CollideOptions, tree), "KIND", "obb", "The bounding volumes",
             .choices = tree_type_names},
            {"depth", FLAG_INTEGER, offsetof(CollideOptions, depth), "N", "3",
             "The levels that a sphere tree's own method makes", .high = DEEPEST_LEVEL},
            {"budget", FLAG_INTEGER, offsetof(CollideOptions, budget), "N",
             .help = "The most volume tests for a query, after which it guesses", .low = 1, .high = 1e15},
            {"stats", FLAG_SWITCH, offsetof(CollideOptions, stats), .help = "End with a line of timings"},
            {0},
        },
    .options_size = sizeof(CollideOptions),
    .min_arguments = 2,
    .max_arguments = 2,
    .run = collide,
};
