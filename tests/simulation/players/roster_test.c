// Who is in a world, what they may do there, and what they hear.
#include "simulation/fixture.h"

TestSuite(roster, .fini = close_world);

#define TRANSIENT_BALL "{'op': 'spawn', 'bodies': [{'name': 'mine', " BALL ", 'transient': true, 'access': 'owner'}]}"

static const char *roster(void)
{
    return text_at(current_hello(), "players");
}

static void disconnect(Actor actor)
{
    outcome_clear(&happened);
    history_leave(tested, actor.client, &happened);
}

static carom_status try_to_connect(uint32_t connection, const char *name)
{
    Identity identity = {0};
    carom_error error = {0};
    strcpy(identity.name, name);
    history_connect(tested, connection, &identity, JOINS_AT_ONCE, &happened, &error);
    return error.code;
}

Test(roster, a_player_who_comes_back_in_time_owns_what_they_did)
{
    open_world("{'players': {'linger': 1}, 'bodies': [" FLOOR "]}");
    Actor first = connect_as(10, "ada", "red");
    cr_assert_str_eq(text_at(notice_at(0), ""), "{'type':'joined','tick':0,'player':'ada','team':'red','client':10}");
    expect_ok(first, TRANSIENT_BALL);
    disconnect(first);
    cr_assert_str_eq(text_at(notice_at(0), "away"), "true");
    advance(59);
    expect_error(connect_as(11, "bo", ""), "{'op': 'remove', 'body': 'mine'}", "forbidden", "body");
    Actor second = connect_as(12, "ada", "red");
    advance(120);
    cr_assert_str_eq(roster(), "[{'player':'ada','team':'red','client':10},{'player':'bo','client':11}]");
    expect_ok(second, "{'op': 'remove', 'body': 'mine'}");
}

Test(roster, one_who_stays_away_loses_their_seat_and_transient_things_after_the_linger)
{
    open_world("{'players': {'linger': 1, 'seats': 1}, 'bodies': [" FLOOR ", {'name': 'avatar', " BALL
               ", 'position': [5, 1, 0], 'controller': 'ada', 'transient': true}]}");
    Actor ada = connect_as(10, "ada", "");
    expect_ok(ada, TRANSIENT_BALL);
    disconnect(ada);
    cr_assert_eq(simulation_get_status(history_simulation(tested)).next_script_tick, 60);
    advance(60);
    cr_assert_eq(try_to_connect(11, "bo"), CAROM_ERROR_LIMIT);
    cr_assert_eq(at(current_scene(), "bodies")->count, 3);
    advance(1);
    cr_assert_str_eq(text_at(notice_at(1), ""), "{'type':'left','tick':60,'player':'ada','client':10,'away':true}");
    cr_assert_eq(at(current_scene(), "bodies")->count, 1);
    cr_assert_eq(try_to_connect(12, "bo"), CAROM_OK);
}

Test(roster, a_player_is_away_only_once_their_last_connection_has_ended)
{
    open_world("{'players': {}}");
    Actor stale = connect_as(10, "ada", ""), fresh = connect_as(11, "ada", "");
    disconnect(stale);
    cr_assert_str_eq(roster(), "[{'player':'ada','client':10}]");
    disconnect(fresh);
    cr_assert_str_eq(roster(), "[{'player':'ada','client':10,'away':true}]");
}

Test(roster, a_guest_joins_a_world_that_is_no_game_only_by_acting_and_does_not_linger)
{
    open_world("{}");
    Actor guest = {10, ROLE_PLAY};
    cr_assert_eq(history_connect(tested, 10, &(Identity){.name = "guest"}, JOINS_A_GAME, &happened, NULL), 10);
    expect_ok(guest, "{'op': 'ping'}");
    cr_assert_str_eq(roster(), "[]");
    expect_ok(guest, TRANSIENT_BALL);
    cr_assert_str_eq(roster(), "[{'player':'guest','client':10}]");
    disconnect(guest);
    cr_assert_str_eq(json("%s %s", roster(), text_at(current_scene(), "bodies")), "[] []");
}

Test(roster, newcomers_fill_the_smallest_team_and_keep_the_one_that_they_are_moved_to)
{
    open_world("{'players': {'teams': ['red', 'blue']}}");
    Actor ada = connect_as(10, "ada", "red");
    connect_as(11, "bo", "");
    connect_as(12, "cy", "");
    expect_ok(ADMIN, "{'op': 'join', 'player': 'ada', 'team': 'blue'}");
    disconnect(ada);
    connect_as(13, "ada", "red");
    connect_as(14, "di", "");
    const char *const teams[] = {"'blue'", "'blue'", "'red'", "'red'"};
    for (int i = 0; i < 4; i++)
        cr_assert_str_eq(text_at(current_hello(), json("players.%d.team", i)), teams[i]);
}

