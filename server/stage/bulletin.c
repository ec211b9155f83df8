#include "server/stage/bulletin.h"

#include <math.h>

#include "protocol/state/outcome.h"

const double tier_rates[TIER_COUNT] = {INFINITY, 30, 20, 10, 5, 2, 1};

static uint32_t events_in(uint32_t subscription)
{
    return subscription & (FEED_STATS - 1);
}

event_issue *edition_find_events(const edition *part, uint32_t subscription)
{
    list_each (event_issue, issue, &part->events) {
        if (issue->subscription == events_in(subscription))
            return issue;
    }
    return NULL;
}

void edition_subscribe(edition *part, uint32_t subscription)
{
    part->subscriptions |= subscription;
    if (events_in(subscription) && !edition_find_events(part, subscription))
        list_push(&part->events, (event_issue){.subscription = events_in(subscription)});
}

void bulletin_clear(bulletin *news)
{
    for (edition *part = news->editions; part < news->editions + ENCODING_COUNT; part++) {
        list_each (event_issue, issue, &part->events) {
            packet_release(issue->events);
        }
        list_free(&part->events);
        packet_release(part->notices);
        packet_release(part->hello);
        for (size_t i = 0; i < FEED_COUNT; i++)
            packet_release(part->feeds[i]);
    }
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        packet_release(news->channels[i].frame);
        packet_release(news->channels[i].key);
    }
    *news = (bulletin){0};
}
