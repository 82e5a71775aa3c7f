// Where the shell's lines come from: a stream, or a line editor.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "completion.hpp"
#include "terminal.hpp"

namespace kith::cli {

inline constexpr const char* prompt = "kith> ";

/// Gives what Tab does to the line so far.
using Completer = std::function<Completion(std::string_view)>;

class LineReader {
public:
    virtual ~LineReader() = default;

    /// The next line, or nothing at the end of the input.
    virtual std::optional<std::string> read() = 0;
};

/// An editor with history and completion if a person is typing and libedit is built in; else plain lines.
[[nodiscard]] std::unique_ptr<LineReader> make_line_reader(const Streams& streams, const Completer& completer);
/// That editor, on the process's own terminal. It exists only in a build with libedit.
[[nodiscard]] std::unique_ptr<LineReader> make_line_editor(const Completer& completer);

}  // namespace kith::cli
