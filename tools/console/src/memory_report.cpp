#include "kith/console/detail/memory_report.hpp"

#include "kith/console/detail/browse.hpp"
#include "kith/serialization/json.hpp"

namespace kith::detail {
namespace {

std::string bytes_members(MemoryUse bytes) {
    return R"("used":)" + std::to_string(bytes.used) + R"(,"reserved":)" + std::to_string(bytes.reserved);
}

// `details` are members, each with a comma after it.
std::string memory_entry(const std::string& name, const std::string& details, MemoryUse bytes) {
    return R"({"name":)" + json_string(name) + ',' + details + bytes_members(bytes) + '}';
}

}  // namespace

std::string index_name(const World& world, const IndexMemory& index) {
    const std::string component = world.alive(index.component) ? world.path(index.component) : "(deleted)";
    return index.field.empty() ? component : component + '.' + index.field;
}

std::vector<std::pair<std::string, MemoryUse>> other_memory(const MemoryStats& stats) {
    return {{"entities", stats.entities}, {"tables", stats.tables}, {"names", stats.names}, {"logs", stats.logs}};
}

std::string memory_json(const World& world) {
    const MemoryStats stats = memory_stats(world);
    const auto of_id = [&](const IdMemory& entry) {
        return memory_entry(world.path(entry.id), R"("count":)" + std::to_string(entry.count) + ',', entry.bytes);
    };
    const auto of_index = [&](const IndexMemory& index) {
        const char* kind = index.is_spatial ? R"("spatial":true,)" : R"("spatial":false,)";
        return memory_entry(index_name(world, index), kind, index.bytes);
    };
    const auto of_other = [](const auto& part) { return memory_entry(part.first, {}, part.second); };
    return '{' + bytes_members(stats.total) + R"(,"components":)" + json_array(stats.components, of_id) +
           R"(,"relations":)" + json_array(stats.relations, of_id) + R"(,"indexes":)" +
           json_array(stats.indexes, of_index) + R"(,"other":)" + json_array(other_memory(stats), of_other) + '}';
}

}  // namespace kith::detail
