// The shell's `reload`.
#include "run_kith.hpp"

namespace reload_shell_test {

using namespace kith::test;

namespace {

// Gives the shell one line at a time. A line that starts with a brace is instead the file's new records.
class EditingInput : public std::streambuf {
public:
    EditingInput(std::string path, std::vector<std::string> lines) : path_{std::move(path)}, lines_{std::move(lines)} {}

protected:
    int_type underflow() override {
        for (; next_ < lines_.size() && lines_[next_].starts_with('{'); ++next_)
            std::ofstream{path_} << world_of(lines_[next_]);
        if (next_ == lines_.size()) return traits_type::eof();
        std::string& line = lines_[next_++] += '\n';
        setg(line.data(), line.data(), line.data() + line.size());
        return traits_type::to_int_type(line[0]);
    }

private:
    std::string path_;
    std::vector<std::string> lines_;
    std::size_t next_ = 0;
};

struct Shell : ScratchFolder {
    // A letter for each reply: "o" for ok and "E" for an error, or the count of a query.
    [[nodiscard]] std::string replies(std::vector<std::string> arguments, std::vector<std::string> lines) const {
        EditingInput input{path, std::move(lines)};
        std::istream in{&input};
        std::ostringstream out;
        std::ostringstream err;
        arguments.insert(arguments.end(), {"--format", "json"});
        kith::cli::run(std::move(arguments), {in, out, err});
        std::string letters;
        for (const std::string& reply : lines_of(out.str())) {
            const std::size_t count = reply.find(R"("count":)");
            letters += count != std::string::npos ? reply[count + 8] : contains(reply, R"("ok")") ? 'o' : 'E';
        }
        return letters;
    }

    const std::string path = file("level.json");
    const std::string load = "load " + path;
    const std::string reload = "reload " + file("./level.json");
    const std::string one = R"({"name": "Ship"}, {"id": 1, "tags": ["Ship"]})";
    const std::string two = one + R"(, {"id": 2, "tags": ["Ship"]})";
};

}  // namespace

TEST_CASE_FIXTURE(Shell, "the shell reloads the file that it was opened on, as one step") {
    std::ofstream{path} << world_of(one);
    CHECK(replies({"shell", path}, {reload, two, reload, "Ship", "undo", "Ship", "undo", "undo", reload, "Ship", "{",
                                    reload, "Ship"}) == "oo2o1oEo2E2");
}

TEST_CASE_FIXTURE(Shell, "the shell reloads the last load of a file that has not been undone") {
    CHECK(replies({"shell"}, {one, reload, load, "undo", reload, "redo", two, reload, "Ship"}) == "EooEoo2");
    CHECK(replies({"shell"}, {one, load, load, "Ship", two, reload, "Ship", "undo", "undo", reload, "Ship"}) ==
          "oo2o3ooo2");
}

}  // namespace reload_shell_test
