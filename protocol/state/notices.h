// Composes the messages that tell viewers how a world changed.
#pragma once

#include "protocol/state/state.h"

// Opens the message's map, and writes its `type` and `tick`.
void notice_begin(const simulation *world, notice_type type, writer *out);

// Closes the message and adds it to the outcome, which takes its bytes over.
void notice_end(notice_type type, const id_list *ids, writer *out, outcome *result);

// Of everything from the id `first` on, and of these meshes.
void notice_added(simulation *world, carom_id first, const mesh_list *meshes, outcome *result);
void notice_removed(const simulation *world, const id_list *ids, outcome *result);
void notice_afresh(outcome *result);

// Drops all but the first `count`.
void notices_truncate(outcome *result, size_t count);
