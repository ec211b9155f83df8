#include "server/cluster/nats.h"

#include <assert.h>
#include <stdio.h>
#include <uv.h>

#include "server/base/clock.h"
#include "server/base/log.h"

#define STREAM_NAME "CAROM"

// In milliseconds. A node that stops answering is given up after two pings.
enum { REQUEST_TIMEOUT = 1500, PING_INTERVAL = 500, RECONNECT_WAIT = 100, OPENING_RETRY_WAIT = 250 };

// Seconds for which a start waits for NATS, which may be starting too.
static const double OPENING_PATIENCE = 15;

enum { REPLICAS = 3, MAX_URLS = 16 };

static bool check(natsStatus status, carom_error *error)
{
    return status == NATS_OK ||
           fail(error, CAROM_ERROR_UNAVAILABLE, "", "NATS is out of reach: %s", natsStatus_GetText(status));
}

static void log_fault(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *context)
{
    (void)connection, (void)subscription, (void)context;
    log_line(LOG_WARN, "NATS: %s", natsStatus_GetText(status));
}

static natsStatus set_servers(natsOptions *settings, const char *list)
{
    char *copy = heap_copy_text(list), *rest = NULL;
    const char *urls[MAX_URLS];
    int count = 0;
    for (char *url = strtok_r(copy, ",", &rest); url && count < MAX_URLS; url = strtok_r(NULL, ",", &rest))
        urls[count++] = url;
    natsStatus status = natsOptions_SetServers(settings, urls, count);
    free(copy);
    return status;
}

static bool configure(natsOptions *settings, const NatsOptions *options, carom_error *error)
{
    natsOptions_SetTimeout(settings, REQUEST_TIMEOUT);
    natsOptions_SetPingInterval(settings, PING_INTERVAL);
    natsOptions_SetMaxReconnect(settings, -1);
    natsOptions_SetReconnectWait(settings, RECONNECT_WAIT);
    natsOptions_SetSendAsap(settings, true);
    natsOptions_SetErrorHandler(settings, log_fault, NULL);
    natsOptions_SetSecure(settings,
                          options->authority || options->certificate || strncmp(options->url, "tls:", 4) == 0);
    const char *flag =
        set_servers(settings, options->url) ? "--nats"
        : options->credentials && natsOptions_SetUserCredentialsFromFiles(settings, options->credentials, NULL)
            ? "--nats-credentials"
        : options->authority && natsOptions_LoadCATrustedCertificates(settings, options->authority) ? "--nats-ca"
        : options->certificate && natsOptions_LoadCertificatesChain(settings, options->certificate, options->key)
            ? "--nats-cert and --nats-key"
            : NULL;
    return !flag || fail(error, CAROM_ERROR_INVALID, "", "%s cannot be used: %s", flag, nats_GetLastError(NULL));
}

// A stream that the operator has made, or changed, is left as it is.
static natsStatus create_stream(const Nats *nats)
{
    jsErrCode code = 0;
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, nats->stream, STREAM_NAME, NULL, NULL);
    jsStreamInfo_Destroy(info);
    if (status != NATS_NOT_FOUND)
        return status;
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = STREAM_NAME;
    config.Subjects = (const char *[]){"carom.store.>"};
    config.SubjectsLen = 1;
    config.Replicas = REPLICAS;
    status = js_AddStream(NULL, nats->stream, &config, NULL, &code);
    config.Replicas = 1;
    return code == JSStreamReplicasNotSupportedErr ? js_AddStream(NULL, nats->stream, &config, NULL, NULL) : status;
}

bool nats_open(Nats *nats, const NatsOptions *options, carom_error *error)
{
    *nats = (Nats){0};
    natsOptions *settings = NULL;
    if (natsOptions_Create(&settings) != NATS_OK)
        heap_exhausted();
    natsStatus status = NATS_ERR;
    bool configured = configure(settings, options, error);
    for (double deadline = clock_now() + OPENING_PATIENCE; configured; uv_sleep(OPENING_RETRY_WAIT)) {
        status = nats->connection ? NATS_OK : natsConnection_Connect(&nats->connection, settings);
        if (status == NATS_OK && !nats->stream)
            status = natsConnection_JetStream(&nats->stream, nats->connection, &(jsOptions){.Wait = REQUEST_TIMEOUT});
        status = status == NATS_OK ? create_stream(nats) : status;
        if (status == NATS_OK || status == NATS_CONNECTION_AUTH_FAILED || status == NATS_SSL_ERROR ||
            clock_now() > deadline)
            break;
    }
    natsOptions_Destroy(settings);
    return configured &&
           (status == NATS_OK || fail(error, CAROM_ERROR_UNAVAILABLE, "", "cannot use NATS: %s%s",
                                      natsStatus_GetText(status), nats->connection ? "; is JetStream on?" : ""));
}

