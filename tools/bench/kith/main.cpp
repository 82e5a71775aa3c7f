// kith-bench. Each library but `kith` changes one thing: Health is Sparse, Faction is a Partition, or systems run on
// one thread.
#include "kith/workloads.hpp"

int main(int argc, char** argv) {
    const driver::Workloads core{
        {"iterate", bench::iterate},
        {"iterate_hot", bench::iterate_hot},
        {"iterate_chunks", bench::iterate_chunks},
        {"iterate_raw", bench::iterate_raw},
        {"iterate_tags", bench::iterate_tags},
        {"create", bench::create},
        {"destroy", bench::destroy},
        {"add_remove", bench::add_remove},
        {"get", bench::get},
        {"tree_build", bench::tree_build},
        {"tree_iterate", bench::tree_iterate},
        {"tree_transform", bench::tree_transform},
        {"tree_transform_edited", bench::tree_transform_edited},
        {"tree_reparent", bench::tree_reparent},
        {"tree_delete", bench::tree_delete},
        {"retarget", bench::retarget},
        {"faction_gather", bench::faction_gather},
        {"graph_build", bench::graph_build},
        {"graph_delete", bench::graph_delete},
        {"graph_triangles", bench::graph_triangles},
        {"graph_reach", bench::graph_reach},
        {"join", bench::join},
        {"join_selective", bench::join_selective},
        {"compile", bench::compile},
        {"value_join", bench::value_join},
        {"rare_value", bench::rare_value},
        {"hops_counted", bench::hops_counted},
        {"hops_negated", bench::hops_negated},
        {"snapshot", bench::snapshot},
        {"edit_among_queries", bench::edit_among_queries},
        {"query_among_tables", bench::query_among_tables},
        {"churn_mean_frame", bench::churn_mean_frame},
        {"churn_worst_frame", bench::churn_worst_frame},
        {"systems_parallel", bench::systems_parallel},
        {"systems_empty", bench::systems_empty},
    };
    return driver::run(argc, argv, {"kith", "kith-sparse", "kith-partition", "kith-serial"},
                       {core, bench::file_workloads(), bench::everyday_workloads(), bench::rule_workloads(),
                        bench::delta_workloads(), bench::watch_workloads(), bench::replication_workloads(),
                        bench::index_workloads(), bench::prefab_workloads(), bench::reloading_workloads()});
}
