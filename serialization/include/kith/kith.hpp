// What nearly every program needs: the world, reflection, queries and JSON files. <kith/all.hpp> has the rest.
#pragma once

#include "kith/core/buffer.hpp"
#include "kith/core/reflect.hpp"
#include "kith/query/builder.hpp"
#include "kith/query/edit.hpp"
#include "kith/query/observer.hpp"
#include "kith/query/query.hpp"
#include "kith/relations/bulk.hpp"
#include "kith/relations/clone.hpp"
#include "kith/relations/commands.hpp"
#include "kith/relations/graph.hpp"
#include "kith/relations/snapshot.hpp"
#include "kith/relations/transfer.hpp"
#include "kith/relations/world.hpp"
#include "kith/serialization/json.hpp"
#include "kith/serialization/load.hpp"
#include "kith/serialization/save.hpp"
