// The grammar of the query language.
#include "syntax/parse.hpp"

#include <algorithm>
#include <tao/pegtl.hpp>

#include "syntax/tree_maker.hpp"
#include "syntax/words.hpp"

namespace kith::detail::syntax {
namespace {

namespace peg = tao::pegtl;
using peg::at, peg::not_at, peg::one, peg::opt, peg::plus, peg::seq, peg::sor, peg::star, peg::success, peg::two;
using Make = TreeMaker;

// ---- What differs between PEGTL 3 and 4 ----

#if TAO_PEGTL_VERSION_MAJOR >= 4
using Input = peg::view_input<peg::ascii::lf_crlf>;
Input input_of(std::string_view text) { return Input{text.data(), text.size()}; }
void consume(Input& input, std::size_t bytes) { input.consume<peg::any>(bytes); }
#else
using Input = peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf_crlf, const char*>;
Input input_of(std::string_view text) { return Input{text.data(), text.size(), ""}; }
void consume(Input& input, std::size_t bytes) { input.bump(bytes); }
#endif

// ---- Actions and errors ----

template <std::size_t N>
struct Literal {
    constexpr Literal(const char (&literal)[N]) { std::copy_n(literal, N, text); }
    char text[N]{};
};

template <class Rule, auto Method>
struct Acting : seq<Rule> {};

/// Matches `Rule`, then gives its text to a method of the tree maker. Rules derived from it keep the action.
template <class Rule, auto Method>
struct On : seq<Acting<Rule, Method>> {};

template <class Rule>
struct Action : peg::nothing<Rule> {};

template <class Rule, auto Method>
struct Action<Acting<Rule, Method>> {
    static bool apply(const auto& input, TreeMaker& maker) {
        if (!maker.failed()) (maker.*Method)(input.string_view());
        return !maker.failed();
    }
};

/// Matches nothing, if a method of the tree maker agrees. It cannot stand in a look-ahead, which runs no actions.
template <auto Method>
struct When : success {};

template <auto Method>
struct Action<When<Method>> {
    static bool apply(const auto& /*input*/, const TreeMaker& maker) { return (maker.*Method)(); }
};

template <Literal What>
struct Expected : success {};

template <Literal What>
struct Action<Expected<What>> {
    static bool apply(const auto& input, TreeMaker& maker) {
        maker.expected(input.string_view(), What.text);
        return false;
    }
};

/// `Rule` must match here. Unlike PEGTL's `must`, it needs no exceptions.
template <class Rule, Literal What>
struct Need : sor<Rule, Expected<What>> {};

// ---- Words. Each token takes the space after it. ----

struct Comment
    : seq<one<'/'>, sor<seq<one<'/'>, peg::until<peg::eolf>>,
                        seq<one<'*'>, Need<peg::until<peg::string<'*', '/'>>, "'*/' to end this comment">>>> {};
struct Space : star<sor<peg::space, Comment>> {};
template <class Rule>
struct Token : seq<Rule, Space> {};
template <char C>
struct Mark : Token<one<C>> {};

struct Wide : peg::utf8::range<0x80, 0x10FFFF> {};
struct Character : sor<peg::range<'\x01', '\x7F'>, Wide> {};
struct Escape : seq<one<'\\'>, Need<Character, "a character after the backslash">> {};
struct Letter : sor<peg::identifier_other, Wide> {};
struct WordEnd : not_at<sor<Letter, one<'\\', '.'>>> {};

template <Literal Word>
struct Keyword {
    using rule_t = Keyword;
    using subs_t = peg::empty_list;

    static bool match(auto& input) {
        const std::string_view word{Word.text, sizeof(Word.text) - 1};
        const std::string_view rest{input.current(), input.size()};
        if (!rest.starts_with(word)) return false;
        const char next = rest.size() > word.size() ? rest[word.size()] : ' ';
        if (is_name_byte(next) || next == '\\' || next == '.') return false;
        consume(input, word.size());
        return true;
    }
};

/// The `<...>` of a C++ template's name. It holds no `.` or `$`, and no value follows it, so it cannot be mistaken for
/// two comparisons such as `n<5, m>2`.
struct TemplateArguments {
    using rule_t = TemplateArguments;
    using subs_t = peg::empty_list;

