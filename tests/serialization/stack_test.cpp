// Input at the stated limits loads, saves and runs on a stack of 128 KiB, which is musl's default for a thread.
#include <functional>

#include "fixtures.hpp"
#include "kith/serialization/binary.hpp"

#if defined(__linux__) || defined(__APPLE__)
#include <pthread.h>

namespace stack_test {

using namespace kith;
using namespace saved;

namespace {

// The promise is for optimised builds. Others, and sanitizers above all, have frames several times as large.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && defined(NDEBUG)
constexpr std::size_t stack_bytes = std::size_t{128} << 10U;
#else
constexpr std::size_t stack_bytes = std::size_t{1024} << 10U;
#endif

void on_small_stack(std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    const auto run = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &attributes, run, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string whole;
    for (std::size_t i = 0; i < times; ++i) whole += text;
    return whole;
}

// `before` and `after` wrap a value in one more of its type, which takes `levels` of JSON.
struct Nesting {
    std::string definition;
    std::string before;
    std::string innermost;
    std::string after;
    std::size_t levels;
};

}  // namespace

TEST_CASE("a value that nests to the limit is loaded, copied and saved") {
    constexpr std::size_t levels_around_a_value = 4;
    for (const Nesting& nesting : std::vector<Nesting>{
             {R"("fields":[{"name":"c","type":"T","list":true}])", R"({"c":[)", R"({"c":[]})", "]}", 2},
             {R"("fields":[{"name":"c","type":"T","optional":true}])", R"({"c":)", R"({"c":null})", "}", 1},
             {R"("alias":{"type":"T","list":true})", "[", "[]", "]", 1},
             {R"("alias":{"type":"T","key":"string"})", R"({"k":)", "{}", "}", 1},
             {R"("alias":{"type":"entity","key":"T"})", "[[", R"([[[],"a"]])", R"(,"a"],[[],null]])", 2}}) {
        const std::size_t own_levels = nesting.innermost.starts_with("[[[") ? 4 : nesting.levels;
        const std::size_t wraps = (max_json_depth - levels_around_a_value - own_levels) / nesting.levels;
        const std::string value = repeated(nesting.before, wraps) + nesting.innermost + repeated(nesting.after, wraps);
        const std::string text =
            file_of(R"({"name":"T",)" + nesting.definition + R"(}, {"name":"a","components":{"T":)" + value + "}}");
        std::string outcome;
        on_small_stack([&] {
            World world;
            const Result<LoadReport> loaded = from_json(world, text);
            const Result<std::string> first = to_json(world);
            outcome = !loaded ? loaded.error().message : !first ? first.error().message : "";
            if (!outcome.empty()) return;
            World copy;
            copy.check(from_json(copy, *first));
            if (*to_json(copy) != *first) outcome = "the second save differs";
            World from_binary;
            from_binary.check(from_bytes(from_binary, *to_binary(world)));
            if (checksum(from_binary) != checksum(world)) outcome = "the binary save differs";
            copy.check(clone(copy, copy.lookup("a")));
        });
        CHECK_MESSAGE(outcome == "", nesting.definition);
    }
}

TEST_CASE("input that nests past a limit is refused") {
    const std::string deep_type = repeated(R"({"list":true,"type":)", 250) + R"("u8")" + repeated("}", 250);
    for (const std::string& record :
         {std::string{R"({"name":"L","alias":{"type":"L","list":true},"components":{"L":1}})"},
          std::string{R"({"name":"L","alias":{"type":"L","optional":true},"components":{"L":1}})"},
          R"({"name":"T","alias":)" + deep_type + "}", repeated("[", 1000)}) {
        ErrorCode code{};
        on_small_stack([&] {
            World world;
            code = from_json(world, file_of(record)).error().code;
        });
        CHECK(code == ErrorCode::limit);
    }
}

TEST_CASE("a query at the limits is parsed, planned and run") {
    const QueryLimits limits;
    std::string chain = "Likes($this, $v0)";
    for (std::size_t i = 1; i < limits.terms; ++i) {
        chain += ", Likes($v" + std::to_string(i - 1) + ", $v" + std::to_string(i) + ")";
    }
    const auto nested = [&](std::string_view opening) {
        return repeated(opening, limits.nesting) + "Ship" + repeated("}", limits.nesting);
    };
    // Each rule is a recursive union, which is solved inside a step of the next.
    std::string rules = "let R0 = Ship;";
    for (std::size_t i = 1; i < limits.nesting; ++i) {
        const std::string let = "let R" + std::to_string(i) + " = R";
        rules += let + std::to_string(i - 1) + ", (Likes, $x), ?(Likes, $y), Ship($x);";
        rules += let + std::to_string(i) + "($x), Likes($x, $this);";
    }
    rules += 'R' + std::to_string(limits.nesting - 1);
    const std::size_t others = limits.terms - 1;
    for (const std::string& text :
         {chain, rules, "Ship" + repeated(", ?(Likes, *)", others), "Ship" + repeated(", !(Likes, Ship)", others),
          "Ship" + repeated(", Health.value > 0", others), "Ship" + repeated(" || Health", others),
          "Ship" + repeated(", Ship(self|up)", others), nested("Ship, !{"), nested("Likes || {"),
          nested("Ship, (Likes, *), ?(Likes, _), Health.value > 0, ?{"), "Ship" + repeated(" |> sort $this", others)}) {
        std::size_t rows = 0;
        on_small_stack([&] {
            World world;
            world.component<Health>("Health");
            const EntityRef ship = world.entity("a").add(world.entity("Ship")).set(Health{});
            ship.relate(world.entity("Likes"), ship);
            const Result<Query<>> query = world.query<>(text);
            if (!query || query->text().empty() || !query->try_explain({})) return;
            query->each([&](Row /*row*/) { ++rows; });
        });
        CHECK_MESSAGE(rows == 1, text.substr(0, 60));
    }
}

}  // namespace stack_test

#endif
