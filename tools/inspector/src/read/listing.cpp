// A sorted page of a list of entities.
#include "read/listing.hpp"

#include <algorithm>
#include <tuple>

#include "kith/console/detail/arguments.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/relations/detail/state.hpp"
#include "read/mentions.hpp"

namespace kith::inspector {
namespace {

// Copying more handles than this would itself be a long step.
constexpr std::size_t most_candidates = 100'000;
constexpr std::size_t most_sorted_in_poll = 2000;

std::size_t start_of_page(std::size_t index, Page page) { return page.limit == 0 ? index : index - index % page.limit; }

// 1 for the whole name, 2 for its start and 3 for any other part of it. Case does not count.
std::optional<unsigned> likeness(std::string_view name, std::string_view text) {
    const auto found = std::ranges::search(name, text, {}, detail::syntax::lower, detail::syntax::lower);
    if (name.empty() || found.size() != text.size()) return std::nullopt;
    if (name.size() == text.size()) return 1;
    return found.begin() == name.begin() ? 2 : 3;
}

// Each kind that is less wanted comes after all likenesses of the one before.
unsigned handicap(Kind kind, std::string_view wanted) {
    constexpr unsigned step = 4;
    if (kind == Kind::builtin) return 2 * step;
    if (wanted.empty()) return 0;
    const bool is_wanted =
        wanted == "relations" ? kind == Kind::relation : is_type(kind) && kind < Kind::scope && kind != Kind::relation;
    if (is_wanted) return 0;
    return is_type(kind) ? step : 3 * step;
}

}  // namespace

bool Listing::Entry::operator<(const Entry& other) const {
    return std::tie(rank, label, name, entity) < std::tie(other.rank, other.label, other.name, other.entity);
}

std::optional<Reply> Listing::start_children(const Call& call) {
    const World& world = call.world;
    const std::string_view path = call.question.path();
    const auto found = path.empty() ? Entity{} : detail::find_entity(world, path);
    if (!found) return refusal(Status::not_found, found.error());
    const std::string_view only = call.question.setting("only");
    if (!only.empty() && only != "types" && only != "entities") {
        return refusal(Status::bad_request, "only is 'types' or 'entities'");
    }
    around_ = world.lookup(call.question.setting("around"));
    const Entity parent = *found;
    if (parent && only.empty() && world.owns(parent, Ordered)) {
        take_in_own_order(call, parent);
        return write(call);
    }
    if (parent && world.children(parent).size() <= most_candidates) candidates_ = world.children(parent).to_vector();
    rank_of_ = [&world, parent, only](Entity entity) -> std::optional<unsigned> {
        if (is_builtin(entity) || world.parent(entity) != parent) return std::nullopt;
        if (!only.empty() && is_type(kind_of(world, entity)) != (only == "types")) return std::nullopt;
        return 0;
    };
    return std::nullopt;
}

void Listing::take_in_own_order(const Call& call, Entity parent) {
    const Related children = call.world.children(parent);
    Page page = call.question.page;
    if (around_ && call.world.parent(around_) == parent) {
        const auto index = std::distance(children.begin(), std::ranges::find(children, around_));
        page.offset = start_of_page(static_cast<std::size_t>(index), page);
    }
    count_ = children.size();
    offset_ = page.offset;
    auto child =
        std::ranges::next(children.begin(), static_cast<std::ptrdiff_t>(std::min(offset_, count_)), children.end());
    for (; child != children.end() && entries_.size() < page.limit; ++child) entries_.push_back({.entity = *child});
}

// `Sol.ea` also finds the children of Sol whose names hold "ea", and a whole path or a label finds its entity.
std::optional<Reply> Listing::start_search(const Call& call) {
    const World& world = call.world;
    const std::string_view text = call.question.setting("text");
    const std::string_view wanted = call.question.setting("first");
    if (!wanted.empty() && wanted != "ids" && wanted != "relations") {
        return refusal(Status::bad_request, "first is 'ids' or 'relations'");
    }
    const std::size_t dot = text.rfind('.');
    const Entity scope = dot == std::string_view::npos ? Entity{} : world.lookup(text.substr(0, dot));
    const Entity exact = world.lookup(text);
    rank_of_ = [&world, text, wanted, dot, scope, exact](Entity entity) -> std::optional<unsigned> {
        if (entity == exact) return 0;
        const bool is_in_scope = scope && world.parent(entity) == scope;
        const std::optional<unsigned> alike = likeness(world.name(entity), is_in_scope ? text.substr(dot + 1) : text);
        if (!alike) return std::nullopt;
        return *alike + handicap(kind_of(world, entity), wanted);
    };
    return std::nullopt;
}

std::optional<Reply> Listing::gather(const Call& call) {
    if (!rank_of_) {
        if (std::optional<Reply> reply = (this->*start_)(call)) return reply;
    }
    const World& world = call.world;
    const detail::EntityIndex& slots = detail::state_of(world).storage().entities;
    const std::size_t end = candidates_ ? candidates_->size() : slots.span();
    for (std::uint64_t steps = 0; next_ < end; ++next_, ++steps) {
        if (call.allowance.ends_slice(steps)) return std::nullopt;
        const Entity entity = candidates_ ? (*candidates_)[next_] : slots.handle(static_cast<detail::Index>(next_));
        const std::optional<unsigned> rank = world.alive(entity) ? rank_of_(entity) : std::nullopt;
        if (!rank) continue;
        const std::string_view name = world.name(entity);
        entries_.push_back({*rank, name.empty() ? world.label(entity) : 0, std::string{name}, entity});
    }
    is_gathered_ = true;
    if (entries_.size() > most_sorted_in_poll) return std::nullopt;
    sort(call.question.page);
    return write(call);
}

void Listing::sort(Page page) {
    const auto around = std::ranges::find(entries_, around_, &Entry::entity);
    if (around != entries_.end()) {
        const auto index = std::ranges::count_if(entries_, [&](const Entry& entry) { return entry < *around; });
        page.offset = start_of_page(static_cast<std::size_t>(index), page);
    }
    count_ = entries_.size();
    offset_ = page.offset;
    const std::size_t skipped = std::min(offset_, count_);
    const auto first = entries_.begin() + static_cast<std::ptrdiff_t>(skipped);
    const auto last = first + static_cast<std::ptrdiff_t>(std::min(page.limit, count_ - skipped));
    std::nth_element(entries_.begin(), first, entries_.end());
    std::partial_sort(first, last, entries_.end());
    entries_ = std::deque<Entry>{first, last};
}

Reply Listing::write(const Call& call) const {
    const World& world = call.world;
    ReplyWriter out;
    out.number("count", count_);
    if (!call.question.setting("around").empty()) out.number("offset", offset_);
    out.array(key_, [&] {
        for (const Entry& entry : entries_) {
            if (!world.alive(entry.entity)) continue;
            out.element([&] {
                write_mention(out, world, entry.entity);
                out.number("children", world.children(entry.entity).size());
                write_kind(out, world, entry.entity);
            });
        }
    });
    return out.finish();
}

}  // namespace kith::inspector
