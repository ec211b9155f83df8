#include "server/cli/rules_watch.h"

#include <stdio.h>

#include "base/utf8.h"
#include "protocol/base/file.h"
#include "server/base/log.h"

// In ms. Polling also follows a file that an editor replaces, and one on a container's shared folder.
enum { POLL_PERIOD = 250 };

struct RulesFile {
    uv_fs_poll_t poll;
    Host *host;
    char *world, *path, *name;
};

// An admin's `set_rules` that has yet to be answered.
typedef struct {
    Client *client;
    bool is_logged; // a game's rooms would only repeat what is said of the game
} Reload;

static void end_reload(void *context, Request *request)
{
    Reload *reload = context;
    const char *world = reload->client->group->world_name;
    if (reload->is_logged && request->error.code)
        log_line(LOG_ERROR, "world %s: kept its old rules: %s", world, request->error.message);
    else if (reload->is_logged)
        log_line(LOG_INFO, "world %s: reloaded its rules", world);
    client_leave(reload->client);
    free(reload);
}

static void send_rules(Room *room, const Buffer *message, bool is_logged)
{
    Reload *reload = heap_new(Reload, 1);
    *reload = (Reload){client_join(&room->clients, ROLE_ADMIN, 0, ENCODING_JSON, end_reload, reload), is_logged};
    Request *request = client_begin(reload->client, REQUEST_OPERATION, ENCODING_MESSAGEPACK);
    client_feed(reload->client, message->items, message->count);
    if (request->error.code) // it is too large
        end_reload(reload, request);
    else
        client_submit(reload->client);
}

static bool write_set_rules(const RulesFile *file, Writer *out, carom_error *error)
{
    Buffer text = {0};
    bool read = file_read(file->path, &text, error);
    size_t size = text.count;
    array_push(&text, '\0');
    const char *source = (const char *)text.items;
    read = read && ((strlen(source) == size && utf8_valid_length(source, size) == size) ||
                    fail(error, CAROM_ERROR_INVALID, "", "is not UTF-8 text"));
    if (read) {
        write_map(out);
        write_string(write_key(out, "op"), "set_rules");
        write_map(write_key(out, "rules"));
        write_string(write_key(out, "name"), file->name);
        write_string(write_key(out, "source"), source);
        write_end(out);
        write_end(out);
    }
    array_free(&text);
    return read;
}

static void reload_file(const RulesFile *file)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    carom_error error = {0};
    if (!write_set_rules(file, &out, &error)) {
        log_line(LOG_ERROR, "world %s: kept its old rules: %s: %s", file->world, file->path, error.message);
        return;
    }
    size_t length = strlen(file->world);
    array_each (Room *, each, &file->host->rooms) {
        Room *room = *each;
        bool is_own = strcmp(room->name, file->world) == 0;
        bool is_match =
            room->seating && match_game_length(room->name) == length && strncmp(room->name, file->world, length) == 0;
        if (room_has_world(room) && (is_own || is_match))
            send_rules(room, &out.bytes, is_own);
    }
    array_free(&out.bytes);
}

// While the file is missing, as it may be in the middle of a save, the rules stay as they are.
static void on_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before, const uv_stat_t *after)
{
    (void)before, (void)after;
    if (status == 0)
        reload_file(poll->data);
}

void rules_watch_add(RulesWatch *watch, Host *host, const char *world, const char *path, const char *name)
{
    RulesFile *file = heap_new(RulesFile, 1);
    *file = (RulesFile){
        .host = host, .world = heap_copy_text(world), .path = heap_copy_text(path), .name = heap_copy_text(name)};
    uv_fs_poll_init(host->services.loop, &file->poll);
    file->poll.data = file;
    if (uv_fs_poll_start(&file->poll, on_change, path, POLL_PERIOD) != 0)
        heap_exhausted();
    array_push(watch, file);
    log_line(LOG_INFO, "world %s: watching %s", world, path);
    if (host->services.settings.store) // the file may have changed since the world was stored
        reload_file(file);
}

static void free_file(uv_handle_t *handle)
{
    RulesFile *file = handle->data;
    free(file->world);
    free(file->path);
    free(file->name);
    free(file);
}

void rules_watch_close(RulesWatch *watch)
{
    array_each (RulesFile *, file, watch)
        uv_close((uv_handle_t *)&(*file)->poll, free_file);
    array_free(watch);
}
