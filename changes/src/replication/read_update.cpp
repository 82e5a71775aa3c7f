// Reads a message from a stranger. Nothing is allocated for it that its length or a limit does not bound.
#include <algorithm>
#include <set>

#include "replication/mirror.hpp"

namespace kith::detail::replication {
namespace {

Index slot_of(const Twin& twin) { return twin.remote.index; }

class UpdateReader {
public:
    UpdateReader(const Mirror& mirror, std::string_view body, Update& update)
        : mirror_{mirror}, channels_{mirror.channels}, in_{body}, update_{update} {}

    // The kind and the sequence number have been checked.
    Result<> run() {
        in_.u8();
        in_.varint();
        update_.state_bytes = update_.is_full ? 0 : mirror_.state_bytes;
        if (update_.is_full) read_schema();
        for (std::uint64_t least = 0; !in_.at_end();) {
            const std::uint64_t number = in_.varint();
            if (number < least || number >= entity_sections + channels_.all.size() * 2 * id_sections) {
                in_.fail(ErrorCode::syntax, "a section is unknown or out of order");
                break;
            }
            read_section(number);
            least = number + 1;
        }
        KITH_TRY(in_.outcome());
        if (update_.is_full) keep_what_is_sent_again();
        return {};
    }

private:
    void read_schema() {
        const char* const differs = "the publisher's schema differs from this one";
        if (in_.varint() != channels_.all.size())
            return in_.fail(ErrorCode::type_mismatch, std::string{differs} + " in its number of ids");
        for (const Channel& channel : channels_.all) {
            if (in_.u32() == channel.fingerprint) continue;
            return in_.fail(ErrorCode::type_mismatch, std::string{differs} + " in the name, the type or the steps of " +
                                                          mirror_.state.quoted(channel.id.index));
        }
        if (in_.u32() != channels_.shared_fingerprint)
            return in_.fail(ErrorCode::type_mismatch, std::string{differs} + " in its common entities, or in names");
        for (const Entity local : channels_.common) {
            const Entity remote = entity_of_bits(in_.varint());
            if (remote) update_.entered.push_back({remote, local, true});
        }
        sort_entered();
    }

    void sort_entered() {
        std::ranges::sort(update_.entered, {}, slot_of);
        if (std::ranges::adjacent_find(update_.entered, {}, slot_of) != update_.entered.end())
            in_.fail(ErrorCode::invalid, "two entities have one number");
    }

    void read_section(std::uint64_t number) {
        const bool of_ids = number >= entity_sections;
        const std::uint64_t place = of_ids ? (number - entity_sections) / id_sections : 0;
        const bool of_pairs = place % 2 == 1;
        EntryHead head;
        for (std::size_t count = in_.count(); count != 0; --count) {
            head = read_entry_head(in_, head, of_pairs);
            if (in_.failed()) return;
            if (of_ids) {
                read_id_entry(static_cast<IdSection>((number - entity_sections) % id_sections),
                              {static_cast<std::uint32_t>(place / 2), head.entity, head.target}, head.flag);
            } else {
                read_entity_entry(static_cast<EntitySection>(number), head.entity);
            }
        }
        if (number == static_cast<std::uint64_t>(EntitySection::entered) && update_.is_full) sort_entered();
    }

    // ---- Entities ----

    void read_entity_entry(EntitySection section, Index entity) {
        switch (section) {
            case EntitySection::left: return read_departure(entity);
            case EntitySection::entered: return read_arrival(entity);
            case EntitySection::named: return read_name(entity);
        }
    }

    void read_departure(Index entity) {
        const Twin* twin = update_.find_staying(mirror_, entity);
        if (!twin || twin->is_common) return in_.fail(ErrorCode::invalid, "an entity leaves that is not in view");
        update_.left.push_back(entity);
        update_.doomed.push_back(twin->local);
        update_.state_bytes -= twin->name_size;
        for (const auto& [id, image] : twin->images) update_.state_bytes -= cost_of(Key::of(entity, id), image);
    }

