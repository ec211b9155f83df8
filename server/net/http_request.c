#include "server/net/http_request.h"

#include <assert.h>
#include <ctype.h>
#include <strings.h>

static const char WHITESPACE[] = " \t";

static const char *next_text(const char *text)
{
    return text + strlen(text) + 1;
}

static size_t length_without_trailing_space(const char *text, size_t length)
{
    while (length > 0 && strchr(WHITESPACE, text[length - 1]))
        length--;
    return length;
}

const char *http_header(HttpRequest *request, const char *name)
{
    const char *first = (const char *)request->texts.items, *end = first + request->texts.count;
    Buffer joined = {0};
    bool found = false;
    for (const char *field = next_text(first); field < end; field = next_text(next_text(field))) {
        if (strcasecmp(field, name) != 0)
            continue;
        const char *value = next_text(field);
        if (found)
            buffer_append(&joined, ", ", 2);
        buffer_append(&joined, value, length_without_trailing_space(value, strlen(value)));
        found = true;
    }
    const char *header = !found ? NULL : joined.count ? arena_copy(&request->arena, joined.items, joined.count) : "";
    array_free(&joined);
    return header;
}

const char *http_next_item(HttpRequest *request, const char **list)
{
    if (!*list)
        return NULL;
    const char *item = *list + strspn(*list, ", \t");
    size_t length = strcspn(item, ",");
    *list = item + length;
    return length ? arena_copy(&request->arena, item, length_without_trailing_space(item, length)) : NULL;
}

bool http_header_has(HttpRequest *request, const char *name, const char *item)
{
    for (const char *list = http_header(request, name), *next; (next = http_next_item(request, &list));) {
        if (strcasecmp(next, item) == 0)
            return true;
    }
    return false;
}

char *http_decode(HttpRequest *request, const char *text, size_t length)
{
    char *decoded = arena_new(&request->arena, char, length + 1), *out = decoded;
    for (size_t i = 0; i < length; i++) {
        bool is_escape = text[i] == '%' && i + 2 < length && isxdigit((unsigned char)text[i + 1]) &&
                         isxdigit((unsigned char)text[i + 2]);
        long byte = is_escape ? strtol((char[]){text[i + 1], text[i + 2], 0}, NULL, 16) : 0;
        *out++ = (char)(byte ? byte : text[i]);
        i += byte ? 2 : 0;
    }
    return decoded;
}

const char *http_argument(HttpRequest *request, const char *name)
{
    size_t name_length = strlen(name);
    for (const char *pair = request->query; *pair; pair += strspn(pair, "&")) {
        size_t length = strcspn(pair, "&");
        if (strncmp(pair, name, name_length) == 0 && pair[name_length] == '=')
            return http_decode(request, pair + name_length + 1, length - name_length - 1);
        pair += length;
    }
    return NULL;
}

static bool reject(HttpRequest *request, int status, const char *fault)
{
    request->progress = HTTP_MALFORMED;
    request->status = status;
    request->fault = fault;
    return false;
}

// The characters of RFC 3986's host and port. A comma is left out, so a repeated Host header is refused too.
static bool is_host(const char *host)
{
    while (isalnum((unsigned char)*host) || (*host && strchr("-._~:[]%!$&'()*+;=", *host)))
        host++;
    return !*host;
}

// RFC 9112, section 3.2. The host in an absolute target overrides the Host header.
static bool read_target(HttpRequest *request)
{
    const char *target = (const char *)request->texts.items;
    request->host = http_header(request, "Host");
    if (request->host ? !is_host(request->host) : !request->is_http_1_0)
        return reject(request, 400, "it needs one valid Host header");
    if (strncasecmp(target, "http://", strlen("http://")) == 0 ||
        strncasecmp(target, "https://", strlen("https://")) == 0) {
        const char *authority = strstr(target, "//") + 2;
        target = authority + strcspn(authority, "/?");
        request->host = arena_copy(&request->arena, authority, (size_t)(target - authority));
        if (!*request->host || !is_host(request->host))
            return reject(request, 400, "its target has no valid host");
    }
    size_t length = strcspn(target, "?");
    request->path = length ? arena_copy(&request->arena, target, length) : "/";
    request->query = target + length + (target[length] == '?');
    return true;
}

