// A history is a list of deltas, and a place in it.
//
//     steps_     [ Build ][ Move ][ Delete ][ Paint ]
//     done_                       ^ 2: the world is as Move left it, with `uncommitted_` and the notes on top
#include "kith/changes/history.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include "apply/apply.hpp"
#include "kith/core/detail/failure.hpp"
#include "record/edit_notes.hpp"
#include "record/file_notes.hpp"
#include "record/handle_guard.hpp"
#include "record/places.hpp"
#include "record/watch_notes.hpp"

namespace kith {

using namespace detail;
using namespace detail::changes;

class History::Steps {
public:
    Steps(State& state, const HistoryOptions& options)
        : state_{state}, options_{options}, files_{state}, watches_{state} {
        listen();
    }

    Result<> commit(std::string name) {
        KITH_TRY(collect());
        const std::size_t step_bytes = sizeof(Step) + name.size() + uncommitted_.memory() +
                                       bytes_of(uncommitted_files_) + bytes_of(uncommitted_polls_);
        forget_undone_steps();
        // Nothing fails after this, so a commit that runs out of memory can be tried again.
        Step& step = steps_.emplace_back(Step{std::move(name), uncommitted_, {}, {}, {}, step_bytes, began_});
        began_ = next_moment();
        uncommitted_ = {};
        step.files = std::exchange(uncommitted_files_, {});
        step.polls = std::exchange(uncommitted_polls_, {});
        if (places_) step.moves = places_->take();
        step.bytes += step.moves.bytes();
        bytes_ += step.bytes;
        ++done_;
        while (!steps_.empty() && (memory() > options_.max_bytes || steps_.size() > options_.max_steps)) {
            bytes_ -= steps_.front().bytes;
            steps_.pop_front();
            --done_;
        }
        return {};
    }

    Result<> undo(std::size_t count, bool is_for_good) {
        if (count > done_) return too_few("undo", done_);
        KITH_TRY(collect());
        Result<Delta> made = joined(done_ - count, done_);
        if (made) made = made->then(uncommitted_);
        KITH_TRY(made);
        return go_to(done_ - count, made->inverted(), is_for_good);
    }

    Result<> redo(std::size_t count) {
        if (count > steps_.size() - done_) return too_few("redo", steps_.size() - done_);
        KITH_TRY(collect());
        Result<Delta> way = joined(done_, done_ + count);
        if (way) way = uncommitted_.inverted().then(*way);
        KITH_TRY(way);
        return go_to(done_ + count, *way, false);
    }

    Result<> check_next(bool is_undo) {
        if (done_ == (is_undo ? 0 : steps_.size())) return too_few(is_undo ? "undo" : "redo", 0);
        KITH_TRY(collect());
        const Result<Delta> way =
            uncommitted_.inverted().then(is_undo ? steps_[done_ - 1].delta.inverted() : steps_[done_].delta);
        KITH_TRY(way);
        const std::vector<Error> errors = apply_delta(state_, data_of(*way), {.is_trial = true});
        return errors.empty() ? Result<>{} : errors.front();
    }

    [[nodiscard]] std::vector<std::string> names(bool of_done, std::size_t most) const {
        std::vector<std::string> found;
        const std::size_t count = std::min(most, of_done ? done_ : steps_.size() - done_);
        found.reserve(count);
        for (std::size_t i = 0; i < count; ++i) found.push_back(steps_[of_done ? done_ - 1 - i : done_ + i].name);
        return found;
    }

    Result<> pause() {
        KITH_TRY(collect());
        notes_.reset();
        places_.reset();
        retire_slots();
        return {};
    }

    Result<> resume() {
        KITH_TRY(EditNotes::check_at_rest(state_));
        if (!notes_) listen();
        return {};
    }

    [[nodiscard]] bool paused() const { return !notes_; }
    [[nodiscard]] std::size_t memory() const { return bytes_ + uncommitted_.memory() + (notes_ ? notes_->bytes() : 0); }

private:
    struct Step {
        std::string name;
        Delta delta;
        Moves moves;
        FileMoves files;
        WatchMoves polls;
        std::size_t bytes;
        std::uint64_t began;  // the moment
    };

    static Error too_few(const std::string& verb, std::size_t left) {
        if (left == 0) return {ErrorCode::invalid, "there is nothing to " + verb};
        return {ErrorCode::invalid, "cannot " + verb + " so many steps: the history has " + std::to_string(left)};
    }

    void forget_undone_steps() {
        for (; steps_.size() > done_; steps_.pop_back()) bytes_ -= steps_.back().bytes;
    }

    void listen() {
        files_.discard();
        watches_.discard();
        if (!places_) places_.emplace(state_);
        notes_.emplace(state_, false).is_remembered = [this](Entity entity) {
            const auto lists_it = [&](const Step& step) { return data_of(step.delta).find(entity) != nullptr; };
            return data_of(uncommitted_).find(entity) || std::ranges::any_of(steps_, lists_it);
        };
    }

    // Moves what the notes hold to `uncommitted_`. If that is lost, no step leads to the present, so all are forgotten.
    Result<> collect() {
        KITH_TRY(EditNotes::check_at_rest(state_));
        if (!notes_) return {};
        files_.collect(uncommitted_files_);
        watches_.collect(uncommitted_polls_);
        Result<Delta> edits = notes_->take();
        KITH_TRY(edits);
        OnFailure failure{[&] {
            steps_.clear();
            uncommitted_ = {};
            uncommitted_files_.clear();
            uncommitted_polls_.clear();
            done_ = bytes_ = 0;
        }};
        edits = uncommitted_.then(*edits);
        KITH_TRY(edits);
        uncommitted_ = *edits;
        failure.succeed();
        return {};
    }

