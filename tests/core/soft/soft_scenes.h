// What the tests of soft bodies build their scenes from, and measure them with.
#pragma once

#include <criterion/criterion.h>

#include "carom/carom.h"
#include "math/precise.h"

#define GRAVITY 9.81

#define expect_near(got, want, tolerance)                                                                              \
    do {                                                                                                               \
        double got_ = (got), want_ = (want);                                                                           \
        cr_expect(fabs(got_ - want_) <= (tolerance), "%s is %.6g, not %.6g", #got, got_, want_);                       \
    } while (0)

#define expect_below(got, limit)                                                                                       \
    do {                                                                                                               \
        double got_ = (got), limit_ = (limit);                                                                         \
        cr_expect(got_ <= limit_, "%s is %.6g, over %s = %.6g", #got, got_, #limit, limit_);                           \
    } while (0)

carom_world *world_with_gravity(double downwards);
void run_for(carom_world *world, double seconds);

// The caller releases a shape, unless it gives it to one of the functions below.
carom_shape *ball_shape(double radius);
carom_shape *block_shape(Dvec3 size);

// A mass of 0 makes it static.
carom_body_def body_at(carom_shape *shape, Dvec3 position, double mass);
carom_id put_body(carom_world *world, carom_body_def def);
carom_id put_floor(carom_world *world);
carom_body_state state_of(const carom_world *world, carom_id body);

carom_soft_def rope_between(Dvec3 from, Dvec3 to, uint32_t segments);
carom_soft_def cloth_from(Dvec3 origin, Dvec3 u, Dvec3 v, uint32_t resolution);
carom_soft_def level_cloth(double height, double side, uint32_t resolution); // about the y axis
carom_soft_def solid_at(carom_shape *shape, Dvec3 position, double young, uint32_t modes);
carom_id put_soft(carom_world *world, carom_soft_def def);

#define with_pins(def, ...)                                                                                            \
    ((def)->pins = (carom_pin[]){__VA_ARGS__},                                                                         \
     (def)->pin_count = sizeof((carom_pin[]){__VA_ARGS__}) / sizeof(carom_pin))

carom_surface surface_of(const carom_world *world, carom_id soft);
Dvec3 point_of(const carom_world *world, carom_id soft, size_t point);
Dvec3 mean_point(const carom_world *world, carom_id soft);
Dvec3 mean_velocity(carom_world *world, carom_id soft);
Dvec3 lowest_corner(const carom_world *world, carom_id soft);
Dvec3 highest_corner(const carom_world *world, carom_id soft);
double path_length(const Dvec3 *points, size_t count, size_t stride);

// The length of a square cloth's longest thread.
double longest_thread(const carom_world *world, carom_id cloth);

// By brute force: how many edges of either pass through faces of the other, which may be the same.
size_t crossings_between(const carom_world *world, carom_id a, carom_id b);
