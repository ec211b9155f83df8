// Just enough of the OBJ format to give a peer the benchmark's model.
#pragma once

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

template <class Point> struct Mesh {
    std::vector<Point> points;
    std::vector<std::array<int, 3>> triangles;
};

// A file that cannot be read gives no triangles.
template <class Point> Mesh<Point> read_obj(const std::string &path)
{
    Mesh<Point> mesh;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        std::string word;
        words >> word;
        if (double x, y, z; word == "v" && words >> x >> y >> z)
            mesh.points.emplace_back(x, y, z);
        if (word != "f")
            continue;
        std::vector<int> face;
        while (words >> word) {
            long index = std::strtol(word.c_str(), nullptr, 10), count = long(mesh.points.size());
            if (index == 0 || std::labs(index) > count)
                return {};
            face.push_back(int(index > 0 ? index - 1 : count + index));
        }
        for (size_t i = 2; i < face.size(); i++)
            mesh.triangles.push_back({face[0], face[i - 1], face[i]});
    }
    return mesh;
}
