#include "server/cli/opening.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "server/base/assets.h"
#include "server/base/log.h"
#include "server/cli/command.h"

static const char FIRST_DEMO[] = "playground"; // runs from the start, as the viewer shows it first

// A hyphen and eight hexadecimal digits.
enum { HASH_SUFFIX_LENGTH = 9 };

enum { LAST_ASCII = 0x7f };

// The file's name without its folders and its extension, with '_' for each byte that a world's name may not have. If
// that loses letters, because they are not ASCII or are too many, a hash of the whole name keeps it apart from others.
static void name_after(const char *path, char name[MAX_WORLD_NAME_LENGTH + 1])
{
    const char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path, *dot = strrchr(start, '.');
    size_t length = dot && dot > start ? (size_t)(dot - start) : strlen(start);
    bool loses_letters = length > MAX_WORLD_NAME_LENGTH;
    for (size_t i = 0; i < length; i++)
        loses_letters |= (unsigned char)start[i] > LAST_ASCII;

    size_t capacity = MAX_WORLD_NAME_LENGTH - (loses_letters ? HASH_SUFFIX_LENGTH : 0);
    size_t kept = length < capacity ? length : capacity;
    for (size_t i = 0; i < kept; i++)
        name[i] = is_world_name((const char[]){start[i], '\0'}) ? start[i] : '_';
    name[kept] = '\0';
    if (loses_letters)
        (void)snprintf(name + kept, HASH_SUFFIX_LENGTH + 1, "-%08x", (uint32_t)hash_of(0, start, length));
}

static bool complain(const char *source, const carom_error *error)
{
    complain_of_input(source, error);
    return false;
}

// A world that cannot be opened keeps its name, so that nothing overwrites it.
static void resume_stored(Host *host)
{
    const RunnerSettings *settings = &host->services.settings;
    for (const char *const *name = store_names(settings->store); *name; name++) {
        carom_error error = {0};
        Room *room = host_add_stored(host, *name);
        History *history =
            store_load(settings->store, *name, &settings->loading, settings->options->rewind_memory, &error);
        if (history) {
            room_open(room, history);
            log_line(LOG_INFO, "world %s: resumed at tick %llu", *name, (unsigned long long)room->status.tick);
        } else {
            room_open_failed(room, &error);
            log_line(LOG_ERROR, "%s", error.message);
        }
    }
}

static void watch_rules(Host *host, RulesWatch *watch, const char *world, const Simulation *loaded)
{
    const RulesSource *rules = simulation_rules(loaded);
    if (rules && rules->path)
        rules_watch_add(watch, host, world, rules->path, rules->name);
    else
        log_line(LOG_WARN, "world %s: has no file of rules to watch", world);
}

static bool open_file(Host *host, const Cluster *cluster, WordList files, size_t index, RulesWatch *watch)
{
    const char *path = files.items[index];
    char name[MAX_WORLD_NAME_LENGTH + 1], other[MAX_WORLD_NAME_LENGTH + 1];
    carom_error error = {0};
    name_after(path, name);
    for (size_t i = 0; i < index && !error.code; i++) {
        name_after(files.items[i], other);
        if (strcmp(name, other) == 0)
            fail(&error, CAROM_ERROR_CONFLICT, "", "would be the world \"%s\", as would %s", name, files.items[i]);
    }
    Simulation *loaded = error.code ? NULL : simulation_load_file(path, &host->services.settings.loading, &error);
    if (!loaded)
        return complain(path, &error);

    Room *room = host_find(host, name);
    if (room && room->loaded && !simulation_same_scene(loaded, history_simulation(room->runner.history)))
        log_line(LOG_WARN, "world %s: the stored world wins over %s, which differs from its scene", name, path);
    if (host->services.settings.options->watch)
        watch_rules(host, watch, name, loaded);
    bool is_stored = room || (cluster && cluster_has_stored(cluster, name));
    if (is_stored || !(room = host_add(host, name, &error))) {
        simulation_destroy(loaded);
        return is_stored || complain(path, &error);
    }
    log_line(LOG_INFO, "world %s: loaded from %s", name, path);
    room_open(room, history_create(loaded, host->services.settings.options->rewind_memory));
    if (cluster) // a first work item stores it, so that a server which starts later finds it
        room->publish_at = 0;
    return true;
}

// Fills in what the list of worlds shows of a demo that is not loaded yet: its number of bodies, and its data.
static void preview(Room *room, const Value *scene)
{
    const Value *bodies = value_get(scene, "bodies"), *data = value_get(scene, "data");
    for (uint32_t i = 0; bodies && i < bodies->count; i++) {
        const Value *counts = value_get(value_get(&bodies->items[i], "repeat"), "count");
        double copies = 1;
        for (uint32_t axis = 0; counts && axis < counts->count; axis++)
            copies *= value_number(&counts->items[axis]);
        room->status.bodies += (size_t)copies;
    }
    if (data) {
        Writer out = {.format = ENCODING_MESSAGEPACK};
        write_value(&out, data);
        room->data = out.bytes;
    }
}

// A game is loaded at once, as its rooms are made from it.
static void open_demo_scene(const Host *host, Room *room, const Asset *asset)
{
    const RunnerSettings *settings = &host->services.settings;
    Arena arena = {0};
    carom_error error;
    const Value *scene = value_parse(&arena, asset->bytes, asset->size, ENCODING_JSON, &error);
    Simulation *game = value_get(value_get(scene, "players"), "rooms")
                           ? simulation_load(asset->bytes, asset->size, ENCODING_JSON, &settings->loading, &error)
                           : NULL;
    if (game) {
        room_open(room, history_create(game, settings->options->rewind_memory));
        room->publish_at = 0;
    } else {
        room_open_lazily(room, asset->bytes, asset->size);
        preview(room, scene);
    }
    arena_free(&arena);
}

static void open_demo(Host *host, const Cluster *cluster, const Asset *asset)
{
    if (cluster && cluster_has_stored(cluster, asset->demo))
        return;
    if (host->services.settings.store && store_demo_is_retired(host->services.settings.store, asset->demo))
        return;
    Room *room = host_find(host, asset->demo);
    if (!room) {
        carom_error error;
        if (!(room = host_add(host, asset->demo, &error))) {
            log_line(LOG_WARN, "world %s: left out, as %s", asset->demo, error.message);
            return;
        }
        open_demo_scene(host, room, asset);
    }
    room->is_demo = true;
}

static void open_demos(Host *host, const Cluster *cluster)
{
    open_demo(host, cluster, asset_find_demo(FIRST_DEMO));
    for (const Asset *asset = assets; asset->path; asset++) {
        if (asset->demo)
            open_demo(host, cluster, asset);
    }
    Room *first = host_find(host, FIRST_DEMO);
    if (first) {
        room_linger(first);
        first->publish_at = 0;
    }
}

bool host_open_worlds(Host *host, const Cluster *cluster, WordList scene_files, RulesWatch *watch)
{
    if (host->services.settings.store)
        resume_stored(host);
    for (size_t i = 0; i < scene_files.count; i++) {
        if (!open_file(host, cluster, scene_files, i, watch))
            return false;
    }
    if (scene_files.count == 0)
        open_demos(host, cluster);
    return true;
}
