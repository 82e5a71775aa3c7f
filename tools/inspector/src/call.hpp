// A request of the API, apart from HTTP, and all that answering it needs.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "allowance.hpp"
#include "kith/inspector/inspector.hpp"

namespace kith::inspector {

/// A part of a list.
struct Page {
    static constexpr std::size_t longest = 1000;

    std::size_t offset = 0;
    std::size_t limit = 100;

    [[nodiscard]] bool holds(std::size_t index) const { return index >= offset && index - offset < limit; }
};

/// What a client has asked.
struct Question {
    std::string_view body;
    /// Each `NAME=VALUE` of the address.
    const std::multimap<std::string, std::string>& settings;
    Page page;
    bool has_token = false;

    /// Empty if it was not given.
    [[nodiscard]] std::string_view setting(const std::string& name) const {
        const auto found = settings.find(name);
        return found == settings.end() ? std::string_view{} : std::string_view{found->second};
    }
    /// The entity that it is about. A path that is too long for an address comes as the body.
    [[nodiscard]] std::string_view path() const { return body.empty() ? setting("path") : body; }
};

/// It exists only inside `Inspector::poll`, as nothing else may use the world.
struct Call {
    World& world;
    const InspectorOptions& options;
    const Question& question;
    const Allowance& allowance;
};

}  // namespace kith::inspector