    void read_arrival(Index entity) {
        if (update_.find_staying(mirror_, entity))
            return in_.fail(ErrorCode::invalid, "an entity enters that is in view already");
        const std::size_t staying = update_.is_full ? 0 : mirror_.twins.size() - update_.left.size();
        const std::size_t known = staying + update_.entered.size();
        if (known - std::min(known, channels_.common.size()) >= mirror_.limits.entities) {
            return in_.fail(ErrorCode::limit,
                            "more than " + std::to_string(mirror_.limits.entities) + " entities would be in view");
        }
        update_.entered.push_back({{entity, in_.varint32()}});
    }

    void read_name(Index entity) {
        const Twin* twin = update_.find_after(mirror_, entity);
        if (!twin || twin->is_common || !channels_.has_names)
            return in_.fail(ErrorCode::invalid, "this entity cannot be given a name");
        const std::string_view name = in_.text();
        update_.state_bytes -= twin->name_size;
        if (afford(name.size())) update_.names.push_back({entity, name});
    }

    // ---- Ids ----

    void read_id_entry(IdSection section, Key key, bool flag) {
        const Entity id = channels_.all[key.channel].id;
        const Twin* twin = update_.find_after(mirror_, key.entity);
        if (!twin) return in_.fail(ErrorCode::invalid, "an id is of an entity that is not in view");
        if (twin->is_common && is_builtin(id))
            return in_.fail(ErrorCode::invalid, "a common entity cannot be given a built-in id");
        if (!mirror_.state.alive(id)) return in_.fail(ErrorCode::dead_entity, "a replicated id has been deleted here");
        if (section == IdSection::switched && key.is_pair())
            return in_.fail(ErrorCode::invalid, "a pair cannot be toggled");
        if (section == IdSection::switched) return update_.switches.push_back({key, flag});

        const std::string* image = image_of(key);
        if ((image != nullptr) == (section == IdSection::added)) {
            return in_.fail(ErrorCode::invalid,
                            image ? "an id is added that is there already" : "an id is edited that is not there");
        }
        if (image) update_.state_bytes -= cost_of(key, *image);
        if (section == IdSection::removed) return update_.losses.push_back(loss_of(key));
        if (key.is_pair() && !update_.find_after(mirror_, key.target))
            return in_.fail(ErrorCode::invalid, "the target of a pair is not in view");
        read_value(key, image, flag || !image);
    }

    // What was sent before this message, unless the message has removed it.
    [[nodiscard]] const std::string* image_of(Key key) const {
        const Twin* twin = update_.find_staying(mirror_, key.entity);
        if (!twin || std::ranges::binary_search(update_.losses, key, {}, &Update::Loss::key)) return nullptr;
        const auto image = twin->images.find(key.id());
        return image != twin->images.end() ? &image->second : nullptr;
    }

    [[nodiscard]] Update::Loss loss_of(Key key) const {
        const Entity first = channels_.all[key.channel].id;
        const Twin* target = mirror_.find(key.target);
        return {key, mirror_.find(key.entity)->local,
                key.is_pair() ? Id{first, target ? target->local : Entity{}} : first};
    }

    void read_value(Key key, const std::string* old_image, bool whole) {
        const ValueParts* parts = channels_.all[key.channel].parts_for(key.target);
        Update::Put put{.key = key, .is_new = !old_image};
        if (parts) put.image = parts->read_difference(old_image ? *old_image : std::string_view{}, whole, in_);
        if (!in_.failed() && afford(cost_of(key, put.image))) update_.puts.push_back(std::move(put));
    }

    [[nodiscard]] std::size_t cost_of(Key key, std::string_view image) const {
        constexpr std::size_t bookkeeping = 100;
        const Channel& channel = channels_.all[key.channel];
        return bookkeeping + 2 * image.size() + (channel.parts_for(key.target) ? channel.type->size() : 0);
    }

    bool afford(std::size_t bytes) {
        const std::size_t most = mirror_.limits.state_bytes;
        if (bytes > most - update_.state_bytes) {
            in_.fail(ErrorCode::limit, "the replica would hold more than " + std::to_string(most) + " bytes");
            return false;
        }
        update_.state_bytes += bytes;
        return true;
    }

