// One HTTP/1.1 request as it arrives (RFC 9112). llhttp parses it; this file keeps its head, and checks what llhttp
// leaves to its caller.
#pragma once

#include <llhttp.h>

#include "base/error.h"
#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"

enum { MAX_HEAD_SIZE = 32 << 10 }; // bytes of the request line and the headers

typedef enum { HTTP_IN_HEAD, HTTP_IN_BODY, HTTP_COMPLETE, HTTP_MALFORMED } HttpProgress;

typedef struct {
    void (*head)(void *context);
    void (*body)(void *context, const uint8_t *bytes, size_t size); // with any chunked coding removed
} HttpHandlers;

typedef struct {
    HttpProgress progress;
    size_t head_size;

    // These are set once the head is complete.
    const char *method;
    const char *path;  // as it was sent: neither decoded nor normalised
    const char *query; // without its "?"; empty if there is none
    const char *host;  // NULL only in HTTP/1.0
    uint64_t body_size;
    bool chunked; // the body's size is then unknown
    bool is_http_1_0, keep_alive, expects_continue;

    // These are set if it is malformed.
    int status;
    const char *fault;

    llhttp_t parser;
    const HttpHandlers *handlers;
    void *context;
    Buffer texts; // the target, then each header's name and value, each ended by a zero
    size_t text_count;
    Arena arena;
} HttpRequest;

void http_request_init(HttpRequest *request, const HttpHandlers *handlers, void *context);
void http_request_free(HttpRequest *request);

// Parses up to the end of the request, and returns how many bytes it took.
size_t http_request_feed(HttpRequest *request, const uint8_t *bytes, size_t size);

// Each of these returns NULL if there is no such thing. What they return lasts as long as the request.

// The lines of a repeated header are joined by commas.
const char *http_header(HttpRequest *request, const char *name);

// A query argument, percent-decoded. A "+" stays a "+".
const char *http_argument(HttpRequest *request, const char *name);

// Takes the next item from a header's comma-separated list, and moves `*list` past it. `*list` may be NULL.
const char *http_next_item(HttpRequest *request, const char **list);

// Whether a header's list has that item, in any case.
bool http_header_has(HttpRequest *request, const char *name, const char *item);

// Percent-decodes a text. What is not a valid escape, and "%00", stay as they are.
char *http_decode(HttpRequest *request, const char *text, size_t length);
