// A sorted page of a list of entities that may be far too long for one frame: children, roots, or what a search finds.
//
//     poll 1     gather    copies the names of entities 0 to 250,000, and stops as its time is up
//     poll 2     gather    copies the rest
//     (server)   sort      finds the page among the copies; the program runs on meanwhile
//     poll 3     write     reads the page's paths and counts, and leaves out any entity that has died since
//
// A short list does all of that in its first poll.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "call.hpp"
#include "kith/core/entity.hpp"
#include "reply.hpp"

namespace kith::inspector {

class Listing {
public:
    /// The children of the question's `path`, or the roots.
    static Listing of_children() { return Listing{"children", &Listing::start_children}; }
    /// The entities whose names hold the question's `text`, the likeliest first.
    static Listing of_matches() { return Listing{"found", &Listing::start_search}; }

    [[nodiscard]] bool is_gathered() const { return is_gathered_; }
    /// Does one poll's share. It gives a reply if that has finished or refused the whole request.
    std::optional<Reply> gather(const Call& call);
    /// Keeps only the page, in order. It does not use the world.
    void sort(Page page);
    [[nodiscard]] Reply write(const Call& call) const;

private:
    using Start = std::optional<Reply> (Listing::*)(const Call&);
    /// Lower ranks come first, and an entity without one is not listed.
    using RankOf = std::function<std::optional<unsigned>(Entity)>;

    struct Entry {
        unsigned rank = 0;
        std::uint64_t label = 0;  // 0 if it has a name, so that unnamed entities come last
        std::string name;
        Entity entity;

        bool operator<(const Entry& other) const;
    };

    Listing(const char* key, Start start) : key_{key}, start_{start} {}

    std::optional<Reply> start_children(const Call& call);
    std::optional<Reply> start_search(const Call& call);
    void take_in_own_order(const Call& call, Entity parent);

    const char* key_;
    Start start_;
    RankOf rank_of_;
    std::optional<std::vector<Entity>> candidates_;  // without them, every slot of the world is one
    std::size_t next_ = 0;
    bool is_gathered_ = false;
    std::deque<Entry> entries_;  // a vector's growth would be a long step
    Entity around_;              // the page is to be the one that holds it
    std::size_t count_ = 0;
    std::size_t offset_ = 0;
};

}  // namespace kith::inspector
