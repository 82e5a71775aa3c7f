#include "binary/file_layouts.hpp"

#include <set>

#include "kith/serialization/detail/type_bytes.hpp"

namespace kith::detail::files {

// The present type is defined with the file's own numbers for the types that it names, each of which must then match
// in turn. If all the definitions come out as the file has them, so do the values.
bool FileLayouts::reads_as(std::uint32_t number, const Type& type) {
    if (const auto known = matches_.find({number, &type}); known != matches_.end()) return known->second;
    std::set<Match> seen;
    std::vector<Match> pending{{number, &type}};
    ByteWriter definition;
    bool same = true;
    while (same && !pending.empty()) {
        const Match next = pending.back();
        pending.pop_back();
        if (const auto known = matches_.find(next); known != matches_.end()) {
            same = known->second;
        } else if (seen.insert(next).second) {
            const std::vector<std::uint32_t>& mentions = file_.types[next.first].mentions;
            std::size_t place = 0;
            definition.clear();
            write_type_bytes(definition, *next.second, [&](const Type& named) -> std::uint64_t {
                if (place == mentions.size()) return 0;
                return pending.emplace_back(mentions[place++], &named).first;
            });
            same = definition.view() == file_.types[next.first].definition && !changes_.renamed.contains(next.second);
        }
    }
    for (const Match& match : same ? seen : std::set<Match>{{number, &type}}) matches_.emplace(match, same);
    return same;
}

// All that the type holds is declared first, and each is defined once those that it holds by value are.
Result<const Type*> FileLayouts::build(std::uint32_t number) {
    if (const auto known = built_.find(number); known != built_.end()) return known->second;
    struct Pending {
        TypeSpec spec;
        std::size_t waits_for = 0;
        std::vector<std::uint32_t> holders;
    };
    std::map<std::uint32_t, Pending> pending;
    std::vector<std::uint32_t> found{number};
    std::vector<std::uint32_t> ready;
    built_.emplace(number, &registry_.declare());
    for (std::size_t next = 0; next < found.size(); ++next) {
        const std::uint32_t holder = found[next];
        ByteReader in{file_.types[holder].definition};
        pending[holder].spec = read_type_bytes(in, [&](std::uint64_t mentioned, bool by_value) {
            const auto part = static_cast<std::uint32_t>(mentioned);
            if (!built_.contains(part)) built_.emplace(found.emplace_back(part), &registry_.declare());
            if (by_value && !built_.at(part)->reflected()) {
                pending[part].holders.push_back(holder);
                ++pending[holder].waits_for;
            }
            return Entity{part};
        });
        if (pending[holder].waits_for == 0) ready.push_back(holder);
    }
    const auto type_of = [&](Entity part) { return built_.at(part.index); };
    for (std::size_t next = 0; next < ready.size(); ++next) {
        const Pending& type = pending[ready[next]];
        KITH_TRY(registry_.define(*built_.at(ready[next]), type.spec, type_of));
        for (const std::uint32_t holder : type.holders) {
            if (--pending[holder].waits_for == 0) ready.push_back(holder);
        }
    }
    if (ready.size() != found.size()) return Error{ErrorCode::cycle, "a type contains itself"};
    return built_.at(number);
}

}  // namespace kith::detail::files
