// Recording commands. flush.cpp applies them.
#include "kith/relations/commands.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

#include "scopes/pins.hpp"

namespace kith {
namespace {

constexpr std::size_t page_bytes = 4096;

std::uint32_t next_stand_in_generation() {
    static std::atomic<std::uint32_t> counter = 0;
    return counter.fetch_add(1, std::memory_order_relaxed) | 1U << 31U;
}

}  // namespace

void Commands::start_stand_ins() { stand_in_generation_ = next_stand_in_generation(); }

void Commands::pin(const void* binary_or_type) {
    if (std::ranges::find(pins_, binary_or_type) != pins_.end()) return;
    pins_.reserve(pins_.size() + 1);
    detail::pins::pin(binary_or_type);
    pins_.push_back(binary_or_type);
}

void Commands::set_name(Entity entity, std::string_view name) {
    record_value(entity, {}, std::string{name}).kind = Kind::rename;
}

void Commands::set_raw(Entity entity, Id id, const Type& type, const void* value) {
    if (!type.copyable() || !type.movable()) {
        detail::abort_with({ErrorCode::type_mismatch, "Commands::set_raw needs a type that can be copied"});
    }
    commands_.reserve(commands_.size() + 1);
    if (detail::pins::are_needed()) pin(&type);
    void* payload = allocate(type.size(), type.alignment());
    type.copy(payload, value);
    detail::Command& command = record(Kind::put, entity, id);
    has_objects_ = has_objects_ || !type.trivial();
    command.is_raw = true;
    command.type = &type;
    command.payload = payload;
}

void* Commands::allocate_slowly(std::size_t size, std::size_t alignment) {
    while (true) {
        if (page_ == pages_.size()) {
            pages_.emplace_back(std::max(page_bytes << std::min<std::size_t>(page_, 8), size), alignment);
        }
        void* at = pages_[page_].data() + used_;
        std::size_t room = pages_[page_].size() - used_;
        if (std::align(alignment, size, at, room)) {
            room_ = pages_[page_].size();
            used_ = room_ - room + size;
            return at;
        }
        ++page_;
        used_ = room_ = 0;
    }
}

void Commands::clear() {
    const auto destroy_value = [](const detail::NativeType& native, void* value) {
        if (value && native.destroy) native.destroy(value);
    };
    for (std::size_t i = 0; has_objects_ && i < commands_.size(); ++i) {
        const detail::Command command = commands_[i];
        if (command.kind == Kind::spawn) {
            each_part(command, destroy_value);
        } else if (command.is_raw) {
            command.raw_type()->destroy(command.payload);
        } else if (command.payload) {
            destroy_value(*command.native(), command.payload);
        }
    }
    for (const void* pinned : pins_) detail::pins::unpin(pinned);
    pins_.clear();
    has_objects_ = false;
    commands_.clear();
    page_ = used_ = room_ = 0;
    spawns_ = 0;
}

void Commands::swap(Commands& other) noexcept {
    std::swap(commands_, other.commands_);
    pages_.swap(other.pages_);
    pins_.swap(other.pins_);
    std::swap(page_, other.page_);
    std::swap(used_, other.used_);
    std::swap(room_, other.room_);
    std::swap(has_objects_, other.has_objects_);
    std::swap(spawns_, other.spawns_);
    std::swap(stand_in_generation_, other.stand_in_generation_);
}

}  // namespace kith
