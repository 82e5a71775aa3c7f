// The hand-written arrays that plain.cpp measures.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "driver.hpp"
#include "inputs.hpp"

namespace plain {

using namespace workloads;
using driver::Checksum;

inline constexpr Id none = ~Id{0};

struct Bodies {
    std::vector<Position> position;
    std::vector<Velocity> velocity;

    explicit Bodies(std::uint32_t count = 0) {
        for (Id i = 0; i < count; ++i) create(i);
    }

    void create(Id i) {
        position.push_back(position_of(i));
        velocity.push_back(velocity_of(i));
    }

    void add_to(Checksum& sum) const {
        for (Id i = 0; i < position.size(); ++i) {
            sum.add_vector(i, position[i]);
            sum.add_vector(i, velocity[i]);
        }
    }
};

// Which row of some dense arrays each entity has.
struct Rows {
    std::vector<Id> row_of, owner_of;

    explicit Rows(std::uint32_t entities) : row_of(entities, none) {}

    [[nodiscard]] bool has(Id i) const { return row_of[i] != none; }

    void insert(Id i) {
        row_of[i] = Id(owner_of.size());
        owner_of.push_back(i);
    }

    template <class... Column>
    void erase(Id i, Column&... columns) {
        const Id row = row_of[i];
        row_of[owner_of.back()] = row;
        row_of[i] = none;
        const auto fill_gap = [row](auto& column) {
            column[row] = column.back();
            column.pop_back();
        };
        (fill_gap(owner_of), ..., fill_gap(columns));
    }
};

// An exclusive relation that can be followed both ways: the sources of a target form a linked list.
struct Exclusive {
    struct Siblings {
        Id previous = none, next = none;
    };
    std::vector<Id> target, first_source;
    std::vector<Siblings> siblings;

    void create() {
        target.push_back(none);
        first_source.push_back(none);
        siblings.emplace_back();
    }

    void set(Id source, Id to) {
        if (target[source] != none) {
            const auto [previous, next] = siblings[source];
            (previous == none ? first_source[target[source]] : siblings[previous].next) = next;
            if (next != none) siblings[next].previous = previous;
        }
        target[source] = to;
        siblings[source] = {none, first_source[to]};
        if (first_source[to] != none) siblings[first_source[to]].previous = source;
        first_source[to] = source;
    }

    template <class Visit>
    void each_source(Id of, Visit visit) const {
        for (Id source = first_source[of]; source != none; source = siblings[source].next) visit(source);
    }

    void add_to(Checksum& sum) const {
        for (Id i = 0; i < target.size(); ++i) {
            if (target[i] != none) sum.add(i, target[i]);
        }
    }
};

struct Tree {
    Bodies bodies;
    std::vector<Global> global;
    Exclusive parent;

    explicit Tree(std::uint32_t count = 0) {
        for (Id i = 0; i < count; ++i) create(i);
    }

    void create(Id i) {
        bodies.create(i);
        global.push_back({0, 0, 0});
        parent.create();
        if (i > 0) parent.set(i, tree_parent(i));
    }

    // A parent's number is always below its children's. The root's Global is its Position.
    void transform() {
        for (Id i = 0; i < global.size(); ++i) {
            const Global base = i == 0 ? Global{0, 0, 0} : global[parent.target[i]];
            const Position& p = bodies.position[i];
            global[i] = {base.x + p.x, base.y + p.y, base.z + p.z};
        }
    }

    [[nodiscard]] std::uint64_t checksum() const {
        Checksum sum;
        bodies.add_to(sum);
        parent.add_to(sum);
        for (Id i = 0; i < global.size(); ++i) sum.add_vector(i, global[i]);
        return sum.value();
    }
};

struct Graph {
    std::vector<Position> position;
    std::vector<std::vector<Id>> targets, sources;

    explicit Graph(const Options& options) : targets(options.scaled(100'000)), sources(targets.size()) {
        for (Id i = 0; i < size(); ++i) position.push_back(position_of(i));
    }

    [[nodiscard]] std::uint32_t size() const { return std::uint32_t(targets.size()); }

    void link(const std::vector<Edge>& edges) {
        for (const auto& [source, target] : edges) {
            targets[source].push_back(target);
            sources[target].push_back(source);
        }
    }

    // Deleting a node removes the edges to it; their sources live on.
    void erase(Id node) {
        const auto unlist = [node](std::vector<Id>& list) {
            *std::ranges::find(list, node) = list.back();
            list.pop_back();
        };
        for (const Id target : std::exchange(targets[node], {})) unlist(sources[target]);
        for (const Id source : std::exchange(sources[node], {})) unlist(targets[source]);
    }

    [[nodiscard]] std::uint64_t checksum() const {
        Checksum sum;
        for (Id source = 0; source < size(); ++source) {
            for (const Id target : targets[source]) sum.add(source, target);
        }
        return sum.value();
    }
};

}  // namespace plain
