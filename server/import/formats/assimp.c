// FBX, COLLADA and the other formats that Assimp reads. The whole scene becomes one mesh.
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <string.h>

#include "server/import/formats/formats.h"

static bool add_mesh(Soup *soup, const struct aiMesh *mesh, const Affine *transform)
{
    carom_vector *vertices = heap_new(carom_vector, mesh->mNumVertices);
    carom_triangle *triangles = heap_new(carom_triangle, mesh->mNumFaces);
    size_t triangle_count = 0;
    for (unsigned i = 0; i < mesh->mNumVertices; i++)
        vertices[i] = (carom_vector){mesh->mVertices[i].x, mesh->mVertices[i].y, mesh->mVertices[i].z};
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++)
        if (face->mNumIndices == 3)
            triangles[triangle_count++] = (carom_triangle){{face->mIndices[0], face->mIndices[1], face->mIndices[2]}};
    bool ok =
        soup_add_instance(soup, (carom_surface){vertices, mesh->mNumVertices, triangles, triangle_count}, transform);
    free(vertices);
    free(triangles);
    return ok;
}

static bool add_node(Soup *soup, const struct aiScene *scene, const struct aiNode *node, const Affine *parent)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    Affine local = {{{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    Affine transform = affine_compose(parent, &local);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (!add_mesh(soup, scene->mMeshes[node->mMeshes[i]], &transform))
            return false;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!add_node(soup, scene, node->mChildren[i], &transform))
            return false;
    return true;
}

bool assimp_reads(const char *extension)
{
    return *extension && aiIsExtensionSupported(extension);
}

bool read_with_assimp(const char *path, Soup *soup)
{
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene =
        aiImportFileExWithProperties(path, aiProcess_ValidateDataStructure | aiProcess_Triangulate, NULL, settings);
    aiReleasePropertyStore(settings);
    if (!scene) {
        const char *cause = aiGetErrorString();
        return soup_fail(soup, "the file cannot be read: %.*s", (int)strcspn(cause, "\n"), cause);
    }
    bool ok = !scene->mRootNode || add_node(soup, scene, scene->mRootNode, &AFFINE_IDENTITY);
    aiReleaseImport(scene);
    return ok;
}
