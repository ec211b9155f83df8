#include "server/import/gltf/draco.h"

#include <draco/compression/decode.h>

#include <exception>

struct DracoMesh : draco::Mesh {
};

DracoMesh *draco_decode(const void *bytes, size_t size)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(static_cast<const char *>(bytes), size);
        auto mesh = std::make_unique<DracoMesh>();
        return draco::Decoder().DecodeBufferToGeometry(&buffer, mesh.get()).ok() ? mesh.release() : nullptr;
    } catch (const std::exception &) {
        return nullptr;
    }
}

void draco_free(DracoMesh *mesh)
{
    delete mesh;
}

uint32_t draco_point_count(const DracoMesh *mesh)
{
    return mesh->num_points();
}

uint32_t draco_triangle_count(const DracoMesh *mesh)
{
    return mesh->num_faces();
}

void draco_read_indices(const DracoMesh *mesh, double *indices)
{
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face)
        for (draco::PointIndex point : mesh->face(face))
            *indices++ = point.value();
}

bool draco_read_attribute(DracoMesh *mesh, uint32_t id, uint32_t width, double *numbers)
{
    int32_t index = mesh->GetAttributeIdByUniqueId(id);
    if (index < 0)
        return false;
    draco::PointAttribute *attribute = mesh->attribute(index);
    bool maps_all_points = attribute->is_mapping_identity() || attribute->indices_map_size() >= mesh->num_points();
    if (static_cast<uint32_t>(attribute->num_components()) != width || !maps_all_points)
        return false;
    attribute->set_normalized(false);
    for (draco::PointIndex point(0); point < mesh->num_points(); ++point, numbers += width) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size() || !attribute->ConvertValue(value, numbers))
            return false;
    }
    return true;
}
