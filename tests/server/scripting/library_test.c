// The parts of Lua's library that the sandbox replaces, against the originals.
#include "server/scripting/library.h"

#include <criterion/criterion.h>
#include <lualib.h>
#include <math.h>

#include "base/random.h"
#include "server/scripting/powers.h"

TestSuite(rules_library, .timeout = 120);

// A call that one of them refuses is left out if the other accepts it, since Lua finds a fault in a pattern only if the
// match gets that far.
static const char COMPARISON[] =
    "local pieces = { 'a', 'b', 'ab', '.', '%a', '%d', '%S', '%W', '[ab]', '[^a]', '[a-c]', '[%d-]', '[]]', '[^]b]',"
    "  '*', '+', '-', '?', '(', ')', '(a*)', '(.-)', '()', '%1', '%2', '%b()', '%baa', '%f[%w]', '%f[^a]', '^', '$',"
    "  '%.', '%', '[', ']', '1', ' ', '\\0' }\n"
    "local letters = { 'a', 'a', 'b', 'c', '(', ')', '1', ' ', '.', ']', '-', '^', '$', '\\0', '\\xe9' }\n"
    "local replacements = { 'x', '<%0>', '%1%%', '%2', '', { a = 'A', b = false, 7 }, function(a, b) return b end }\n"
    "local function pick(from, most) local t = {} for i = 1, math.random(0, most) do t[i] = from[math.random(#from)] "
    "end"
    "  return table.concat(t) end\n"
    "local function show(...) local t = table.pack(...) for i = 1, t.n do t[i] = ('%q'):format(t[i]) end"
    "  return table.concat(t, ',') end\n"
    "local function all(library, ...) local t, step = {}, library.gmatch(...)"
    "  repeat t[#t + 1] = show(step()) until t[#t] == '' return table.concat(t, ';') end\n"
    "math.randomseed(seed) local compared = 0\n"
    "for _ = 1, 300 do\n"
    "  local s, p, at = pick(letters, 10), pick(pieces, 5), math.random(4) > 1 and 1 or math.random(-12, 12)\n"
    "  local with, most = replacements[math.random(#replacements)], math.random(3) == 1 and math.random(0, 2) or nil\n"
    "  for name, call in pairs { find = function(l) return l.find(s, p, at) end,"
    "      plain = function(l) return l.find(s, p, at, true) end, match = function(l) return l.match(s, p, at) end,"
    "      gmatch = function(l) return all(l, s, p, at) end, gsub = function(l) return l.gsub(s, p, with, most) end } "
    "do\n"
    "    local ours, theirs = table.pack(pcall(call, sandboxed)), table.pack(pcall(call, string))\n"
    "    local a, b = show(table.unpack(ours, 1, ours.n)), show(table.unpack(theirs, 1, theirs.n))\n"
    "    if ours[1] then compared = compared + 1 assert(a == b, name .. ' ' .. show(s, p, at) .. ': ' .. a .. ' ~= ' "
    ".. b)\n"
    "    elseif theirs[1] then assert(ours[2]:find('malformed'), a) end\n"
    "  end\n"
    "end assert(compared > 500)";

static lua_Integer seed;

static int compare_searches(lua_State *lua)
{
    luaL_openlibs(lua);
    lua_newtable(lua);
    open_string_search(lua);
    lua_setglobal(lua, "sandboxed");
    lua_pushinteger(lua, seed);
    lua_setglobal(lua, "seed");
    return luaL_dostring(lua, COMPARISON) ? lua_error(lua) : 0;
}

Test(rules_library, random_patterns_match_as_in_lua)
{
    for (seed = 1; seed <= (getenv("CAROM_LONG") ? 2000 : 40); seed++) {
        Sandbox sandbox;
        carom_error error;
        sandbox_open(&sandbox, "test");
        cr_assert(sandbox_run(&sandbox, compare_searches, UINT32_MAX, &error), "%s", error.message);
        sandbox_close(&sandbox);
    }
}

static void expect_close(double ours, double libm, double x)
{
    if (!(ours == libm || ours == nextafter(libm, ours) || (isnan(ours) && isnan(libm))))
        cr_assert_fail("at %a it is %a, and libm's %a", x, ours, libm);
}

Test(rules_library, powers_are_within_one_place_of_libm)
{
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        double x = exp(random_between(&random, -30, 30)), y = random_between(&random, -40, 40);
        expect_close(exact_log(x), log(x), x);
        expect_close(exact_log(1 + y * 1e-9), log(1 + y * 1e-9), y);
        expect_close(exact_exp(20 * y), exp(20 * y), y);
        expect_close(exact_power(x, y), pow(x, y), x);
        expect_close(exact_power(-x, round(y)), pow(-x, round(y)), x);
    }
    static const double special[] = {0, -0.0, 1, -1, 0.5, -0.5, 3, -3, 1e308, 5e-324, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < count_of(special); i++)
        for (size_t k = 0; k < count_of(special); k++)
            expect_close(exact_power(special[i], special[k]), pow(special[i], special[k]), special[i]);
}