    static bool match(auto& input) {
        const std::string_view rest{input.current(), input.size()};
        if (!rest.starts_with('<')) return false;
        for (std::size_t i = 1, depth = 1; i < rest.size(); ++i) {
            const char c = rest[i];
            const bool ascii_name = is_name_byte(c) && static_cast<unsigned char>(c) < 0x80;
            if (!ascii_name && std::string_view{"<>,: *"}.find(c) == std::string_view::npos) break;
            depth += c == '<' ? 1 : 0;
            if (c != '>' || --depth != 0) continue;
            if (rest.find(',') < i && ends_a_comparison(rest.substr(i + 1))) break;
            consume(input, i + 1);
            return true;
        }
        return false;
    }

    static bool ends_a_comparison(std::string_view rest) {
        if (rest.starts_with('=')) return !rest.starts_with("==");
        const std::size_t next = rest.find_first_not_of(' ');
        if (next == std::string_view::npos) return false;
        return is_name_byte(rest[next]) || std::string_view{"$@\"-"}.find(rest[next]) != std::string_view::npos;
    }
};

template <char Quote>
struct Inside : sor<Escape, seq<not_at<one<Quote>>, Character>> {};
struct Quoted : seq<one<'`'>, Need<plus<Inside<'`'>>, "a name">, Need<one<'`'>, "'`' to end the name">> {};
struct Segment : sor<seq<plus<sor<Letter, Escape>>, opt<TemplateArguments>>, Quoted> {};
struct PlainName : seq<not_at<peg::digit>, Segment> {};
struct Descent : star<one<'.'>, Need<Segment, "a name after '.'">> {};
struct Label : seq<one<'#'>, Need<plus<peg::digit>, "a number after '#'">> {};
struct Path : On<seq<sor<PlainName, Label>, Descent>, &Make::path> {};
struct Variable : On<seq<one<'$'>, plus<Letter>, Descent>, &Make::variable> {};
struct Symbol : On<sor<one<'*', '$'>, Keyword<"_">>, &Make::symbol> {};
struct String : On<seq<one<'"'>, star<Inside<'"'>>, Need<one<'"'>, "'\"' to end the string">>, &Make::string> {};
struct Digits : plus<peg::digit> {};
struct Number : On<seq<opt<one<'-'>>,
                       sor<seq<Digits, opt<one<'.'>, Digits>, opt<one<'e', 'E'>, opt<one<'-', '+'>>, Digits>>,
                           Keyword<"Infinity">>,
                       WordEnd>,
                   &Make::number> {};
struct Word : Token<sor<Variable, Symbol, Path>> {};
struct Value : Token<sor<String, Number>> {};

// ---- Patterns ----

struct Bar : Token<seq<one<'|'>, not_at<one<'|', '>'>>>> {};
struct Or : two<'|'> {};
struct ExactWord : seq<Word, opt<at<Bar, Keyword<"self">>, Bar, Token<On<Keyword<"self">, &Make::self>>>> {};
struct MostHops : seq<Token<On<one<','>, &Make::open_hops>>, opt<Token<On<Digits, &Make::most_hops>>>> {};
struct HopRange : seq<Mark<'{'>, Need<Token<On<Digits, &Make::least_hops>>, "a number of hops, as in '{1,3}'">,
                      opt<MostHops>, Need<Mark<'}'>, "'}' to end the range of hops">> {};
struct First : seq<On<ExactWord, &Make::first>, opt<HopRange>> {};
struct Second : Need<On<ExactWord, &Make::second>, "a target"> {};
struct Targets : seq<Second, star<Token<On<sor<one<','>, Or>, &Make::further_target>>, Second>> {};

struct Upward : Token<On<sor<Keyword<"up">, Keyword<"cascade">, Keyword<"desc">>, &Make::traversal>> {};
struct Traversal : sor<Token<On<Keyword<"self">, &Make::traversal>>, seq<Upward, opt<On<Token<Path>, &Make::via>>>> {};
struct Source
    : seq<sor<Traversal, On<Word, &Make::source>>, star<Bar, Need<Traversal, "'self', 'up', 'cascade' or 'desc'">>> {};
struct Arguments
    : seq<Mark<'('>, sor<On<Mark<')'>, &Make::no_source>,
                         seq<Need<Source, "a source">, opt<Mark<','>, Targets>, Need<Mark<')'>, "',' or ')'">>>> {};
struct Call : seq<First, opt<Arguments>> {};
struct PairOf
    : seq<Mark<'('>, Need<First, "a relation">, Need<Mark<','>, "',' and a target">, Targets, Need<Mark<')'>, "')'">> {
};

// ---- Expressions. The rules are flat, and `ExpressionMaker` sees to precedence, so no input makes them recurse. ----

struct FunctionName : sor<Keyword<"abs">, Keyword<"floor">, Keyword<"sqrt">, Keyword<"least">, Keyword<"greatest">,
                          Keyword<"coalesce">, Keyword<"length">, Keyword<"name">, Keyword<"distance">> {};
struct AtFunction : at<Token<FunctionName>, one<'('>> {};
struct AtPair : at<Mark<'('>, First, one<','>> {};
struct Opener : sor<seq<at<one<'-'>>, not_at<Number>, On<Mark<'-'>, &Make::negate>>,
                    seq<AtFunction, Token<On<FunctionName, &Make::open_call>>, Mark<'('>>,
                    seq<not_at<AtPair>, On<Mark<'('>, &Make::open_bracket>>> {};
struct Closer : seq<When<&Make::in_brackets>, On<Mark<')'>, &Make::close_bracket>> {};
struct Parameter : On<seq<one<'@'>, Need<plus<Letter>, "a name after '@'">>, &Make::parameter> {};
struct Atom : seq<On<success, &Make::begin_operand>, sor<On<sor<Value, Token<Parameter>>, &Make::first>, PairOf, Call>,
                  On<success, &Make::end_operand>> {};
struct Operand : seq<star<Opener>, Need<Atom, "a value, a field or a variable">, star<Closer>> {};
struct Sign : one<'+', '-', '*', '/', '%'> {};
struct Joiner
    : sor<Token<On<Sign, &Make::arithmetic>>, seq<When<&Make::in_call>, On<Mark<','>, &Make::next_argument>>> {};
/// What follows the first operand.
struct Operations : seq<star<Joiner, Operand>, On<success, &Make::end_expression>> {};
struct Formula : seq<Operand, Operations> {};

// ---- Terms ----

struct Comparator : sor<seq<one<'=', '!', '~'>, one<'='>>, seq<one<'<', '>'>, opt<one<'='>>>> {};
struct Comparison : seq<Need<Token<On<Comparator, &Make::compare>>, "a comparison, such as '< 20', after this value">,
                        On<Formula, &Make::right_side>> {};
struct TermEnd : sor<peg::eof, one<',', '}', ';', '|'>> {};
/// `name($x)` and `(R, t)` are patterns if the term ends with them.
struct AtFormula
    : sor<at<one<'-', '@', '"'>>, seq<at<peg::digit>, at<Number>>,
          seq<at<one<'('>>, not_at<AtPair>, not_at<PairOf, TermEnd>>, seq<AtFunction, not_at<Call, TermEnd>>> {};
struct PatternOrComparison
    : sor<seq<AtFormula, Formula, Comparison>,
          seq<sor<PairOf, Call>,
              opt<at<sor<Comparator, Sign>>, On<success, &Make::left_operand>, Operations, Comparison>>> {};
struct PrefixWord
    : sor<Keyword<"and">, Keyword<"or">, Keyword<"not">, Keyword<"toggle">, Keyword<"changed">, Keyword<"added">> {};
struct Prefixed : seq<at<Token<PrefixWord>, Bar>, Token<On<PrefixWord, &Make::prefix>>, Bar> {};
struct Modifier : seq<Mark<'['>, Token<On<star<Letter>, &Make::access>>, Need<Mark<']'>, "']'">> {};

struct Terms;
struct Scope : seq<On<Mark<'{'>, &Make::open_scope>, Terms, Need<On<Mark<'}'>, &Make::close_scope>, "',' or '}'">> {};
struct OneTerm : seq<On<success, &Make::begin_term>, opt<Modifier>, opt<Token<On<one<'!', '?'>, &Make::op>>>,
                     Need<sor<Scope, seq<opt<Prefixed>, Need<PatternOrComparison, "a term">>>, "a term">,
                     On<success, &Make::end_term>> {};
struct TrailingComma : seq<Mark<','>, at<sor<peg::eof, one<'}', ';'>, peg::string<'|', '>'>>>> {};
struct Separator : sor<seq<not_at<TrailingComma>, Mark<','>>, On<Token<Or>, &Make::join>> {};
struct Terms : seq<OneTerm, star<Separator, OneTerm>, opt<TrailingComma>> {};

// ---- Rules. Without a name after it, `let` is the name of an entity. ----

struct HeadVariable : Need<On<Token<Variable>, &Make::head>, "a variable"> {};
struct Head : seq<Mark<'('>, peg::list<HeadVariable, Mark<','>>, Need<Mark<')'>, "',' or ')'">> {};
struct Definition : seq<Token<Keyword<"let">>, Token<On<PlainName, &Make::begin_let>>, opt<Head>,
                        Need<Token<seq<one<'='>, not_at<one<'='>>>>, "'=' and the terms of the rule">, Terms,
                        Need<On<Mark<';'>, &Make::end_let>, "',', '||' or ';' to end the rule">> {};

// ---- Stages ----

template <class... Words>
struct StageWord : Token<On<sor<Words...>, &Make::stage>> {};
struct KeyOf : On<Formula, &Make::key> {};
struct Naming : seq<Token<Keyword<"as">>, Need<Token<On<PlainName, &Make::name_column>>, "a name after 'as'">> {};
struct Columns : peg::list<seq<KeyOf, opt<Naming>>, Mark<','>> {};
struct By : seq<Token<Keyword<"by">>, Columns> {};
struct Rows : Need<Token<On<Digits, &Make::rows>>, "a number of rows"> {};

struct SortKey : seq<KeyOf, opt<Token<On<sor<Keyword<"asc">, Keyword<"desc">>, &Make::order>>>> {};
struct Sort : seq<StageWord<Keyword<"sort">>, peg::list<SortKey, Mark<','>>> {};
struct Limit : seq<StageWord<Keyword<"limit">>, Rows, opt<By>> {};
struct Offset : seq<StageWord<Keyword<"offset">>, Rows> {};
struct Select : seq<StageWord<Keyword<"select">, Keyword<"distinct">>, Columns> {};
struct Where : seq<StageWord<Keyword<"where">>, Terms> {};

struct AggregateWord : sor<Keyword<"count">, Keyword<"sum">, Keyword<"min">, Keyword<"max">, Keyword<"avg">> {};
struct PlainCount : seq<at<Token<Keyword<"count">>, sor<TermEnd, Keyword<"by">, Keyword<"as">>>,
                        Token<On<Keyword<"count">, &Make::fold>>> {};
struct KeyedFold : seq<Token<On<AggregateWord, &Make::fold>>, opt<Token<On<Keyword<"distinct">, &Make::distinct>>>,
                       On<Formula, &Make::fold_key>> {};
struct OneFold : Need<seq<sor<PlainCount, KeyedFold>, opt<Naming>>, "'count', 'sum', 'min', 'max' or 'avg'"> {};
struct Folds : seq<at<AggregateWord>, On<success, &Make::stage>, peg::list<OneFold, Mark<','>>, opt<By>> {};

struct Assign : seq<On<Formula, &Make::assigned_field>, Need<Token<seq<one<'='>, not_at<one<'='>>>>, "'=' and a value">,
                    On<Formula, &Make::assigned_value>> {};
struct Edit : sor<seq<StageWord<Keyword<"set">>, peg::list<Assign, Mark<','>>>,
                  seq<StageWord<Keyword<"add">, Keyword<"remove">>, OneTerm>,
                  seq<StageWord<Keyword<"delete">>, opt<not_at<TermEnd>, KeyOf>>> {};

struct Pipe : Token<peg::string<'|', '>'>> {};
struct OneStage : seq<Pipe, Need<sor<Sort, Limit, Offset, Select, Where, Folds, Edit>,
                                 "a stage: 'sort', 'limit', 'offset', 'select', 'distinct', 'where', 'count', 'sum', "
                                 "'min', 'max' or 'avg'; or in an edit 'set', 'add', 'remove' or 'delete'">> {};

struct Grammar
    : seq<Space, star<Definition>, sor<at<sor<peg::eof, Pipe>>, Terms>,
          sor<seq<plus<OneStage>, Need<peg::eof, "'|>' or the end">>, Need<peg::eof, "',', '||', '|>' or the end">>> {};

}  // namespace

Result<Tree> parse(std::string_view text, const QueryLimits& limits) {
    if (text.size() > std::min<std::size_t>(limits.text_bytes, nowhere - 1)) {
        return Error{ErrorCode::limit, "the query is longer than " + std::to_string(limits.text_bytes) + " bytes"};
    }
    TreeMaker maker{text, limits};
    Input input = input_of(text);
    if (!peg::parse<Grammar, Action>(input, maker)) maker.expected(text, "a query");
    return std::move(maker).finish();
}

}  // namespace kith::detail::syntax
