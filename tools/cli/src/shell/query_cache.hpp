// The shell's recent queries, kept compiled for as long as their text means the same.
#pragma once

#include <list>
#include <string>

#include "kith/console/edit.hpp"
#include "kith/query/query.hpp"

namespace kith::cli {

class QueryCache {
public:
    /// The query of a text, valid until the next call.
    Result<const Query<>*> get(std::string_view text, FunctionRef<Result<Query<>>()> compile);
    /// Forgets the queries that a fresh compile might now read differently.
    void edited(EditScope scope);
    void clear() { entries_.clear(); }

private:
    struct Entry {
        std::string text;
        Query<> query;
    };

    static constexpr std::size_t capacity = 64;

    std::list<Entry> entries_;  // the most recent first
};

}  // namespace kith::cli
