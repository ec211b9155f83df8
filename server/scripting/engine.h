// Runs a world's rules in Lua 5.4.
#pragma once

#include "simulation/state/rules_state.h"

extern const RulesEngine lua_engine;
