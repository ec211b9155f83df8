#include "geometry/field.h"

#include "base/work_meter.h"

// A Julia set has detail at every scale. It is meshed as if its thinnest part were this thick.
static const double JULIA_DETAIL = 0.1;

static double hypotenuse(double a, double b)
{
    return sqrt(a * a + b * b);
}

// The signed distance to a box, given how far the point is past each pair of its sides.
static double past_sides(Dvec3 past)
{
    return dvec3_length(dvec3_max(past, (Dvec3){0})) + mind(dvec3_largest(past), 0);
}

// The points x + yi + zj whose orbit under q² + c is within 2 of zero at the end. The distance is estimated from the
// orbit's derivative (Hart, Sandin and Kauffman 1989).
static double julia_value(const carom_field *field, Dvec3 point)
{
    double real = point.x, size = dvec3_length(point), slope = 1;
    Dvec3 imaginary = {point.y, point.z, 0}, shift = {field->c[1], field->c[2], field->c[3]};
    for (uint32_t i = 0; i < field->iterations && size < 1e3; i++) {
        double next = real * real - dvec3_length_squared(imaginary) + field->c[0];
        imaginary = dvec3_add_scaled(shift, imaginary, 2 * real);
        real = next;
        slope *= 2 * size;
        size = sqrt(real * real + dvec3_length_squared(imaginary));
    }
    return maxd((size - 2) / (slope + 1e-30), -0.25);
}

// The quadratic smooth minimum: min(a, b) - max(k - |a - b|, 0)² / (4 k), for the blend k.
static double smooth_minimum(double a, double b, double blend)
{
    double overlap = blend - fabs(a - b);
    return mind(a, b) - (overlap > 0 ? overlap * overlap / (4 * blend) : 0);
}

static double combined_value(const carom_field *field, Dvec3 point)
{
    assert(field->of_count > 0);
    double sign = field->type == CAROM_FIELD_UNION ? 1 : -1, value = sign * field_value(&field->of[0], point);
    for (size_t i = 1; i < field->of_count; i++) {
        double other = field_value(&field->of[i], point);
        value = smooth_minimum(value, field->type == CAROM_FIELD_INTERSECT ? -other : other, field->blend);
    }
    return sign * value;
}

double field_value(const carom_field *field, Dvec3 point)
{
    work_charge((uint64_t)WORK_FIELD * (1 + (field->type == CAROM_FIELD_JULIA ? field->iterations / 2 : 0)));
    Dvec3 at = pose_unapply(field->pose, point);
    switch (field->type) {
    case CAROM_FIELD_SPHERE:
        return dvec3_length(at) - field->radius;
    case CAROM_FIELD_BOX:
        return past_sides(dvec3_add_scaled(dvec3_abs(at), field->size, -0.5));
    case CAROM_FIELD_CYLINDER:
        return past_sides((Dvec3){hypotenuse(at.x, at.z) - field->radius, fabs(at.y) - field->height / 2, -DBL_MAX});
    case CAROM_FIELD_TORUS:
        return hypotenuse(hypotenuse(at.x, at.z) - field->radius, at.y) - field->tube;
    case CAROM_FIELD_JULIA:
        return julia_value(field, at);
    default:
        return combined_value(field, at);
    }
}

static FieldExtent centred(double across, double up, double thinnest, double cost)
{
    return (FieldExtent){{-across, -up, -across}, {across, up, across}, thinnest, cost};
}

// Since |q² + c| ≥ |q|² - |c|, a point that ends within r started the round within √(r + |c|).
static FieldExtent julia_extent(const carom_field *field)
{
    double radius = 2, shift = hypotenuse(hypotenuse(field->c[0], field->c[1]), hypotenuse(field->c[2], field->c[3]));
    for (uint32_t i = 0; i < field->iterations; i++)
        radius = sqrt(radius + shift);
    return centred(radius, radius, JULIA_DETAIL, 1 + field->iterations / 2.0);
}

static FieldExtent combined_extent(const carom_field *field)
{
    FieldExtent all = field_measure(&field->of[0]);
    for (size_t i = 1; i < field->of_count; i++) {
        FieldExtent other = field_measure(&field->of[i]);
        all.thinnest = mind(all.thinnest, other.thinnest);
        all.cost += other.cost;
        if (field->type == CAROM_FIELD_UNION) {
            all.low = dvec3_min(all.low, other.low);
            all.high = dvec3_max(all.high, other.high);
        } else if (field->type == CAROM_FIELD_INTERSECT) {
            all.low = dvec3_max(all.low, other.low);
            all.high = dvec3_min(all.high, other.high);
        }
    }
    // Each blend swells a union by at most a quarter of its width, and all of them by less than the whole.
    double swell = field->type == CAROM_FIELD_UNION ? field->blend * mind((double)(field->of_count - 1) / 4, 1) : 0;
    return (FieldExtent){dvec3_sub(all.low, dvec3_splat(swell)), dvec3_add(all.high, dvec3_splat(swell)), all.thinnest,
                         all.cost + 1};
}

static FieldExtent own_extent(const carom_field *field)
{
    switch (field->type) {
    case CAROM_FIELD_SPHERE:
        return centred(field->radius, field->radius, 2 * field->radius, 1);
    case CAROM_FIELD_BOX:
        return (FieldExtent){dvec3_scale(field->size, -0.5), dvec3_scale(field->size, 0.5), dvec3_smallest(field->size),
                             1};
    case CAROM_FIELD_CYLINDER:
        return centred(field->radius, field->height / 2, mind(field->radius, field->height), 1);
    case CAROM_FIELD_TORUS:
        return centred(field->radius + field->tube, field->tube, field->tube, 1);
    case CAROM_FIELD_JULIA:
        return julia_extent(field);
    default:
        return combined_extent(field);
    }
}

FieldExtent field_measure(const carom_field *field)
{
    FieldExtent extent = own_extent(field);
    Dmat3 axes = dmat3_from_rotation(field->pose.rotation);
    Dvec3 middle = pose_apply(field->pose, dvec3_lerp(extent.low, extent.high, 0.5));
    Dvec3 half = dmat3_apply((Dmat3){dvec3_abs(axes.x), dvec3_abs(axes.y), dvec3_abs(axes.z)},
                             dvec3_scale(dvec3_sub(extent.high, extent.low), 0.5));
    return (FieldExtent){dvec3_sub(middle, half), dvec3_add(middle, half), extent.thinnest, extent.cost};
}
