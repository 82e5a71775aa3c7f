#include "reference/prefab_trees.hpp"

#include <algorithm>
#include <utility>

namespace reference {
namespace {

PieceKey root_of(const PieceTree& tree) {
    return std::ranges::find(tree, no_key, [](const auto& entry) { return entry.second.parent; })->first;
}

bool is_missing(PieceKey key, const PieceTree& tree) { return key > no_key && !tree.contains(key); }

PieceKey unless_missing(PieceKey key, const PieceTree& tree) { return is_missing(key, tree) ? no_key : key; }

// The piece's pair of an exclusive relation, or null.
const PieceId* only_pair(const Piece& piece, int relation, const PieceRules& rules) {
    for (const auto& [id, value] : piece.ids) {
        if (id.first == relation && rules.exclusive.contains(relation)) return &id;
    }
    return nullptr;
}

void follow_ids(const Piece& was, const Piece& now, Piece& own, const PieceTree& before, const PieceTree& after,
                const PieceRules& rules) {
    std::set<int> kept_apart;  // exclusive relations in which the instance has gone its own way
    for (const auto& [id, old] : was.ids) {
        const auto held = own.ids.find(id);
        const PieceKey old_at = unless_missing(old.at, before);
        if (!now.ids.contains(id)) {
            const bool is_same =
                held != own.ids.end() && held->second.number == old.number && held->second.at == old_at;
            if (is_same) own.ids.erase(held);
            if (!is_same && rules.exclusive.contains(id.first) && !is_missing(id.second, before))
                kept_apart.insert(id.first);
        } else if (held != own.ids.end()) {
            const PieceValue& changed = now.ids.at(id);
            if (held->second.number == old.number) held->second.number = changed.number;
            if (held->second.at == old_at) held->second.at = changed.at;
            if (held->second.on == old.on) held->second.on = changed.on;
        }
    }
    for (const auto& [id, value] : now.ids) {
        const bool is_read_from_base = now.parent == no_key && rules.inherited.contains(id.first);
        if (was.ids.contains(id) || is_read_from_base || is_missing(id.second, after)) continue;
        if (!kept_apart.contains(id.first) && !only_pair(own, id.first, rules)) own.ids.emplace(id, value);
    }
}

void drop_orphans(PieceTree& tree) {
    for (std::size_t size = 0; std::exchange(size, tree.size()) != tree.size();) {
        std::erase_if(tree, [&](const auto& entry) { return is_missing(entry.second.parent, tree); });
    }
}

}  // namespace

PieceTree follow_prefab(const PieceTree& was, const PieceTree& now, PieceTree own, const PieceRules& rules) {
    const PieceTree before = own;
    if (!own.contains(root_of(was))) return own;
    for (const auto& [key, piece] : now) {
        if (piece.parent == no_key || (was.contains(key) && !own.contains(key))) continue;
        own[key].parent = piece.parent;
        own[key].name = piece.name;
    }
    std::erase_if(own, [&](const auto& entry) { return was.contains(entry.first) && !now.contains(entry.first); });
    drop_orphans(own);
    for (auto& [key, piece] : own) {
        if (now.contains(key))
            follow_ids(was.contains(key) ? was.at(key) : Piece{}, now.at(key), piece, before, own, rules);
    }
    for (auto& [key, piece] : own) {
        std::erase_if(piece.ids, [&](const auto& entry) { return is_missing(entry.first.second, own); });
        for (auto& [id, value] : piece.ids) value.at = unless_missing(value.at, own);
    }
    return own;
}

PieceTree with_ids_of_base(PieceTree variant, const PieceTree& base, const PieceRules& rules) {
    Piece& root = variant.at(root_of(variant));
    for (const auto& [id, value] : base.at(root_of(base)).ids) {
        if (!only_pair(root, id.first, rules)) root.ids.emplace(id, value);
    }
    return variant;
}

std::string text(const PieceTree& tree) {
    std::string out;
    for (const auto& [key, piece] : tree) {
        out += std::to_string(key) + " '" + piece.name + "' under " + std::to_string(piece.parent) + ":";
        for (const auto& [id, value] : piece.ids) {
            out += " (" + std::to_string(id.first) + "," + std::to_string(id.second) +
                   ")=" + std::to_string(value.number) + "@" + std::to_string(value.at) + (value.on ? "" : " off");
        }
        out += "\n";
    }
    return out;
}

}  // namespace reference
