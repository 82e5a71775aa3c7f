// The answer to a request of the API, and the writer of its JSON.
#include "reply.hpp"

namespace kith::inspector {

void ReplyWriter::texts(std::string_view name, const std::vector<std::string>& values) {
    array(name, [&] {
        for (const std::string& value : values) json_.string(value);
    });
}

void ReplyWriter::error(const Error& cause) {
    text("error", cause.message);
    if (cause.position.line == 0) return;
    number("line", cause.position.line);
    number("column", cause.position.column);
    text("excerpt", cause.excerpt);
}

Reply ReplyWriter::finish(Status status) {
    json_.close('}');
    return {json_.take_text(), status};
}

Reply refusal(Status status, const Error& error) {
    ReplyWriter out;
    out.error(error);
    return out.finish(status);
}

Reply refusal(Status status, std::string message) { return refusal(status, Error{.message = std::move(message)}); }

}  // namespace kith::inspector
