#include "protocol/stream/prediction.h"

#include <math.h>

// All of these are part of the format.
enum {
    STEP = 65,                   // the units in a correction of 1: just under 2 mm, or 0.573°
    UNITS_PER_RODRIGUES = 26000, // a small angle of a radians is a / 4 in Rodrigues parameters, so a unit is 0.0088°
    ANGLE_TOLERANCE = 56,        // in units: 0.494°, within the 0.5° that the format promises
    MAX_LAST = 64,               // the bounds of TrackAxis.last and TrackAxis.calm
    MAX_CALM = 31,
};

// Values are clamped to this, a million kilometres at a fineness of 0, so that every sum is exact in a decoder's
// doubles.
static const double MAX_UNITS = 0x1p45;

// What a correction adds to an axis's value (shift) and to its speed (push), in units.
typedef struct {
    int64_t shift, push;
} FilterUpdate;

static unsigned bits_up_to(int64_t number, unsigned most)
{
    unsigned bits = bit_length(number);
    return bits < most ? bits : most;
}

// floor(units + 0.5), clamped. A NaN counts as 0.
static int64_t nearest(double units)
{
    if (!(fabs(units) < MAX_UNITS))
        return isnan(units) ? 0 : (int64_t)copysign(MAX_UNITS, units);
    double raised = units + 0.5;
    int64_t whole = (int64_t)raised;
    return whole - ((double)whole > raised);
}

// One of 9 classes of recent behaviour: 0 to 2 for the size of a correction in the last frame, 3 to 7 for the length
// of a calm, and 8 for a new axis.
static unsigned history_of(const TrackAxis *axis)
{
    if (axis->calm > 0)
        return 2 + bit_length(axis->calm);
    return axis->last == 0 ? 8 : bits_up_to(axis->last, 3) - 1;
}

// Context modelling: each correction is coded with probabilities chosen by its kind of axis, that axis's history, the
// group's activity in earlier frames (`before`), and the corrections so far in this one (`total`). The sign is coded
// relative to the last correction's.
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

// An alpha-beta filter. For a correction k, value += speed + alpha STEP k and speed += beta STEP k. A large k has
// alpha = beta = 1. A k of 1 mostly means that the error has only just left the tolerance, so its gains are lower, and
// fall the longer the axis has been calm. `small` holds alpha STEP and beta STEP.
static FilterUpdate update_filter(TrackAxis *axis, int64_t correction, bool is_new)
{
    static const FilterUpdate small[] = {{52, 60}, {56, 48}, {60, 20}, {52, 20}, {44, 8}, {40, 4}, {32, 2}};
    if (correction == 0) {
        axis->calm += axis->calm < MAX_CALM;
        return (FilterUpdate){0, 0};
    }
    unsigned row = axis->calm > 0 ? 1 + bit_length(axis->calm) : (correction < 0) != (axis->last < 0);
    FilterUpdate gain = llabs(correction) == 1 ? small[row] : (FilterUpdate){STEP, STEP};
    axis->last = (int8_t)(correction > MAX_LAST ? MAX_LAST : correction < -MAX_LAST ? -MAX_LAST : correction);
    axis->calm = 0;
    return (FilterUpdate){correction * gain.shift, is_new ? 0 : correction * gain.push};
}

static void quantize_linear(const TrackAxis *axes, carom_vector point, double units, int64_t *corrections)
{
    const double actual[] = {point.x, point.y, point.z};
    for (size_t i = 0; i < 3; i++) {
        int64_t error = nearest(actual[i] * units) - axes[i].value - axes[i].speed;
        corrections[i] = (error + (error < 0 ? -(STEP / 2) : STEP / 2)) / STEP;
    }
}

static void advance_linear(TrackAxis *axes, const int64_t *corrections, bool is_new)
{
    for (size_t i = 0; i < 3; i++) {
        FilterUpdate update = update_filter(&axes[i], corrections[i], is_new);
        axes[i].value += axes[i].speed + update.shift;
        axes[i].speed += update.push;
    }
}

