#include "kith/relations/detail/names.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <functional>
#include <new>

#include "kith/core/detail/failure.hpp"

namespace kith::detail {
namespace {

std::uint64_t hash_of(Index parent, std::string_view name) {
    return hash_combine(std::hash<std::string_view>{}(name), parent);
}

std::size_t block_size_for(std::size_t length) {
    return length < BlockPool::largest ? std::bit_ceil(length + 1) : length + 1;
}

Error bad_path(std::string_view text, const std::string& why) {
    return {ErrorCode::syntax, "'" + std::string{text.substr(0, 200)} + "' is not a path: " + why};
}

// The length of the UTF-8 character that starts the text, or 0 if it is malformed.
std::size_t character_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
    std::uint32_t code = lead & (0x7FU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return 0;
        code = code << 6U | (next & 0x3FU);
    }
    const std::uint32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
    return code < least || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0 : length;
}

}  // namespace

Names::Names(Allocator* allocator)
    : slots_{allocator}, entries_{allocator}, long_names_{allocator}, by_hash_{allocator} {}

Names& Names::operator=(const Names& other) {
    if (this == &other) return *this;
    OnFailure failure{[&] { clear(); }};
    while (!long_names_.empty()) release_text(entries_.take_back());
    entries_.clear();
    if (other.long_names_.empty()) {
        entries_ = other.entries_;
    } else {
        entries_.reserve(other.entries_.size());
        for (const Entry& entry : other.entries_)
            entries_.push_back(make_entry(entry.entity, entry.parent, entry.name()));
    }
    slots_ = other.slots_;
    by_hash_ = other.by_hash_;
    failure.succeed();
    return *this;
}

Names& Names::operator=(Names&& other) noexcept {
    std::swap(slots_, other.slots_);
    std::swap(entries_, other.entries_);
    std::swap(long_names_, other.long_names_);
    std::swap(by_hash_, other.by_hash_);
    return *this;
}

void Names::clear() noexcept {
    while (!long_names_.empty()) release_text(entries_.take_back());
    slots_ = {};
    entries_ = {};
    by_hash_ = {};
}

MemoryUse Names::memory_use() const {
    return slots_.memory_use() + entries_.memory_use() + long_names_.memory_use() + by_hash_.memory_use();
}

// The caller adds it to `entries_`, which has room.
Names::Entry Names::make_entry(Index entity, Index parent, std::string_view name) {
    Entry entry{{}, static_cast<std::uint32_t>(name.size()), entity, parent};
    if (entry.length != name.size()) throw std::bad_alloc{};
    char* text = entry.text;
    if (entry.is_long()) {
        text = static_cast<char*>(long_names_.allocate(block_size_for(name.size())));
        std::memcpy(entry.text, static_cast<const void*>(&text), sizeof text);
    }
    text[name.copy(text, name.size())] = '\0';
    return entry;
}

void Names::release_text(const Entry& entry) {
    if (entry.is_long()) long_names_.release(entry.long_text(), block_size_for(entry.length));
}

Index Names::find(Index parent, std::string_view name) const { return find(parent, name, hash_of(parent, name)); }

KITH_INLINE Index Names::find(Index parent, std::string_view name, std::uint64_t hash) const {
    const Index* found = by_hash_.find_if(hash, [&](Index entity) {
        const Entry& entry = entries_[slots_.at(entity) - 1];
        return entry.parent == parent && entry.name() == name;
    });
    return found ? *found : 0;
}

void Names::set(Index entity, Index parent, std::string_view name) {
    by_hash_.make_room();
    slots_.make_room(entity);
    entries_.reserve(entries_.size() + 1);
    const Entry entry = make_entry(entity, parent, name);
    erase(entity);
    by_hash_.insert(hash_of(parent, name), entity);
    entries_.push_back(entry);
    slots_.ensure(entity) = static_cast<std::uint32_t>(entries_.size());
}

