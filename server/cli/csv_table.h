// The table that `run --csv` prints: a header, and a row of readings for each state.
#pragma once

#include "server/base/word_list.h"
#include "simulation/world/simulation.h"

// Start with `CsvTable table = {.columns = …}`.
typedef struct {
    WordList columns;
    bool *ever_read; // by column; NULL before the first row
} CsvTable;

// Checks the columns against the world as it starts. It fails for one that no tick can have, and warns of one that
// this tick lacks, since a script may spawn its thing later. Returns the exit status.
int csv_table_begin(CsvTable *table, Simulation *simulation);

// What the world lacks now is an empty cell. Returns false if standard output takes no more.
bool csv_table_print_row(CsvTable *table, Simulation *simulation);

// Frees the table, and returns the exit status: it is a failure if a column of a `complete` one is empty in every row.
int csv_table_end(CsvTable *table, bool complete);
