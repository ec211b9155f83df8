#include "geometry/mass.h"

// I = trace(M) 1 - M, for the second moment M = ∫ x xᵀ.
static Dmat3 inertia_of_moment(Dmat3 moment)
{
    return dmat3_add(dmat3_diagonal(dvec3_splat(moment.x.x + moment.y.y + moment.z.z)), dmat3_scale(moment, -1));
}

// What the parallel axis theorem adds for a centre that lies `offset` away.
static Dmat3 inertia_of_offset(Dvec3 offset, double volume)
{
    return inertia_of_moment(dmat3_scale(dmat3_outer(offset, offset), volume));
}

// Over a simplex with n corners v, the mean of x xᵀ is (Σ v vᵀ + (Σ v)(Σ v)ᵀ) / (n (n + 1)).
void moments_add_simplex(MassMoments *total, const Dvec3 corners[3], double amount, int corner_count)
{
    assert(corner_count == 3 || corner_count == 4);
    Dvec3 a = corners[0], b = corners[1], c = corners[2], sum = dvec3_add(dvec3_add(a, b), c);
    Dmat3 squares =
        dmat3_add(dmat3_add(dmat3_outer(a, a), dmat3_outer(b, b)), dmat3_add(dmat3_outer(c, c), dmat3_outer(sum, sum)));
    total->amount += amount;
    total->first = dvec3_add_scaled(total->first, sum, amount / corner_count);
    total->second = dmat3_add(total->second, dmat3_scale(squares, amount / (corner_count * (corner_count + 1))));
}

MassProperties mass_of_moments(const MassMoments *total, Dvec3 origin)
{
    Dvec3 center = dvec3_scale(total->first, total->amount != 0 ? 1 / total->amount : 0);
    return (MassProperties){total->amount, dvec3_add(origin, center),
                            dmat3_add(inertia_of_moment(total->second), inertia_of_offset(center, -total->amount))};
}

// Sums a signed tetrahedron for each triangle. Their apex is a vertex, not the origin, which may be far away.
MassProperties mass_of_surface(const carom_surface *surface)
{
    assert(surface->vertex_count > 0);
    Dvec3 apex = surface->vertices[0];
    MassMoments total = {0};
    for (size_t i = 0; i < surface->triangle_count; i++) {
        Dvec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = dvec3_sub(surface->vertices[surface->triangles[i].corners[k]], apex);
        moments_add_simplex(&total, corners, dvec3_dot(corners[0], dvec3_cross(corners[1], corners[2])) / 6, 4);
    }
    return mass_of_moments(&total, apex);
}

MassProperties mass_placed(MassProperties mass, Pose place)
{
    Dmat3 axes = dmat3_from_rotation(place.rotation);
    return (MassProperties){mass.volume, pose_apply(place, mass.center),
                            dmat3_multiply(dmat3_multiply(axes, mass.inertia), dmat3_transpose(axes))};
}

MassProperties mass_scaled(MassProperties mass, double density)
{
    return (MassProperties){mass.volume * density, mass.center, dmat3_scale(mass.inertia, density)};
}

MassProperties mass_combined(MassProperties a, MassProperties b)
{
    double volume = a.volume + b.volume;
    if (a.volume == 0 || volume == 0)
        return b;
    Dmat3 spread = inertia_of_offset(dvec3_sub(b.center, a.center), a.volume * b.volume / volume);
    return (MassProperties){volume, dvec3_lerp(a.center, b.center, b.volume / volume),
                            dmat3_add(dmat3_add(a.inertia, b.inertia), spread)};
}