void nats_close(Nats *nats)
{
    jsCtx_Destroy(nats->stream);
    natsConnection_Destroy(nats->connection);
    nats_CloseAndWait(REQUEST_TIMEOUT);
    *nats = (Nats){0};
}

bool nats_is_connected(const Nats *nats)
{
    return natsConnection_Status(nats->connection) == NATS_CONN_STATUS_CONNECTED;
}

uint64_t nats_append(const Nats *nats, const char *subject, uint64_t last, const Buffer *bytes, carom_error *error)
{
    jsPubOptions expectation = {REQUEST_TIMEOUT, .ExpectLastSubjectSeq = last, .ExpectNoMessage = last == 0};
    jsPubAck *answer = NULL;
    bool stored =
        check(js_Publish(&answer, nats->stream, subject, bytes->items, (int)bytes->count, &expectation, NULL), error);
    uint64_t sequence = stored ? answer->Sequence : 0;
    jsPubAck_Destroy(answer);
    return sequence;
}

bool nats_read(const Nats *nats, const char *subject, uint64_t sequence, StoredMessage *message, carom_error *error)
{
    natsMsg *found = NULL;
    jsErrCode code = 0;
    natsStatus status = sequence ? js_GetMsg(&found, nats->stream, STREAM_NAME, sequence, NULL, &code)
                                 : js_GetLastMsg(&found, nats->stream, STREAM_NAME, subject, NULL, &code);
    message->bytes.count = 0;
    message->sequence = found ? natsMsg_GetSequence(found) : 0;
    if (found)
        buffer_append(&message->bytes, natsMsg_GetData(found), (size_t)natsMsg_GetDataLength(found));
    natsMsg_Destroy(found);
    return code == JSNoMessageFoundErr || check(status, error);
}

void nats_purge(const Nats *nats, const char *subject, uint64_t first_kept)
{
    if (first_kept > 1) // NATS takes 1, like 0, to mean all
        js_PurgeStream(nats->stream, STREAM_NAME, &(jsOptions){.Stream.Purge = {subject, .Sequence = first_kept}},
                       NULL);
}

bool nats_list(const Nats *nats, const char *prefix, SubjectList *names, carom_error *error)
{
    char filter[64];
    (void)snprintf(filter, sizeof filter, "%s*", prefix);
    jsStreamInfo *info = NULL;
    if (!check(js_GetStreamInfo(&info, nats->stream, STREAM_NAME, &(jsOptions){.Stream.Info.SubjectsFilter = filter},
                                NULL),
               error))
        return false;
    for (int i = 0; info->State.Subjects && i < info->State.Subjects->Count; i++)
        array_push(names, heap_copy_text(info->State.Subjects->List[i].Subject + strlen(prefix)));
    jsStreamInfo_Destroy(info);
    return true;
}

void subject_list_free(SubjectList *names)
{
    array_each (char *, name, names)
        free(*name);
    array_free(names);
}

// It reads first, since an append that is bound to be refused is not harmless: a replica of NATS 2.9 that restarts soon
// after one may skip a message.
bool nats_agree(const Nats *nats, const char *subject, char *text, carom_error *error)
{
    uint32_t length = (uint32_t)strlen(text);
    StoredMessage first = {0};
    bool agreed = nats_read(nats, subject, 0, &first, error);
    if (agreed && !first.sequence) {
        nats_append(nats, subject, 0, &(Buffer){(uint8_t *)text, length, length}, &(carom_error){0});
        agreed = nats_read(nats, subject, 0, &first, error);
    }
    agreed = agreed &&
             (first.bytes.count == length || fail(error, CAROM_ERROR_STORAGE, "", "NATS cannot store %s", subject));
    if (agreed) {
        assert(first.bytes.items);
        memcpy(text, first.bytes.items, length);
    }
    array_free(&first.bytes);
    return agreed;
}
