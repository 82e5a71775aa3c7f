// Where the shell's lines come from: a stream, or a line editor.
#include "line_reader.hpp"

namespace kith::cli {
namespace {

class PlainReader final : public LineReader {
public:
    explicit PlainReader(const Streams& streams) : streams_{streams} {}

    std::optional<std::string> read() override {
        if (streams_.interactive) streams_.err << prompt << std::flush;
        if (std::string line; std::getline(streams_.in, line)) return line;
        streams_.in.clear();
        return std::nullopt;
    }

private:
    const Streams& streams_;
};

}  // namespace

std::unique_ptr<LineReader> make_line_reader(const Streams& streams, [[maybe_unused]] const Completer& completer) {
#if KITH_HAS_LIBEDIT
    if (streams.interactive) return make_line_editor(completer);
#endif
    return std::make_unique<PlainReader>(streams);
}

}  // namespace kith::cli
