// The outcome of one change that was handed to the store, shared by the threads that wait for it.
#pragma once

#include "protocol/messages/error.h"

typedef enum {
    RECEIPT_PENDING,
    RECEIPT_STORED,   // it is on the disk
    RECEIPT_REJECTED, // it is not, and never will be
} ReceiptState;

typedef struct {
    _Atomic unsigned references;
    _Atomic ReceiptState state; // leaves RECEIPT_PENDING once
    carom_error error;          // why it was rejected

    // The world's thread writes these.
    bool is_settled; // the world in memory agrees with the state
    uint64_t tick;   // to which a rejection took the world back
} Receipt;

Receipt *receipt_create(void);

// Both take NULL.
Receipt *receipt_retain(Receipt *receipt);
void receipt_release(Receipt *receipt);

void receipt_confirm(Receipt *receipt);
void receipt_reject(Receipt *receipt, const carom_error *error);

// False for NULL.
bool receipt_is(const Receipt *receipt, ReceiptState state);