Test(roster, a_kicked_player_stays_out_for_the_time_given_even_over_a_reset)
{
    open_world("{'players': {}}");
    Actor ada = connect_as(10, "ada", "");
    advance(100);
    expect_error(ada, "{'op': 'kick', 'player': 'ada'}", "forbidden", "op");
    expect_error(ADMIN, "{'op': 'kick', 'player': 'bo'}", "not_found", "player");
    expect_ok(ADMIN, "{'op': 'kick', 'player': 'ada', 'reason': 'rude', 'seconds': 1}");
    cr_assert_str_eq(text_at(notice_at(0), ""),
                     "{'type':'left','tick':100,'player':'ada','client':10,'kicked':true,'reason':'rude'}");
    expect_error(ada, TRANSIENT_BALL, "forbidden", "");
    advance(30);
    expect_ok(ADMIN, "{'op': 'reset'}");
    advance(29);
    cr_assert_eq(try_to_connect(11, "ada"), CAROM_ERROR_FORBIDDEN);
    advance(1);
    cr_assert_eq(try_to_connect(12, "ada"), CAROM_OK);
}

Test(roster, after_a_rewind_or_a_reset_the_players_are_those_who_are_connected_now)
{
    open_world("{'players': {'linger': 0}}");
    Actor ada = connect_as(10, "ada", "");
    advance(10);
    disconnect(ada);
    connect_as(11, "bo", "");
    advance(10);
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 5, 'scrub': true}");
    Actor cy = connect_as(12, "cy", "");
    expect_error(cy, "{'op': 'input'}", "conflict", "op");
    cr_assert_eq(history_newest_tick(tested), 20);
    cr_assert_str_eq(roster(), "[{'player':'ada','client':10}]");
    advance(1);
    const char *present = "[{'player':'bo','client':11},{'player':'cy','client':12}]";
    cr_assert_str_eq(roster(), present);
    expect_ok(ADMIN, "{'op': 'reset'}");
    cr_assert_str_eq(roster(), present);
}

Test(roster, the_scene_says_which_operations_players_have_and_how_much_they_may_own)
{
    open_world("{'players': {'ops': ['spawn'], 'max_owned': 2}, 'bodies': [{'name': 'ball', " BALL "}]}");
    Actor ada = connect_as(10, "ada", "");
    expect_error(ada, "{'op': 'remove', 'body': 'ball'}", "forbidden", "op");
    expect_error(ada, "{'op': 'batch', 'ops': [{'op': 'ping'}, {'op': 'input'}]}", "forbidden", "ops[1].op");
    expect_ok(ada, "{'op': 'get', 'body': 'ball'}");
    expect_error(ada, "{'op': 'spawn', 'bodies': [{" BALL ", 'controller': 'bo'}]}", "forbidden",
                 "bodies[0].controller");
    expect_ok(ada, "{'op': 'spawn', 'bodies': [{" BALL ", 'controller': 'ada'}]}");
    expect_error(ada, "{'op': 'spawn', 'bodies': [{" BALL "}, {" BALL "}]}", "limit", "");
    expect_ok(ADMIN, "{'op': 'spawn', 'bodies': [{" BALL "}, {" BALL "}, {" BALL "}]}");
    cr_assert_str_eq(text_at(current_scene(), "players"), "{'ops':['spawn'],'max_owned':2}");
}

Test(roster, nobody_else_may_move_the_body_of_a_player_who_is_in_the_world)
{
    open_world("{'bodies': [{'name': 'car', " BALL ", 'controller': 'ada'}]}");
    Actor bo = connect_as(10, "bo", "");
    const char *push = "{'op': 'impulse', 'body': 'car', 'impulse': [1, 0, 0]}";
    expect_ok(bo, push);
    connect_as(11, "ada", "");
    expect_error(bo, push, "forbidden", "body");
}

Test(roster, a_message_bears_its_true_sender_and_goes_to_those_whom_it_names)
{
    open_world("{'players': {}}");
    Actor ada = connect_as(10, "ada", "red");
    connect_as(11, "bo", "blue");
    connect_as(12, "cy", "red");
    expect_ok(ada, "{'op': 'send', 'data': [1], 'team': 'red'}");
    cr_assert_str_eq(text_at(notice_at(0), ""), "{'type':'message','tick':0,'from':'ada','team':'red','data':[1]}");
    const Notice *notice = happened.notices.items;
    cr_assert(notice->type == NOTICE_PRIVATE_MESSAGE && notice->ids.count == 2 && notice->ids.items[0] == 10 &&
              notice->ids.items[1] == 12);
    expect_ok(ADMIN, "{'op': 'send', 'data': 'half time'}");
    cr_assert_str_eq(text_at(notice_at(0), ""), "{'type':'message','tick':0,'data':'half time'}");
    expect_error(ada, "{'op': 'send', 'data': 1, 'player': 'bo'}", "forbidden", "player");
    expect_error(ada, "{'op': 'send', 'data': 1, 'to': 'di'}", "not_found", "to");
    expect_error(BOB, "{'op': 'send', 'data': 1}", "forbidden", "op");
    expect_error(ada, "{'op': 'batch', 'ops': [{'op': 'send', 'data': 1}, {'op': 'get', 'body': 'none'}]}", "not_found",
                 "ops[1].body");
}
