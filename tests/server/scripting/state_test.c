#include "server/scripting/rules_fixture.h"

TestSuite(rules_state, .fini = close_world, .timeout = 120);

Test(rules_state, plain_values_come_back_with_their_types_and_keys)
{
    open_rules("", "function on_tick(tick) local s = world.state\n"
                   "  if tick == 0 then s.all = { 1, 2.0, 'é', false, {} } s[7] = 'number' s['7'] = 'text'\n"
                   "    s['[7]'] = 'bracket' s.__proto__ = math.mininteger return end\n"
                   "  assert(math.type(s.all[1]) == 'integer' and math.type(s.all[2]) == 'float' and #s.all == 5)\n"
                   "  assert(s.all[3] == 'é' and s.all[4] == false and next(s.all[5]) == nil)\n"
                   "  assert(s[7] == 'number' and s['7'] == 'text' and s['[7]'] == 'bracket')\n"
                   "  assert(s.__proto__ == math.mininteger) end");
    play(2);
    expect_state("", "{'[7]':'number','7':'text','[[7]':'bracket','[__proto__':-9223372036854775808,"
                     "'all':[1,2.0,'é',false,[]]}");
}

Test(rules_state, what_is_not_plain_is_refused_by_its_path)
{
    expect_within(error_of("world.state.a = { b = { print } }"), "game.lua:1: world.state.a.b[1]: is a function");
    expect_within(error_of("world.state.a = 0 / 0"), "world.state.a: is NaN");
    expect_within(error_of("world.state.a = '\\xff'"), "world.state.a: has a string that is not UTF-8");
    expect_within(error_of("world.state.a = { [0.5] = 1 }"), "world.state.a: has a key");
    expect_within(error_of("world.state.a = world.state"), "holds itself");
    expect_within(error_of("world.state = 5 do return end"), "must be a table");
    expect_within(error_of("for i = 1, 50 do world.state[i] = ('x'):rep(1000):rep(100) end"), "over the limit");
}

// Each tick makes random changes to the state, and the same to an ordinary copy. The copy's text is kept, and the next
// tick compares the state with it.
Test(rules_state, random_changes_last_as_in_an_ordinary_table)
{
    open_rules(
        "",
        "local keys = { 1, 2, 3, 4, -1, 'a', 'b', '[', '[1]' }\n"
        "local function show(v) if type(v) ~= 'table' then return tostring(v) end local t = {}\n"
        "  for k, x in pairs(v) do t[#t + 1] = ('%q=%s'):format(k, show(x)) end return '{' .. table.concat(t, ',') .. "
        "'}' end\n"
        "local function copy(v) if type(v) ~= 'table' then return v end local t = {}\n"
        "  for k, x in pairs(v) do t[k] = copy(x) end return t end\n"
        "local function change(root, r)\n"
        "  local t, key, other = root, keys[r[1] % #keys + 1], keys[r[2] % #keys + 1]\n"
        "  for i = 3, 5 do local inner = t[keys[r[i] % #keys + 1]] if type(inner) == 'table' then t = inner end end\n"
        "  local kind, list = r[6] % 8, root.list\n"
        "  if kind == 0 then t[key] = nil elseif kind == 1 then t[key] = r[1] elseif kind == 2 then t[key] = { r[2], a "
        "= {} }\n"
        "  elseif kind == 3 then t[key], t[other] = t[other], t[key] elseif kind == 4 then rawset(t, key, r[1] % 2 == "
        "0 or nil)\n"
        "  elseif kind == 5 then table.insert(list, r[1] % (#list + 1) + 1, { r[2] })\n"
        "  elseif kind == 6 then table.remove(list, #list > 0 and r[1] % #list + 1 or nil) else t[key] = 'x' .. r[2] "
        "end\n"
        "end\n"
        "function on_tick(tick) local s = world.state\n"
        "  if tick == 0 then s.tested, s.model = { list = {} }, { list = {} } end\n"
        "  if tick % 2 == 1 then assert(show(s.tested) == s.text, show(s.tested) .. ' ~= ' .. s.text) return end\n"
        "  local model = copy(s.model)\n"
        "  for _ = 1, 6 do local r = {} for i = 1, 6 do r[i] = math.random(1000) end change(s.tested, r) change(model, "
        "r) end\n"
        "  s.text, s.model = show(model), model\n"
        "end");
    play(1200);
}

Test(rules_state, a_hook_pays_only_for_the_part_that_it_touches)
{
    open_rules("", "function on_start() local big = {} for i = 1, 60000 do big[i] = i end world.state.big = big end\n"
                   "function on_tick() for i = 1, 5000 do assert(#world.state.big == 60000) end\n"
                   "  world.state.big[7] = world.state.big[7] + 1 end");
    play(1);
    Buffer before = {0}, after = {0};
    history_write_replay(tested, &before);
    play(10);
    history_write_replay(tested, &after);
    cr_assert_lt(after.count - before.count, 10 * 200, "the journal holds only what changed");
    expect_state("big.6", "18");
    array_free(&before);
    array_free(&after);
}

Test(rules_state, the_top_level_gives_first_values)
{
    open_rules("", "local state = world.state state.count = 10 state.scores = state.scores or {}\n"
                   "local scores = state.scores\n"
                   "function on_tick(tick) state.count = state.count + 1 state.scores.red = tick\n"
                   "  if tick == 2 then scores.blue = 1 end end");
    play(2);
    expect_state("", "{'count':12,'scores':{'red':1}}");
    advance(1);
    expect_within(rules_error(), "game.lua:4: this table was copied into world.state");
}

Test(rules_state, an_admin_reads_and_merges_it)
{
    open_rules("", "world.state.a = { x = 1, y = 2 } world.state.list = { 1, 2, 3 }");
    play(1);
    expect_ok(ADMIN, "{'op': 'set_state', 'state': {'a': {'x': null, 'z': [true]}, 'list': [9], 'b': 'new'}}");
    cr_assert_str_eq(text_at(expect_ok(ADMIN, "{'op': 'get_state'}"), "state"),
                     "{'a':{'y':2,'z':[true]},'b':'new','list':[9]}");
    expect_error(ADMIN, "{'op': 'set_state', 'state': {'b': 1, 'c': {'[1]': 1, '[01]': 2}}}", "invalid", "state.c");
    expect_error(ALICE, "{'op': 'get_state'}", "forbidden", "op");
    expect_error(ALICE, "{'op': 'set_state', 'state': {}}", "forbidden", "op");
    expect_error(ALICE, "{'op': 'set_rules', 'rules': ''}", "forbidden", "op");
}
