#include "protocol/stream/prediction.h"

#include <math.h>

enum {
    STEP = 65, // units that a correction of 1 moves: just under 2 mm, or 0.573°
    UNITS_A_RODRIGUES = 26000,
    ANGLE_TOLERANCE = 56, // units: 0.494°
    MOST_LAST = 64,
    MOST_CALM = 31,
};

// Keeps every sum exact in a decoder's doubles. It is a million kilometres.
static const double MOST_UNITS = 0x1p45;

// How far a correction moves a track's value and its speed.
typedef struct {
    int64_t shift, push;
} Lesson;

static unsigned bits_up_to(int64_t number, unsigned most)
{
    unsigned bits = bit_length(number);
    return bits < most ? bits : most;
}

// A NaN counts as 0.
static int64_t nearest(double units)
{
    if (!(fabs(units) < MOST_UNITS))
        return isnan(units) ? 0 : (int64_t)copysign(MOST_UNITS, units);
    double raised = units + 0.5;
    int64_t whole = (int64_t)raised;
    return whole - ((double)whole > raised);
}

static unsigned history_of(const TrackAxis *axis)
{
    if (axis->calm > 0)
        return 2 + bit_length(axis->calm);
    return axis->last == 0 ? 8 : bits_up_to(axis->last, 3) - 1;
}

static void encode_corrections(RangeEncoder *out, const TrackAxis *axes, const int64_t *corrections,
                               const uint8_t *kinds, size_t count)
{
    int activity = 0;
    for (size_t i = 0; i < count; i++)
        activity += axes[i].calm == 0 ? 2 * abs(axes[i].last) + 1 : axes[i].calm < 4;
    unsigned before = bits_up_to(activity, 7);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned own = 9 * kinds[i] + history_of(&axes[i]);
        unsigned shared = 8 * own + (i == 0 ? 0 : 1 + bits_up_to(2 * total, 6));
        encode_integer(out, axes[i].last < 0 ? -corrections[i] : corrections[i], 8 * shared + before, MODEL_SIGNS + own,
                       MODEL_SIZES + SIZE_COUNT * shared);
        total += llabs(corrections[i]);
    }
}

// An alpha-beta filter whose gains fall the longer an axis has been calm.
static Lesson learn(TrackAxis *axis, int64_t correction, bool is_new)
{
    static const Lesson small[] = {{52, 60}, {56, 48}, {60, 20}, {52, 20}, {44, 8}, {40, 4}, {32, 2}};
    if (correction == 0) {
        axis->calm += axis->calm < MOST_CALM;
        return (Lesson){0, 0};
    }
    unsigned row = axis->calm > 0 ? 1 + bit_length(axis->calm) : (correction < 0) != (axis->last < 0);
    Lesson gain = llabs(correction) == 1 ? small[row] : (Lesson){STEP, STEP};
    axis->last = (int8_t)(correction > MOST_LAST ? MOST_LAST : correction < -MOST_LAST ? -MOST_LAST : correction);
    axis->calm = 0;
    return (Lesson){correction * gain.shift, is_new ? 0 : correction * gain.push};
}

static void correct_linear(const TrackAxis *axes, carom_vector point, double units, int64_t *corrections)
{
    const double truth[] = {point.x, point.y, point.z};
    for (size_t i = 0; i < 3; i++) {
        int64_t miss = nearest(truth[i] * units) - axes[i].value - axes[i].speed;
        corrections[i] = (miss + (miss < 0 ? -(STEP / 2) : STEP / 2)) / STEP;
    }
}

static void advance_linear(TrackAxis *axes, const int64_t *corrections, bool is_new)
{
    for (size_t i = 0; i < 3; i++) {
        Lesson learnt = learn(&axes[i], corrections[i], is_new);
        axes[i].value += axes[i].speed + learnt.shift;
        axes[i].speed += learnt.push;
    }
}

