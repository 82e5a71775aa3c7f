// The list of the everyday workloads.
#pragma once

#include "everyday/calls.hpp"
#include "everyday/edits.hpp"
#include "everyday/loops.hpp"

namespace everyday {

// For a `Game` that has every call. They run only for `library`, as each chooses its own storage.
template <class Game>
driver::Workloads all_workloads(std::string_view library) {
    return driver::only_for(library, {
                                         {"scene_frame", scene_frame<Game>},
                                         {"iterate_inherited", iterate_inherited<Game>},
                                         {"faction_edited", faction_edited<Game>},
                                         {"iterate_sparse", iterate_sparse<Game>},
                                         {"iterate_optional", iterate_optional<Game>},
                                         {"small_tables", small_tables<Game>},
                                         {"tiny_query", tiny_query<Game>},
                                         {"adhoc_query", adhoc_query<Game>},
                                         {"has", has<Game>},
                                         {"get_hot", get_hot<Game>},
                                         {"get_absent", get_absent<Game>},
                                         {"get_mut", get_mut<Game>},
                                         {"get_inherited", get_inherited<Game>},
                                         {"set_existing", set_existing<Game>},
                                         {"observed_set", observed_set<Game>},
                                         {"destroy_observed_elsewhere", destroy_observed_elsewhere<Game>},
                                         {"deferred_add_remove", deferred_add_remove<Game>},
                                         {"deferred_spawn", deferred_spawn<Game>},
                                         {"bulk_spawn", bulk_spawn<Game>},
                                         {"bulk_destroy", bulk_destroy<Game>},
                                         {"prefab_flat", prefab_flat<Game>},
                                         {"prefab_spawn", prefab_spawn<Game>},
                                         {"lookup_path", lookup_path<Game>},
                                         {"value_filter", value_filter<Game>},
                                         {"sum", sum<Game>},
                                         {"top10", top10<Game>},
                                     });
}

}  // namespace everyday
