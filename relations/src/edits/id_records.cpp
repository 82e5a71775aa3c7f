// How the gate keeps each id's record right: its traits, its layout, and the mask of what bears on it.
#include "kith/relations/detail/gate.hpp"
#include "kith/relations/detail/rulebook.hpp"

namespace kith::detail {

KITH_NOINLINE IdRecord& Gate::make_record(Index first) {
    IdRecord& record = contents_.storage.ensure_id(first);
    refresh_attention(record);
    contents_.storage.resume_watching(first);
    return record;
}

void Gate::refresh_attention(IdRecord& record) {
    Attention bits = observers_.triggers(handle(record.id));
    if (is_builtin(Entity{record.id}) || (record.traits & rulebook::traits_of_ruled_tags) != 0)
        bits |= attention::rules;
    if ((record.traits & bit(Inherit)) != 0) bits |= attention::off_row;
    contents_.storage.attend(record, bits);
}

void Gate::refresh_attention_to_all() {
    Attention bits = observers_.triggers(Any);
    if (journal_.is_open() || has_witnesses() || is_broken_) bits |= attention::journal;
    if (!base_skips_.empty()) bits |= attention::base_skips;
    contents_.storage.attention_to_all = bits;
}

// One pair of each relation tells all: a policy is exclusive, and each pair of the other two means the same.
Traits Gate::declared_traits(Index entity) const {
    Traits found = 0;
    for (const Column& column : storage().table_of(entity).columns()) found |= trait_of(column.id, 0);
    for (const Entity relation : {With, OneOf, OnDelete, OnDeleteTarget, OnInstantiate}) {
        const auto links = targets(entity, relation.index);
        if (!links.empty()) found |= trait_of(relation.index, links[0].entity);
    }
    return found;
}

void Gate::refresh_traits(Index entity) {
    Storage& edited = contents_.storage;
    const Traits found = declared_traits(entity);
    IdRecord& record = writable(entity);
    edited.configure(record, layout_of(found, record.layout.type));
    record.traits = found;
    refresh_attention(record);
    edited.note_schema_change();
    forget_base_skips();
    // A change filter on an inherited id must see an instance get another base.
    if (record.watched && (found & bit(Inherit)) != 0) track_changes(IsA.index);
    if ((found & bit(Cleanup)) != 0)
        cleanup_signature_ |= Table::signature_of(entity) | Table::signature_of(Destroyed.index);
}

void Gate::set_type(Index entity, const Type& type) {
    change_type(entity, type.size() != 0 ? &type : nullptr);
    has_uncopyable_type_ = has_uncopyable_type_ || !type.copyable();
}

void Gate::change_type(Index entity, const Type* type) {
    IdRecord& record = writable(entity);
    if (has_witnesses()) tell_each_witness([&](Witness& witness) { witness.before_retype(entity); });
    tell_witnesses(&Witness::before_entity_edit, entity);
    if (journals({entity})) write_down(Journal::Kind::typed, {entity}, record.layout.type);
    contents_.storage.configure(record, layout_of(record.traits, type));
    refresh_attention(record);
}

void Gate::retype(Index entity, const Type& type) {
    has_uncopyable_type_ = has_uncopyable_type_ || !type.copyable();
    if (has_witnesses()) tell_each_witness([&](Witness& witness) { witness.before_retype(entity); });
    irreversibly([&] { contents_.storage.retype(writable(entity), type); });
}

}  // namespace kith::detail
