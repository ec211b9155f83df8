#include "server/scripting/engine.h"
#include "server/scripting/rules_fixture.h"
#include "simulation/history/replay.h"

TestSuite(rules_hooks, .fini = close_world, .timeout = 120);

#define WEIGHTLESS_BALL "'gravity': [0,0,0], 'bodies': [{'name': 'ball', 'mass': 2, " BALL "}],"
#define LUA_BALL "shape = { type = 'sphere', radius = 0.5 }"

// Drops balls at random through a sensor, and knocks each as it enters.
#define RAIN_SCENE                                                                                                     \
    "'bodies': [" FLOOR ", {'name': 'gate', 'motion': 'static', 'sensor': true, 'position': [0,2,0],"                  \
    " 'shape': {'type': 'box', 'size': [20,0.2,20]}}], 'max_spawned': 8,"                                              \
    "'script': [{'time': 0, 'every': 0.25, 'op': 'spawn', 'bodies': [{'position': [9,3,9], " BALL "}]}],"
static const char RAIN[] = "function drop() world.spawn { bodies = { { " LUA_BALL
                           ", position = { math.random(-3, 3), 3, math.random() } } } } end\n"
                           "function on_start() world.every(0.1, drop) end\n"
                           "function on_tick(tick) if tick % 15 == 0 then drop() end if tick % 7 == 3 then drop() "
                           "error('now and then') end end\n"
                           "function on_event(event) if event.type == 'enter' then\n"
                           "  world.state.entered = (world.state.entered or 0) + 1\n"
                           "  world.impulse { body = event.b, impulse = { math.random(500), 0, 0 } } end end";

Test(rules_hooks, an_operation_acts_in_the_same_tick_and_returns_its_reply)
{
    open_rules(WEIGHTLESS_BALL,
               "function on_tick(tick) if tick > 0 then return end\n"
               "  world.impulse { body = 'ball', impulse = { 6, 0, 0 } }\n"
               "  local ball = world.get { body = 'ball' }.body\n"
               "  local ray = world.raycast { origin = { 0, 5, 0 }, direction = { 0, -1, 0 } }\n"
               "  world.state = { speed = ball.velocity[1], hit = world.name_of(ray.body), far = ray.distance,\n"
               "    same = world.id_of('ball') == ball.id, none = world.id_of('bell') } end");
    play(1);
    expect_state("", "{'far':4.5,'hit':'ball','same':true,'speed':3.0}");
    cr_assert_float_eq(number_at(current_scene(), "bodies.0.position.0"), 3.0 / 60, 1e-6);
}

Test(rules_hooks, a_refused_operation_is_an_error_at_its_line_that_pcall_catches)
{
    expect_within(error_of("\nworld.remove { body = 'nobody' }"), "game.lua:2: world.remove: body: ");
    expect_within(error_of("world.spawn { bodys = {} }"), "did you mean \"bodies\"");
    expect_within(error_of("world.set { body = 1, position = { 0, print, 0 } }"),
                  "world.set.position[2]: is a function");
    expect_within(error_of("world.batch { ops = { { op = 'set_rules', rules = '' } } }"), "rules cannot set_rules");
    expect_within(error_of("\nerror({})"), "game.lua:2: ");
    expect_holds("assert(not pcall(world.remove, { body = 'nobody' }) and world.step == nil and world.rewind == nil)");
}

Test(rules_hooks, rules_that_do_not_load_are_refused_with_their_line)
{
    static const char *const faults[][2] = {{"\nfunction on_tick(", "game.lua:2: "},
                                            {"\n\nworld.spawn {}", "game.lua:3: world.spawn works only inside a hook"},
                                            {"on_tick = 5", "on_tick is a number"},
                                            {"\nlocal t = {} while true do t = { t } end", "game.lua:2: allocated"}};
    for (size_t i = 0; i < count_of(faults); i++) {
        carom_error error = {0};
        cr_assert_null(load_rules("", faults[i][0], &error));
        cr_assert(strstr(error.message, faults[i][1]) && strcmp(error.path, "rules") == 0, "%s", error.message);
    }
}

