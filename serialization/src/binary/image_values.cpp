#include "binary/image_values.hpp"

namespace kith::detail::files {
namespace {

// Values side by side, between the file and the world.
class WaitingValues {
public:
    WaitingValues(const Type& type, std::size_t count) : type_{type}, memory_{count * type.size(), type.alignment()} {}
    WaitingValues(const WaitingValues&) = delete;
    WaitingValues& operator=(const WaitingValues&) = delete;
    ~WaitingValues() {
        for (std::size_t i = 0; i < made_ && !type_.trivial(); ++i) type_.destroy(at(i));
    }

    /// Adds a default value.
    void* make() {
        type_.construct(at(made_));
        return at(made_++);
    }

    /// A value that must stay, or that cannot be moved, is rebuilt from its fields.
    void hand_over(std::size_t first, std::size_t count, void* memory, bool keeps_them) const {
        if (type_.trivial()) return void(std::memcpy(memory, at(first), count * type_.size()));
        for (std::size_t i = 0; i < count; ++i) {
            void* const to = at_offset(memory, i * type_.size());
            if (type_.movable() && !keeps_them) {
                type_.move(to, at(first + i));
            } else {
                convert(type_, to, type_, at(first + i));
            }
        }
    }

private:
    [[nodiscard]] void* at(std::size_t i) const { return memory_.data() + i * type_.size(); }

    const Type& type_;
    Memory memory_;
    std::size_t made_ = 0;
};

// `BinaryValues` finds entities in its own way.
Result<Entity> no_entity_at(std::string_view /*path*/) { return Entity{}; }

}  // namespace

ImageValues::ImageValues(const BinaryFile& binary, LoadPlan& plan, const SlotMap& slots)
    : plan_{plan},
      context_{no_entity_at, most_value_bytes(plan.file.size, plan.options), std::move(plan.changes)},
      values_{binary, {}, context_, [&slots](Entity saved) { return slots.of(saved); }} {}

const PackedLayout* ImageValues::packing_of(const StoredValues& stored, Index id, const Type& type) {
    if (migrates(plan_) || !stored.lengths.empty() || !values_.is_unchanged(id, type)) return nullptr;
    const std::optional<PackedLayout>& packing = packings_.of(type);
    const char* const packed = stored.bytes.data();
    const bool fits = packing && packing->size() == stored.fixed_length && packing->accepts(packed, stored.count);
    return fits ? &*packing : nullptr;
}

std::optional<Image::Values> ImageValues::ready(const StoredValues& stored, Index id, Index planned_id,
                                                const Type& type, bool shared) {
    if (!context_.reserve(type, stored.count)) return {};
    if (const PackedLayout* packing = packing_of(stored, id, type)) {
        return [packing, &type, bytes = stored.bytes.data()](std::size_t first, std::size_t count, void* memory) {
            for (std::size_t i = 0; i < count && !packing->is_dense(); ++i)
                type.construct(at_offset(memory, i * type.size()));
            packing->unpack(bytes + first * packing->size(), count, memory);
        };
    }
    auto waiting = std::make_unique<WaitingValues>(type, stored.count);
    values_.stored.resize(1);
    bool sound = true;
    stored.each([&](std::string_view bytes) {
        values_.stored[0] = {bytes, id};
        sound = sound && read_value(plan_, context_, values_, 0, planned_id, type, waiting->make());
    });
    if (!sound) return {};
    return [held = std::move(waiting), shared](std::size_t first, std::size_t count, void* memory) {
        held->hand_over(first, count, memory, shared);
    };
}

}  // namespace kith::detail::files
