// What the tests of deltas share.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "kith/changes/delta.hpp"
#include "kith/changes/history.hpp"
#include "kith/changes/merge.hpp"
#include "kith/changes/recorder.hpp"
#include "kith/kith.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/serialization/binary.hpp"

namespace changes_support {

using namespace kith;

template <class T>
std::string message_of(const Result<T>& result) {
    return result ? "" : result.error().message;
}

template <class T>
T unwrapped(Result<T> result) {
    REQUIRE(message_of(result) == "");
    return *std::move(result);
}

inline bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

inline std::string saved(const World& world) { return unwrapped(to_json(world)); }

/// A world file with these records.
inline std::string file_of(const std::string& records) { return R"({"kith": 1, "entities": [)" + records + "]}"; }

inline std::string resaved(const std::string& file) {
    World world;
    unwrapped(from_json(world, file));
    return saved(world);
}

inline Delta through_json(const Delta& delta) { return unwrapped(Delta::from_json(unwrapped(delta.to_json()))); }

inline Delta through_bytes(const Delta& delta) { return unwrapped(Delta::from_bytes(unwrapped(delta.to_binary()))); }

/// The worlds end before the delta does.
inline Delta diff_of_files(const std::string& before, const std::string& after) {
    World old_world;
    World new_world;
    unwrapped(from_json(old_world, before));
    unwrapped(from_json(new_world, after));
    return unwrapped(diff(old_world, new_world));
}

/// A line for each difference.
inline std::string lines_of(const Delta& delta) {
    std::string text;
    for (const Difference& line : delta.differences())
        text += line.path + '|' + line.subject + '|' + line.before + '|' + line.after + '\n';
    return text;
}

struct Merged {
    MergeReport report;
    std::string file;

    /// The conflicts, a line each, or else the file.
    [[nodiscard]] std::string text() const {
        std::string lines;
        for (const Conflict& conflict : report.conflicts) lines += conflict.message + '\n';
        return lines.empty() ? file : lines;
    }
};

inline Merged merged(const std::string& base_file, const std::string& our_file, const std::string& their_file) {
    World base;
    World ours;
    World theirs;
    unwrapped(from_json(base, base_file));
    unwrapped(from_json(theirs, their_file));
    unwrapped(diff(base, theirs)).reserve_labels(ours);
    unwrapped(from_json(ours, our_file));
    const std::string before = saved(ours);
    Merged outcome{unwrapped(merge(ours, base, theirs)), saved(ours)};
    REQUIRE(message_of(ours.validate()) == "");
    if (!outcome.report.conflicts.empty()) REQUIRE(outcome.file == before);
    return outcome;
}

}  // namespace changes_support