    // It joins halves, so that each change is copied once for each doubling of the steps.
    [[nodiscard]] Result<Delta> joined(std::size_t first, std::size_t end) const {
        if (end - first < 2) return first == end ? Delta{} : steps_[first].delta;
        const Result<Delta> earlier = joined(first, first + (end - first) / 2);
        KITH_TRY(earlier);
        const Result<Delta> later = joined(first + (end - first) / 2, end);
        return later ? earlier->then(*later) : later;
    }

    // The way there is no edit of the user's, but what observers do about it is.
    Result<> go_to(std::size_t done, const Delta& way, bool is_for_good) {
        std::optional<PlaceNotes> during_pause;
        PlaceNotes& places = places_ ? *places_ : during_pause.emplace(state_);
        const std::vector<Error> errors =
            apply_delta(state_, data_of(way), {.checks_values = false, .rewinds_handles = is_for_good});
        if (!errors.empty()) return errors.front();
        state_.irreversibly([&] {
            restore_places(done, places.take(), is_for_good);
            static_cast<void>(places.take());
            if (notes_) notes_->discard();
            restore_files_and_replicas(done, is_for_good);
            restore_watches(done);
        });
        during_pause.reset();
        done_ = done;
        uncommitted_ = {};
        if (is_for_good) forget_undone_steps();
        if (!notes_) retire_slots();
        state_.finish();
        return {};
    }

    // An undo of a reload is meant to last. A rollback is not aimed at the reload, so the next poll makes that again.
    void restore_files_and_replicas(std::size_t done, bool is_for_good) {
        const auto take_back = [&](const FileMoves& moves) {
            go_to_side(moves, Side::before);
            if (is_for_good) poll_again(moves);
        };
        take_back(std::exchange(uncommitted_files_, {}));
        for (std::size_t i = done_; i > done; --i) take_back(steps_[i - 1].files);
        for (std::size_t i = done_; i < done; ++i) go_to_side(steps_[i].files, Side::after);
        if (done < done_) began_ = steps_[done].began;
        if (is_for_good) HandleGuard::tell_all(state_, std::exchange(began_, next_moment()));
        files_.discard();
    }

    void restore_watches(std::size_t done) {
        go_to_side(std::exchange(uncommitted_polls_, {}), Side::before);
        for (std::size_t i = done_; i > done; --i) go_to_side(steps_[i - 1].polls, Side::before);
        for (std::size_t i = done_; i < done; ++i) go_to_side(steps_[i].polls, Side::after);
        if (notes_) watches_.discard();
    }

    // The step nearest to the destination knows best where an item was. `latest` has what no step does: the moves that
    // were not committed, and those of the way there.
    void restore_places(std::size_t done, const Moves& latest, bool gives_slots_back) {
        std::vector<MovesOnSide> wanted;
        for (std::size_t i = done; i < done_; ++i) wanted.push_back({&steps_[i].moves, Side::before});
        for (std::size_t i = done; i > done_; --i) wanted.push_back({&steps_[i - 1].moves, Side::after});
        wanted.push_back({&latest, Side::before});
        put_back(state_, wanted);
        if (gives_slots_back) give_slots_back(state_, wanted);
    }

    // An undo frees the slots of all that was made since its step, but not of what was made during a pause. So the
    // slots that a step needs are kept from that.
    void retire_slots() {
        const EntityIndex& entities = state_.storage().entities;
        std::vector<Entity> dead;
        const auto list_dead = [&](const Delta& delta) {
            for (const DeltaEntity& entity : data_of(delta).entities) {
                const Index slot = entity.handle.index;
                if (slot < entities.span() && !entities.occupied(slot)) dead.push_back(entity.handle);
            }
        };
        list_dead(uncommitted_);
        for (const Step& step : steps_) list_dead(step.delta);
        state_.retire_slots(dead);
    }

    State& state_;
    HistoryOptions options_;
    std::deque<Step> steps_;
    std::size_t done_ = 0;
    std::size_t bytes_ = 0;  // of the steps
    Delta uncommitted_;
    std::uint64_t began_ = next_moment();  // no later than the first edit that is not committed
    FileMoves uncommitted_files_;
    FileNotes files_;
    WatchMoves uncommitted_polls_;
    WatchNotes watches_;
    // Both are absent during a pause.
    std::optional<EditNotes> notes_;
    std::optional<PlaceNotes> places_;
};

History::History(World& world, const HistoryOptions& options)
    : steps_{std::make_unique<Steps>(state_of(world), options)} {}

Result<History> History::make(World& world, const HistoryOptions& options) {
    KITH_TRY(EditNotes::check_at_rest(state_of(world)));
    return History{world, options};
}

History::History(History&& other) noexcept = default;
History& History::operator=(History&& other) noexcept = default;
History::~History() = default;

Result<> History::commit(std::string name) { return steps_->commit(std::move(name)); }
Result<> History::undo(std::size_t steps) { return steps_->undo(steps, false); }
Result<> History::rollback(std::size_t steps) { return steps_->undo(steps, true); }
Result<> History::redo(std::size_t steps) { return steps_->redo(steps); }
std::vector<std::string> History::undo_steps(std::size_t most) const { return steps_->names(true, most); }
std::vector<std::string> History::redo_steps(std::size_t most) const { return steps_->names(false, most); }
Result<> History::pause() { return steps_->pause(); }
Result<> History::resume() { return steps_->resume(); }
bool History::paused() const { return steps_->paused(); }
Result<> History::check_undo() { return steps_->check_next(true); }
Result<> History::check_redo() { return steps_->check_next(false); }
std::size_t History::memory() const { return steps_->memory(); }

}  // namespace kith
