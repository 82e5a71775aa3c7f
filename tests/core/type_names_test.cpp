// The names are those that g++ 12 and clang 19 print, and those that MSVC's documents show.
#include "kith/core/detail/type_names.hpp"

#include <doctest/doctest.h>

namespace type_names_test {

using namespace kith::detail;

std::string default_of(std::string_view name) {
    std::string text;
    for (const std::string& segment : default_path(literal_path(name))) text += (text.empty() ? "" : ".") + segment;
    return text;
}

void check_all(std::string_view expected, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        CAPTURE(name);
        CHECK(default_of(name) == expected);
        CHECK(likeness(default_path(literal_path(name)), literal_path(name)) >= Likeness::same);
        for (const std::string_view other : names) {
            CAPTURE(other);
            CHECK(likeness(literal_path(other), literal_path(name), false) >= Likeness::same);
        }
    }
}

TEST_CASE("every compiler's name for a type gives one default path") {
    check_all("lib.Body", {"lib::v2::Body", "lib::Body", "struct lib::v2::Body"});
    check_all("Stat<i64>", {"Stat<long long int>", "Stat<long long>", "struct Stat<__int64>"});
    check_all("P<u64,u16,i8,u8,char,u32,long double>",
              {"P<long long unsigned int, short unsigned int, signed char, unsigned char, char, unsigned, long double>",
               "struct P<unsigned __int64,unsigned short,signed char,unsigned char,char,unsigned int,long double>"});
    check_all("u128", {"__int128 unsigned", "unsigned __int128"});
    check_all("L<3,65,200,10,39,32,60>",
              {"L<3, 65, 200, 10, 39, 32, 60>", R"(L<'\x03', 'A', '\xc8', '\n', '\'', ' ', '<'>)",
               R"(L<'\003', u'A', '\37777777710', '\012', u8'\'', 32U, (short)60>)"});
    check_all("E<7>", {"E<(lib::v2::K)7>", "enum E<7>"});
    check_all("Box<Local>", {"Box<game::Ship::run(int) const::Local>", "Box<main()::Local>", "Box<Local>"});
    check_all("Box<const i32*const>", {"Box<const int* const>", "struct Box<int const * __ptr64 const>"});
    check_all("lib.W<lib::Body>.In", {"lib::v1_2::W<lib::v1_2::Body>::In", "lib::W<lib::Body>::In"});
    check_all("std.filesystem.path", {"std::filesystem::__cxx11::path", "std::__1::__fs::filesystem::path"});
    check_all("std.chrono.duration<i64>",
              {"std::chrono::duration<long long int, std::ratio<1, 1> >", "std::chrono::duration<long long>"});
    check_all("std.map<std::string,i32>",
              {"std::map<std::__cxx11::basic_string<char>, int>", "std::__ndk1::map<std::string, int>",
               "class std::map<class std::basic_string<char,struct std::char_traits<char>,class std::allocator<char> >,"
               "int,struct std::less<class std::basic_string<char,struct std::char_traits<char>,class "
               "std::allocator<char> > >,class std::allocator<struct std::pair<class std::basic_string<char,struct "
               "std::char_traits<char>,class std::allocator<char> > const ,int> > >"});
    CHECK(default_of("Stat<long int>") == (sizeof(long) == 8 ? "Stat<i64>" : "Stat<i32>"));
    CHECK(default_of("v1::game::vehicles::Ship") == "v1.game.vehicles.Ship");
    CHECK(default_of("Pool<int, std::allocator<int> >") == "Pool<i32,std::allocator<i32>>");
}

TEST_CASE("a path is as like a type as its spelling can show") {
    const auto compared = [](std::string_view written, std::string_view type, bool shows_inline = true) {
        return likeness(literal_path(written), literal_path(type), shows_inline);
    };
    CHECK(compared("S<long>", "S<long int>") == Likeness::exact);
    CHECK(compared("S<unsigned long>", "S<unsigned __int64>") == Likeness::same);
    CHECK(compared("S<unsigned long>", "S<unsigned int>") == Likeness::likely);
    CHECK(compared("S<unsigned long>", "S<long long>") == Likeness::none);
    CHECK(compared("S<int>", "S<long long>") == Likeness::none);
    CHECK(compared("S<1>", "S<true>") == Likeness::same);
    CHECK(compared(R"(S<'\xfd'>)", "S<-3>") == Likeness::likely);
    CHECK(compared("S<3>", "S<4>") == Likeness::none);
    CHECK(compared("Def<float,3>", "Def<float>") == Likeness::possible);
    CHECK(compared("Def<int,Box<int,3>>", "Def<>") == Likeness::possible);
    CHECK(compared("lib::Body", "lib::stable::Body") == Likeness::possible);
    CHECK(compared("lib::Body", "lib::stable::Body", false) == Likeness::none);
    CHECK(compared("lib::stable::Body", "lib::Body", false) == Likeness::possible);
    CHECK(compared("lib::v1::Body", "lib::v2::Body") == Likeness::none);
    CHECK(compared("Body", "lib::Body") == Likeness::none);
}

TEST_CASE("text that no compiler wrote is like no type") {
    for (const char* text : {"S<", "S>>,", "S<'", "S<'\\", "S<,>::", "S<std::ratio<,>", "::", "S<const", "S<)3"}) {
        CHECK(likeness(TypePath{text}, literal_path("S<std::string>")) == Likeness::none);
    }
}

}  // namespace type_names_test
