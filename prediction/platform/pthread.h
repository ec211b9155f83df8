// There is one thread.
#pragma once

typedef int pthread_mutex_t, pthread_once_t;

#define PTHREAD_ONCE_INIT 0
#define pthread_once(done, function) (*(done) ? (void)0 : (*(done) = 1, (function)()))
#define pthread_mutex_init(mutex, attributes) (void)(mutex)
#define pthread_mutex_destroy(mutex) (void)(mutex)
#define pthread_mutex_lock(mutex) (void)(mutex)
#define pthread_mutex_unlock(mutex) (void)(mutex)
