// Composes the messages that tell viewers how a world changed.
#pragma once

#include "simulation/state/state.h"

// Opens the message's map, and writes its `type` and `tick`.
void notice_begin(const Simulation *simulation, NoticeType type, Writer *out);

// Closes the message and adds it to the outcome, which takes its bytes over. Returns NULL if that is silent.
Notice *notice_end(NoticeType type, const IdList *ids, Writer *out, Outcome *outcome);

// Tells of every thing from the id `first` on, and of these meshes.
void notice_added(Simulation *simulation, carom_id first, const MeshList *meshes, Outcome *outcome);
void notice_removed(const Simulation *simulation, const IdList *ids, Outcome *outcome);
void notice_afresh(Outcome *outcome);

// Drops all but the first `count` notices, when an operation is undone.
void notices_truncate(Outcome *outcome, size_t count);
