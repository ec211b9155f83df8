// Every other format, by Assimp. It aborts on some damaged files, so it runs in a child process, which sends back the
// triangles of the whole scene, each node's transform applied.
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/import/readers.h"

// The child's records: vertices, triangles that count them from the first, and last of all the end or a complaint.
typedef struct {
    enum { RECORD_VERTEX, RECORD_TRIANGLE, RECORD_END, RECORD_COMPLAINT } type;
    double numbers[3];
} Record;

typedef struct {
    double rows[3][4];
} Affine;

typedef struct {
    FILE *pipe;
    const struct aiScene *scene;
    double vertices_sent;
} Sender;

static void send_record(FILE *pipe, Record item)
{
    if (fwrite(&item, sizeof item, 1, pipe) != 1)
        _exit(1);
}

static Affine compose(const Affine *parent, const struct aiMatrix4x4 *m)
{
    const double child[3][4] = {
        {m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}};
    Affine product;
    for (int i = 0; i < 12; i++) {
        const double *row = parent->rows[i / 4];
        product.rows[i / 4][i % 4] =
            row[0] * child[0][i % 4] + row[1] * child[1][i % 4] + row[2] * child[2][i % 4] + (i % 4 == 3 ? row[3] : 0);
    }
    return product;
}

static bool mirrors(const Affine *place)
{
    double determinant = 0;
    for (int k = 0; k < 3; k++)
        determinant += place->rows[0][k] * (place->rows[1][(k + 1) % 3] * place->rows[2][(k + 2) % 3] -
                                            place->rows[1][(k + 2) % 3] * place->rows[2][(k + 1) % 3]);
    return determinant < 0;
}

static void send_mesh(Sender *out, const struct aiMesh *mesh, const Affine *place)
{
    for (const struct aiVector3D *at = mesh->mVertices; at < mesh->mVertices + mesh->mNumVertices; at++) {
        Record vertex = {.type = RECORD_VERTEX};
        for (int k = 0; k < 3; k++) {
            const double *row = place->rows[k];
            vertex.numbers[k] = row[0] * at->x + row[1] * at->y + row[2] * at->z + row[3];
        }
        send_record(out->pipe, vertex);
    }
    int second = mirrors(place) ? 2 : 1;
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const unsigned *corners = mesh->mFaces[i].mIndices;
        double base = out->vertices_sent;
        if (mesh->mFaces[i].mNumIndices == 3)
            send_record(out->pipe, (Record){RECORD_TRIANGLE,
                                            {base + corners[0], base + corners[second], base + corners[3 - second]}});
    }
    out->vertices_sent += mesh->mNumVertices;
}

static void send_node(Sender *out, const struct aiNode *node, const Affine *parent)
{
    Affine place = compose(parent, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        send_mesh(out, out->scene->mMeshes[node->mMeshes[i]], &place);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        send_node(out, node->mChildren[i], &place);
}

static _Noreturn void import_in_child(const char *path, FILE *pipe)
{
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    Sender out = {pipe, .scene = aiImportFileExWithProperties(
                            path, aiProcess_ValidateDataStructure | aiProcess_Triangulate, NULL, settings)};
    if (out.scene && out.scene->mRootNode)
        send_node(&out, out.scene->mRootNode, &(Affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
    send_record(pipe, (Record){.type = out.scene ? RECORD_END : RECORD_COMPLAINT});
    if (!out.scene)
        (void)fputs(aiGetErrorString(), pipe);
    _exit(fflush(pipe) != 0);
}

static bool receive(FILE *pipe, Soup *soup)
{
    for (Record item; fread(&item, sizeof item, 1, pipe) == 1;) {
        const double *numbers = item.numbers;
        char complaint[160] = "";
        switch (item.type) {
        case RECORD_VERTEX:
            if (!soup_add_vertex(soup, (carom_vector){numbers[0], numbers[1], numbers[2]}))
                return false;
            break;
        case RECORD_TRIANGLE:
            if (!soup_add_corner(soup, numbers[0]) || !soup_add_corner(soup, numbers[1]) ||
                !soup_add_corner(soup, numbers[2]) || !soup_end_face(soup))
                return false;
            break;
        case RECORD_END:
            return true;
        case RECORD_COMPLAINT:
            if (fgets(complaint, sizeof complaint, pipe))
                complaint[strcspn(complaint, "\n")] = '\0';
            return soup_fail(soup, "the file cannot be read: %s", complaint);
        }
    }
    return soup_fail(soup, "the file is too damaged for Assimp to read");
}

bool assimp_reads(const char *extension)
{
    return *extension && aiIsExtensionSupported(extension);
}

bool read_with_assimp(const char *path, Soup *soup)
{
    int ends[2];
    if (pipe(ends) != 0)
        return soup_fail(soup, "cannot start Assimp: %s", strerror(errno));
    pid_t child = fork();
    int failure = errno;
    close(ends[child == 0 ? 0 : 1]);
    FILE *stream = fdopen(ends[child == 0 ? 1 : 0], child == 0 ? "w" : "r");
    if (!stream)
        heap_exhausted();
    if (child == 0)
        import_in_child(path, stream);
    bool sound = child > 0 ? receive(stream, soup) : soup_fail(soup, "cannot start Assimp: %s", strerror(failure));
    (void)fclose(stream); // which ends a child that is still writing
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return sound;
}
