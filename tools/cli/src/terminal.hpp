// The streams that a command uses, and what depends on their being a terminal.
#pragma once

#include <csignal>
#include <cstddef>
#include <istream>
#include <ostream>
#include <string>
#include <string_view>

#include "kith/core/result.hpp"
#include "kith/query/options.hpp"

namespace kith::cli {

enum class Format { table, json, csv };
enum class Style { heading, faint, error, warning };

/// A command's input and output, and how answers are to be written.
struct Streams {
    std::istream& in;
    std::ostream& out;
    std::ostream& err;
    Format format = Format::table;
    /// Whether a person types the input and sees the output.
    bool interactive = false;
    bool err_is_terminal = false;
    bool colour_out = false;
    bool colour_err = false;

    [[nodiscard]] bool json() const { return format == Format::json; }
    /// Text for `out`, made printable, and in colour if that is wanted.
    [[nodiscard]] std::string styled(Style style, std::string_view text) const;
    void report(const Error& error) const;
    void warn(std::string_view message) const;
};

/// The process's own streams. It also makes a closed pipe end the process quietly.
[[nodiscard]] Streams standard_streams();
/// Takes further input from the terminal, once a pipe has been read to its end. False if there is no terminal.
bool reopen_terminal(Streams& streams);

/// Text with its control characters and stray bytes spelt out, so that it cannot break a line or steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);
/// Writes each line of a text, made printable.
void print_lines(std::ostream& out, std::string_view text);
/// The columns that printable UTF-8 takes on a terminal.
[[nodiscard]] std::size_t display_width(std::string_view text);

/// While one lives, Ctrl-C, or another signal, is noted instead of ending the process.
class InterruptScope {
public:
    explicit InterruptScope(int signal_number = SIGINT);
    InterruptScope(const InterruptScope&) = delete;
    InterruptScope& operator=(const InterruptScope&) = delete;
    ~InterruptScope();

private:
    int signal_;
    void (*previous_)(int);
};

/// Whether Ctrl-C was pressed in the present `InterruptScope`.
[[nodiscard]] bool interrupted();
/// A budget that only Ctrl-C ends.
[[nodiscard]] Budget until_interrupted();

}  // namespace kith::cli
