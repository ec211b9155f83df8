// string.find, match, gmatch and gsub, on the matcher of pattern.h.
#include "server/scripting/library.h"
#include "server/scripting/pattern.h"

// A walk through the matches in a subject.
typedef struct {
    Pattern pattern;
    const char *subject;
    size_t length;
    size_t from;       // where the next match is sought; past `length` if there is no more
    size_t start, end; // of the last match
    bool has_match;
} Search;

// The offset that an optional position names. It may lie past the end.
static size_t read_offset(lua_State *lua, int index, size_t length)
{
    lua_Integer position = luaL_optinteger(lua, index, 1);
    if (position < 0)
        position = position < -(lua_Integer)length ? 1 : (lua_Integer)length + position + 1;
    return position ? (size_t)position - 1 : 0;
}

static void start_search(lua_State *lua, bool may_anchor, Search *search)
{
    size_t pattern_length = 0;
    search->subject = luaL_checklstring(lua, 1, &search->length);
    const char *pattern = luaL_checklstring(lua, 2, &pattern_length);
    pattern_compile(lua, pattern, pattern_length, may_anchor, &search->pattern);
    search->from = search->end = 0;
    search->has_match = false;
}

// An empty match directly after another does not count.
static bool find_next(Search *search)
{
    while (search->from <= search->length) {
        size_t start = search->from, end = 0;
        bool found = pattern_match(&search->pattern, search->subject, search->length, start, &end) &&
                     !(search->has_match && end == search->end);
        search->from = search->pattern.is_anchored ? search->length + 1 : found ? end : start + 1;
        if (found) {
            search->start = start;
            search->end = end;
            return search->has_match = true;
        }
    }
    return false;
}

static void push_whole(lua_State *lua, const Search *search)
{
    lua_pushlstring(lua, search->subject + search->start, search->end - search->start);
}

// A pattern with no captures has the whole match as its first.
static void push_capture(lua_State *lua, const Search *search, unsigned index)
{
    const Pattern *pattern = &search->pattern;
    size_t start = pattern->captures[index].start;
    if (!pattern->capture_count)
        push_whole(lua, search);
    else if (pattern->captures[index].is_position)
        lua_pushinteger(lua, (lua_Integer)start + 1);
    else
        lua_pushlstring(lua, search->subject + start, pattern->captures[index].end - start);
}

static int push_captures(lua_State *lua, const Search *search, unsigned at_least)
{
    unsigned count = search->pattern.capture_count ? search->pattern.capture_count : at_least;
    luaL_checkstack(lua, (int)count, NULL);
    for (unsigned i = 0; i < count; i++)
        push_capture(lua, search, i);
    return (int)count;
}

static int push_span(lua_State *lua, size_t start, size_t end)
{
    lua_pushinteger(lua, (lua_Integer)start + 1);
    lua_pushinteger(lua, (lua_Integer)end);
    return 2;
}

static int push_failure(lua_State *lua)
{
    luaL_pushfail(lua);
    return 1;
}

static int find_plainly(lua_State *lua)
{
    size_t length = 0, size = 0;
    const char *subject = luaL_checklstring(lua, 1, &length), *wanted = luaL_checklstring(lua, 2, &size);
    for (size_t at = read_offset(lua, 3, length); at <= length && size <= length - at; at++) {
        size_t same = 0;
        while (same < size && subject[at + same] == wanted[same])
            same++;
        sandbox_charge(lua, 1 + same / BYTES_PER_INSTRUCTION);
        if (same == size)
            return push_span(lua, at, at + size);
    }
    return push_failure(lua);
}

// Lua takes a pattern without any of these as plain text, so that a lone ")" is no fault in it.
static bool has_special_bytes(lua_State *lua)
{
    size_t length = 0;
    const char *pattern = luaL_checklstring(lua, 2, &length);
    sandbox_charge(lua, length);
    for (size_t i = 0; i < length; i++)
        if (pattern[i] && strchr("$%(*+-.?[^", pattern[i]))
            return true;
    return false;
}

static int string_find(lua_State *lua)
{
    if (lua_toboolean(lua, 4) || !has_special_bytes(lua))
        return find_plainly(lua);
    Search search;
    start_search(lua, true, &search);
    search.from = read_offset(lua, 3, search.length);
    if (!find_next(&search))
        return push_failure(lua);
    int count = push_span(lua, search.start, search.end);
    return count + push_captures(lua, &search, 0);
}

static int string_match(lua_State *lua)
{
    Search search;
    start_search(lua, true, &search);
    search.from = read_offset(lua, 3, search.length);
    return find_next(&search) ? push_captures(lua, &search, 1) : push_failure(lua);
}

static int next_match(lua_State *lua)
{
    Search *search = lua_touserdata(lua, lua_upvalueindex(1));
    return find_next(search) ? push_captures(lua, search, 1) : 0;
}

// The subject needs no reference, as the sandbox collects nothing.
static int string_gmatch(lua_State *lua)
{
    Search *search = sandbox_new(lua, Search, 1);
    start_search(lua, false, search);
    search->from = read_offset(lua, 3, search->length);
    lua_pushlightuserdata(lua, search);
    lua_pushcclosure(lua, next_match, 1);
    return 1;
}

enum { REPLACEMENT = 3 }; // gsub's argument

static void add_template(lua_State *lua, const Search *search, luaL_Buffer *out)
{
    size_t length = 0;
    const char *text = lua_tolstring(lua, REPLACEMENT, &length);
    sandbox_charge(lua, length);
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '%' || text[++i] == '%') {
            luaL_addchar(out, text[i]);
            continue;
        }
        unsigned number = (unsigned)(text[i] - '0');
        if (number > 9 || (number > 1 && number > search->pattern.capture_count))
            luaL_error(lua, "a '%%' in the replacement must be followed by '%%', or by the number of a capture");
        if (number)
            push_capture(lua, search, number - 1);
        else
            push_whole(lua, search);
        luaL_addvalue(out);
    }
}

static void add_replacement(lua_State *lua, const Search *search, luaL_Buffer *out)
{
    if (lua_isstring(lua, REPLACEMENT)) {
        add_template(lua, search, out);
        return;
    }
    if (lua_istable(lua, REPLACEMENT)) {
        push_capture(lua, search, 0);
        lua_gettable(lua, REPLACEMENT);
    } else {
        lua_pushvalue(lua, REPLACEMENT);
        lua_call(lua, push_captures(lua, search, 1), 1);
    }
    if (!lua_toboolean(lua, -1)) {
        lua_pop(lua, 1);
        push_whole(lua, search);
    }
    if (!lua_isstring(lua, -1))
        luaL_error(lua, "the replacement is a %s, but must be a string or a number", luaL_typename(lua, -1));
    luaL_addvalue(out);
}

static int string_gsub(lua_State *lua)
{
    Search search;
    start_search(lua, true, &search);
    luaL_argexpected(
        lua, lua_isstring(lua, REPLACEMENT) || lua_istable(lua, REPLACEMENT) || lua_isfunction(lua, REPLACEMENT),
        REPLACEMENT, "string, table or function");
    lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    size_t copied = 0;
    for (; count < most && find_next(&search); count++) {
        luaL_addlstring(&out, search.subject + copied, search.start - copied);
        add_replacement(lua, &search, &out);
        copied = search.end;
    }
    luaL_addlstring(&out, search.subject + copied, search.length - copied);
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

void open_string_search(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"find", string_find}, {"match", string_match}, {"gmatch", string_gmatch}, {"gsub", string_gsub}, {0}};
    luaL_setfuncs(lua, functions, 0);
}
