// The values of a binary file, as a load reads them.
#pragma once

#include <memory>

#include "binary/file_layouts.hpp"
#include "json/json_source.hpp"

namespace kith::detail::files {

/// A value's bytes, and the component or relation that it is of.
struct StoredValue {
    std::string_view bytes;
    Index id;
};

/// A value whose type is as it was is decoded in place. Any other, and one that a migration looks into, is read in the
/// file's own layout and handed to the reader of JSON, so that both formats keep one set of rules for changed types.
class BinaryValues final : public SavedValues {
public:
    /// The entity that a handle of the saved world becomes.
    using EntityOf = Callback<Entity(Entity saved)>;

    /// A value's number is its place in `stored`. This takes over `context.find_entity`.
    BinaryValues(const BinaryFile& file, FlatArray<StoredValue> listed, ValueContext& context, EntityOf entity_of);

    [[nodiscard]] bool is_empty(std::uint32_t value) const override { return stored[value].bytes.empty(); }
    [[nodiscard]] std::uint32_t offset(std::uint32_t value) const override {
        return file_.offset_of(stored[value].bytes);
    }
    Result<> read(std::uint32_t value, const Type& type, void* to) override;
    Result<bool> take(std::uint32_t value, std::string_view field, const Type& type, void* to) override;
    void skip(std::uint32_t value, std::string_view field) override;

    /// Whether the values of an id were written as this type would write them.
    [[nodiscard]] bool is_unchanged(Index id, const Type& type);

    FlatArray<StoredValue> stored;

private:
    // One value as JSON, from when it is first needed until it has been read.
    struct AsJson {
        JsonSource source;
        std::unique_ptr<SavedValues> values;
    };
    // In that JSON, an entity is the number that the file has for it.
    struct EntityFinder {
        Result<Entity> operator()(std::string_view digits) const;

        const EntityOf& entity_of;
    };

    Result<> decode(std::uint32_t value, const Type& type, void* to, FunctionRef<Entity(Entity)> entity_of);
    Result<> spell_as_json(std::uint32_t value);
    Result<> try_to_spell(std::uint32_t value);

    const BinaryFile& file_;
    ValueContext& context_;
    EntityOf entity_of_;
    EntityFinder finder_{entity_of_};
    FileLayouts layouts_;
    std::unique_ptr<AsJson> as_json_;
    Result<> spelling_fault_;
    std::pair<Index, const Type*> last_unchanged_{};
};

}  // namespace kith::detail::files
