// Who is in a world. A player joins, may be away and come back any number of times, and leaves. Viewers hear of each.
#pragma once

#include "simulation/state/state.h"

// Whether there is a seat for them, and nothing keeps them out.
bool check_may_join(const Simulation *simulation, const char *name, carom_error *error);

// Brings a player in, or back, with no check. A new one who names no team gets the smallest of the scene's, and one who
// comes back keeps theirs.
void roster_admit(Simulation *simulation, uint32_t id, const Identity *identity, Outcome *outcome);

// Moves the player of that name, who must be there, to that team.
void roster_set_team(Simulation *simulation, const Identity *identity, Outcome *outcome);

// The id for the next bot.
uint32_t roster_bot_id(const Simulation *simulation);

// For a client whose last connection has ended: lets go of what it holds. A player is then away for the scene's
// `linger`, and any other client leaves at once. Returns whether anything changed.
bool roster_disconnect(Simulation *simulation, uint32_t client, Outcome *outcome);

// The player leaves. Their transient things are removed, and their others orphaned.
void roster_remove(Simulation *simulation, Player *player, Outcome *outcome);

// The same, and their connections are closed, and they may not join again for that many seconds. `reason` may be NULL.
void roster_kick(Simulation *simulation, Player *player, const char *reason, double seconds, Outcome *outcome);

// The start of a step: removes those who have been away for too long, and forgets the bans that have ended.
void roster_expire(Simulation *simulation, Outcome *outcome);

// The tick at which the clock stands when somebody is next removed so; UINT64_MAX for never.
uint64_t roster_next_tick(const Simulation *simulation);

// After a reset from the tick `old_tick`: those who are connected join the new world, and bans keep their time.
void roster_restart(Simulation *simulation, const PlayerTable *old, uint64_t old_tick, Outcome *outcome);

// Writes the list of a hello.
void roster_write(const Simulation *simulation, Writer *out);
