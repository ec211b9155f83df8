// `carom run SCENE --seconds S --stats` on Bullet, for the scenes of the benchmark.
#include <chrono>
#include <cmath>

#include "bullet_world.hpp"

static double now_ms()
{
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

static json_t *to_json(const btVector3 &point)
{
    return json_pack("[fff]", point.x(), point.y(), point.z());
}

static json_t *describe(const World &world)
{
    json_t *bodies = json_array(), *soft = json_array();
    for (auto [body, solid] : world.movers) {
        btVector3 position = (body->getWorldTransform() * solid->frame.inverse()).getOrigin();
        json_array_append_new(bodies, json_pack("{so}", "position", to_json(position)));
    }
    for (const btSoftBody *cloth : world.cloths) {
        json_t *points = json_array();
        for (int i = 0; i < cloth->m_nodes.size(); i++)
            json_array_append_new(points, to_json(cloth->m_nodes[i].m_x));
        json_array_append_new(soft, json_pack("{so}", "points", points));
    }
    return json_pack("{soso}", "bodies", bodies, "soft", soft);
}

// --threads and --stats are taken and change nothing: Debian's Bullet has one thread, and the times are always given.
int main(int argc, char **argv)
{
    std::vector<std::string> words(argv + 1, argv + argc);
    auto flag = std::find(words.begin(), words.end(), "--seconds");
    double seconds = words.end() - flag >= 2 ? std::strtod(flag[1].c_str(), nullptr) : 0;
    long ticks = std::lround(seconds / World::tick_seconds);
    if (ticks < 1 || words[0] != "run")
        fail("usage: bullet run SCENE --seconds S", 2);

    double start = now_ms();
    json_error_t error;
    Json scene{words[1] == "-" ? json_loadf(stdin, 0, &error) : json_load_file(words[1].c_str(), 0, &error)};
    if (!scene)
        fail(words[1] + ": " + error.text);
    World world(scene);
    double loaded = now_ms();
    for (long tick = 0; tick < ticks; tick++)
        world.step();
    double mean = (now_ms() - loaded) / double(ticks);

    json_t *line = describe(world);
    json_object_set_new(line, "stats", json_pack("{s{sf}sf}", "step_ms", "mean", mean, "load_ms", loaded - start));
    std::puts(Json{line}.dump().c_str());
}
