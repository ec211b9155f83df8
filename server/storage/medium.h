// What a store's tables are kept on: a file, or a cluster's log.
#pragma once

#include "server/storage/database.h"

typedef enum {
    WRITE_COMMITTED,
    WRITE_FAILED,   // nothing of it is stored, now or after any restart
    WRITE_IN_DOUBT, // a restart may find all of it, until some later write is committed
    WRITE_LOST,     // it may be stored, but nothing ever will be again: another server has the medium
} WriteResult;

typedef void WriteFunction(Database *database, void *context);

typedef struct {
    Database *database;
    // Runs `write` in one transaction. With NULL it writes nothing but what ends a doubt.
    WriteResult (*write)(void *medium, WriteFunction *write, void *context, carom_error *error);
    void *context;
} StoreMedium;
