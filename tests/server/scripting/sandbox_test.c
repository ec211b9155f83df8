#include "server/scripting/rules_fixture.h"

TestSuite(rules_sandbox, .fini = close_world, .timeout = 120);

Test(rules_sandbox, nothing_reaches_files_the_clock_or_other_code)
{
    expect_holds("for _, name in ipairs { 'io', 'os', 'debug', 'package', 'require', 'load', 'loadfile', 'dofile',"
                 "  'collectgarbage', 'coroutine', 'warn' } do assert(_G[name] == nil, name) end "
                 "assert(string.dump == nil and ('').dump == nil and getmetatable('') == nil)");
    expect_within(error_of("setmetatable({}, { __gc = function() while true do end end })"), "cannot use __gc");
    carom_error error;
    cr_assert_null(load_rules("", "\\x1bLua", &error));
}

Test(rules_sandbox, no_text_shows_an_address)
{
    expect_holds("assert(tostring({}) == 'table' and ('%s %s'):format(print, world) == 'function table')"
                 "assert(tostring(0/0) == 'nan' and tostring(-(0/0)) == 'nan')"
                 "assert(tostring(setmetatable({}, { __tostring = function() return 'mine' end })) == 'mine')");
    expect_within(error_of("string.format('%%%5p', {})"), "address");
}

Test(rules_sandbox, endless_work_ends_at_its_line_and_no_pcall_catches_that)
{
    static const char *const endless[] = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(error, function() while true do end end) end",
        "local x <close> = setmetatable({}, { __close = function() while true do end end })",
        "string.find(('a'):rep(300), ('a-'):rep(30) .. 'b')",
        "string.match(('a'):rep(60), ('a?'):rep(60) .. ('a'):rep(60) .. 'b')",
        "string.gsub(('a'):rep(100000), '.*b', '')",
        "for _ in ('('):rep(100000):gmatch('%b()') do end",
        "string.find(('a'):rep(500000), ('a'):rep(200000) .. 'b', 1, true)",
        "string.rep('', 1e15)",
        "table.move({}, 1, 1e15, 2)",
        "table.insert(setmetatable({}, { __len = function() return 2e9 end }), 1, 0)",
        "table.remove(setmetatable({}, { __len = function() return 2e9 end }), 1)",
        "table.concat(setmetatable({}, { __index = rawlen }), '', 1, 1e15)",
        "local t = {} for i = 1, 1e5 do t[i] = -i end while true do table.sort(t) end",
        "local t = {} for i = 1, 1e5 do t[-i] = i end while true do pairs(t) end",
        "local t = {} for i = 1, 1e5 do t[i] = i end while true do table.unpack(t) end",
        "while true do world.ping() end",
        "world.spawn { bodies = { { ['repeat'] = { count = { 99, 99, 99 } } } } }",
        "local t = { 1 } for i = 1, 14 do t = { t, t, t, t, t, t } end world.state.t = t",
    };
    for (size_t i = 0; i < count_of(endless); i++)
        cr_expect(strstr(error_of(json("\n%s", endless[i])), "over the limit") &&
                      strtol(rules_error() + strlen("game.lua:"), NULL, 10) > 0,
                  "%s: %s", endless[i], rules_error());
    expect_within(error_of("\n\nwhile true do end"), "game.lua:3: ran over the limit of 2000000 instructions");
}

Test(rules_sandbox, instructions_that_are_slow_themselves_end_at_the_limit_on_time)
{
    expect_within(error_of("local a, b = ('ab'):rep(500000), ('ab'):rep(500000) while a <= b do end"), "ms a call");
}