    // ---- A full state ----

    // An entity that the replica has already stays the same entity, and loses only what is not sent again.
    void keep_what_is_sent_again() {
        const State& state = mirror_.state;
        std::set<Entity> kept;
        for (Twin& twin : update_.entered) {
            const Twin* old = mirror_.find(twin.remote.index);
            const bool is_same = old && old->remote == twin.remote && !old->is_common && !twin.is_common;
            if (is_same && state.alive(old->local) && !state.lingers(old->local.index)) twin.local = old->local;
            kept.insert(twin.local);
        }
        std::set<std::pair<Entity, Id>> sent;
        for (const Update::Put& put : update_.puts) {
            const Entity first = channels_.all[put.key.channel].id;
            const Id id = put.key.is_pair() ? Id{first, update_.find_after(mirror_, put.key.target)->local} : first;
            sent.emplace(update_.find_after(mirror_, put.key.entity)->local, id);
        }
        for (const auto& [slot, old] : mirror_.twins) {
            if (!old.is_common && !kept.contains(old.local)) {
                update_.doomed.push_back(old.local);
                continue;
            }
            for (const auto& [id, image] : old.images) {
                const Update::Loss loss = loss_of(Key::of(slot, id));
                if (!sent.contains({loss.entity, loss.id})) update_.losses.push_back(loss);
            }
        }
        std::ranges::sort(update_.doomed);
        std::ranges::sort(update_.losses, {}, &Update::Loss::key);
    }

    const Mirror& mirror_;
    const Channels& channels_;
    ByteReader in_;
    Update& update_;
};

// A delta's checksum starts from that of the message before, so it fits nowhere but in its place in its own stream.
Result<Update> check_frame(const Mirror& mirror, std::string_view message) {
    if (message.size() > mirror.limits.message_bytes) {
        return Error{ErrorCode::limit, "it is longer than " + std::to_string(mirror.limits.message_bytes) + " bytes"};
    }
    ByteReader in{message};
    const auto kind = static_cast<MessageKind>(in.u8());
    Update update{.is_full = kind == MessageKind::full, .sequence = in.varint()};
    if (in.rest().size() < checksum_size) return Error{ErrorCode::syntax, "it is cut short"};
    if ((!update.is_full && kind != MessageKind::delta) || update.sequence == 0)
        return Error{ErrorCode::syntax, "it is not in this version's format"};
    if (!update.is_full && mirror.sequence == 0) return Error{ErrorCode::invalid, "a stream starts with a full state"};
    if (update.sequence <= mirror.sequence || (!update.is_full && update.sequence != mirror.sequence + 1)) {
        return Error{ErrorCode::invalid, "it is number " + std::to_string(update.sequence) + ", and the last was " +
                                             std::to_string(mirror.sequence)};
    }
    const std::size_t body = message.size() - checksum_size;
    update.checksum = load_fixed<std::uint64_t>(&message[body]);
    if (update.checksum != xxhash(message.substr(0, body), update.is_full ? 0 : mirror.checksum))
        return Error{ErrorCode::invalid, "it was cut or altered, or is of another stream"};
    return update;
}

}  // namespace

const Twin* Update::find_staying(const Mirror& mirror, Index remote) const {
    return is_full || std::ranges::binary_search(left, remote) ? nullptr : mirror.find(remote);
}

const Twin* Update::find_after(const Mirror& mirror, Index remote) const {
    const auto arrival = std::ranges::lower_bound(entered, remote, {}, slot_of);
    return arrival != entered.end() && slot_of(*arrival) == remote ? &*arrival : find_staying(mirror, remote);
}

Result<Update> read_update(const Mirror& mirror, std::string_view message) {
    Result<Update> update = check_frame(mirror, message);
    KITH_TRY(update);
    KITH_TRY(UpdateReader{mirror, message.substr(0, message.size() - checksum_size), *update}.run());
    return update;
}

}  // namespace kith::detail::replication
