// The first line is a pattern and the rest its subject. A match and its captures lie within the subject.
#include <stdlib.h>

#include "server/scripting/pattern.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum { ALLOWED_WORK = 100000 };

// Each has a block of its own, with the zero that ends a Lua string, so that a read past it is caught.
static struct {
    char *text;
    size_t length;
} pattern_text, subject;

static char *copy_of(const uint8_t *bytes, size_t size)
{
    char *copy = heap_new(char, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

static int match_everywhere(lua_State *lua)
{
    Pattern pattern;
    pattern_compile(lua, pattern_text.text, pattern_text.length, true, &pattern);
    for (size_t start = 0, end = 0; start <= subject.length; start++) {
        if (!pattern_match(&pattern, subject.text, subject.length, start, &end))
            continue;
        bool is_within = end >= start && end <= subject.length;
        for (unsigned i = 0; i < pattern.capture_count; i++)
            is_within &= pattern.captures[i].start >= start && pattern.captures[i].start <= end &&
                         (pattern.captures[i].is_position || pattern.captures[i].end <= end);
        if (!is_within)
            abort();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *line_end = size ? memchr(bytes, '\n', size) : NULL;
    if (!line_end)
        return 0;
    pattern_text.length = (size_t)(line_end - bytes);
    pattern_text.text = copy_of(bytes, pattern_text.length);
    subject.length = size - pattern_text.length - 1;
    subject.text = copy_of(line_end + 1, subject.length);
    Sandbox sandbox;
    carom_error error;
    sandbox_open(&sandbox, "pattern");
    sandbox_run(&sandbox, match_everywhere, ALLOWED_WORK, &error);
    sandbox_close(&sandbox);
    free(pattern_text.text);
    free(subject.text);
    return 0;
}
