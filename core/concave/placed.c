#include "concave/placed.h"

bool triangle_leads(const placed_mesh *placed, const placed_triangle *face, vec3 direction)
{
    const relief *features = &placed->model->relief;
    vec3 heights = corner_heights(face, direction), local = direction_in_mesh(placed, direction);
    int top = vec3_largest_axis(heights), edges[2] = {top, (top + 2) % 3};
    for (int i = 0; i < 2; i++) {
        vec3 edge = triangle_edge(face, edges[i]);
        float rise = vec3_dot(edge, direction);
        if (rise * rise <= 1e-5f * vec3_length_squared(edge) &&
            edge_leads(features, 3 * face->index + edges[i], local, 0))
            return true;
    }
    return vertex_leads(features, features->mesh->triangles[face->index].corners[top], local, 0);
}

surface_distance way_out(const placed_mesh *placed, vec3 point)
{
    const mesh_model *model = placed->model;
    dvec3 place = point_in_mesh(placed, widen(point));
    mesh_point exit = mesh_index_closest(&model->index, place, 2 * mesh_size(model->mesh));
    vec3 outwards = vec3_unit(model->relief.facets[exit.triangle].normal);
    if (exit.distance > 1e-6 * mesh_size(model->mesh))
        outwards = narrow(dvec3_unit(dvec3_sub(exit.closest.point, place)));
    return (surface_distance){-(float)exit.distance * placed->scale, mat3_apply(placed->turn, outwards)};
}

static inline float4 load(const float *values)
{
    float4 loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

static inline float4 magnitude(float4 values)
{
    return (float4)((mask4)values & INT32_MAX);
}

static inline float4 four_gaps(const fixed_node *node, const region *area, int first)
{
    float4 low_x = load(node->low.x + first), low_y = load(node->low.y + first), low_z = load(node->low.z + first);
    float4 high_x = load(node->high.x + first), high_y = load(node->high.y + first),
           high_z = load(node->high.z + first);
    aabb box = area->box;
    float4 gaps = float4_max(float4_max(low_x - box.high.x, box.low.x - high_x),
                             float4_max(float4_max(low_y - box.high.y, box.low.y - high_y),
                                        float4_max(low_z - box.high.z, box.low.z - high_z)));
    for (const slab *between = area->slabs; between < area->slabs + area->slab_count; between++) {
        vec3 axis = vec3_scale(between->axis, 0.5f), size = vec3_abs(axis);
        float4 middle = (low_x + high_x) * axis.x + (low_y + high_y) * axis.y + (low_z + high_z) * axis.z;
        float4 half = (high_x - low_x) * size.x + (high_y - low_y) * size.y + (high_z - low_z) * size.z;
        gaps = float4_max(gaps, magnitude(middle - between->middle) - half - between->half);
    }
    return gaps;
}

uint32_t children_near(contact_search *search, const fixed_node *node, const region *area, float scale, float *gaps)
{
    uint32_t near = 0;
    float reach = search->measuring ? search->margin : maxf(search->margin, 0);
    float4 nearest_left_out = -(float4){search->least, search->least, search->least, search->least};
    for (int first = 0; first < (int)node->count; first += 4) {
        float4 some = four_gaps(node, area, first) * scale;
        mask4 present = (mask4){0, 1, 2, 3} + first < (int32_t)node->count, within = some <= reach;
        near |= mask4_bits(present & within) << first;
        nearest_left_out = (float4)mask4_select(present & ~within, (mask4)float4_max(nearest_left_out, -some),
                                                (mask4)nearest_left_out);
        memcpy(gaps + first, &some, sizeof some);
    }
    search->least = -float4_largest(nearest_left_out)[0];
    return near;
}
