#include "kith/changes/recorder.hpp"

#include "record/edit_notes.hpp"

namespace kith {

Recorder::Recorder(World& world)
    : notes_{std::make_unique<detail::changes::EditNotes>(detail::state_of(world), true)} {}

Result<Recorder> Recorder::make(World& world) {
    KITH_TRY(detail::changes::EditNotes::check_at_rest(detail::state_of(world)));
    return Recorder{world};
}

Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

Result<Delta> Recorder::take() { return notes_->take(); }

}  // namespace kith
