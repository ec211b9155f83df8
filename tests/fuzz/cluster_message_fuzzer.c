// The wishes and the packets that servers send each other: whatever is read can be written and read again.
#include "server/cluster/messages.h"

static void pass_on(const OutputBatch *batch, const OutputBatch *wishes)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    IndexArray indices = {0};
    for (uint32_t i = 0; i < wishes->perspectives.count; i++)
        array_push(&indices, i);
    write_map(&out);
    if (batch->perspectives.count >= indices.count)
        write_packets(&out, batch, wishes, indices.items);
    else
        write_wishes(&out, wishes);
    write_end(&out);
    Arena arena = {0};
    if (!value_parse(&arena, out.bytes.items, out.bytes.count, ENCODING_MESSAGEPACK, &(carom_error){0}))
        abort();
    arena_free(&arena);
    array_free(&out.bytes);
    array_free(&indices);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Arena arena = {0};
    OutputBatch wishes = {0}, batch = {0};
    const Value *message = value_parse(&arena, bytes, size, ENCODING_MESSAGEPACK, &(carom_error){0});
    read_refusal(message, &(carom_error){0});
    read_wishes(message, &wishes);
    read_packets(message, &batch);
    pass_on(&batch, &wishes);
    output_batch_free(&wishes);
    output_batch_free(&batch);
    arena_free(&arena);
    return 0;
}
