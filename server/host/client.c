#include "server/host/client.h"

#include "server/base/log.h"
#include "server/host/limits.h"

enum {
    SMALL_INPUT = 64 << 10, // bytes that a world's own turn may parse
    MOST_UNANSWERED = 64,
    MOST_BEHIND_A_SLOW_ONE = 4096,
};

client *client_join(room *place, role granted, encoding reply_format, void (*answer)(void *context, request *done),
                    void *context)
{
    host *site = place->site;
    site->last_client += site->last_client == UINT32_MAX ? 2 : 1;
    client *joining = heap_new(client, 1);
    *joining = (client){.place = place,
                        .identity = {site->last_client, granted},
                        .reply_format = reply_format,
                        .answer = answer,
                        .context = context};
    place->client_count++;
    return joining;
}

static void free_client(client *gone)
{
    gone->place->client_count--;
    room_wake(gone->place);
    free(gone);
}

static void discard(request *job)
{
    job->owner->place->site->buffered -= job->size;
    request_destroy(job);
}

void client_leave(client *leaving)
{
    leaving->answer = NULL;
    if (leaving->incoming)
        discard(leaving->incoming);
    if (leaving->has_asked || leaving->unanswered) {
        client_begin(leaving, REQUEST_LEAVE, leaving->reply_format);
        client_submit(leaving);
    } else {
        free_client(leaving);
    }
}

request *client_begin(client *sender, request_kind kind, encoding input_format)
{
    request *job = heap_new(request, 1);
    job->kind = kind;
    job->sender = sender->identity;
    job->input_format = input_format;
    job->reply_format = sender->reply_format;
    job->owner = sender;
    sender->incoming = job;
    return job;
}

void client_feed(client *sender, const void *bytes, size_t size)
{
    request *job = sender->incoming;
    host *site = sender->place->site;
    const serve_options *options = site->setting.options;
    if (job->unread)
        return;
    size_t total = job->size + size;
    if (total > options->message_size)
        job->unread = !refuse_size(&job->why, options);
    else if (total > SMALL_INPUT)
        job->unread = !host_has_room(site, &job->why);
    if (job->unread) {
        site->buffered -= job->size;
        job->size = 0;
        list_free(&job->input);
        return;
    }
    buffer_append(&job->input, bytes, size);
    job->size = total;
    site->buffered += size;
}

void client_submit(client *sender)
{
    request *job = sender->incoming;
    sender->incoming = NULL;
    job->state = job->kind == REQUEST_REPLACE || job->size > SMALL_INPUT ? REQUEST_SLOW : REQUEST_READY;
    sender->has_asked |= job->kind == REQUEST_OPERATION;
    sender->unanswered++;
    sender->unanswered_size += job->size;
    if (sender->pending.count == 0)
        list_push(&sender->place->waiting, sender);
    queue_push(&sender->pending, job);
    room_wake(sender->place);
}

bool client_is_swamped(const client *sender)
{
    uint64_t most_size = sender->place->site->setting.options->message_size;
    size_t most = sender->preparing ? MOST_BEHIND_A_SLOW_ONE : MOST_UNANSWERED;
    return sender->unanswered >= most || (sender->unanswered > 1 && sender->unanswered_size > most_size);
}

void client_answer(request *done)
{
    client *sender = done->owner;
    bool last = done->kind == REQUEST_LEAVE;
    sender->unanswered--;
    sender->unanswered_size -= done->size;
    if (sender->answer && done->why.code) {
        sender->place->site->refusals[done->why.code]++;
        log_line(LOG_DEBUG, "world %s: refused client %u: %s", sender->place->name, sender->identity.client,
                 done->why.message);
    }
    if (sender->answer)
        sender->answer(sender->context, done);
    discard(done);
    if (last)
        free_client(sender);
}
