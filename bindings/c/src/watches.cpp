// Watches, and the rows of their last poll.
#include "handles.hpp"
#include "kith/query/query.hpp"
#include "kith/query/watch.hpp"

struct kith_watch final : kith::detail::c_api::ChildWith<kith::Watch> {
    using ChildWith::ChildWith;

    kith::WatchChanges changes;
};

namespace kith::detail::c_api {
namespace {

kith_status read_watch_cell(const kith_watch* watch, std::span<const WatchRow> WatchChanges::* side, std::size_t row,
                            std::size_t index, kith_cell* cell) {
    zero(cell);
    return guard([&] {
        check_index(index, required(watch, "watch")->get().names().size(), "cells");
        const std::span<const WatchRow> rows = watch->changes.*side;
        check_index(row, rows.size(), "rows");
        output(cell, from_cell(rows[row].cell(index)));
    });
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_watch_new(kith_world* world, const char* text, kith_watch** watch) {
    return guard([&] {
        kith_watch*& made = owned_output(watch, "watch");
        Watch started{must(Query<>::make(to_world(world), required(text, "text")))};
        made = new kith_watch{*world, std::move(started)};
    });
}

kith_status kith_watch_free(kith_watch* watch) { return free_listener(watch); }

kith_status kith_watch_set_parameter(kith_watch* watch, const char* name, const kith_cell* value) {
    return guard([&] {
        required(watch, "watch")->get().set_parameter(required(name, "name"), to_cell(*required(value, "value")));
    });
}

kith_status kith_watch_bind(kith_watch* watch, const char* variable, kith_entity entity) {
    return guard([&] { required(watch, "watch")->get().bind(required(variable, "variable"), to_entity(entity)); });
}

kith_status kith_watch_unbind(kith_watch* watch, const char* variable) {
    return guard([&] { required(watch, "watch")->get().unbind(required(variable, "variable")); });
}

const char* kith_watch_name(const kith_watch* watch, size_t index) {
    return answer([&] { return name_at(required(watch, "watch")->get().names(), index); });
}

kith_status kith_watch_poll(kith_watch* watch, const kith_run_options* options, size_t* entered, size_t* left) {
    zero(entered, left);
    return guard([&] {
        required(watch, "watch")->changes = {};
        watch->changes = must(watch->get().try_poll(to_budget(options)));
        output(entered, watch->changes.entered.size());
        output(left, watch->changes.left.size());
    });
}

kith_status kith_watch_entered(const kith_watch* watch, size_t row, size_t index, kith_cell* cell) {
    return read_watch_cell(watch, &WatchChanges::entered, row, index, cell);
}

kith_status kith_watch_left(const kith_watch* watch, size_t row, size_t index, kith_cell* cell) {
    return read_watch_cell(watch, &WatchChanges::left, row, index, cell);
}