// From modified Rodrigues parameters: the axis times the tangent of a quarter of the angle.
static carom_rotation turn(int64_t units_x, int64_t units_y, int64_t units_z)
{
    double x = (double)units_x / UNITS_A_RODRIGUES;
    double y = (double)units_y / UNITS_A_RODRIGUES;
    double z = (double)units_z / UNITS_A_RODRIGUES;
    double s = x * x + y * y + z * z;
    return (carom_rotation){2 * x / (1 + s), 2 * y / (1 + s), 2 * z / (1 + s), (1 - s) / (1 + s)};
}

static void to_rodrigues(carom_rotation q, double units[3])
{
    double factor = q.w < 0 ? -UNITS_A_RODRIGUES / (1 - q.w) : UNITS_A_RODRIGUES / (1 + q.w);
    units[0] = q.x * factor;
    units[1] = q.y * factor;
    units[2] = q.z * factor;
}

// The format fixes the order of these sums, as a decoder must round them alike.
static carom_rotation product(carom_rotation a, carom_rotation b)
{
    return (carom_rotation){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    };
}

// The tolerance is a ball, and rounding uses only the cube inside it: the rest buys corrections of 0.
static void correct_rotation(carom_rotation guess, carom_rotation truth, int64_t *corrections)
{
    double miss[3], room = ANGLE_TOLERANCE * ANGLE_TOLERANCE, left[3];
    to_rodrigues(product(truth, (carom_rotation){-guess.x, -guess.y, -guess.z, guess.w}), miss);
    for (size_t i = 0; i < 3; i++) {
        corrections[i] = nearest(miss[i] / STEP);
        left[i] = miss[i] - (double)(STEP * corrections[i]);
        room -= left[i] * left[i];
    }
    for (size_t i = 0; i < 3; i++) {
        double cost = miss[i] * miss[i] - left[i] * left[i];
        if (cost < room) {
            room -= cost;
            corrections[i] = 0;
        }
    }
}

static void advance_rotation(TrackAxis *axes, const int64_t *corrections, bool is_new, carom_rotation spin,
                             carom_rotation guess)
{
    Lesson learnt[3];
    for (size_t i = 0; i < 3; i++)
        learnt[i] = learn(&axes[i], corrections[i], is_new);
    double values[3], speeds[3];
    to_rodrigues(product(turn(learnt[0].shift, learnt[1].shift, learnt[2].shift), guess), values);
    to_rodrigues(product(turn(learnt[0].push, learnt[1].push, learnt[2].push), spin), speeds);
    for (size_t i = 0; i < 3; i++) {
        axes[i].value = nearest(values[i]);
        axes[i].speed = nearest(speeds[i]);
    }
}

void start_from(TrackAxis *axes, const TrackAxis *others)
{
    for (size_t i = 0; i < 3; i++)
        axes[i].value = others[i].value;
}

void encode_pose(RangeEncoder *out, TrackAxis axes[POSE_AXES], bool is_new, carom_pose pose)
{
    static const uint8_t kinds[POSE_AXES] = {0, 1, 0, 2, 2, 2};
    TrackAxis *turning = axes + 3;
    carom_rotation spin = turn(turning[0].speed, turning[1].speed, turning[2].speed);
    carom_rotation guess = product(spin, turn(turning[0].value, turning[1].value, turning[2].value));

    int64_t corrections[POSE_AXES];
    correct_linear(axes, pose.position, UNITS_A_METRE, corrections);
    correct_rotation(guess, pose.rotation, corrections + 3);
    encode_corrections(out, axes, corrections, kinds, POSE_AXES);
    advance_linear(axes, corrections, is_new);
    advance_rotation(turning, corrections + 3, is_new, spin, guess);
}

void encode_point(RangeEncoder *out, TrackAxis axes[POINT_AXES], bool is_new, carom_vector point, double units)
{
    static const uint8_t kinds[POINT_AXES] = {3, 3, 3};
    int64_t corrections[POINT_AXES];
    correct_linear(axes, point, units, corrections);
    encode_corrections(out, axes, corrections, kinds, POINT_AXES);
    advance_linear(axes, corrections, is_new);
}
