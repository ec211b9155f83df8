#include "server/cli/csv_table.h"

#include <stdio.h>

#include "server/cli/command.h"
#include "server/cli/csv_cell.h"
#include "server/cli/readings.h"

// Without it, Excel reads UTF-8 as the system's code page.
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static void complain_of_column(const char *column, carom_error *error)
{
    (void)snprintf(error->path, sizeof error->path, "%s", column);
    complain_of_input("--csv", error);
}

static bool print_line(Buffer *line)
{
    array_push(line, '\n');
    (void)fwrite(line->items, 1, line->count, stdout);
    array_free(line);
    return fflush(stdout) == 0 && !ferror(stdout);
}

static bool print_header(const CsvTable *table)
{
    Buffer line = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        if (i > 0)
            array_push(&line, ',');
        csv_write_text(&line, table->columns.items[i]);
    }
    bool is_ascii = true;
    array_each (const uint8_t, byte, &line)
        is_ascii &= *byte < 0x80;
    if (!is_ascii)
        (void)fputs(BYTE_ORDER_MARK, stdout);
    return print_line(&line);
}

int csv_table_begin(CsvTable *table, Simulation *simulation)
{
    Readings readings = {.simulation = simulation};
    int status = STATUS_OK;
    table->ever_read = heap_new(bool, table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++) {
        carom_error error = {0};
        if (readings_find(&readings, table->columns.items[i], &error))
            continue;
        complain_of_column(table->columns.items[i], &error);
        status = error.code == CAROM_ERROR_INVALID ? STATUS_WRONG_CALL : status;
    }
    readings_free(&readings);
    return status == STATUS_OK && !print_header(table) ? STATUS_BAD_INPUT : status;
}

bool csv_table_print_row(CsvTable *table, Simulation *simulation)
{
    Readings readings = {.simulation = simulation};
    Buffer line = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const Value *value = readings_find(&readings, table->columns.items[i], NULL);
        if (i > 0)
            array_push(&line, ',');
        csv_write_value(&line, value);
        table->ever_read[i] |= value != NULL;
    }
    readings_free(&readings);
    return print_line(&line);
}

int csv_table_end(CsvTable *table, bool complete)
{
    int status = STATUS_OK;
    for (size_t i = 0; complete && i < table->columns.count; i++) {
        if (table->ever_read[i])
            continue;
        complain_of_column(table->columns.items[i],
                           &(carom_error){CAROM_ERROR_NOT_FOUND, .message = "is empty in every row"});
        status = STATUS_BAD_INPUT;
    }
    free(table->ever_read);
    return status;
}
