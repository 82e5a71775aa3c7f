// The columns of a query's answer. Each takes rows without the GIL, and becomes a Python object after the run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kith/query/row.hpp"
#include "session.hpp"

namespace kith::python {

class Column {
public:
    Column() = default;
    Column(const Column&) = delete;
    Column& operator=(const Column&) = delete;
    virtual ~Column() = default;

    virtual void add(Chunk chunk) = 0;
    /// Gives `(values, missing, are_handles)`. The values are an array of numbers, with one of bools that says which
    /// are missing if any is; or an array of handles, with 0 for none; or a list. The world must be as it was in the
    /// run.
    [[nodiscard]] virtual nb::tuple finish(const Session& session) const = 0;
};

/// One of the query's `variables()`.
class VariableColumn final : public Column {
public:
    explicit VariableColumn(std::size_t variable) : variable_{variable} {}

    void add(Chunk chunk) override;
    [[nodiscard]] nb::tuple finish(const Session& session) const override;

private:
    std::size_t variable_;
    std::vector<Entity> entities_;
};

/// One field of the values that a term finds. It notes only where they lie, so that they are copied once, to an array
/// of the right size.
class FieldColumn final : public Column {
public:
    /// The field of type `type`, at `offset` in each `component` that `Row::field(term)` gives.
    FieldColumn(std::size_t term, const Type& component, std::size_t offset, const Type& type)
        : term_{term}, component_{component}, offset_{offset}, type_{type} {}

    void add(Chunk chunk) override;
    [[nodiscard]] nb::tuple finish(const Session& session) const override;

private:
    /// Values that are evenly spaced; or if `first` is null, missing.
    struct Run {
        const std::byte* first;
        std::size_t stride;
        std::size_t count;
    };

    /// The field's type, or what it holds if that is an optional.
    [[nodiscard]] const Type& held() const;
    void add_run(const void* first, std::size_t stride, std::size_t count);
    void add_row(Row row);
    template <class Visit>
    void each_value(Visit visit) const;
    template <class Bits>
    [[nodiscard]] nb::object copy_numbers() const;

    std::size_t term_;
    const Type& component_;
    std::size_t offset_;
    const Type& type_;
    std::vector<Run> runs_;
    std::size_t size_ = 0;
    bool has_missing_ = false;
};

/// One of the query's `columns()`. Its type is known only from its cells, as an integer may overflow into a float.
class CellColumn final : public Column {
public:
    explicit CellColumn(std::size_t column) : column_{column} {}

    void add(Chunk chunk) override;
    [[nodiscard]] nb::tuple finish(const Session& session) const override;

private:
    /// A cell in less memory. A string's bits are its place in `strings_`.
    struct Kept {
        QueryCell::Kind kind;
        std::uint64_t bits;
    };

    [[nodiscard]] QueryCell cell_at(std::size_t row) const;
    [[nodiscard]] bool has(QueryCell::Kind kind) const { return (kinds_ >> static_cast<unsigned>(kind) & 1U) != 0; }
    /// The plain type that holds every cell, or null.
    [[nodiscard]] const Type* plain_type() const;

    std::size_t column_;
    std::vector<Kept> cells_;
    std::vector<std::string> strings_;
    unsigned kinds_ = 0;          // a bit for each kind of cell that has come
    const Type* type_ = nullptr;  // of the field that the cells came from unchanged, if any
};

}  // namespace kith::python