// RFC 9112, section 6. llhttp has already refused a Content-Length that is invalid, repeated, or beside a coding.
static bool read_framing(HttpRequest *request)
{
    const char *codings = http_header(request, "Transfer-Encoding"), *expectation = http_header(request, "Expect");
    if (codings && (request->is_http_1_0 || !(request->parser.flags & F_CHUNKED)))
        return reject(request, 400, "the length of its body cannot be told");
    if (codings && strcasecmp(codings, "chunked") != 0)
        return reject(request, 501, "the only transfer coding that this server reads is chunked");
    if (expectation && strcasecmp(expectation, "100-continue") != 0)
        return reject(request, 417, "the only expectation that this server meets is 100-continue");
    request->chunked = codings;
    request->body_size = request->parser.content_length;
    request->expects_continue = expectation && !request->is_http_1_0;
    return true;
}

static int on_headers_complete(llhttp_t *parser)
{
    HttpRequest *request = parser->data;
    assert(request->text_count % 2 == 1 && request->texts.items[request->texts.count - 1] == 0);
    request->method = llhttp_method_name(parser->method);
    request->is_http_1_0 = parser->http_minor == 0;
    request->keep_alive = llhttp_should_keep_alive(parser);
    if (parser->http_major != 1)
        reject(request, 505, "this server speaks HTTP/1.0 and HTTP/1.1");
    else if (parser->method == HTTP_CONNECT)
        reject(request, 501, "this server is not a proxy");
    else if (read_target(request) && read_framing(request))
        request->progress = HTTP_IN_BODY;
    if (request->progress == HTTP_MALFORMED)
        return -1;
    request->handlers->head(request->context);
    return 0;
}

// The fields that may trail a chunked body come through these two as well, and are ignored.
static int on_text(llhttp_t *parser, const char *text, size_t length)
{
    HttpRequest *request = parser->data;
    if (request->progress == HTTP_IN_HEAD)
        buffer_append(&request->texts, text, length);
    return 0;
}

static int on_text_complete(llhttp_t *parser)
{
    HttpRequest *request = parser->data;
    request->text_count += request->progress == HTTP_IN_HEAD;
    return on_text(parser, "", 1);
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size)
{
    HttpRequest *request = parser->data;
    request->handlers->body(request->context, (const uint8_t *)bytes, size);
    return 0;
}

// The pause leaves the bytes of a pipelined request untouched.
static int on_message_complete(llhttp_t *parser)
{
    HttpRequest *request = parser->data;
    request->progress = HTTP_COMPLETE;
    return HPE_PAUSED;
}

void http_request_init(HttpRequest *request, const HttpHandlers *handlers, void *context)
{
    static const llhttp_settings_t settings = {
        .on_url = on_text,
        .on_url_complete = on_text_complete,
        .on_header_field = on_text,
        .on_header_field_complete = on_text_complete,
        .on_header_value = on_text,
        .on_header_value_complete = on_text_complete,
        .on_headers_complete = on_headers_complete,
        .on_body = on_body,
        .on_message_complete = on_message_complete,
    };
    *request = (HttpRequest){.handlers = handlers, .context = context, .method = ""};
    llhttp_init(&request->parser, HTTP_REQUEST, &settings);
    request->parser.data = request;
}

void http_request_free(HttpRequest *request)
{
    array_free(&request->texts);
    arena_free(&request->arena);
}

static void reject_syntax(HttpRequest *request, llhttp_errno_t outcome)
{
    const char *at = llhttp_get_error_pos(&request->parser);
    if (outcome == HPE_INVALID_METHOD && isupper((unsigned char)*at))
        reject(request, 501, "this server does not know its method");
    else
        reject(request, 400, llhttp_get_error_reason(&request->parser));
}

size_t http_request_feed(HttpRequest *request, const uint8_t *bytes, size_t size)
{
    assert(size > 0 && (request->progress == HTTP_IN_HEAD || request->progress == HTTP_IN_BODY));
    if (request->progress == HTTP_IN_HEAD) {
        size = size < MAX_HEAD_SIZE - request->head_size ? size : MAX_HEAD_SIZE - request->head_size;
        request->head_size += size;
    }
    llhttp_errno_t outcome = llhttp_execute(&request->parser, (const char *)bytes, size);
    if (request->progress == HTTP_COMPLETE)
        return (size_t)(llhttp_get_error_pos(&request->parser) - (const char *)bytes);
    if (outcome != HPE_OK && request->progress != HTTP_MALFORMED)
        reject_syntax(request, outcome);
    if (request->progress == HTTP_IN_HEAD && request->head_size == MAX_HEAD_SIZE) {
        bool has_target = request->texts.count && memchr(request->texts.items, 0, request->texts.count);
        reject(request, has_target ? 431 : 414, "its request line and headers are over the limit of 32 KiB");
    }
    return size;
}
