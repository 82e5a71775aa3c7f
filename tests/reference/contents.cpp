#include "reference/contents.hpp"

#include <set>

namespace reference {
namespace {

template <class T>
T& field(const kith::Type& type, const void* value, std::string_view name) {
    return *static_cast<T*>(kith::detail::at_offset(const_cast<void*>(value), type.field(name)->offset));
}

// Empty, short enough to be stored in the string itself, or on the heap.
std::string text_for(int number) { return std::string(static_cast<std::size_t>(number) * 7, 'x'); }

std::string describe(const Contents& contents, Entity entity) {
    if (!contents.contains(entity)) return "dead";
    const Node& node = contents.at(entity);
    std::string out = "'" + node.name + (node.is_component ? "' component" : "'");
    for (const auto& [id, held] : node.ids) {
        out += " " + text(id) + (held.on ? "" : "/off");
        if (held.value != Value{}) out += "=" + std::to_string(held.value.number) + "@" + text(held.value.at);
    }
    for (const auto& [relation, sources] : node.sources) {
        out += " | by " + text(relation) + ":";
        for (const Entity source : sources) out += " " + text(source);
    }
    for (const auto& [relation, targets] : node.targets) {
        if (targets.size() == 1) continue;
        out += " | order of " + text(relation) + ":";
        for (const Entity target : targets) out += " " + text(target);
    }
    return out;
}

}  // namespace

kith::TypeSpec value_type(bool trivial) {
    kith::TypeSpec spec{.fields = {{"number", kith::Primitive::i32}, {"at", kith::Primitive::entity}}};
    if (!trivial) spec.fields.push_back({"text", kith::Primitive::string});
    return spec;
}

kith::detail::Boxed box(const kith::Type& type, Value value) {
    kith::detail::Boxed boxed{type};
    field<int>(type, boxed.get(), "number") = value.number;
    field<Entity>(type, boxed.get(), "at") = value.at;
    if (!type.trivial()) field<std::string>(type, boxed.get(), "text") = text_for(value.number);
    return boxed;
}

Value unbox(const kith::Type* type, const void* value) {
    if (!type || !value) return {};
    const int number = field<int>(*type, value, "number");
    const bool intact = type->trivial() || field<std::string>(*type, value, "text") == text_for(number);
    return {intact ? number : -1, field<Entity>(*type, value, "at")};
}

Contents read(const kith::World& world, Entity hidden) {
    Contents contents;
    for (const Entity entity : world.entities()) {
        if (entity == hidden) continue;
        Node& node = contents[entity];
        node.name = world.name(entity);
        node.is_component = world.type(entity) != nullptr;
        for (const Id id : world.ids(entity)) {
            if (id.first == hidden) continue;
            const bool on = id.is_pair() || world.enabled(entity, id.first);
            const void* value = world.get_raw(entity, id);
            visit_native(world, id, [&]<class T>(std::type_identity<T>) { value = world.get<T>(entity); });
            node.ids[id] = {unbox(world.type(id), value), on};
            if (id.is_pair()) node.targets[id.first] = world.targets(entity, id.first).to_vector();
        }
        for (const Entity relation : world.relations_to(entity)) {
            node.sources[relation] = world.sources(entity, relation).to_vector();
        }
    }
    return contents;
}

std::string text(Entity entity) {
    static const kith::World builtins;
    if (entity == kith::Any) return "*";
    if (kith::is_builtin(entity)) return builtins.path(entity);
    return std::to_string(entity.index) + "v" + std::to_string(entity.generation);
}

std::string text(Id id) { return id.is_pair() ? "(" + text(id.first) + "," + text(id.second) + ")" : text(id.first); }

std::string text(const Heard& heard) {
    const char* const verbs[] = {"add ", "set ", "remove "};
    return verbs[static_cast<int>(heard.trigger)] + text(heard.entity) + " " + text(heard.id) + "=" +
           std::to_string(heard.value.number) + "@" + text(heard.value.at);
}

std::string text(const Contents& contents) {
    std::string out;
    for (const auto& entry : contents) out += text(entry.first) + " " + describe(contents, entry.first) + "\n";
    return out;
}

std::string difference(const Contents& actual, const Contents& expected) {
    if (actual == expected) return {};
    std::set<Entity> entities;
    for (const Contents* side : {&actual, &expected}) {
        for (const auto& entry : *side) entities.insert(entry.first);
    }
    std::string out;
    for (const Entity entity : entities) {
        const std::string is = describe(actual, entity), should_be = describe(expected, entity);
        if (is != should_be)
            out.append(text(entity)).append("\n  is       " + is).append("\n  expected " + should_be + "\n");
    }
    return out;
}

}  // namespace reference
