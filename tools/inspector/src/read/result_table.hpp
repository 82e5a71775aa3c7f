// A query's answer as a table with a column for each field, sorted by any of them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "call.hpp"
#include "kith/console/detail/text_cell.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// Its columns are those that `kith query` prints. Once filled it holds only text, so it is written outside `poll`.
class ResultTable {
public:
    explicit ResultTable(Page page) : page_{page} {}

    /// Runs the question's query once, in the order of the column `sort`, or its reverse with `descending`. It gives a
    /// reply only to refuse.
    std::optional<Reply> fill(const Call& call);

    [[nodiscard]] Reply json() const;
    [[nodiscard]] Reply csv() const;

private:
    using Cells = std::vector<detail::TextCell>;

    Page page_;
    Cells headings_;
    std::vector<Cells> rows_;
    std::size_t count_ = 0;
    bool edits_ = false;
    std::vector<std::string> parameters_;
    std::vector<std::string> warnings_;
};

}  // namespace kith::inspector
