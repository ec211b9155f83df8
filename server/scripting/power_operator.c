#include "server/scripting/power_operator.h"

#include "server/scripting/powers.h"

enum { POWER_WORK = 100 };

_Static_assert(sizeof(void *) == sizeof(double), "a light userdata holds an exponent's bits");

// If a long bracket such as "[==[" opens here, returns its end, and otherwise NULL.
static const char *skip_long_bracket(const char *text)
{
    size_t level = text[0] == '[' ? strspn(text + 1, "=") : 0;
    if (text[0] != '[' || text[level + 1] != '[')
        return NULL;
    for (const char *close = text + level + 2; (close = strchr(close, ']')); close++)
        if (strspn(close + 1, "=") == level && close[level + 1] == ']')
            return close + level + 2;
    return text + strlen(text);
}

// The end of the comment or the string that starts here, or else of the one character.
static const char *skip_piece(const char *text)
{
    if (text[0] == '-' && text[1] == '-') {
        const char *end = skip_long_bracket(text + 2);
        return end ? end : text + strcspn(text, "\r\n");
    }
    if (text[0] == '"' || text[0] == '\'') {
        const char *end = text + 1;
        while (*end && *end != text[0])
            end += end[0] == '\\' && end[1] ? 2 : 1;
        return *end ? end + 1 : end;
    }
    const char *end = skip_long_bracket(text);
    return end ? end : text + 1;
}

void rewrite_powers(const char *source, Buffer *out)
{
    for (const char *end = NULL; *source; source = end) {
        end = skip_piece(source);
        buffer_append(out, source, (size_t)(end - source));
        if (*source == '^')
            buffer_append(out, "\"\"^", 3);
    }
}

static double read_operand(lua_State *lua, int index)
{
    int is_number = 0;
    double number = lua_tonumberx(lua, index, &is_number);
    if (!is_number)
        luaL_error(lua, "attempt to perform arithmetic on a %s value", luaL_typename(lua, index));
    return number;
}

static int wrap_exponent(lua_State *lua)
{
    double exponent = read_operand(lua, 2);
    void *bits = NULL;
    memcpy((void *)&bits, &exponent, sizeof exponent);
    lua_pushlightuserdata(lua, bits);
    return 1;
}

static int raise_to_power(lua_State *lua)
{
    void *bits = lua_touserdata(lua, 2);
    double exponent = 0;
    memcpy(&exponent, (const void *)&bits, sizeof exponent);
    sandbox_charge(lua, exponent == 2 ? 0 : POWER_WORK);
    lua_pushnumber(lua, exact_power(read_operand(lua, 1), exponent));
    return 1;
}

// The base may be a string too, such as "2".
static int power_of_string(lua_State *lua)
{
    return lua_islightuserdata(lua, 2) ? raise_to_power(lua) : wrap_exponent(lua);
}

void open_power_operator(lua_State *lua)
{
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__pow", power_of_string}, {0}}, 0);
    lua_pushlightuserdata(lua, NULL);
    lua_newtable(lua);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__pow", raise_to_power}, {0}}, 0);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 3);
}
