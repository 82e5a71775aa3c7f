// Recording commands. flush.cpp applies them.
#include "kith/relations/commands.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

namespace kith {
namespace {

constexpr std::size_t page_bytes = 4096;

std::uint32_t next_stand_in_generation() {
    static std::atomic<std::uint32_t> counter = 0;
    return counter.fetch_add(1, std::memory_order_relaxed) | 1U << 31U;
}

}  // namespace

detail::Command& Commands::record(Kind kind, Entity entity, Id id, const detail::NativeType* native) {
    return commands_.emplace_back(detail::Command{kind, entity, id, native});
}

Entity Commands::record_spawn() {
    if (spawns_ == 0) stand_in_generation_ = next_stand_in_generation();
    return record(Kind::spawn, {++spawns_, stand_in_generation_}).entity;
}

void Commands::set_name(Entity entity, std::string_view name) {
    record_value(entity, {}, std::string{name}).kind = Kind::rename;
}

void Commands::set_raw(Entity entity, Id id, const Type& type, const void* value) {
    if (!type.copyable() || !type.movable()) {
        detail::abort_with({ErrorCode::type_mismatch, "Commands::set_raw needs a type that can be copied"});
    }
    void* payload = allocate(type.size(), type.alignment());
    type.copy(payload, value);
    detail::Command& command = record(Kind::put, entity, id);
    command.raw_type = &type;
    command.payload = payload;
}

void* Commands::allocate(std::size_t size, std::size_t alignment) {
    for (;; ++page_, used_ = 0) {
        if (page_ == pages_.size()) {
            pages_.emplace_back(std::max(page_bytes << std::min<std::size_t>(page_, 8), size), alignment);
        }
        void* at = pages_[page_].data() + used_;
        std::size_t room = pages_[page_].size() - used_;
        if (!std::align(alignment, size, at, room)) continue;
        used_ = pages_[page_].size() - room + size;
        return at;
    }
}

void Commands::clear() {
    for (const detail::Command& command : commands_) {
        if (!command.payload) continue;
        if (command.raw_type) command.raw_type->destroy(command.payload);
        if (command.native && command.native->destroy) command.native->destroy(command.payload);
    }
    commands_.clear();
    page_ = used_ = parts_ = 0;
    spawns_ = 0;
}

void Commands::swap(Commands& other) noexcept {
    commands_.swap(other.commands_);
    pages_.swap(other.pages_);
    std::swap(page_, other.page_);
    std::swap(used_, other.used_);
    std::swap(parts_, other.parts_);
    std::swap(spawns_, other.spawns_);
    std::swap(stand_in_generation_, other.stand_in_generation_);
}

}  // namespace kith
