// Readers of the change log keep copies of the storage's structure, which must agree with it after any edits.
#include "kith/core/detail/change_log.hpp"

#include <doctest/doctest.h>

#include <random>
#include <set>

#include "storage_fixture.hpp"

namespace change_log_test {

using namespace kith;
using namespace kith::detail;
using Kind = Change::Kind;

namespace {

using Holdings = std::set<std::pair<Index, Index>>;  // entity and target

Holdings holdings_of(const Storage& storage, const std::vector<Index>& entities, Index id) {
    Holdings found;
    for (const Index entity : entities) {
        storage.each_id(entity, [&](Index first, Index second) {
            if (first == id) found.emplace(entity, second);
        });
    }
    return found;
}

void replay(ChangeCursor& cursor, Holdings& holdings) {
    const auto changes = cursor.pull();
    REQUIRE(changes);
    for (const Change& change : *changes) {
        if (change.kind == Kind::gained) REQUIRE(holdings.emplace(change.entity, change.detail).second);
        if (change.kind == Kind::lost) REQUIRE(holdings.erase({change.entity, change.detail}) == 1);
    }
}

void replay(ChangeCursor& cursor, std::vector<Index>& rows) {
    const auto changes = cursor.pull();
    REQUIRE(changes);
    for (const Change& change : *changes) {
        if (change.kind == Kind::arrived) rows.push_back(change.entity);
        REQUIRE(rows.at(change.detail) == change.entity);
        if (change.kind != Kind::left) continue;
        rows[change.detail] = rows.back();
        rows.pop_back();
    }
}

}  // namespace

TEST_CASE_FIXTURE(StorageFixture, "cursors give every gain, loss and move of a row, by any route") {
    IdRecord* const ids[] = {&create_id(), &create_id({.sparse = true}), &create_id({.partitioned = true})};
    const Table& table = storage.neighbour(storage.root(), {ids[0]->id});
    ChangeCursor row_cursor = storage.follow_rows(table);
    std::vector<Index> rows;
    ChangeCursor cursors[] = {storage.follow_id(*ids[0]), storage.follow_id(*ids[1]), storage.follow_id(*ids[2])};
    Holdings holdings[3];

    std::mt19937 random{4};
    std::vector<Index> entities(12);
    for (Index& entity : entities) entity = create();
    for (int step = 0; step < 3000; ++step) {
        Index& entity = entities[random() % entities.size()];
        IdRecord& record = *ids[random() % 3];
        const Index target = &record == ids[2] ? entities[random() % entities.size()] : 0;
        if (random() % 10 == 0) {
            storage.erase(entity);
            entity = create();
        } else if (!storage.has(entity, record, target)) {
            target != 0 ? storage.link(entity, record, target) : storage.add(entity, record);
        } else if (target != 0) {
            storage.unlink(entity, record, record.relation->find(entity, target));
        } else {
            storage.remove(entity, record);
        }
        if (step % 7 != 0) continue;
        replay(row_cursor, rows);
        REQUIRE(std::ranges::equal(rows, table.entities()));
        for (int i = 0; i < 3; ++i) {
            replay(cursors[i], holdings[i]);
            REQUIRE(holdings[i] == holdings_of(storage, entities, ids[i]->id));
        }
    }
}

TEST_CASE_FIXTURE(StorageFixture, "the log tells of entities and tables that come and go") {
    const Index tag = create_id().id;
    ChangeCursor of_entities = storage.follow_entities();
    ChangeCursor of_tables = storage.follow_tables();
    const TableId made = storage.neighbour(storage.root(), {tag}).id();
    const Index entity = create();
    storage.add(entity, storage.ensure_id(tag));
    storage.note_rename(entity);
    storage.erase(entity);
    const std::vector kinds{Kind::made, Kind::renamed, Kind::destroyed};
    CHECK(std::ranges::equal(of_entities.pull().value_or(std::span<const Change>{}), kinds, {}, &Change::kind));
    CHECK(std::ranges::equal(of_tables.pull().value_or(std::span<const Change>{}), std::vector{made}, {},
                             &Change::detail));
    CHECK(of_tables.is_current());
}

TEST_CASE_FIXTURE(StorageFixture,
                  "a reader that falls far behind must rebuild, and an id that nobody reads is not logged") {
    IdRecord& tag = create_id({.sparse = true});
    const Index entity = create();
    ChangeCursor keen = storage.follow_id(tag);
    ChangeCursor idle = storage.follow_id(tag);
    const auto churn = [&] {
        for (int i = 0; i < 50; ++i) {
            storage.add(entity, tag);
            storage.remove(entity, tag);
        }
    };
    for (int round = 0; round < 20; ++round) {
        churn();
        REQUIRE(keen.pull().value_or(std::span<const Change>{}).size() == 100);
    }
    CHECK_FALSE(idle.pull());
    for (int round = 0; round < 20; ++round) churn();
    CHECK_FALSE(tag.log.is_read());
    CHECK_FALSE(keen.pull());
}

TEST_CASE_FIXTURE(StorageFixture, "a restore sends every reader to rebuild") {
    ChangeCursor cursors[] = {storage.follow_id(create_id()), storage.follow_rows(storage.root()),
                              storage.follow_tables(), storage.follow_entities()};
    Storage copy;
    copy.assign(storage);
    storage.assign(copy);
    for (ChangeCursor& cursor : cursors) {
        CHECK_FALSE(cursor.is_current());
        CHECK_FALSE(cursor.pull());
    }
}

}  // namespace change_log_test
