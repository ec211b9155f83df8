#include "server/import/common/affine.h"

Affine affine_from_columns(const double *columns, size_t stride)
{
    Affine affine;
    for (size_t row = 0; row < 3; row++)
        for (size_t column = 0; column < 4; column++)
            affine.rows[row][column] = columns[column * stride + row];
    return affine;
}

Affine affine_from_trs(const double translation[3], const double rotation[4], const double scale[3])
{
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double length_squared = x * x + y * y + z * z + w * w;
    double s = length_squared > 0 ? 2 / length_squared : 0;
    Affine affine = {{
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]},
    }};
    for (size_t row = 0; row < 3; row++)
        for (size_t column = 0; column < 3; column++)
            affine.rows[row][column] *= scale[column];
    return affine;
}

Affine affine_compose(const Affine *parent, const Affine *child)
{
    Affine product;
    for (size_t row = 0; row < 3; row++) {
        const double *p = parent->rows[row];
        for (size_t column = 0; column < 4; column++)
            product.rows[row][column] = p[0] * child->rows[0][column] + p[1] * child->rows[1][column] +
                                        p[2] * child->rows[2][column] + (column == 3 ? p[3] : 0);
    }
    return product;
}

static double apply_row(const double row[4], carom_vector point)
{
    return row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
}

carom_vector affine_apply(const Affine *affine, carom_vector point)
{
    return (carom_vector){apply_row(affine->rows[0], point), apply_row(affine->rows[1], point),
                          apply_row(affine->rows[2], point)};
}

bool affine_mirrors(const Affine *affine)
{
    const double *a = affine->rows[0], *b = affine->rows[1], *c = affine->rows[2];
    double determinant = 0;
    for (size_t k = 0; k < 3; k++)
        determinant += a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]);
    return determinant < 0;
}
