#include "server/cli/pose_file.h"

#include <stddef.h>
#include <string.h>

#include "protocol/base/file.h"
#include "protocol/encoding/utf16.h"
#include "simulation/scene/keys.h"

static const Schema sweep_schema = {
    "sweep",
    sizeof(PoseLine),
    .keys = KEYS({"from", &map_key, offsetof(PoseLine, from), .schema = &pose_schema, .required = true},
                 {"to", &map_key, offsetof(PoseLine, to), .schema = &pose_schema, .required = true}),
};

static bool read_pose(SchemaReader *reader, Value *map, PoseLine *line)
{
    bool sweep = value_get(map, "from") || value_get(map, "to");
    bool valid =
        sweep ? schema_read(reader, &sweep_schema, map, line) : schema_read(reader, &pose_schema, map, &line->from);
    line->sweep = sweep;
    return valid;
}

// Reads one pose, or a list of them.
static bool read_value(const char *text, size_t length, PoseList *poses, carom_error *error)
{
    Arena arena = {0};
    SchemaReader reader = {&arena, .error = error};
    Value *item = value_parse(&arena, text, length, ENCODING_JSON, error);
    bool valid = item && (item->type == VALUE_ARRAY || read_pose(&reader, item, array_add(poses)));
    for (uint32_t i = 0; valid && item->type == VALUE_ARRAY && i < item->count; i++)
        valid = read_pose(&reader, &item->items[i], array_add(poses)) || error_within(error, "[%u]", i);
    arena_free(&arena);
    return valid;
}

// `text` ends with a zero. Blank lines and comments are skipped, and so is a comma at the end of a line.
static bool read_lines(const char *text, const char *end, PoseList *poses, carom_error *error)
{
    for (unsigned number = 1; text < end; number++) {
        size_t length = strcspn(text, "\r\n"), used = length;
        const char *first = text + strspn(text, " \t\xef\xbb\xbf\x1a");
        while (used > 0 && strchr(" \t,", text[used - 1]))
            used--;
        bool blank = first >= text + used || *first == '#' || strncmp(first, "//", 2) == 0;
        if (*first == '[' && number == 1)
            return read_value(text, (size_t)(end - text), poses, error);
        if (!blank && !read_value(text, used, poses, error)) {
            error->line = number;
            return false;
        }
        text += length;
        text += strncmp(text, "\r\n", 2) == 0 ? 2 : 1;
    }
    return poses->count > 0 || fail(error, CAROM_ERROR_INVALID, "", "holds no pose, such as {\"position\": [0, 1, 0]}");
}

bool pose_file_read(const char *path, PoseList *poses, carom_error *error)
{
    Buffer content = {0}, utf8 = {0};
    bool valid = file_read(path, &content, error);
    const char *wide = valid ? wide_encoding_of((const char *)content.items, content.count) : NULL;
    if (wide && !wide_to_utf8(wide, (const char *)content.items, content.count, &utf8))
        valid = fail(error, CAROM_ERROR_SYNTAX, "", "is damaged %s text", wide);
    Buffer *text = wide ? &utf8 : &content;
    buffer_append(text, "", 1);
    valid = valid && read_lines((const char *)text->items, (const char *)text->items + text->count - 1, poses, error);
    array_free(&content);
    array_free(&utf8);
    return valid;
}