Test(rules_sandbox, memory_ends_at_its_cap_and_at_its_line)
{
    expect_within(error_of("\nlocal s = 'x' while true do s = s .. s end"), "game.lua:2: made a string over");
    expect_within(error_of("\nlocal s = ('ab'):rep(400000) while true do pcall(string.sub, s, 2) end"),
                  "game.lua:2: allocated over the limit");
    expect_within(error_of("\nlocal t, s = {}, ('x'):rep(1e5) for i = 1, 1e4 do t[i] = s end table.concat(t)"),
                  "game.lua:2: ");
    expect_within(error_of("\nlocal function f() local a, b, c = 1, 2, 3 return f() + a end f()"), "game.lua:2: ");
}

Test(rules_sandbox, only_the_state_lasts_from_one_call_to_the_next)
{
    open_rules("", "local upvalue, list = 0, {} global = 0\n"
                   "function on_tick() upvalue = upvalue + 1 global = global + 1 list[#list + 1] = 1\n"
                   "  world.state.seen = { upvalue, global, #list, math.spoiled or false } math.spoiled = true end");
    play(5);
    expect_state("seen", "[1,1,1,false]");
}

Test(rules_sandbox, keys_come_in_one_order)
{
    expect_holds("local first, second = {}, {} "
                 "local t = { b = 1, a = 1, ab = 1, [10] = 1, [-1] = 1, [2] = 1, [0.5] = 1, [true] = 1, [false] = 1,"
                 "  [second] = 1, [first] = 1 } "
                 "local wanted, i = { -1, 2, 10, 0.5, 'a', 'ab', 'b', false, true, first, second }, 0 "
                 "for key in pairs(t) do i = i + 1 assert(key == wanted[i]) end assert(i == #wanted) i = 0 "
                 "for key in next, t do i = i + 1 assert(key == wanted[i]) t[key] = nil end "
                 "assert(i == #wanted and next(t) == nil) "
                 "t = { a = 1, b = 2, c = 3 } for key in pairs(t) do assert(key ~= 'b') t.b = nil end "
                 "t = {} for k = 1, 5000 do t['k' .. k] = k end i = 0 for _, v in next, t do i = i + v end "
                 "assert(i == 5000 * 5001 // 2)");
}

Test(rules_sandbox, a_sort_keeps_equal_items_in_their_order)
{
    expect_holds(
        "local t = {} for i = 1, 1000 do t[i] = { key = i * 7919 % 10, i = i } end "
        "table.sort(t, function(a, b) return a.key < b.key end) "
        "for i = 2, 1000 do local a, b = t[i - 1], t[i] assert(a.key < b.key or a.key == b.key and a.i < b.i) end "
        "t = { 'c', 'a', 'b' } table.sort(t) table.insert(t, 2, 'x') table.insert(t, 'y') "
        "assert(table.remove(t, 1) == 'a' and table.remove(t) == 'y' and table.concat(t) == 'xbc') "
        "assert(table.remove({}) == nil and select('#', table.unpack(t, 2)) == 2)");
}

Test(rules_sandbox, a_power_binds_as_in_lua_and_is_exact_where_it_can_be)
{
    expect_holds(
        "local x = 3 assert(2^10 == 1024 and 10^15 == 1e15 and 2^-2 == 0.25 and -x^2 == -9 and 2^x^2 == 512)"
        "assert((-2)^x == -8 and 0^0 == 1 and 9^0.5 == 3 and 2 * x ^ 2 + 1 == 19 and '2'^'3' == 8)"
        "assert(math.log(8, 2) == 3 and math.log(1000, 10) == 3 and math.log(1) == 0 and math.exp(0) == 1)"
        "assert(#'a^b' == 3 and #\"\\\"^\" == 2 and #[=[^]]^]=] == 4) --[[ ' ]] assert(x^2 == 9) -- it's\n"
        "assert(x^x == 27 and math.type(2^2) == 'float' and math.sin(math.huge) ~= math.sin(math.huge))"
        "assert(math.abs(math.asin(0.5) - math.pi / 6) < 1e-15 and math.abs(math.acos(-1) - math.pi) < 1e-15)");
    expect_within(error_of("local x = {} ^ 2"), "game.lua:1: attempt to perform arithmetic on a table");
}
