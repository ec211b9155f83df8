// The world of simulation/fixture.h, with rules.
#pragma once

#include "simulation/fixture.h"

// `keys` are the scene's others, each followed by a comma. The source is named "game.lua".
Simulation *load_rules(const char *keys, const char *source, carom_error *error);
void open_rules(const char *keys, const char *source);

// As a JSON string, with no single quote in it.
const char *quote_lua(const char *source);

// As `text_at` gives it.
const char *state_at(const char *path);

// The first error in `happened`, or "none".
const char *rules_error(void);

// Steps, and expects no error of the rules.
void play(unsigned ticks);

// Runs the statements as `on_tick` in an empty world, and returns their error, or "none".
const char *error_of(const char *statements);

#define expect_state(path, wanted) cr_assert_str_eq(state_at(path), wanted, "it is %s", state_at(path))
#define expect_holds(statements) cr_expect_str_eq(error_of(statements), "none", "%s", rules_error())
#define expect_within(text, part) cr_expect(strstr(text, part), "\"%s\" lacks \"%s\"", rules_error(), part)
