// Where the shell's lines come from: a stream, or a line editor.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kith/query/rules.hpp"
#include "terminal.hpp"

namespace kith::cli {

inline constexpr const char* prompt = "kith> ";

class LineReader {
public:
    virtual ~LineReader() = default;

    /// The next line, or nothing at the end of the input.
    virtual std::optional<std::string> read() = 0;
};

/// An editor with history and completion if a person is typing and libedit is built in; else plain lines.
[[nodiscard]] std::unique_ptr<LineReader> make_line_reader(const Streams& streams, const Rules& rules);
/// That editor, on the process's own terminal. It exists only in a build with libedit.
[[nodiscard]] std::unique_ptr<LineReader> make_line_editor(const Rules& rules);

}  // namespace kith::cli
