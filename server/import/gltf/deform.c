// Morph targets and skins, in the pose in which the file was saved. A skin matters even for a model that never moves:
// tools that quantize a skinned mesh put the scale that undoes this into its inverse bind matrices.
#include "server/import/gltf/gltf.h"

static carom_vector vector_at(const GltfAccessor *accessor, uint32_t element)
{
    const double *numbers = accessor->numbers + 3 * (size_t)element;
    return (carom_vector){numbers[0], numbers[1], numbers[2]};
}

static carom_vector add_scaled(carom_vector sum, double scale, carom_vector term)
{
    return (carom_vector){sum.x + scale * term.x, sum.y + scale * term.y, sum.z + scale * term.z};
}

// p' = p + Σ wᵢ dᵢ, for the displacement dᵢ of target i and its weight wᵢ.
static bool morph(Gltf *gltf, const GltfPrimitive *primitive, const Value *weights, carom_vector *vertices)
{
    const Value *targets = value_get(primitive->json, "targets");
    for (uint32_t i = 0; i < gltf_length(targets) && i < gltf_length(weights); i++) {
        double weight = value_is_number(&weights->items[i]) ? value_number(&weights->items[i]) : 0;
        const Value *reference = value_get(&targets->items[i], "POSITION");
        GltfAccessor displacements;
        if (weight == 0 || !reference)
            continue;
        if (!gltf_load_accessor(gltf, reference, 3, &displacements))
            return false;
        if (displacements.count < primitive->positions.count)
            return soup_fail(gltf->soup, "morph target %u has fewer elements than POSITION", i);
        for (uint32_t k = 0; k < primitive->vertex_count; k++)
            vertices[k] = add_scaled(vertices[k], weight, vector_at(&displacements, primitive->elements[k]));
    }
    return true;
}

// Linear blend skinning: p' = Σ wⱼ Mⱼ p / Σ wⱼ, for the matrix Mⱼ of joint j and its weight wⱼ.
static bool skin_vertex(Gltf *gltf, const GltfPrimitive *primitive, GltfPalette palette, uint32_t element,
                        carom_vector *vertex)
{
    carom_vector sum = {0};
    double total_weight = 0;
    for (unsigned set = 0; set < primitive->joint_set_count; set++)
        for (size_t k = 0; k < GLTF_JOINTS_PER_SET; k++) {
            size_t at = GLTF_JOINTS_PER_SET * (size_t)element + k;
            double joint = primitive->joints[set].numbers[at], weight = primitive->weights[set].numbers[at];
            if (weight == 0)
                continue;
            if (!(joint >= 0 && joint < palette.count))
                return soup_fail(gltf->soup, "a vertex names joint %g, but the skin has %u", joint, palette.count);
            sum = add_scaled(sum, weight, affine_apply(&palette.matrices[(size_t)joint], *vertex));
            total_weight += weight;
        }
    if (total_weight > 0)
        *vertex = add_scaled((carom_vector){0}, 1 / total_weight, sum);
    return true;
}

bool gltf_deform(Gltf *gltf, const GltfPrimitive *primitive, const Value *weights, GltfPalette palette,
                 carom_vector *vertices)
{
    for (uint32_t i = 0; i < primitive->vertex_count; i++)
        vertices[i] = vector_at(&primitive->positions, primitive->elements[i]);
    if (!morph(gltf, primitive, weights, vertices))
        return false;
    for (uint32_t i = 0; palette.count && i < primitive->vertex_count; i++)
        if (!skin_vertex(gltf, primitive, palette, primitive->elements[i], &vertices[i]))
            return false;
    return true;
}
