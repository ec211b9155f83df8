// An HTTP request must read the same whether its bytes come at once or one by one.
#include <string.h>

#include "server/net/routes.h"
#include "server/net/websocket.h"

typedef struct {
    HttpRequest request;
    Buffer seen; // all that the server would act on
} Reading;

static void note(Reading *reading, const char *text)
{
    text = text ? text : "none";
    buffer_append(&reading->seen, text, strlen(text) + 1);
}

static void on_head(void *context)
{
    Reading *reading = context;
    HttpRequest *request = &reading->request;
    note(reading, request->method);
    note(reading, request->path);
    note(reading, request->host);
    note(reading, route_find(request).name);
    note(reading, http_argument(request, "token"));
    note(reading, websocket_is_requested(request) ? "upgrade" : NULL);
    for (const char *list = http_header(request, "A"), *item; (item = http_next_item(request, &list));)
        note(reading, item);
}

static void on_body(void *context, const uint8_t *bytes, size_t size)
{
    buffer_append(&((Reading *)context)->seen, bytes, size);
}

// Returns how many bytes the request took, or 0 if it is malformed or incomplete.
static size_t read_in_pieces(Reading *reading, const uint8_t *bytes, size_t size, size_t piece_size)
{
    static const HttpHandlers handlers = {on_head, on_body};
    HttpRequest *request = &reading->request;
    http_request_init(request, &handlers, reading);
    size_t taken = 0;
    while (taken < size && (request->progress == HTTP_IN_HEAD || request->progress == HTTP_IN_BODY))
        taken += http_request_feed(request, bytes + taken, size - taken < piece_size ? size - taken : piece_size);
    http_request_free(request);
    return request->progress == HTTP_COMPLETE ? taken : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Reading whole = {0}, split = {0};
    size_t taken = read_in_pieces(&whole, bytes, size, size);
    if (taken != read_in_pieces(&split, bytes, size, 1))
        abort();
    if (taken &&
        (whole.seen.count != split.seen.count || memcmp(whole.seen.items, split.seen.items, whole.seen.count) != 0))
        abort();
    array_free(&whole.seen);
    array_free(&split.seen);
    return 0;
}
