// The continuous tests against exact answers: JSON lines of {"start": [4 points], "end": [4 points], "hit"}.
#include "geometry/continuous.h"

#include <stdio.h>

#include "bench/trees/sections.h"
#include "protocol/encoding/value.h"

typedef struct {
    int hits, clear, misses, false_alarms;
} tally;

static bool read_points(const Value *list, Dvec3 *points)
{
    if (!list || list->type != VALUE_ARRAY || list->count != 4)
        return false;
    for (const Value *point = list->items; point < list->items + 4; point++) {
        if (point->type != VALUE_ARRAY || point->count != 3)
            return false;
        *points++ = (Dvec3){value_number(point->items), value_number(point->items + 1), value_number(point->items + 2)};
    }
    return true;
}

static bool judge_line(const char *line, bool edges, tally *score)
{
    Arena arena = {0};
    carom_error error;
    const Value *query = value_parse(&arena, line, strlen(line), ENCODING_JSON, &error), *hit = value_get(query, "hit");
    MovingPoints motion;
    bool sound =
        hit && read_points(value_get(query, "start"), motion.start) && read_points(value_get(query, "end"), motion.end);
    if (sound) {
        FeatureImpact impact;
        bool found = (edges ? edge_edge_impact : point_face_impact)(&motion, 0, &impact);
        score->hits += hit->boolean;
        score->clear += !hit->boolean;
        score->misses += hit->boolean && !found;
        score->false_alarms += found && !hit->boolean;
    }
    arena_free(&arena);
    return sound;
}

static bool judge_file(const char *folder, const char *name, bool edges)
{
    char path[4096], line[4096];
    (void)snprintf(path, sizeof path, "%s/%s.jsonl", folder, name);
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    tally score = {0};
    bool sound = true;
    while (sound && fgets(line, sizeof line, file))
        sound = judge_line(line, edges, &score);
    (void)fclose(file);
    if (!sound)
        (void)fprintf(stderr, "%s:%d: not a query\n", path, score.hits + score.clear + 1);
    double share = (double)score.false_alarms / score.clear;
    printf("| %s | %d | %d | %d | %d (%.1f%%) |\n", name, score.hits, score.misses, score.clear, score.false_alarms,
           100 * share);
    return sound && score.misses == 0 && share < 0.03;
}

bool print_continuous(const char *folder)
{
    puts("### Continuous tests\n\n| Queries | Hits | Missed | Clear | False alarms |\n| --- | --: | --: | --: | --: |");
    bool faces = judge_file(folder, "vertex-face", false), edges = judge_file(folder, "edge-edge", true);
    puts("");
    return faces && edges;
}
