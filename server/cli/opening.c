#include "server/cli/opening.h"

#include <stdio.h>
#include <string.h>

#include "server/base/assets.h"
#include "server/base/log.h"
#include "server/cli/command.h"
#include "server/host/room.h"

static const char FIRST_DEMO[] = "playground"; // runs from the start, as the viewer shows it first

// The file's name without its folders and its extension, with '_' for each byte that a world's name may not have.
static void name_after(const char *path, char name[MOST_NAME_LENGTH + 1])
{
    const char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path, *dot = strrchr(start, '.');
    int length = (int)(dot && dot > start ? (size_t)(dot - start) : strlen(start));
    (void)snprintf(name, MOST_NAME_LENGTH + 1, "%.*s", length, start);
    for (char *letter = name; *letter; letter++) {
        if (!is_world_name((const char[]){*letter, '\0'}))
            *letter = '_';
    }
}

static bool complain(const char *source, const problem *why)
{
    complain_of_input(source, why);
    return false;
}

static bool resume_stored(host *site)
{
    const stage_setting *setting = &site->setting;
    for (const char *const *name = store_names(setting->disk); *name; name++) {
        problem why = {0};
        room *place = host_add(site, *name, &why);
        history *past =
            place ? store_load(setting->disk, *name, &setting->loading, setting->options->rewind_memory, &why) : NULL;
        if (!past)
            return complain(setting->options->data, &why);
        room_open(place, past);
        log_line(LOG_INFO, "world %s: resumed at tick %llu", *name, (unsigned long long)place->status.tick);
    }
    return true;
}

static bool open_file(host *site, word_list files, size_t index)
{
    const char *path = files.items[index];
    char name[MOST_NAME_LENGTH + 1], other[MOST_NAME_LENGTH + 1];
    problem why = {0};
    name_after(path, name);
    for (size_t i = 0; i < index && !why.code; i++) {
        name_after(files.items[i], other);
        if (strcmp(name, other) == 0)
            refuse(&why, PROBLEM_CONFLICT, "", "would be the world \"%s\", as would %s", name, files.items[i]);
    }
    simulation *loaded = why.code ? NULL : simulation_load_file(path, &site->setting.loading, &why);
    if (!loaded)
        return complain(path, &why);

    room *place = host_find(site, name);
    if (place && !simulation_same_scene(loaded, history_simulation(place->world.past)))
        log_line(LOG_WARN, "world %s: the stored world wins over %s, which differs from its scene", name, path);
    if (place || !(place = host_add(site, name, &why))) {
        simulation_destroy(loaded);
        return place || complain(path, &why);
    }
    room_open(place, history_create(loaded, site->setting.options->rewind_memory));
    return true;
}

// Fills in what the list of worlds shows of one that is not loaded yet.
static void preview(room *place, const asset *file)
{
    arena memory = {0};
    problem why;
    const value *scene = value_parse(&memory, file->bytes, file->size, ENCODING_JSON, &why);
    const value *bodies = value_get(scene, "bodies"), *data = value_get(scene, "data");
    for (uint32_t i = 0; bodies && i < bodies->count; i++) {
        const value *counts = value_get(value_get(&bodies->items[i], "repeat"), "count");
        double copies = 1;
        for (uint32_t axis = 0; counts && axis < counts->count; axis++)
            copies *= value_number(&counts->items[axis]);
        place->status.bodies += (size_t)copies;
    }
    if (data) {
        writer out = {.format = ENCODING_MESSAGEPACK};
        write_value(&out, data);
        place->data = out.bytes;
    }
    arena_free(&memory);
}

static void open_demo(host *site, const asset *file)
{
    room *place = host_find(site, file->demo);
    if (!place) {
        problem why;
        if (!(place = host_add(site, file->demo, &why))) {
            log_line(LOG_WARN, "world %s: left out, as %s", file->demo, why.message);
            return;
        }
        room_open_lazily(place, file->bytes, file->size);
        preview(place, file);
    }
    place->built_in = true;
}

static void open_demos(host *site)
{
    open_demo(site, asset_find_demo(FIRST_DEMO));
    for (const asset *file = assets; file->path; file++) {
        if (file->demo)
            open_demo(site, file);
    }
    room *first = host_find(site, FIRST_DEMO);
    if (first) {
        room_linger(first);
        first->publish_at = 0;
    }
}

bool host_open_worlds(host *site, word_list scene_files)
{
    if (site->setting.disk && !resume_stored(site))
        return false;
    for (size_t i = 0; i < scene_files.count; i++) {
        if (!open_file(site, scene_files, i))
            return false;
    }
    if (scene_files.count == 0)
        open_demos(site);
    return true;
}
