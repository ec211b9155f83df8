// An intrusive FIFO queue, linked through each item's `next` member. A zeroed queue is empty.
#pragma once

#include <assert.h>
#include <stddef.h>

#define QUEUE(type)                                                                                                    \
    struct {                                                                                                           \
        type *first, *last;                                                                                            \
        size_t count;                                                                                                  \
    }

#define queue_push(queue, item)                                                                                        \
    ((item)->next = NULL, *((queue)->count++ ? &(queue)->last->next : &(queue)->first) = (item),                       \
     (void)((queue)->last = (item)))

#define queue_push_first(queue, item)                                                                                  \
    ((item)->next = (queue)->count ? (queue)->first : NULL, (queue)->last = (queue)->count++ ? (queue)->last : (item), \
     (void)((queue)->first = (item)))

#define queue_drop_first(queue)                                                                                        \
    (assert((queue)->count > 0), (queue)->count--, (void)((queue)->first = (queue)->first->next))
