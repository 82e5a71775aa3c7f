// The workloads on a hierarchy.
#include "kith/workloads.hpp"

namespace bench {
namespace {

struct Tree : Scene {
    explicit Tree(const Options& options) : Scene{options.scaled(1'000'000)} {}

    void build() {
        for (Id i = 0; i < size(); ++i) {
            entities[i] = world.spawn(position_of(i), velocity_of(i), Global{});
            if (i != 0) world.relate(entities[i], kith::ChildOf, entities[tree_parent(i)]);
        }
    }

    [[nodiscard]] std::uint64_t checksum() const {
        Checksum sum;
        for (Id i = 0; i < size(); ++i) {
            sum.add_vector(i, *world.get<Global>(entities[i]));
            if (const Entity parent = world.parent(entities[i])) sum.add(i, number(parent));
        }
        return body_checksum(sum);
    }
};

// Moves the root, then works out every Global, parents first.
class Transform {
public:
    explicit Transform(Tree& tree)
        : tree_{&tree}, query_{*tree.world.query<const Position, const Global*, Global>("?Global(cascade)")} {}

    void operator()(float shift) const {
        tree_->world.get_mut<Position>(tree_->entities[0])->x += shift;
        query_.each([](const Position& p, const Global* base, Global& global) {
            global = base ? Global{base->x + p.x, base->y + p.y, base->z + p.z} : Global{p.x, p.y, p.z};
        });
    }

private:
    Tree* tree_;
    kith::Query<const Position, const Global*, Global> query_;
};

Tree& built(Tree& tree) {
    tree.world.component<Global>("Global");
    tree.build();
    return tree;
}

}  // namespace

Result tree_build(const Options& options) {
    Tree tree{options};
    const double ns = time_once([&] { tree.build(); });
    return {ns / tree.size(), tree.checksum()};
}

Result tree_iterate(const Options& options) {
    Tree tree{options};
    return {built(tree).time_moving(repeats::iterate), tree.checksum()};
}

Result tree_transform(const Options& options) {
    Tree tree{options};
    const Transform transform{built(tree)};
    const double ns = time_best(repeats::tree_transform, [&] { transform(1); });
    return {ns / tree.size(), tree.checksum()};
}

// As `tree_transform`, but a node comes and goes before each pass, so that no pass can reuse the last one's matches.
Result tree_transform_edited(const Options& options) {
    Tree tree{options};
    const Transform transform{built(tree)};
    const double ns = time_best(repeats::tree_transform, [&] {
        tree.world.spawn(Position{}, Velocity{}, Global{}).child_of(tree.entities.back()).destroy();
        transform(1);
    });
    return {ns / tree.size(), tree.checksum()};
}

Result tree_reparent(const Options& options) {
    Tree tree{options};
    const std::vector<Edge> moves = leaf_moves(options, tree.size());
    const Transform transform{built(tree)};
    transform(0);
    const double ns = time_once([&] {
        for (const auto& [leaf, parent] : moves)
            tree.world.relate(tree.entities[leaf], kith::ChildOf, tree.entities[parent]);
        transform(1);
    });
    return {ns / static_cast<double>(moves.size()), tree.checksum()};
}

Result tree_delete(const Options& options) {
    Tree tree{options};
    tree.build();
    const double ns = time_once([&] { tree.world.destroy(tree.entities[0]); });
    return {ns / tree.size(), tree.survivor_checksum([](Id i) { return i; })};
}

}  // namespace bench
