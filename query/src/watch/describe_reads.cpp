// Puts what a watch reads, and where each route ends, into words.
#include <algorithm>

#include "watch/watch_state.hpp"

namespace kith::detail::engine::watching {
namespace {

std::string what_is_read(const State& state, const Read& read) {
    if (read.kind == Read::Kind::existence) return "new and deleted entities";
    if (read.kind == Read::Kind::name) return "names";
    const std::string id = printed_path(state, state.handle(read.id));
    if (read.kind == Read::Kind::value) return "values of " + id;
    return read.is_pair ? "pairs of " + id : id;
}

const Route& end_of(const Reads& reads, const Read& read, std::vector<Index>& way) {
    way = read.passes_down;
    const Route* route = &reads.routes[read.from_source != no_route ? read.from_source : read.from_target];
    for (; route->next != no_route; route = &reads.routes[route->next]) way.push_back(route->id);
    return *route;
}

}  // namespace

WatchExplanation describe_reads(const State& state, const Resolved& query, const Reads& reads, const Upkeep& upkeep) {
    WatchExplanation explanation;
    if (!upkeep.runs_always.empty()) {
        explanation.way = WatchWay::always_again;
        explanation.lines.emplace_back(upkeep.runs_always);
        return explanation;
    }
    const auto path_of = [&](Index entity) { return printed_path(state, state.handle(entity)); };
    bool has_slices = false;
    bool has_whole_runs = !reads.reads_all_structure.empty();
    if (has_whole_runs)
        explanation.lines.push_back("any structural edit: runs the whole query again, as " +
                                    std::string{reads.reads_all_structure});
    for (const Read& read : reads.reads) {
        if (!reads.reads_all_structure.empty() && read.kind != Read::Kind::value) continue;
        std::vector<Index> way;
        const Route& end = end_of(reads, read, way);
        std::string line = what_is_read(state, read) + ": ";
        if (end.kind == Route::Kind::anchor) {
            has_slices = true;
            line += "finds the rows of $" + query.variables[end.anchor];
            if (read.from_source != no_route && read.from_target != no_route)
                line += " and $" + query.variables[reads.routes[read.from_target].anchor];
            line += " again";
            for (std::size_t i = 0; i < way.size(); ++i) line += (i == 0 ? ", by way of " : " and ") + path_of(way[i]);
        } else {
            has_whole_runs = true;
            line += "runs the whole query again";
            if (end.kind == Route::Kind::fixed) line += ", if it bears on " + path_of(end.entity);
        }
        if (std::ranges::count(explanation.lines, line) == 0) explanation.lines.push_back(std::move(line));
    }
    explanation.way = !has_whole_runs ? WatchWay::kept_up
                      : has_slices    ? WatchWay::kept_up_in_part
                                      : WatchWay::run_again;
    return explanation;
}

}  // namespace kith::detail::engine::watching