// Each name is hashed some steps before it is looked up, so that its place in the table has been fetched by then.
bool Names::add_all(std::span<const Given> given) {
    if (given.empty()) return true;
    by_hash_.make_room(given.size());
    slots_.expect(given.size(), given.back().entity);
    entries_.reserve(entries_.size() + given.size());
    std::array<std::uint64_t, 16> hashes{};
    const auto look_ahead = [&](std::size_t i) {
        if (i >= given.size()) return;
        hashes[i % hashes.size()] = hash_of(given[i].parent, given[i].name);
        by_hash_.prefetch(hashes[i % hashes.size()]);
    };
    for (std::size_t i = 0; i < hashes.size(); ++i) look_ahead(i);
    for (std::size_t i = 0; i < given.size(); ++i) {
        const std::uint64_t hash = hashes[i % hashes.size()];
        look_ahead(i + hashes.size());
        const auto& [entity, parent, name] = given[i];
        if (find(parent, name, hash) != 0) return false;
        entries_.push_back(make_entry(entity, parent, name));
        slots_.ensure(entity) = static_cast<std::uint32_t>(entries_.size());
        by_hash_.insert(hash, entity);
    }
    return true;
}

void Names::move(Index entity, Index parent) {
    Entry& entry = entries_[slots_.at(entity) - 1];
    unlist(entry);
    entry.parent = parent;
    by_hash_.insert(hash_of(parent, entry.name()), entity);
}

void Names::shrink() {
    slots_.shrink();
    by_hash_.shrink();
    if (4 * entries_.size() < entries_.capacity()) entries_.shrink();
    if (!long_names_.is_wasteful()) return;
    Names compact{entries_.allocator()};
    compact = *this;
    *this = std::move(compact);
}

void Names::unlist(const Entry& entry) {
    by_hash_.erase(
        by_hash_.find_if(hash_of(entry.parent, entry.name()), [&](Index other) { return other == entry.entity; }));
}

void Names::erase_named(Index entity) {
    const std::uint32_t slot = slots_.at(entity);
    Entry& entry = entries_[slot - 1];
    unlist(entry);
    release_text(entry);
    entry = entries_.back();
    slots_.at(entry.entity) = slot;
    slots_.erase(entity);
    entries_.pop_back();
}

Result<Path> parse_path(std::string_view text) {
    if (!is_utf8(text)) return Error{ErrorCode::syntax, "a path must be UTF-8"};
    Path path;
    std::string_view rest = text;
    if (rest.starts_with('#')) {
        const char* end = rest.data() + rest.size();
        const auto [stop, failure] = std::from_chars(rest.data() + 1, end, path.label.emplace());
        if (failure != std::errc{} || (stop != end && *stop != '.')) {
            return bad_path(text, "a number must follow '#'; write '\\#' for a name that starts with it");
        }
        if (stop == end) return path;
        rest = {stop + 1, end};
    }
    path.names.emplace_back();
    for (std::size_t i = 0; i < rest.size(); ++i) {
        if (rest[i] == '.') {
            if (path.names.back().empty()) break;
            path.names.emplace_back();
            continue;
        }
        if (rest[i] == '\\' && ++i == rest.size()) return bad_path(text, "it ends in a backslash");
        path.names.back() += rest[i];
    }
    if (path.names.back().empty()) return bad_path(text, "it has an empty name");
    return path;
}

void append_escaped(std::string& out, std::string_view name) {
    if (name.starts_with('#')) out += '\\';
    for (const char letter : name) {
        if (letter == '\\' || letter == '.' || letter == '(' || letter == ')' || letter == ',') out += '\\';
        out += letter;
    }
}

bool is_utf8(std::string_view text) {
    unsigned char bits = 0;
    for (const char byte : text) bits |= static_cast<unsigned char>(byte);
    if (bits < 0x80) return true;
    while (!text.empty()) {
        const std::size_t length = character_length(text);
        if (length == 0) return false;
        text.remove_prefix(length);
    }
    return true;
}

}  // namespace kith::detail
