#include "server/storage/receipt.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "protocol/base/heap.h"

Receipt *receipt_create(void)
{
    Receipt *receipt = heap_new(Receipt, 1);
    atomic_init(&receipt->references, 1);
    atomic_init(&receipt->state, RECEIPT_PENDING);
    return receipt;
}

Receipt *receipt_retain(Receipt *receipt)
{
    if (receipt)
        atomic_fetch_add(&receipt->references, 1);
    return receipt;
}

void receipt_release(Receipt *receipt)
{
    if (receipt && atomic_fetch_sub(&receipt->references, 1) == 1)
        free(receipt);
}

void receipt_confirm(Receipt *receipt)
{
    assert(receipt_is(receipt, RECEIPT_PENDING));
    receipt->state = RECEIPT_STORED;
}

void receipt_reject(Receipt *receipt, const carom_error *error)
{
    assert(receipt_is(receipt, RECEIPT_PENDING) && error->code != CAROM_OK);
    receipt->error = *error; // before the state, which publishes it
    receipt->state = RECEIPT_REJECTED;
}

bool receipt_is(const Receipt *receipt, ReceiptState state)
{
    return receipt && receipt->state == state;
}
