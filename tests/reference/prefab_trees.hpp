// A naive account of how prefab edits reach instances: a merge of three trees, whose pieces know where they came from.
#pragma once

#include <map>
#include <set>
#include <string>

namespace reference {

/// What a part and all its copies have in common. Entities outside the trees have keys below `no_key`.
using PieceKey = int;
inline constexpr PieceKey no_key = 0;

/// A component, or a relation and its target. Each id is known by a number.
using PieceId = std::pair<int, PieceKey>;

struct PieceValue {
    int number = 0;
    PieceKey at = no_key;
    bool on = true;

    friend bool operator==(const PieceValue&, const PieceValue&) = default;
};

/// The root of a tree has no parent and no name.
struct Piece {
    PieceKey parent = no_key;
    std::string name;
    std::map<PieceId, PieceValue> ids;

    friend bool operator==(const Piece&, const Piece&) = default;
};

using PieceTree = std::map<PieceKey, Piece>;

struct PieceRules {
    std::set<int> exclusive;
    std::set<int> inherited;
};

/// What an instance becomes when its prefab changes from `was` to `now`. The instance may be part of a larger tree.
PieceTree follow_prefab(const PieceTree& was, const PieceTree& now, PieceTree own, const PieceRules& rules);

/// A variant as its instances see it: its root also has the ids of its base's that it lacks.
PieceTree with_ids_of_base(PieceTree variant, const PieceTree& base, const PieceRules& rules);

std::string text(const PieceTree& tree);

}  // namespace reference
