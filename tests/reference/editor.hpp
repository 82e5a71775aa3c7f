// Chooses random edits of a small world, most of them valid, over ids with every trait.
#pragma once

#include <deque>
#include <random>

#include "reference/model.hpp"

namespace reference {

class Editor {
public:
    Editor(const Model& model, unsigned seed) : model_{&model}, seed_{seed}, random_{seed} {}

    /// The first C++ type gets each kind of storage in turn over this many seeds.
    static constexpr unsigned component_roles = 18;

    /// The next edit. The caller applies it to the model before asking again.
    Edit next();
    /// False while an id is being made and given its traits, and until the C++ types, which a restore keeps, are there.
    [[nodiscard]] bool settled() const { return !awaited_ && planned_.empty() && types_ >= native_types; }

    /// A number below `bound`.
    std::size_t below(std::size_t bound) { return random_() % bound; }
    /// True once in so many times.
    bool one_in(std::size_t times) { return below(times) == 0; }
    /// Any of the items, or a default one if there is none.
    template <class T>
    T pick(const std::vector<T>& items) {
        return items.empty() ? T{} : items[below(items.size())];
    }
    /// Puts the items in a random order, the same with every standard library.
    template <class T>
    void shuffle(std::vector<T>& items) {
        for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
    }

    /// A live entity, now and then one that serves as an id.
    Entity entity();
    /// A live component or tag, or null.
    Entity component();
    /// A live relation, perhaps a built-in one.
    Entity relation();

private:
    static constexpr int native_types = 2;

    // An id is made by one edit, and given its traits by those that follow.
    struct Role {
        bool is_relation;
        bool has_data;
        std::vector<Id> traits;
    };

    Edit new_id();
    void adopt_new_id();
    std::vector<Role> roles();
    Edit put();
    Edit rare_edit();
    Edit instance_of_several_bases();
    Edit load();
    Edit transfer();
    Entity subject();
    Id id();
    Id pattern(Entity owner);
    [[nodiscard]] Entities living(const Entities& entities) const;

    const Model* model_;
    unsigned seed_;
    std::mt19937 random_;
    Entities components_;
    Entities relations_;
    Entities seen_;  // dead ones too
    Entities plain_;
    Entity latest_;
    std::optional<Role> awaited_;
    Entities before_new_id_;
    std::deque<Edit> planned_;
    int types_ = 0;
};

}  // namespace reference
