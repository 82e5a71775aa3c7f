// The loops that call a user's function for the rows of a block.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "kith/query/detail/block.hpp"
#include "kith/query/row.hpp"

namespace kith::detail {

/// A loop that loads ahead of itself does so for this many rows at a time.
inline constexpr std::size_t slice_rows = 32;

/// What a parameter of `Query<T...>` means: `T` writes, `const T` reads, a pointer is optional, an empty type is a tag.
template <class T>
struct FieldTraits {
    static_assert(!std::is_reference_v<T>, "name a query's fields T, const T, T* or const T*, without a reference");

    using Value = std::remove_pointer_t<T>;
    using Component = std::remove_const_t<Value>;
    using Argument = std::conditional_t<std::is_pointer_v<T>, T, T&>;
    static constexpr bool optional = std::is_pointer_v<T>;
    static constexpr bool tag = std::is_empty_v<Component>;
    static constexpr bool writes = !std::is_const_v<Value> && !tag;

    static Argument at(void* data, std::size_t index) {
        auto* values = static_cast<Value*>(data);
        if constexpr (tag) index = 0;
        if constexpr (optional) {
            return values ? values + index : nullptr;
        } else {
            return values[index];
        }
    }
    /// The rows may lie past the column's end. Of a value larger than a line, a loop may well read only a part.
    KITH_INLINE static void prefetch([[maybe_unused]] const void* data, [[maybe_unused]] std::size_t row) {
        if constexpr (!tag && sizeof(Value) <= cache_line) {
            if (optional && !data) return;
            const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(data) + row * sizeof(Value);
            for (std::size_t offset = 0; offset < slice_rows * sizeof(Value); offset += cache_line)
                KITH_PREFETCH(reinterpret_cast<const char*>(start + offset));  // NOLINT(performance-no-int-to-ptr)
        }
    }
    static Argument pointed(void* pointers, std::size_t row) { return at(static_cast<void**>(pointers)[row], 0); }
    KITH_INLINE static Argument in(const FieldData& field, std::size_t row, std::size_t table_row) {
        return field.indirect ? pointed(field.data, row) : at(field.data, table_row * field.step);
    }
    static std::span<Value> span(const Block& block, const FieldData& field, std::size_t begin, std::size_t end) {
        Value* first = FieldTraits<Value*>::in(field, begin, block.table_row(begin));
        if (!first) return {};
        return {first, tag || (!field.indirect && field.step == 0) ? 1 : end - begin};
    }
};

/// The end of the run of rows from `begin` whose values follow each other in memory.
std::size_t contiguous_end(const Block& block, std::size_t begin);

/// A field that a callback takes: its type, and its place among the query's fields.
template <class T, std::size_t Place>
struct Parameter : FieldTraits<T> {
    static constexpr std::size_t place = Place;
};

template <class... P>
struct Loops {
    template <class F, class... Lead>
    static constexpr bool takes = std::is_invocable_v<F&, Lead..., typename P::Argument...>;
    template <class F>
    static constexpr bool takes_rows = takes<F> || takes<F, Row> || takes<F, Entity>;
    template <class F>
    static constexpr bool takes_chunks = std::is_invocable_v<F&, Chunk, std::span<typename P::Value>...>;

    template <class F>
    static void each(const Block& block, F& function) {
        const auto call = [&]([[maybe_unused]] std::size_t row, [[maybe_unused]] std::size_t table_row,
                              typename P::Argument... values) {
            if constexpr (takes<F>) {
                function(values...);
            } else if constexpr (takes<F, Row>) {
                function(Row{block, row}, values...);
            } else {
                function(block.index->handle(block.subjects[table_row * block.subject_step]), values...);
            }
        };
        loop(block, call, FieldData{block.fields[P::place]}...);
    }

    template <class F>
    static void each_chunk(const Block& block, F& function) {
        for (std::size_t begin = block.begin, end = 0; begin < block.end; begin = end) {
            end = block.contiguous ? block.end : contiguous_end(block, begin);
            function(Chunk{block, begin, end}, P::span(block, block.fields[P::place], begin, end)...);
        }
    }

    /// What a row needs of its block, copied so that the compiler knows a loop's body cannot change it.
    class Cursor {
    public:
        Cursor() = default;
        explicit Cursor(const Block& block)
            : block_{&block}, selection_{block.selection}, fields_{block.fields[P::place]..., FieldData{}} {}

