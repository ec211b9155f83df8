// How a player's inputs drive the bodies that they control.
#include "carom/body.h"
#include "simulation/fixture.h"

TestSuite(input, .fini = close_world);

#define WALKER(name, z)                                                                                                \
    "{'name': '" name "', 'controller': '" name "', 'motion': 'walker', 'speed': 4, 'position': [0, 0.9, " z "], "     \
    "'shape': {'type': 'capsule', 'radius': 0.3, 'length': 1.2}}"

static Actor open_game(void)
{
    open_world("{'players': {'ops': ['input'], 'linger': 5}, 'bodies': [" FLOOR
               ", " WALKER("ada", "0") ", " WALKER("bo", "5") "]}");
    advance(10);
    return connect_as(10, "ada", "");
}

static carom_body_state state_of(carom_id id)
{
    carom_body_state state;
    cr_assert_eq(carom_body_get(simulation_physics(history_simulation(tested)), id, &state), CAROM_OK);
    return state;
}

enum { ADA = 2, BO = 3 };

Test(input, it_moves_only_the_senders_body_at_its_own_speed_and_ends_after_a_second)
{
    expect_ok(open_game(), "{'op': 'input', 'move': [300, 0]}");
    advance(60);
    cr_assert_float_eq(state_of(ADA).velocity.x, 4, 1e-3);
    advance(120);
    cr_assert_float_eq(state_of(ADA).pose.position.x, 4, 0.05);
    cr_assert_float_eq(state_of(BO).pose.position.x, 0, 1e-9);
}

Test(input, inputs_take_effect_at_their_ticks_in_whatever_order_they_came)
{
    Actor ada = open_game();
    expect_ok(ada, "{'op': 'input', 'tick': 50}");
    expect_ok(ada, "{'op': 'input', 'tick': 20, 'move': [1, 0]}");
    advance(9);
    cr_assert_float_eq(state_of(ADA).pose.position.x, 0, 1e-9);
    advance(1);
    cr_assert_float_eq(state_of(ADA).pose.position.x, 4.0 / 60, 1e-3);
    advance(100);
    cr_assert_float_eq(state_of(ADA).pose.position.x, 2, 0.01);
    expect_error(ada, "{'op': 'input', 'tick': 1000}", "invalid", "tick");
}

Test(input, a_body_stops_when_its_player_goes)
{
    Actor ada = open_game();
    expect_ok(ada, "{'op': 'input', 'move': [1, 0]}");
    advance(15);
    history_leave(tested, ada.client, &happened);
    advance(30);
    cr_assert_float_eq(state_of(ADA).pose.position.x, 1, 0.01);

    ada = connect_as(11, "ada", "");
    expect_ok(ada, "{'op': 'input', 'move': [1, 0]}");
    advance(15);
    expect_ok(ada, "{'op': 'leave'}");
    advance(30);
    cr_assert_float_eq(state_of(ADA).pose.position.x, 2, 0.01);
}

Test(input, a_jump_is_not_lost_to_a_later_input_for_the_same_tick_and_acts_once)
{
    Actor ada = open_game();
    expect_ok(ada, "{'op': 'input', 'jump': true}");
    expect_ok(ada, "{'op': 'input'}");
    size_t takeoffs = 0;
    for (int tick = 0; tick < 180; tick++) {
        double before = state_of(ADA).velocity.y;
        advance(1);
        takeoffs += before < 1 && state_of(ADA).velocity.y > 1;
    }
    cr_assert_eq(takeoffs, 1);
}

Test(input, a_rewind_plays_the_inputs_again)
{
    Actor ada = open_game();
    expect_ok(ada, "{'op': 'input', 'move': [0.6, -0.8], 'tick': 25}");
    advance(40);
    uint64_t hash = carom_world_hash(simulation_physics(history_simulation(tested)));
    advance(40);
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 50}");
    cr_assert_eq(carom_world_hash(simulation_physics(history_simulation(tested))), hash);
    cr_assert_gt(state_of(ADA).pose.position.x, 0.9);
}
