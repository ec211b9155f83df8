// `carom inspect`: what a mesh file holds, and what its tree looks like.
#include "carom/mesh.h"
#include "server/cli/commands.h"
#include "server/cli/mesh_tools.h"

static const double SHELL_THICKNESS = 0.01; // m; the default of a mesh shape

typedef struct {
    int tree;
    uint64_t depth;
} InspectOptions;

static void write_measures(Writer *writer, const carom_mesh *mesh)
{
    carom_mesh_measures measures = carom_mesh_measure(mesh, SHELL_THICKNESS);
    write_integer(write_key(writer, "triangles"), (int64_t)carom_mesh_surface(mesh).triangle_count);
    write_array(write_key(writer, "bounds"));
    write_vector(writer, measures.bounds[0]);
    write_vector(writer, measures.bounds[1]);
    write_end(writer);
    write_boolean(write_key(writer, "closed"), measures.closed);
    write_boolean(write_key(writer, "solid"), measures.solid);
    write_real(write_key(writer, "area"), measures.area);
    write_real(write_key(writer, "volume"), measures.volume);
    write_vector(write_key(writer, "center_of_mass"), measures.center_of_mass);
    write_array(write_key(writer, "inertia"));
    for (int row = 0; row < 3; row++)
        write_reals(writer, measures.inertia[row], 3);
    write_end(writer);
}

static void write_tree(Writer *writer, const carom_tree *tree, const InspectOptions *options, double build_ms)
{
    carom_tree_type type = (carom_tree_type)options->tree;
    write_map(writer);
    write_real(write_key(writer, "build_ms"), build_ms);
    write_vector(write_key(writer, "alpha"), carom_tree_alpha(tree));
    write_array(write_key(writer, "levels"));
    for (uint32_t level = 0; level <= options->depth; level++) {
        write_map(writer);
        write_integer(write_key(writer, "count"), (int64_t)carom_tree_level(tree, level, NULL, 0));
        if (tree_has_spheres(type))
            write_tree_level(writer, tree, type, level);
        write_end(writer);
    }
    write_end(writer);
    write_end(writer);
}

static int inspect(const void *given, WordList arguments)
{
    const InspectOptions *options = given;
    const char *path = arguments.items[0];
    carom_mesh *mesh = load_mesh(path);
    double build_ms = 0;
    carom_tree *tree =
        mesh && options->tree >= 0 ? build_tree(path, mesh, options->tree, options->depth, &build_ms) : NULL;
    bool ready = options->tree >= 0 ? tree != NULL : mesh != NULL;
    if (ready) {
        Writer writer = {.format = ENCODING_JSON};
        write_map(&writer);
        write_measures(&writer, mesh);
        if (tree)
            write_tree(write_key(&writer, "tree"), tree, options, build_ms);
        write_end(&writer);
        print_written(&writer);
        array_free(&writer.bytes);
    }
    carom_tree_destroy(tree);
    carom_mesh_release(mesh);
    return ready ? STATUS_OK : STATUS_BAD_INPUT;
}

const Command inspect_command = {
    .name = "inspect",
    .usage = "MESH [FLAG…]",
    .summary = "Prints the size and mass properties of a mesh file, as JSON.",
    .details = "It reads OBJ, STL, PLY, OFF, glTF, GLB, 3MF and more. Masses are at density 1.",
    .examples = "carom inspect cow.obj\n"
                "carom inspect cow.obj --tree medial --depth 2\n",
    .flags =
        (const Flag[]){
            {"tree", FLAG_CHOICE, offsetof(InspectOptions, tree), "KIND", .help = "Also build and describe a tree",
             .choices = tree_type_names},
            {"depth", FLAG_INTEGER, offsetof(InspectOptions, depth), "N", "3", "The levels to list under the root",
             .high = DEEPEST_LEVEL},
            {0},
        },
    .options_size = sizeof(InspectOptions),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = inspect,
};
