// Where KITH_REFLECT may stand, and what kith works out about a type by itself.
#include <doctest/doctest.h>

#include <any>
#include <forward_list>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <variant>

#include "kith/core/reflect.hpp"

namespace reflect_macro_test {

using kith::is_copyable;

class Health {
    KITH_REFLECT(Health, points_, mood_);

    enum class Mood { Calm, Cross };
    KITH_REFLECT(Mood, Calm, Cross);

    [[maybe_unused]] int points_ = 25;
    [[maybe_unused]] Mood mood_ = Mood::Calm;
};

struct Boss : Health {};

template <class T, class U>
class Both final {
public:
    KITH_REFLECT(Both, left_, right_);

private:
    T left_{};
    U right_{};
};

template <class T, int N>
struct Vec {
    T at[std::size_t{N}];
};
template <class A, class B, class C = void>
struct Mixed {
    A mean;
    B std;
};
KITH_REFLECT(Vec<float, 3>, at);
KITH_REFLECT(Mixed<float, unsigned long>, mean, std);
KITH_REFLECT(Mixed<Health, std::map<int, std::string>, bool>, std);
KITH_REFLECT((Mixed<Health, Vec<float, 3>>), mean, std);

template <class T>
std::string members_of() {
    kith::detail::TypeRegistry* self = nullptr;
    kith::detail::TypeRegistry registry{[&](const kith::detail::NativeType& native) -> const kith::Type& {
        kith::Type& type = self->add(native, {});
        self->describe(type);
        return type;
    }};
    self = &registry;
    std::string names;
    for (const kith::Field& field : registry.named(kith::detail::native_type<T>).fields()) {
        names += field.name + ':' + std::string{kind_name(field.type->kind())} + ' ';
        for (const kith::Constant& constant : field.type->constants()) names += constant.name + ' ';
    }
    return names;
}

TEST_CASE("the macro reaches private members from any section of a class or a template") {
    CHECK(members_of<Health>() == "points_:i32 mood_:enum Calm Cross ");
    CHECK(members_of<Both<int, Health>>() == "left_:i32 right_:struct ");
    CHECK(members_of<Both<float, bool>>() == "left_:f32 right_:bool ");
    CHECK(members_of<Boss>().empty());
}

TEST_CASE("the macro takes a template with commas") {
    CHECK(members_of<Vec<float, 3>>() == "at:array ");
    CHECK(members_of<Mixed<float, unsigned long>>().starts_with("mean:f32 std:u"));
    CHECK(members_of<Mixed<Health, std::map<int, std::string>, bool>>() == "std:map ");
    CHECK(members_of<Mixed<Health, Vec<float, 3>>>() == "mean:struct std:struct ");
}

using Jobs = std::vector<std::unique_ptr<int>>;

struct NoDefault {
    NoDefault(float /*x*/, float /*y*/) {}
};
template <class T>
struct Holder {
    T held;
};
template <class T>
struct AfterArray {
    char name[300];
    T held;
};
template <class T>
struct Awkward {
    char name[64];
    int& counter;
    std::any anything;
    std::function<void()> callback;
    const T held;
    NoDefault at;
};
template <class T>
struct Tree : Holder<int> {
    std::vector<Tree> kids;
    T held[2];
};

template <class T>
constexpr int copyable_holders =
    is_copyable<AfterArray<T>> + is_copyable<Awkward<T>> + is_copyable<Tree<T>> +
    is_copyable<Holder<std::variant<int, T>>> + is_copyable<Holder<std::optional<T>>> +
    is_copyable<Holder<std::pair<int, T>>> + is_copyable<Holder<std::tuple<T>>> +
    is_copyable<Holder<std::multimap<int, T>>> + is_copyable<Holder<std::forward_list<T>>> +
    is_copyable<Holder<Holder<Holder<Holder<Holder<std::vector<T>>>>>>>;

class OptedOut {
    Jobs jobs_;
};

struct Step {
    int x;
};
struct Route {
    std::vector<Step> steps;
    bool operator==(const Route&) const = default;
};

}  // namespace reflect_macro_test

template <>
inline constexpr bool kith::is_copyable<reflect_macro_test::OptedOut> = false;
template <>
inline constexpr bool kith::is_comparable<reflect_macro_test::Route> = false;

namespace reflect_macro_test {

TEST_CASE("whatever holds a list of move-only elements is move-only") {
    CHECK(copyable_holders<Jobs> == 0);
    CHECK(copyable_holders<OptedOut> == 0);
    CHECK(copyable_holders<std::vector<std::string>> == 10);
}

TEST_CASE("an equality that does not compile can be opted out of") {
    CHECK((kith::detail::native_type<Route>.equal == nullptr));
}

}  // namespace reflect_macro_test
