// Takes the arguments of KITH_REFLECT apart.
//
// The preprocessor splits `Vec<float, 3>, at` into `Vec<float`, `3>` and `at`, and cannot look for a `>`. It can look
// up an argument's first word, though. One that starts with a word of the list below and goes on, as `3>` does, is no
// member's name, so the type reaches at least that far. A type that ends in any other word needs brackets.
#pragma once

// Calls KITH_DETAIL_DESCRIBE with the whole type in brackets.
#define KITH_DETAIL_REFLECT(first_step, ...) \
    KITH_DETAIL_SPLIT(KITH_DETAIL_FIND_END(__VA_ARGS__, , , , , , , , ), first_step, __VA_ARGS__)
#define KITH_DETAIL_SPLIT(ends, ...) KITH_DETAIL_SPLIT_AT(KITH_DETAIL_FIRST(ends), __VA_ARGS__)
#define KITH_DETAIL_SPLIT_AT(take, ...) take(__VA_ARGS__)
#define KITH_DETAIL_FIRST(first, ...) first

// Lists a KITH_DETAIL_TAKE for each argument that is known to be part of the type, the last one first.
#define KITH_DETAIL_FIND_END(a1, a2, a3, a4, a5, a6, a7, a8, ...)  \
    KITH_DETAIL_IF_KNOWN(KITH_DETAIL_TAKE8, KITH_DETAIL_WORD_##a8) \
    KITH_DETAIL_IF_KNOWN(KITH_DETAIL_TAKE7, KITH_DETAIL_WORD_##a7) \
    KITH_DETAIL_IF_KNOWN(KITH_DETAIL_TAKE6, KITH_DETAIL_WORD_##a6) \
    KITH_DETAIL_IF_KNOWN(KITH_DETAIL_TAKE5, KITH_DETAIL_WORD_##a5) \
    KITH_DETAIL_IF_KNOWN(KITH_DETAIL_TAKE4, KITH_DETAIL_WORD_##a4) \
    KITH_DETAIL_IF_KNOWN(KITH_DETAIL_TAKE3, KITH_DETAIL_WORD_##a3) \
    KITH_DETAIL_IF_KNOWN(KITH_DETAIL_TAKE2, KITH_DETAIL_WORD_##a2) \
    KITH_DETAIL_TAKE1,
#define KITH_DETAIL_IF_KNOWN(take, word) KITH_DETAIL_IF_REST(take, word, , )
#define KITH_DETAIL_IF_REST(take, word, rest, ...) KITH_DETAIL_IF_ANY(take, rest)
#define KITH_DETAIL_IF_ANY(take, ...) __VA_OPT__(take, )

#define KITH_DETAIL_TAKE1(step, a, ...) KITH_DETAIL_DESCRIBE(step, (KITH_DETAIL_UNWRAP(a)), __VA_ARGS__)
#define KITH_DETAIL_TAKE2(step, a, b, ...) KITH_DETAIL_DESCRIBE(step, (a, b), __VA_ARGS__)
#define KITH_DETAIL_TAKE3(step, a, b, c, ...) KITH_DETAIL_DESCRIBE(step, (a, b, c), __VA_ARGS__)
#define KITH_DETAIL_TAKE4(step, a, b, c, d, ...) KITH_DETAIL_DESCRIBE(step, (a, b, c, d), __VA_ARGS__)
#define KITH_DETAIL_TAKE5(step, a, b, c, d, e, ...) KITH_DETAIL_DESCRIBE(step, (a, b, c, d, e), __VA_ARGS__)
#define KITH_DETAIL_TAKE6(step, a, b, c, d, e, f, ...) KITH_DETAIL_DESCRIBE(step, (a, b, c, d, e, f), __VA_ARGS__)
#define KITH_DETAIL_TAKE7(step, a, b, c, d, e, f, g, ...) KITH_DETAIL_DESCRIBE(step, (a, b, c, d, e, f, g), __VA_ARGS__)
#define KITH_DETAIL_TAKE8(step, a, b, c, d, e, f, g, h, ...) \
    KITH_DETAIL_DESCRIBE(step, (a, b, c, d, e, f, g, h), __VA_ARGS__)

// Gives `X` for both `X` and `(X)`: either way KITH_DETAIL_OPEN is left in front, and is then pasted away.
#define KITH_DETAIL_UNWRAP(type) KITH_DETAIL_DROP_OPEN(KITH_DETAIL_OPEN type)
#define KITH_DETAIL_OPEN(...) KITH_DETAIL_OPEN __VA_ARGS__
#define KITH_DETAIL_DROP_OPEN(...) KITH_DETAIL_PASTE_AWAY(__VA_ARGS__)
#define KITH_DETAIL_PASTE_AWAY(...) KITH_DETAIL_NO_##__VA_ARGS__
#define KITH_DETAIL_NO_KITH_DETAIL_OPEN
#define KITH_DETAIL_TEXT(...) #__VA_ARGS__

// A static_assert may stand in a namespace or a class, and a lambda in a class sees its private members. The lambda is
// a template, so that it is compiled only once the type is used, and then only the branch that suits the type.
#define KITH_DETAIL_DESCRIBE(first_step, type, ...)                                              \
    static_assert(::kith::detail::closes_its_brackets(KITH_DETAIL_TEXT type),                    \
                  "put this type in brackets, as in KITH_REFLECT((Pair<A, B>), first, second)"); \
    static_assert(::kith::detail::announce<KITH_DETAIL_SCAN1 type>(                              \
        []<class KithType>([[maybe_unused]] ::kith::Describe<KithType>& kith_describe) {         \
            first_step __VA_OPT__(KITH_DETAIL_SCAN256(KITH_DETAIL_MEMBERS(__VA_ARGS__)))         \
        }))

// Each scan by the preprocessor expands one more member.
#define KITH_DETAIL_MEMBERS(name, ...)                 \
    if constexpr (std::is_enum_v<KithType>) {          \
        kith_describe.constant(#name, KithType::name); \
    } else {                                           \
        kith_describe.field(#name, &KithType::name);   \
    }                                                  \
    __VA_OPT__(KITH_DETAIL_AGAIN KITH_DETAIL_CALL(__VA_ARGS__))
#define KITH_DETAIL_AGAIN() KITH_DETAIL_MEMBERS
#define KITH_DETAIL_CALL ()
#define KITH_DETAIL_SCAN256(...) \
    KITH_DETAIL_SCAN64(KITH_DETAIL_SCAN64(KITH_DETAIL_SCAN64(KITH_DETAIL_SCAN64(__VA_ARGS__))))
#define KITH_DETAIL_SCAN64(...) \
    KITH_DETAIL_SCAN16(KITH_DETAIL_SCAN16(KITH_DETAIL_SCAN16(KITH_DETAIL_SCAN16(__VA_ARGS__))))
#define KITH_DETAIL_SCAN16(...) KITH_DETAIL_SCAN4(KITH_DETAIL_SCAN4(KITH_DETAIL_SCAN4(KITH_DETAIL_SCAN4(__VA_ARGS__))))
#define KITH_DETAIL_SCAN4(...) KITH_DETAIL_SCAN1(KITH_DETAIL_SCAN1(KITH_DETAIL_SCAN1(__VA_ARGS__)))
#define KITH_DETAIL_SCAN1(...) __VA_ARGS__

// The words that the last argument of a template may start with. Each becomes a comma, which sets the rest apart.
// NOLINTBEGIN(readability-identifier-naming)
#define KITH_DETAIL_WORD_bool ,
#define KITH_DETAIL_WORD_char ,
#define KITH_DETAIL_WORD_char8_t ,
#define KITH_DETAIL_WORD_char16_t ,
#define KITH_DETAIL_WORD_char32_t ,
#define KITH_DETAIL_WORD_wchar_t ,
#define KITH_DETAIL_WORD_short ,
#define KITH_DETAIL_WORD_int ,
#define KITH_DETAIL_WORD_long ,
#define KITH_DETAIL_WORD_signed ,
#define KITH_DETAIL_WORD_unsigned ,
#define KITH_DETAIL_WORD_float ,
#define KITH_DETAIL_WORD_double ,
#define KITH_DETAIL_WORD_void ,
#define KITH_DETAIL_WORD_const ,
#define KITH_DETAIL_WORD_true ,
#define KITH_DETAIL_WORD_false ,
#define KITH_DETAIL_WORD_std ,
#define KITH_DETAIL_WORD_kith ,
#define KITH_DETAIL_WORD_size_t ,
#define KITH_DETAIL_WORD_int8_t ,
#define KITH_DETAIL_WORD_int16_t ,
#define KITH_DETAIL_WORD_int32_t ,
#define KITH_DETAIL_WORD_int64_t ,
#define KITH_DETAIL_WORD_uint8_t ,
#define KITH_DETAIL_WORD_uint16_t ,
#define KITH_DETAIL_WORD_uint32_t ,
#define KITH_DETAIL_WORD_uint64_t ,
// NOLINTEND(readability-identifier-naming)
#define KITH_DETAIL_WORD_0 ,
#define KITH_DETAIL_WORD_1 ,
#define KITH_DETAIL_WORD_2 ,
#define KITH_DETAIL_WORD_3 ,
#define KITH_DETAIL_WORD_4 ,
#define KITH_DETAIL_WORD_5 ,
#define KITH_DETAIL_WORD_6 ,
#define KITH_DETAIL_WORD_7 ,
#define KITH_DETAIL_WORD_8 ,
#define KITH_DETAIL_WORD_9 ,
#define KITH_DETAIL_WORD_10 ,
#define KITH_DETAIL_WORD_11 ,
#define KITH_DETAIL_WORD_12 ,
#define KITH_DETAIL_WORD_13 ,
#define KITH_DETAIL_WORD_14 ,
#define KITH_DETAIL_WORD_15 ,
#define KITH_DETAIL_WORD_16 ,
#define KITH_DETAIL_WORD_17 ,
#define KITH_DETAIL_WORD_18 ,
#define KITH_DETAIL_WORD_19 ,
#define KITH_DETAIL_WORD_20 ,
#define KITH_DETAIL_WORD_21 ,
#define KITH_DETAIL_WORD_22 ,
#define KITH_DETAIL_WORD_23 ,
#define KITH_DETAIL_WORD_24 ,
#define KITH_DETAIL_WORD_25 ,
#define KITH_DETAIL_WORD_26 ,
#define KITH_DETAIL_WORD_27 ,
#define KITH_DETAIL_WORD_28 ,
#define KITH_DETAIL_WORD_29 ,
#define KITH_DETAIL_WORD_30 ,
#define KITH_DETAIL_WORD_31 ,
#define KITH_DETAIL_WORD_32 ,
#define KITH_DETAIL_WORD_40 ,
#define KITH_DETAIL_WORD_48 ,
#define KITH_DETAIL_WORD_50 ,
#define KITH_DETAIL_WORD_60 ,
#define KITH_DETAIL_WORD_64 ,
#define KITH_DETAIL_WORD_80 ,
#define KITH_DETAIL_WORD_100 ,
#define KITH_DETAIL_WORD_128 ,
#define KITH_DETAIL_WORD_200 ,
#define KITH_DETAIL_WORD_255 ,
#define KITH_DETAIL_WORD_256 ,
#define KITH_DETAIL_WORD_500 ,
#define KITH_DETAIL_WORD_512 ,
#define KITH_DETAIL_WORD_1000 ,
#define KITH_DETAIL_WORD_1024 ,
#define KITH_DETAIL_WORD_2048 ,
#define KITH_DETAIL_WORD_4096 ,
