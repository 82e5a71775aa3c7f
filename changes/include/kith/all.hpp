// All of kith but its systems: <kith/kith.hpp>, and what follows a world as it changes. That is indexes, watches, sets
// of rules, transactions, undo, deltas, binary files, saves of snapshots, replication, reloading, plugins and memory
// statistics.
#pragma once

#include "kith/changes/delta.hpp"
#include "kith/changes/history.hpp"
#include "kith/changes/loaded_file.hpp"
#include "kith/changes/merge.hpp"
#include "kith/changes/publisher.hpp"
#include "kith/changes/recorder.hpp"
#include "kith/changes/replica.hpp"
#include "kith/kith.hpp"
#include "kith/query/memory_stats.hpp"
#include "kith/query/rules.hpp"
#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "kith/query/watch.hpp"
#include "kith/relations/prefabs.hpp"
#include "kith/relations/scope.hpp"
#include "kith/relations/transaction.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/save_snapshot.hpp"
