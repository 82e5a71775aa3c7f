// What a save does to the thing at its path.
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "fixtures.hpp"

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace disk_test {

using namespace kith;
using namespace saved;
namespace fs = std::filesystem;

namespace {

struct Folder {
    Folder() {
        fs::create_directory(path);
        world.entity("Ajax");
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    [[nodiscard]] std::string at(const char* name) const { return (path / name).string(); }
    [[nodiscard]] std::string read(const char* name) const {
        std::ostringstream text;
        text << std::ifstream{path / name, std::ios::binary}.rdbuf();
        return text.str();
    }

    fs::path path = fs::temp_directory_path() / ("kith-disk-" + std::to_string(std::random_device{}()));
    World world;
};

}  // namespace

TEST_CASE_FIXTURE(Folder, "a path that the system cannot take is an error") {
    CHECK_MENTIONS(save_json(world, at("a") + '\0' + 'b').error().message, "zero byte");
    CHECK(fs::is_empty(path));
#ifdef _WIN32
    CHECK_MENTIONS(save_json(world, at("caf") + "\xE9").error().message, "not UTF-8");
    CHECK_MENTIONS(load_json(world, at("caf") + "\xE9").error().message, "not UTF-8");
#endif
}

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)

TEST_CASE_FIXTURE(Folder, "a save goes through links, and refuses a loop of them") {
    fs::create_symlink("real", path / "link");
    REQUIRE(save_json(world, at("link")));
    CHECK(fs::is_symlink(path / "link"));
    CHECK(read("real") == save(world));

    fs::create_symlink("b", path / "a");
    fs::create_symlink("a", path / "b");
    CHECK_MENTIONS(save_json(world, at("a")).error().message, "loop");
    CHECK((fs::is_symlink(path / "a") && fs::is_symlink(path / "b")));
}

TEST_CASE_FIXTURE(Folder, "a save to an open descriptor writes at its position") {
    const int log = open(at("log").c_str(), O_WRONLY | O_CREAT, 0600);
    REQUIRE(write(log, "before\n", 7) == 7);
    fs::create_symlink("/dev/fd/" + std::to_string(log), path / "out");
    REQUIRE(save_json(world, at("out")));
    REQUIRE(write(log, "after\n", 6) == 6);
    close(log);
    CHECK(read("log") == "before\n" + save(world) + "after\n");
}

TEST_CASE_FIXTURE(Folder, "a save to a pipe writes into it") {
    REQUIRE(mkfifo(at("pipe").c_str(), 0600) == 0);
    const int reader = open(at("pipe").c_str(), O_RDONLY | O_NONBLOCK);
    REQUIRE(save_json(world, at("pipe")));
    std::string text(save(world).size(), ' ');
    CHECK(::read(reader, text.data(), text.size()) > 0);
    close(reader);
    CHECK(text == save(world));
    CHECK(fs::is_fifo(path / "pipe"));
}

TEST_CASE_FIXTURE(Folder, "a save keeps the file's permissions") {
    std::ofstream{path / "world"} << "old";
    const fs::perms unusual = fs::perms::owner_all | fs::perms::others_read;
    fs::permissions(path / "world", unusual);
    REQUIRE(save_json(world, at("world")));
    CHECK(fs::status(path / "world").permissions() == unusual);
}

// Only root can set up a file of someone else's.
TEST_CASE_FIXTURE(Folder, "a save keeps the file's owner, whoever makes it" * doctest::skip(geteuid() != 0)) {
    constexpr uid_t owner = 60'001;
    constexpr uid_t colleague = 60'002;
    std::ofstream{path / "world"} << std::string(1000, 'x');
    REQUIRE(chown(at("world").c_str(), owner, owner) == 0);
    fs::permissions(path / "world", fs::perms::all);
    fs::permissions(path, fs::perms::all);
    SUBCASE("root") { REQUIRE(save_json(world, at("world"))); }
    SUBCASE("another user") {
        const pid_t child = fork();
        if (child == 0) _exit(setuid(colleague) == 0 && save_json(world, at("world")) ? 0 : 1);
        int status = -1;
        waitpid(child, &status, 0);
        CHECK(status == 0);
    }
    struct stat file{};
    REQUIRE(stat(at("world").c_str(), &file) == 0);
    CHECK((file.st_uid == owner && file.st_gid == owner));
    CHECK(read("world") == save(world));
    CHECK(std::distance(fs::directory_iterator{path}, fs::directory_iterator{}) == 1);
}

#endif

}  // namespace disk_test
