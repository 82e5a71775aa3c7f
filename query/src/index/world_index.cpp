#include "index/world_index.hpp"

#include <algorithm>

#include "resolve/names.hpp"

namespace kith::detail::engine {

Result<IndexedField> IndexedField::parse(const State& state, std::string_view text) {
    Resolved no_query;
    NameResolver names{state, no_query};
    syntax::Ref ref;
    ref.kind = syntax::Ref::Kind::path;
    ref.text = text;
    ref.offset = syntax::nowhere;
    KITH_TRY(names.entity_or_member(ref));
    return IndexedField{ref.entity, ref.text};
}

IndexedField IndexedField::of(State& state, const IndexedMember& member) {
    IndexedField indexed{.component = member.component, .member = {member.offset, &member.type(state.types())}};
    state.world().check(state.take_over_fields_of(member.component));
    indexed.whole = state.storage().type(member.component.index);
    for (const Field& field : indexed.whole ? indexed.whole->fields() : std::span<const Field>{}) {
        if (field.offset == member.offset && indexed.path.empty()) append_escaped(indexed.path, field.name);
    }
    return indexed;
}

Result<Place> IndexedField::place_in(const Type& type) const {
    if (member.type && &type == whole) return member;
    if (member.type && path.empty()) return Error{ErrorCode::type_mismatch, "no longer has the indexed member"};
    return find_place(type, path);
}

Result<Place> IndexedField::place_for_new_index(const State& state) const {
    if (state.locked())
        return Error{ErrorCode::locked, "an index cannot be made during iteration or inside an observer"};
    if (!state.alive(component)) return Error{ErrorCode::dead_entity, "an index names a null or deleted component"};
    const Type* type = state.storage().type(component.index);
    if (!type) return Error{ErrorCode::type_mismatch, state.quoted(component.index) + " has no values to index"};
    Result<Place> place = place_in(*type);
    if (place) return place;
    return Error{place.error().code, state.quoted(component.index) + ' ' + place.error().message};
}

std::string IndexedField::quoted(const State& state) const {
    if (member.type) return "a member of " + state.quoted(component.index);
    return '\'' + state.world().path(component) + (path.empty() ? "" : ".") + path + '\'';
}

WorldIndex::WorldIndex(Kind kind, State& state, IndexedField field, Visibility visibility, Price price_of_touch)
    : values_{state, field.component,
              kind == Kind::keys ? IndexedValues::Pairs::included : IndexedValues::Pairs::left_out, visibility},
      state_{state},
      writes_{values_.writes()},
      kind_{kind},
      field_{std::move(field)},
      price_of_touch_{price_of_touch} {}

void WorldIndex::start(State& world_state, std::unique_ptr<WorldIndex> twin) {
    twin_ = std::move(twin);
    catch_up();
    list_ = IndexList::ensure(world_state);
    list_->indexes.push_back(this);
    ++list_->version;
}

WorldIndex::~WorldIndex() {
    if (!list_) return;
    std::erase(list_->indexes, this);
    ++list_->version;
}

MemoryUse WorldIndex::memory_use() {
    const MemoryUse of_twin = twin_ ? twin_->memory_use() : MemoryUse{};
    const std::scoped_lock not_catching_up{catching_up_};
    return of_twin + memory_use_of_entries();
}

void WorldIndex::refresh() {
    if (checks_access()) state_.access_check()(state_.world(), field_.component, false);
    if (KITH_UNLIKELY(!is_fresh())) catch_up();
}

KITH_NOINLINE void WorldIndex::catch_up() {
    // A destructor that runs while rows move would read some values as null.
    if (state_.storage().is_in_flux()) return;
    const std::uint64_t loop = writes_.has_open_loop() ? writes_.outermost_loop() : 0;
    if (loop != 0 && loop == frozen_in_.load(std::memory_order_acquire)) return;

    const std::scoped_lock one_at_a_time{catching_up_};
    if (is_fresh() || (loop != 0 && loop == frozen_in_.load(std::memory_order_relaxed))) return;
    take_in_changes();
    apply_changes();
    if (loop != 0) {
        frozen_in_.store(loop, std::memory_order_release);
    } else {
        fresh_at_.store(version(), std::memory_order_release);
    }
}

// One query after a frame in which every value changed is better off scanning; a thousand are not. So queries scan
// until they have spent what catching up would cost, which wastes at most as much again.
bool WorldIndex::catch_up_if_it_pays(std::size_t rows) {
    if (state_.storage().is_in_flux() || writes_.has_open_loop()) return false;
    const std::scoped_lock one_at_a_time{catching_up_};
    if (is_fresh()) return true;
    take_in_changes();
    spent_on_scans_ += rows;
    if (spent_on_scans_ < (backlog_ == Backlog::touched ? touched_.size() * price_of_touch_ : price_of_rebuild_))
        return false;
    apply_changes();
    fresh_at_.store(version(), std::memory_order_release);
    return true;
}

void WorldIndex::take_in_changes() {
    const Backlog before = std::exchange(backlog_, Backlog::damage);
    const bool is_listed = values_.pull(touched_) && touched_.size() <= state_.storage().entities.count();
    backlog_ = is_listed ? before : std::max(before, Backlog::everything);
    if (backlog_ != Backlog::touched) touched_.clear();
}

void WorldIndex::apply_changes() {
    const Backlog backlog = std::exchange(backlog_, Backlog::damage);
    if (backlog == Backlog::damage) clear();
    if (backlog != Backlog::touched) {
        price_of_rebuild_ = rebuild();
    } else if (!touched_.empty()) {
        update(touched_);
    }
    touched_.clear();
    spent_on_scans_ = 0;
    backlog_ = Backlog::touched;
}

}  // namespace kith::detail::engine
