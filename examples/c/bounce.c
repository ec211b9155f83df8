// Drops a ball on a floor, and prints each bounce and where the ball comes to rest.
//   cc bounce.c $(pkg-config --cflags --libs carom) -o bounce
#include <carom/carom.h>
#include <stdio.h>

static carom_id add_body(carom_world *world, carom_shape_def shape, carom_body_def body, carom_error *error)
{
    body.shape = carom_shape_create(&shape, error);
    if (!body.shape)
        return 0;
    carom_id id = carom_body_create(world, &body, error);
    carom_shape_release(body.shape); // the body keeps its own reference
    return id;
}

// Returns the ball, or 0 with `error` filled in.
static carom_id build_scene(carom_world *world, carom_error *error)
{
    carom_body_def floor = carom_body_defaults();
    floor.motion = CAROM_MOTION_STATIC;
    if (!add_body(world, carom_shape_defaults(CAROM_SHAPE_PLANE), floor, error))
        return 0;

    carom_shape_def sphere = carom_shape_defaults(CAROM_SHAPE_SPHERE);
    sphere.radius = 0.5;
    carom_body_def ball = carom_body_defaults();
    ball.pose.position.y = 4;
    ball.restitution = 0.6;
    return add_body(world, sphere, ball, error);
}

static void print_bounces(const carom_world *world)
{
    size_t count;
    const carom_event *events = carom_world_events(world, &count);
    for (size_t i = 0; i < count; i++)
        if (events[i].type == CAROM_EVENT_CONTACT)
            printf("hits the floor with %.0f N s\n", events[i].impulse);
}

int main(void)
{
    carom_error error;
    carom_world_def settings = carom_world_defaults();
    carom_world *world = carom_world_create(&settings, &error);
    carom_id ball = world ? build_scene(world, &error) : 0;
    if (!ball) {
        fprintf(stderr, "%s: %s\n", error.path, error.message);
        carom_world_destroy(world);
        return 1;
    }

    carom_world_report_contacts(world, true);
    carom_body_state state = {0};
    while (!state.asleep && carom_world_step(world, NULL) == CAROM_OK) {
        print_bounces(world);
        carom_body_get(world, ball, &state);
    }
    printf("rests at a height of %.2f m\n", state.pose.position.y);
    carom_world_destroy(world);
    return 0;
}
