#include "reference/other_worlds.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "kith/relations/transfer.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/json.hpp"
#include "kith/serialization/load.hpp"
#include "kith/serialization/save.hpp"

namespace reference {

using namespace kith;

namespace {

void insist(const std::string& fault) {
    if (!fault.empty()) throw std::logic_error{fault};
}

template <class T>
std::string fault_of(const Result<T>& result) {
    return result ? "" : result.error().text();
}

std::string load_save(const World& world, World& copy) {
    const Result<std::string> saved = to_json(world);
    if (!saved) return "it does not save: " + saved.error().text();
    const std::string fault = fault_of(from_json(copy, *saved));
    return fault.empty() ? fault : "its save does not load: " + fault + "\n" + *saved;
}

// A fresh world must take a binary file exactly, and a used one must take it too.
std::string fault_of_binary_save(const World& world, const std::string& json) {
    const Result<SavedBytes> saved = to_binary(world);
    if (!saved) return "it does not save in binary: " + saved.error().text();
    for (const bool fresh : {true, false}) {
        World copy;
        for (const Entity relation : {ChildOf, IsA}) {
            if (world.owns(relation, Partition)) copy.add(relation, Partition);
        }
        if (!fresh) copy.destroy(copy.spawn());
        const Result<LoadReport> report = from_bytes(copy, *saved);
        if (!report || !copy.validate())
            return "its binary save does not load: " + fault_of(report) + fault_of(copy.validate());
        if (fresh && !(report->exact && checksum(copy) == checksum(world))) return "its binary save is not exact";
        if (fresh && *to_json(copy) != json) return "its binary save holds another world:\n" + *to_json(copy);
    }
    return {};
}

std::string file_of(const World& world, const std::vector<Fact>& facts) {
    const auto path = [&](Entity entity) { return entity == newcomer ? "#1" : world.path(entity); };
    std::map<Entity, nlohmann::json> records;
    records[newcomer]["id"] = 1;
    for (const auto& [entity, id, value] : facts) {
        nlohmann::json& record = records[entity];
        if (entity != newcomer) record["name"] = world.name(entity);
        if (world.parent(entity)) record["parent"] = path(world.parent(entity));
        if (const Type* type = world.type(id.first)) {
            const std::string key = id.is_pair() ? "(" + path(id.first) + "," + path(id.second) + ")" : path(id.first);
            record["components"][key] = nlohmann::json::parse(value_to_json(world, *type, box(*type, value).get()));
            record["components"][key]["at"] = path(value.at);
        } else if (id.first == ChildOf && !record.contains("parent")) {
            record["parent"] = path(id.second);
        } else if (id.is_pair()) {
            record["pairs"][path(id.first)].push_back(path(id.second));
        } else {
            record["tags"].push_back(path(id.first));
        }
    }
    nlohmann::json file;
    file["kith"] = 1;
    for (const auto& entry : records) file["entities"].push_back(entry.second);
    return file.dump();
}

}  // namespace

bool load_facts(World& world, const std::vector<Fact>& facts) {
    return static_cast<bool>(from_json(world, file_of(world, facts)));
}

bool transfer_to_new_world(World& world, Entity root) {
    World other;
    for (const Entity entity : world.entities()) {
        const Type* type = world.type(entity);
        // A type without a path of names cannot be defined, and refuses the transfer if it is needed.
        if (type && !type->native()) static_cast<void>(other.define(world.path(entity), value_type(type->trivial())));
    }
    const bool accepted = static_cast<bool>(transfer(world, root, other));
    insist(fault_of(other.validate()));
    insist(fault_of_save(other));
    return accepted;
}

bool transfer_from_copy(World& world, Entity root, Entity parent) {
    World copy;
    insist(load_save(world, copy));
    const bool accepted = static_cast<bool>(transfer(copy, copy.lookup(world.path(root)), world, {.parent = parent}));
    insist(fault_of(copy.validate()));
    return accepted;
}

std::string fault_of_save(const World& world) {
    World copy;
    const std::string fault = load_save(world, copy);
    return fault.empty() ? fault_of_binary_save(world, *to_json(world)) : fault;
}

std::string fault_of_save_with_instances(const World& world) {
    const std::string saved = *to_json(world, {.instances = true});
    World plain;
    World filled;
    insist(load_save(world, plain));
    std::string fault = fault_of(from_json(filled, saved));
    if (fault.empty()) fault = fault_of(filled.validate());
    if (fault.empty() && *to_json(filled) != *to_json(plain))
        fault = "it loads as\n" + *to_json(filled) + "instead of\n" + *to_json(plain);
    return fault.empty() ? fault : fault + "\nfrom\n" + saved;
}

}  // namespace reference
