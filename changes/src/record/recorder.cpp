#include "kith/changes/recorder.hpp"

#include "record/edit_notes.hpp"

namespace kith {

Recorder::Recorder(World& world)
    : notes_{std::make_unique<detail::changes::EditNotes>(detail::state_of(world), true)} {}

Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

Result<Delta> Recorder::take() { return notes_->take(); }

}  // namespace kith
