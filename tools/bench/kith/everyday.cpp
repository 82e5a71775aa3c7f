// The everyday workloads on kith, with its default storage.
#include "everyday/everyday.hpp"

#include "kith/workloads.hpp"

namespace bench {
namespace {

class Game {
public:
    using Entity = kith::Entity;
    static constexpr std::string_view path_separator = ".";

    template <class... T>
    Entity spawn(const T&... values) {
        return world_.spawn(values...);
    }
    template <class... T>
    Entity spawn_child(Entity parent, const T&... values) {
        return world_.spawn(values...).child_of(parent);
    }
    void spawn_many(Id count, Position p, Velocity v) { world_.spawn_many(count, p, v); }
    void destroy(Entity entity) { world_.destroy(entity); }
    template <class T>
    void destroy_all() {
        world_.check(kith::destroy_all(world_, world_.id<T>()));
    }
    [[nodiscard]] bool alive(Entity entity) const { return world_.alive(entity); }

    template <class T>
    [[nodiscard]] bool has(Entity entity) const {
        return world_.has<T>(entity);
    }
    template <class T>
    [[nodiscard]] const T* find(Entity entity) const {
        return world_.get<T>(entity);
    }
    template <class T>
    [[nodiscard]] const T& get(Entity entity) const {
        return *world_.get<T>(entity);
    }
    template <class T>
    T& get_mut(Entity entity) {
        return *world_.get_mut<T>(entity);
    }
    template <class T>
    void set(Entity entity, const T& value) {
        world_.set(entity, value);
    }
    void add_tag(Entity entity, Entity tag) { world_.add(entity, tag); }
    template <class T>
    void make_sparse() {
        world_.component<T>().add(kith::Sparse);
    }
    template <class T>
    void sum_sets(std::uint64_t& total) {
        world_.observe<T>(kith::Trigger::set, [&total](const kith::Event&, const T& set) { total += set.value; });
    }
    template <class Record>
    void deferred(Record record) {
        record(commands_);
        commands_.flush(world_);
    }

    Entity exclusive_relation() { return world_.spawn().add(kith::Exclusive); }
    void relate(Entity source, Entity relation, Entity target) { world_.relate(source, relation, target); }
    Entity make_path(const std::string& path) { return world_.entity(path); }
    [[nodiscard]] Entity lookup(const std::string& path) const { return world_.lookup(path); }

    template <class T>
    void make_inherited() {
        world_.component<T>().relate(kith::OnInstantiate, kith::Inherit);
    }
    template <class... T>
    Entity prefab(const T&... values) {
        return world_.spawn(values...).add(kith::Prefab);
    }
    template <class... T>
    void add_part(Entity whole, const T&... values) {
        world_.relate(prefab(values...), kith::ChildOf, whole);
    }
    void add_base(Entity entity, Entity base) { world_.relate(entity, kith::IsA, base); }
    void instantiate(Entity base) { world_.spawn().is_a(base); }

    template <class... T>
    auto query() {
        return world_.query<T...>();
    }
    template <class... T>
    auto query_with_pair(Entity relation, Entity target) {
        return world_.check(world_.query<T...>(world_.id_text({relation, target})));
    }
    template <class... T, class Visit>
    void each(Visit visit) {
        world_.query<T...>().each(visit);
    }
    auto transform_pass() {
        return
            [query = world_.check(world_.query<const Position, const Global*, Global>("?workloads.Global(cascade)"))] {
                query.each(everyday::place);
            };
    }
    auto below_20() {
        return [query = world_.check(world_.query<const Health>("workloads.Health.value < 20"))](auto visit) {
            query.each(visit);
        };
    }
    auto total_health() {
        return [query = world_.check(world_.query("workloads.Health |> sum workloads.Health.value"))] {
            std::int64_t total = 0;
            query.each([&](kith::Row row) { total = row.result().signed_integer; });
            return total;
        };
    }
    auto ten_weakest() {
        const char* text = "workloads.Health |> sort workloads.Health.value |> limit 10";
        return [query = world_.check(world_.query<const Health>(text))](auto visit) { query.each(visit); };
    }

private:
    kith::World world_;
    kith::Commands commands_;
};

}  // namespace

driver::Workloads everyday_workloads() { return everyday::all_workloads<Game>("kith"); }

}  // namespace bench