// Modified Rodrigues parameters are p = axis tan(angle / 4). The quaternion is (2 p, 1 - p.p) / (1 + p.p).
static carom_rotation from_rodrigues(int64_t units_x, int64_t units_y, int64_t units_z)
{
    double x = (double)units_x / UNITS_PER_RODRIGUES;
    double y = (double)units_y / UNITS_PER_RODRIGUES;
    double z = (double)units_z / UNITS_PER_RODRIGUES;
    double s = x * x + y * y + z * z;
    return (carom_rotation){2 * x / (1 + s), 2 * y / (1 + s), 2 * z / (1 + s), (1 - s) / (1 + s)};
}

// p = q.xyz / (1 + q.w), of whichever of q and -q has w >= 0, so that |p| <= 1.
static void to_rodrigues(carom_rotation q, double units[3])
{
    double factor = q.w < 0 ? -UNITS_PER_RODRIGUES / (1 - q.w) : UNITS_PER_RODRIGUES / (1 + q.w);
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

// Rounding each axis leaves an error inside a cube, but the tolerance is the ball around that cube. A correction of 0
// is cheapest to code, so each becomes 0 if the squared error then still stays within ANGLE_TOLERANCE^2.
static void quantize_rotation(carom_rotation predicted, carom_rotation actual, int64_t *corrections)
{
    double error[3], allowance = ANGLE_TOLERANCE * ANGLE_TOLERANCE, residual[3];
    to_rodrigues(product(actual, (carom_rotation){-predicted.x, -predicted.y, -predicted.z, predicted.w}), error);
    for (size_t i = 0; i < 3; i++) {
        corrections[i] = nearest(error[i] / STEP);
        residual[i] = error[i] - (double)(STEP * corrections[i]);
        allowance -= residual[i] * residual[i];
    }
    for (size_t i = 0; i < 3; i++) {
        double cost = error[i] * error[i] - residual[i] * residual[i];
        if (cost < allowance) {
            allowance -= cost;
            corrections[i] = 0;
        }
    }
}

static void advance_rotation(TrackAxis *axes, const int64_t *corrections, bool is_new, carom_rotation spin,
                             carom_rotation predicted)
{
    FilterUpdate update[3];
    for (size_t i = 0; i < 3; i++)
        update[i] = update_filter(&axes[i], corrections[i], is_new);
    // With no correction, the products are with 1. Away from a half turn, the speeds then come back as they are.
    bool is_calm = (corrections[0] | corrections[1] | corrections[2]) == 0 && spin.w > 0.5;
    double values[3], speeds[3];
    if (!is_calm)
        predicted = product(from_rodrigues(update[0].shift, update[1].shift, update[2].shift), predicted);
    to_rodrigues(predicted, values);
    for (size_t i = 0; i < 3; i++)
        axes[i].value = nearest(values[i]);
    if (is_calm)
        return;
    to_rodrigues(product(from_rodrigues(update[0].push, update[1].push, update[2].push), spin), speeds);
    for (size_t i = 0; i < 3; i++)
        axes[i].speed = nearest(speeds[i]);
}

void start_from(TrackAxis *axes, const TrackAxis *others)
{
    for (size_t i = 0; i < 3; i++)
        axes[i].value = others[i].value;
}

void encode_pose(RangeEncoder *out, TrackAxis axes[POSE_AXES], bool is_new, carom_pose pose, double units)
{
    static const uint8_t kinds[POSE_AXES] = {0, 1, 0, 2, 2, 2};
    TrackAxis *angular = axes + 3;
    carom_rotation spin = from_rodrigues(angular[0].speed, angular[1].speed, angular[2].speed);
    carom_rotation predicted = product(spin, from_rodrigues(angular[0].value, angular[1].value, angular[2].value));

    int64_t corrections[POSE_AXES];
    quantize_linear(axes, pose.position, units, corrections);
    quantize_rotation(predicted, pose.rotation, corrections + 3);
    encode_corrections(out, axes, corrections, kinds, POSE_AXES);
    advance_linear(axes, corrections, is_new);
    advance_rotation(angular, corrections + 3, is_new, spin, predicted);
}

void encode_point(RangeEncoder *out, TrackAxis axes[POINT_AXES], bool is_new, carom_vector point, double units)
{
    static const uint8_t kinds[POINT_AXES] = {3, 3, 3};
    int64_t corrections[POINT_AXES];
    quantize_linear(axes, point, units, corrections);
    encode_corrections(out, axes, corrections, kinds, POINT_AXES);
    advance_linear(axes, corrections, is_new);
}
