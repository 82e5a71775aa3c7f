// The public face of a watch.
#include "kith/query/watch.hpp"

#include <algorithm>
#include <array>

#include "watch/watch_state.hpp"

namespace kith {

using detail::engine::watching::WatchState;

Entity WatchRow::entity() const {
    const std::vector<std::string>& names = answer_->names();
    const auto subject = std::ranges::find(names, "this");
    return cell(static_cast<std::size_t>(subject - names.begin())).entity;
}

std::size_t WatchRow::size() const { return answer_->names().size(); }

QueryCell WatchRow::cell(std::size_t index) const {
    return index < size() ? unpack_cell(answer_->shape(), answer_->row(number_), index) : QueryCell{};
}

QueryCell WatchRow::cell(std::string_view name) const {
    const std::vector<std::string>& names = answer_->names();
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        answer_->world().fail(detail::engine::no_such(answer_->shape().has_cells ? "column" : "variable", name, names));
    return cell(static_cast<std::size_t>(found - names.begin()));
}

std::string WatchExplanation::text() const {
    constexpr std::array<std::string_view, 4> ways{"kept up from the changes", "kept up in part",
                                                   "run again when something that it reads has changed",
                                                   "run again at every poll"};
    std::string all = std::string{ways[static_cast<std::size_t>(way)]} + '\n';
    for (const std::string& line : lines) all += "  " + line + '\n';
    return all;
}

Watch::Watch(QueryBase query, const WatchOptions& options) {
    detail::State& state = detail::state_of(query.world());
    query.world().check(state.check_unlocked());
    state_ = std::make_shared<WatchState>(std::move(query));
    if (options.after_restore == AfterRestore::rewind) state.add_snapshot_part(state_);
}

Result<Watch> Watch::make(QueryBase query, const WatchOptions& options) {
    KITH_TRY(detail::state_of(query.world()).check_unlocked());
    return Watch{std::move(query), options};
}

WatchChanges Watch::poll() { return query().world().check(try_poll()); }

void Watch::poll(const WatchCallbacks& callbacks) {
    const WatchChanges changes = poll();
    for (const WatchRow row : callbacks.left ? changes.left : std::span<const WatchRow>{}) callbacks.left(row);
    for (const WatchRow row : callbacks.entered ? changes.entered : std::span<const WatchRow>{}) callbacks.entered(row);
}

Result<WatchChanges> Watch::try_poll(const Budget& budget) { return state_->poll(budget); }

void Watch::restart() { state_->forget_reports(); }

void Watch::bind(std::string_view variable, Entity entity) { query().world().check(try_bind(variable, entity)); }

Result<> Watch::try_bind(std::string_view variable, Entity entity) {
    return state_->query_to_change().try_bind(variable, entity);
}

void Watch::unbind(std::string_view variable) { state_->query_to_change().unbind(variable); }

void Watch::set_parameter(std::string_view name, const QueryCell& value) {
    query().world().check(try_set_parameter(name, value));
}

Result<> Watch::try_set_parameter(std::string_view name, const QueryCell& value) {
    return state_->query_to_change().try_set_parameter(name, value);
}

const QueryBase& Watch::query() const { return state_->query(); }

const std::vector<std::string>& Watch::names() const { return state_->answer().names(); }

WatchExplanation Watch::explain() const { return state_->explain(); }

}  // namespace kith
