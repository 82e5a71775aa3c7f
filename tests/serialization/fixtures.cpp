// Reads the files that the tests keep.
#include "fixtures.hpp"

#include <fstream>
#include <sstream>

std::string saved::data_file(const std::string& name) {
    const std::ifstream file{KITH_SOURCE_DIR "/tests/serialization/data/" + name, std::ios::binary};
    REQUIRE(file.is_open());
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}
