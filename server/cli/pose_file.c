#include "server/cli/pose_file.h"

#include <stddef.h>
#include <string.h>

#include "protocol/base/file.h"
#include "protocol/scene/keys.h"
#include "protocol/value/utf16.h"

static const form sweep_form = {
    "sweep",
    sizeof(pose_line),
    .keys = KEYS({"from", &map_key, offsetof(pose_line, from), .form = &pose_form, .required = true},
                 {"to", &map_key, offsetof(pose_line, to), .form = &pose_form, .required = true}),
};

static bool read_pose(form_reader *in, value *map, pose_line *line)
{
    bool sweep = value_get(map, "from") || value_get(map, "to");
    bool sound = sweep ? form_read(in, &sweep_form, map, line) : form_read(in, &pose_form, map, &line->from);
    line->sweep = sweep;
    return sound;
}

// One pose, or a list of them.
static bool read_value(const char *text, size_t length, pose_list *poses, problem *why)
{
    arena memory = {0};
    form_reader in = {&memory, .why = why};
    value *item = value_parse(&memory, text, length, ENCODING_JSON, why);
    bool sound = item && (item->type == VALUE_ARRAY || read_pose(&in, item, list_add(poses)));
    for (uint32_t i = 0; sound && item->type == VALUE_ARRAY && i < item->count; i++)
        sound = read_pose(&in, &item->items[i], list_add(poses)) || refuse_within(why, "[%u]", i);
    arena_free(&memory);
    return sound;
}

// `text` ends with a zero. Blank lines and comments are passed over, and so is a comma at the end of a line.
static bool read_lines(const char *text, const char *end, pose_list *poses, problem *why)
{
    for (unsigned number = 1; text < end; number++) {
        size_t length = strcspn(text, "\r\n"), used = length;
        const char *first = text + strspn(text, " \t\xef\xbb\xbf\x1a");
        while (used > 0 && strchr(" \t,", text[used - 1]))
            used--;
        bool blank = first >= text + used || *first == '#' || strncmp(first, "//", 2) == 0;
        if (*first == '[' && number == 1)
            return read_value(text, (size_t)(end - text), poses, why);
        if (!blank && !read_value(text, used, poses, why)) {
            why->line = number;
            return false;
        }
        text += length;
        text += strncmp(text, "\r\n", 2) == 0 ? 2 : 1;
    }
    return poses->count > 0 || refuse(why, PROBLEM_INVALID, "", "holds no pose, such as {\"position\": [0, 1, 0]}");
}

bool pose_file_read(const char *path, pose_list *poses, problem *why)
{
    buffer content = {0}, utf8 = {0};
    bool sound = file_read(path, &content, why);
    const char *wide = sound ? wide_encoding_of((const char *)content.items, content.count) : NULL;
    if (wide && !wide_to_utf8(wide, (const char *)content.items, content.count, &utf8))
        sound = refuse(why, PROBLEM_SYNTAX, "", "is damaged %s text", wide);
    buffer *text = wide ? &utf8 : &content;
    buffer_append(text, "", 1);
    sound = sound && read_lines((const char *)text->items, (const char *)text->items + text->count - 1, poses, why);
    list_free(&content);
    list_free(&utf8);
    return sound;
}
