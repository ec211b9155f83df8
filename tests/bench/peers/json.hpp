// Reading the parts of a scene that the benchmarks use, as Bullet's types.
#pragma once

#include <LinearMath/btTransform.h>
#include <jansson.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

[[noreturn]] inline void fail(const std::string &message, int status = 1)
{
    std::fprintf(stderr, "bullet: %s\n", message.c_str());
    std::_Exit(status);
}

// The benchmark leaves a peer out of a scene that it refuses with this status.
[[noreturn]] inline void unsupported(const std::string &what)
{
    fail("unsupported: " + what, 3);
}

struct Json {
    json_t *value = nullptr;

    explicit operator bool() const
    {
        return value != nullptr;
    }

    Json operator[](const std::string &key) const
    {
        return {json_object_get(value, key.c_str())};
    }

    Json at(size_t index) const
    {
        return {json_array_get(value, index)};
    }

    std::vector<Json> items() const
    {
        std::vector<Json> all(json_array_size(value));
        for (size_t i = 0; i < all.size(); i++)
            all[i] = at(i);
        return all;
    }

    double number(double absent = 0) const
    {
        return value ? json_number_value(value) : absent;
    }

    std::string text(const char *absent = "") const
    {
        return json_is_string(value) ? json_string_value(value) : absent;
    }

    btVector3 vector() const
    {
        return {btScalar(at(0).number()), btScalar(at(1).number()), btScalar(at(2).number())};
    }

    btTransform pose() const
    {
        Json rotation = (*this)["rotation"];
        btVector3 axis = rotation.vector();
        btQuaternion turn(axis.x(), axis.y(), axis.z(), rotation.at(3).number(1));
        return btTransform(turn.normalized(), (*this)["position"].vector());
    }

    std::string dump() const
    {
        std::unique_ptr<char, void (*)(void *)> bytes(json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS), std::free);
        return bytes ? bytes.get() : "";
    }

    // Refuses any key outside a space-separated list, so that no feature is silently ignored.
    void only(const std::string &keys) const
    {
        const char *key;
        json_t *member;
        json_object_foreach (value, key, member)
            if ((" " + keys + " ").find(" " + std::string(key) + " ") == std::string::npos)
                unsupported(std::string("key ") + key);
    }
};
