#include "save/layout_faults.hpp"

#include <unordered_set>
#include <vector>

namespace kith::detail::files {

std::string LayoutFaults::own_fault(const Type& type) const {
    if (!type.reflected()) return ": it has data but no reflection; use KITH_REFLECT, a codec or Transient";
    if (type.size() == 0) return ": its type has no data";
    if (type.entity() && !world_.alive(type.entity())) return ": the entity of its type has been deleted";
    return {};
}

const std::string& LayoutFaults::of(const Type& type) {
    if (const auto known = faults_.find(&type); known != faults_.end()) return known->second;
    // A breadth-first walk of all that the type holds. Each step remembers the one that led to it.
    struct Step {
        const Type* type;
        std::size_t holder;
        std::string_view field;
    };
    std::vector<Step> steps{{&type, 0, {}}};
    std::unordered_set<const Type*> seen{&type};
    for (std::size_t at = 0; at < steps.size(); ++at) {
        const Type& part = *steps[at].type;
        const auto known = faults_.find(&part);
        std::string fault = known != faults_.end() ? known->second : own_fault(part);
        if (!fault.empty()) {
            // Each type on the way here has the fault too, and is not walked again.
            constexpr std::size_t longest = 300;
            for (std::size_t inner = at; inner != 0; inner = steps[inner].holder) {
                faults_.emplace(steps[inner].type, fault);
                const std::string_view field = steps[inner].field;
                if (!field.empty() && fault.size() < longest) fault.insert(0, '.' + std::string{field});
            }
            return faults_.emplace(&type, fault).first->second;
        }
        if (known != faults_.end()) continue;
        const auto reach = [&](const Type* inner, std::string_view field) {
            if (inner && seen.insert(inner).second) steps.push_back({inner, at, field});
        };
        for (const Field& field : part.fields()) reach(field.type, field.name);
        reach(part.element(), {});
        reach(part.key(), {});
    }
    for (const Step& step : steps) faults_.try_emplace(step.type);
    return faults_.at(&type);
}

}  // namespace kith::detail::files
