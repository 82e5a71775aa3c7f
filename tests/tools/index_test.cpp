// The shell's `index`.
#include "run_kith.hpp"

namespace index_test {

using namespace kith::test;

TEST_CASE("the shell's indexes change no answer") {
    const std::string script = "Health.value < 20\nset Fleet.Tern Health {\"value\": 1}\nHealth.value < 20\n";
    const std::string plain = output_of({"shell", fleet, "--format", "json"}, script);
    const std::string indexed =
        output_of({"shell", fleet, "--format", "json"}, "index Health.value\nindex Position\n" + script);
    CHECK(lines_of(indexed).size() == 5);
    CHECK(indexed.ends_with(plain));
}

TEST_CASE("the shell says why it cannot index something") {
    const Outcome outcome = run_kith({"shell", fleet}, "index Ship\nindex Health.valu\nindex\n");
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "'Ship' has no values to index"));
    CHECK(contains(outcome.err, "did you mean 'value'?"));
}

}  // namespace index_test
