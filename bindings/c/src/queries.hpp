// The handles of a query and of its chunks.
#pragma once

#include <array>
#include <variant>

#include "handles.hpp"
#include "kith/query/edit.hpp"
#include "kith/query/query.hpp"

/// It is part of its query's handle, so one that is used after its run is refused, and does not dangle.
struct kith_chunk {
    const kith_query* query = nullptr;
    std::optional<kith::Chunk> rows;
};

namespace kith::detail::c_api {

using ColumnQuery = Query<RawColumns>;

struct CompiledQuery {
    [[nodiscard]] QueryBase& base() {
        return std::visit([](QueryBase& either) -> QueryBase& { return either; }, query);
    }

    std::variant<ColumnQuery, EditQuery> query;
    /// By `KITH_NAMES_OF_...`.
    std::array<std::vector<std::string>, 4> names;
};

/// A run that `kith_query_begin` started. It holds the world's lock, and lists the chunks of one part at a time.
struct OpenRun {
    OpenRun(kith_world& world, QueryBlocks found) : owner{world}, blocks{std::move(found)} { ++owner.open_runs; }
    OpenRun(const OpenRun&) = delete;
    OpenRun& operator=(const OpenRun&) = delete;
    ~OpenRun() { --owner.open_runs; }

    kith_world& owner;
    QueryBlocks blocks;
    std::size_t next_part = 0;
    std::size_t next_chunk = 0;
};

}  // namespace kith::detail::c_api

struct kith_query final : kith::detail::c_api::ChildWith<kith::detail::c_api::CompiledQuery> {
    using ChildWith::ChildWith;

    void end_run() noexcept override {
        if (!run) return;
        chunk.rows.reset();
        part.clear();
        run.reset();
    }

    std::optional<kith::detail::c_api::OpenRun> run;
    /// The chunks of the run's present part. Its memory serves the next run too.
    std::vector<kith::Chunk> part;
    kith_chunk chunk{this};
};
