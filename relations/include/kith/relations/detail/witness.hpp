// Lets a reader that must miss nothing see the world just before each raw edit.
#pragma once

#include "kith/relations/detail/attachment.hpp"

namespace kith::detail {

class ValueKeeper;

/// The change log says afterwards that something changed, and may drop that. A witness is told beforehand, so it can
/// copy what is about to be lost. While a world has one, no edit takes a short cut.
///
/// The gate calls one witness at a time, with the world locked. The edit may yet fail, or change nothing. Unless a call
/// says otherwise, it is not made for a rollback, which only touches what was edited since the savepoint, nor for a C++
/// type's registration.
class Witness {
public:
    /// The entity is about to gain, lose, toggle or write the id.
    virtual void before_edit(Attachment /*at*/) {}
    /// Its name, label or type is about to change.
    virtual void before_entity_edit(Index /*entity*/) {}
    /// The entity has its slot, and no row yet.
    virtual void after_creation(Index /*entity*/) {}
    /// It is about to go, or to be stripped, with every mention of it.
    virtual void before_erasure(Index /*entity*/) {}
    virtual void before_reorder(Index /*target*/, Index /*relation*/) {}
    /// The entity is about to have another row. This comes in the middle of an edit, a rollback or a registration.
    virtual void before_move(Index /*entity*/) noexcept {}
    /// A query is about to run that may write any value of the id.
    virtual void before_run(Index /*id*/) {}
    /// The id is about to have another type. A registration is told too.
    virtual void before_retype(Index /*id*/) {}
    virtual void before_restore() {}
    virtual void after_restore() {}

    /// Whether it may bring this dead entity back, so that the entity's observers must stay.
    [[nodiscard]] virtual bool may_revive(Entity /*entity*/) const { return false; }
    /// What it has copied, if it keeps that between calls of the user's. Those values must follow their types.
    [[nodiscard]] virtual ValueKeeper* kept_values() { return nullptr; }

protected:
    ~Witness() = default;
};

}  // namespace kith::detail