        [[nodiscard]] KITH_INLINE auto row(std::size_t index) const {
            if constexpr (sizeof...(P) == 0) {
                return Row{*block_, index};
            } else {
                return values(index, std::index_sequence_for<P...>{});
            }
        }

    private:
        template <std::size_t... Numbers>
        [[nodiscard]] KITH_INLINE auto values(std::size_t index, std::index_sequence<Numbers...> /*numbers*/) const {
            const std::size_t table_row = selection_ ? selection_[index] : index;
            return std::tuple<Row, typename P::Argument...>{Row{*block_, index},
                                                            P::in(fields_[Numbers], index, table_row)...};
        }

        const Block* block_ = nullptr;
        const std::uint32_t* selection_ = nullptr;
        FieldData fields_[sizeof...(P) + 1];
    };

private:
    // A loop that reads one value from a parent, a base, a pool or a singleton has code of its own, without a branch
    // for each field.
    template <class Odd, class Call, class... Data>
    KITH_INLINE static bool try_odd_field(const Block& block, const Call& call, const Data... field) {
        if constexpr (Odd::tag || (Odd::writes && !Odd::optional)) {
            return false;
        } else {
            if (block.odd_field != Odd::place) return false;
            const std::size_t begin = block.begin;
            const std::size_t end = block.end;
            if (block.odd_is_shared) {
                const FieldData& odd = block.fields[Odd::place];
                void* const shared = odd.indirect ? static_cast<void**>(odd.data)[begin] : odd.data;
                const std::size_t shift = block.table_row(begin) - begin;
                for (std::size_t row = begin; row < end; ++row) {
                    call(row, row + shift,
                         (P::place == Odd::place ? P::at(shared, 0) : P::at(field.data, row + shift))...);
                }
                return true;
            }
            const std::uint32_t* selection = block.selection;
            for (std::size_t row = begin; row < end; ++row) {
                const std::size_t table_row = selection[row];
                call(row, table_row,
                     (P::place == Odd::place ? P::pointed(field.data, row) : P::at(field.data, table_row))...);
            }
            return true;
        }
    }

    // The fields come by value, so that the compiler knows the callback cannot change them.
    template <class Call, class... Data>
    static void loop(const Block& block, const Call& call, const Data... field) {
        const std::size_t end = block.end;
        if (block.unit_steps) {
            std::size_t row = block.begin;
            const std::size_t shift = block.table_row(row) - row;  // 0 wherever there is a lead
            for (const std::size_t lead = block.lead; lead != 0 && row + slice_rows <= end; row += slice_rows) {
                const std::size_t ahead = row + lead;
                (P::prefetch(ahead < end ? field.data : field.next, ahead < end ? ahead : ahead - end), ...);
                for (std::size_t i = row; i < row + slice_rows; ++i) call(i, i, P::at(field.data, i)...);
            }
            for (; row < end; ++row) call(row, row + shift, P::at(field.data, row + shift)...);
        } else if (block.selection && ((!field.indirect && (P::tag || field.step == 1)) && ...)) {
            const std::uint32_t* selection = block.selection;
            for (std::size_t row = block.begin; row < end; ++row) {
                const std::size_t table_row = selection[row];
                call(row, table_row, P::at(field.data, table_row)...);
            }
        } else if (!(try_odd_field<P>(block, call, field...) || ...)) {
            const std::uint32_t* selection = block.selection;
            for (std::size_t row = block.begin; row < end; ++row) {
                const std::size_t table_row = selection ? selection[row] : row;
                call(row, table_row, P::in(field, row, table_row)...);
            }
        }
    }
};

/// The loops over `T...`, with or without the required tags.
template <bool KeepTags, std::size_t Place, class Chosen, class... T>
struct ChooseLoops {
    using Type = Chosen;
};

template <bool KeepTags, std::size_t Place, class... P, class T, class... Rest>
struct ChooseLoops<KeepTags, Place, Loops<P...>, T, Rest...>
    : ChooseLoops<KeepTags, Place + 1,
                  std::conditional_t<KeepTags || !std::is_empty_v<T>, Loops<P..., Parameter<T, Place>>, Loops<P...>>,
                  Rest...> {};

template <bool KeepTags, std::size_t Place, class... P, class... Rest>
struct ChooseLoops<KeepTags, Place, Loops<P...>, RawColumns, Rest...>
    : ChooseLoops<KeepTags, Place, Loops<P...>, Rest...> {};

}  // namespace kith::detail