Test(rules_hooks, a_failed_hook_leaves_no_trace_and_the_hooks_around_it_stand)
{
    static const char RULES[] =
        "function good(name) world.spawn { bodies = { { name = name, " LUA_BALL
        ", position = { 0, math.random(9), 0 } } } }\n"
        "  world.state[name] = true end\n"
        "function bad() world.set { body = 'ball', velocity = { 9, 9, 9 } } world.state.bad = math.random() %s end\n"
        "function on_start() world.after(0.05, good, 'a') world.after(0.05, %s) world.after(0.05, good, 'b') end\n"
        "function idle() end";
    static const char *const endings[] = {
        "error('no')",
        "good('c') world.remove { body = 'a' } world.after(0, good, 'd') while true do end",
        "world.reset() error('no')",
        "world.configure { gravity = { 0, 5, 0 } } world.state.f = print",
    };
    open_rules(WEIGHTLESS_BALL, json(RULES, "", "idle"));
    play(10);
    const char *bodies = text_at(current_scene(), "bodies"), *runtime = text_at(current_scene(), "rules.runtime");
    uint64_t hash = current_hash();
    size_t notices = happened.notices.count;
    for (size_t i = 0; i < count_of(endings); i++) {
        open_rules(WEIGHTLESS_BALL, json(RULES, endings[i], "bad"));
        advance(10);
        cr_assert_eq(happened.reports.count, 1);
        expect_state("", "{'a':true,'b':true}");
        cr_assert_str_eq(text_at(current_scene(), "bodies"), bodies);
        cr_assert_str_eq(text_at(current_scene(), "rules.runtime"), runtime);
        cr_assert(current_hash() == hash && happened.notices.count == notices);
    }
}

Test(rules_hooks, the_time_and_timers_go_on_through_a_change_of_rate)
{
    open_rules("",
               "world.state.calls = {}\n"
               "function note(what) table.insert(world.state.calls, what .. math.floor(100 * world.now() + 0.5)) end\n"
               "function on_start() world.after(2, note, 'once') world.every(0.75, note, 'again') end");
    play(60);
    expect_ok(ADMIN, "{'op': 'configure', 'rate': 120}");
    play(160);
    expect_state("calls", "['again75','again150','once200','again225']");
}

Test(rules_hooks, timers_come_at_their_ticks_until_they_are_cancelled)
{
    open_rules(
        "",
        "world.state.calls = {}\n"
        "function note(what) table.insert(world.state.calls, what .. select(2, world.now())) end\n"
        "function stop(data) world.cancel(data.timer) end\n"
        "function on_start() world.after(0.1, 'note', 'once') world.cancel(world.after(0.1, note, 'never'))\n"
        "  world.after(0.11, stop, { timer = world.every(0.025, note, 'again') }) world.after(1, note, 'last') end");
    play(10);
    expect_state("calls", "['again2','again3','again5','once6','again6']");
    cr_assert_eq(simulation_get_status(history_simulation(tested)).next_script_tick, 60, "it may sleep until then");
    expect_within(error_of("world.after(1, function() end)"), "needs a global function");
}

Test(rules_hooks, on_event_hears_of_contacts_with_no_subscriber)
{
    open_rules("'bodies': [" FLOOR ", {'name': 'ball', 'position': [0,5.405,0], " BALL "}],",
               "function on_event(event) if event.type == 'contact' and not world.state.at then\n"
               "  world.state.at = event.tick world.remove { body = 'ball' } end end");
    play(70);
    double tick = strtod(state_at("at"), NULL); // it falls 4.905 m in 1 s
    cr_assert(tick == 60 || tick == 61, "%g", tick);
    cr_assert_eq(at(current_scene(), "bodies")->count, 1);
}

Test(rules_hooks, random_numbers_are_even_and_follow_their_seed)
{
    expect_holds("local counts = { 0, 0, 0 } for i = 1, 9000 do local k = math.random(3) counts[k] = counts[k] + 1 end "
                 "for k = 1, 3 do assert(math.abs(counts[k] - 3000) < 200) end " // 4.5 standard deviations
                 "math.randomseed(5) local a = math.random() math.randomseed(6) local b = math.random() "
                 "math.randomseed(5.0) assert(math.random() == a and a ~= b and a >= 0 and a < 1)");
    open_rules("", "function on_tick(tick) world.state[math.random(1 << 40)] = true end");
    play(20);
    cr_assert_eq(at(current_scene(), "rules.state")->count, 20, "each call goes on where the last stopped");
}

Test(rules_hooks, a_rewind_brings_back_any_tick_and_the_same_future)
{
    enum { TICKS = 150 };
    const char *scenes[TICKS + 1];
    open_rules(RAIN_SCENE, RAIN);
    for (int tick = 1; tick <= TICKS; tick++) {
        advance(1);
        scenes[tick] = text_at(current_scene(), "");
    }
    uint64_t end = current_hash();
    cr_assert_gt(strtol(state_at("entered"), NULL, 10), 3);
    for (int tick = TICKS; tick >= 20; tick--) {
        expect_ok(ADMIN, json("{'op': 'rewind', 'tick': %d, 'scrub': true}", tick));
        cr_assert_str_eq(text_at(current_scene(), ""), scenes[tick], "tick %d differs", tick);
    }
    advance(TICKS - 20);
    cr_assert_eq(current_hash(), end);
    cr_assert_str_eq(text_at(current_scene(), ""), scenes[TICKS]);
}

Test(rules_hooks, a_replay_needs_no_lua)
{
    open_rules(RAIN_SCENE, RAIN);
    advance(200);
    Buffer file = {0};
    Replay replay = {0};
    carom_error error = {0};
    history_write_replay(tested, &file);
    cr_assert(replay_open(&replay, file.items, file.count, &(SimulationOptions){.limits = WIDEST_LIMITS}, &error) &&
                  journal_play_rest(&replay.player, replay.simulation, NULL, &error) && replay_check(&replay, &error),
              "%s", error.message);
    cr_assert_str_eq(text_at(scene_of(replay.simulation), ""), text_at(current_scene(), ""));
    replay_close(&replay);
    array_free(&file);
}

Test(rules_hooks, a_saved_scene_goes_on_with_its_state_timers_and_random_numbers)
{
    open_rules("",
               "function roll() world.state.sum = (world.state.sum or 0) + math.random(1000) end\n"
               "function on_start() world.state.starts = (world.state.starts or 0) + 1 world.every(0.05, roll) end");
    play(10);
    Writer saved = {.format = ENCODING_JSON};
    simulation_write_scene(history_simulation(tested), &saved);
    play(20);
    const char *state = state_at("");
    carom_error error;
    history_destroy(tested);
    tested = history_create(simulation_load(saved.bytes.items, saved.bytes.count, ENCODING_JSON,
                                            &(SimulationOptions){WIDEST_LIMITS, .rules_engine = &lua_engine}, &error),
                            1 << 20);
    play(20);
    expect_state("", state);
    array_free(&saved.bytes);
}

Test(rules_hooks, new_rules_keep_the_state_and_bad_ones_change_nothing)
{
    open_rules("", "world.state.n = 0 function on_tick() world.state.n = world.state.n + 1 end");
    play(3);
    expect_error(ADMIN, "{'op': 'set_rules', 'rules': 'function on_tick('}", "invalid", "rules");
    expect_error(ADMIN, "{'op': 'set_rules', 'rules': {'file': 'game.lua'}}", "forbidden", "rules.file");
    play(1);
    expect_ok(ADMIN,
              json("{'op': 'set_rules', 'rules': %s}",
                   quote_lua("world.state.n, world.state.by = 0, 100 function on_start() world.state.new = 1 end "
                             "function on_tick() world.state.n = world.state.n + world.state.by end")));
    play(2);
    expect_state("", "{'by':100,'n':204}");
    expect_ok(ADMIN, "{'op': 'reset'}");
    expect_state("", "{'by':100,'n':0,'new':1}");
    play(2);
    expect_ok(ADMIN, "{'op': 'set_rules', 'rules': ''}");
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 1}");
    play(2);
    expect_state("n", "300");
}

Test(rules_hooks, rules_may_reset_their_world_and_carry_values_over)
{
    open_rules(WEIGHTLESS_BALL,
               "world.state.round = 1\n"
               "function on_start() world.set { body = 'ball', velocity = { world.state.round, 0, 0 } } end\n"
               "function on_tick(tick) world.state.junk = tick if tick < 10 then return end\n"
               "  local round = world.state.round world.reset() world.state.round = round + 1 end");
    play(25);
    cr_assert_eq(current_tick(), 5);
    expect_state("round", "3");
    cr_assert_eq(number_at(current_scene(), "bodies.0.velocity.0"), 3);
    uint64_t hash = current_hash();
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 2}");
    play(3);
    cr_assert_eq(current_hash(), hash);
}

Test(rules_hooks, a_tick_skips_its_other_hooks_once_they_have_taken_too_long)
{
    open_rules("", "function spin() while true do end end\n"
                   "function on_start() for i = 1, 1000 do world.every(0, spin) end end\n"
                   "function on_tick(tick) world.state.tick = tick end");
    advance(2);
    expect_state("tick", "1");
    cr_assert_lt(happened.reports.count, 12);
    cr_assert(strstr(happened.reports.items[happened.reports.count - 1].text, "some were skipped"));
}
