// A dependency graph, read from a file in Debian's Packages format.
//
//     example_packages FILE [PACKAGE]
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <kith/kith.hpp>
#include <map>
#include <sstream>
#include <string>
#include <vector>

struct Package {
    std::string version;
    std::int64_t kilobytes = 0;
};
KITH_REFLECT(Package, version, kilobytes);

struct DependsOn {};

namespace {

using Stanza = std::map<std::string, std::string>;

// A stanza is lines of "Field: value" up to a blank line. A line that starts with a space continues the one before.
Stanza read_stanza(std::istream& in) {
    Stanza stanza;
    std::string field;
    for (std::string line; std::getline(in, line) && !(line.empty() && !stanza.empty());) {
        if (line.starts_with(' ') || line.starts_with('\t')) {
            stanza[field] += line;
        } else if (const std::size_t colon = line.find(':'); colon != std::string::npos) {
            field = line.substr(0, colon);
            stanza[field] = line.substr(colon + 1);
        }
    }
    return stanza;
}

std::string first_word(const std::string& text) {
    std::string word;
    std::istringstream{text} >> word;
    return word;
}

// "a (>= 1.0), b:any | c" gives a and b: of several alternatives, the first is the preferred one.
std::vector<std::string> names_in(const std::string& list) {
    std::vector<std::string> names;
    std::istringstream items{list};
    for (std::string item; std::getline(items, item, ',');) {
        const std::string name = first_word(item.substr(0, item.find_first_of("(:|")));
        if (!name.empty()) names.push_back(name);
    }
    return names;
}

// Names such as "libstdc++6" and "python3.11" are used as they are, so they are never written as paths.
kith::Result<kith::EntityRef> package_named(kith::EntityRef archive, const std::string& name) {
    kith::World& world = archive.world();
    if (const kith::Entity known = archive.child(name)) return world.ref(known);
    const kith::EntityRef package = world.spawn().child_of(archive);
    KITH_TRY(world.try_set_name(package, name));
    return package;
}

kith::Result<> read_packages(std::istream& in, kith::EntityRef archive) {
    for (Stanza stanza = read_stanza(in); !stanza.empty(); stanza = read_stanza(in)) {
        const std::string name = first_word(stanza["Package"]);
        if (name.empty()) return kith::Error{kith::ErrorCode::syntax, "a stanza has no Package field"};
        const auto package = package_named(archive, name);
        KITH_TRY(package);
        package->set(Package{first_word(stanza["Version"]), std::atoll(stanza["Installed-Size"].c_str())});
        for (const std::string& needed : names_in(stanza["Pre-Depends"] + "," + stanza["Depends"])) {
            const auto target = package_named(archive, needed);
            KITH_TRY(target);
            package->relate<DependsOn>(*target);
        }
    }
    return {};
}

void print(const kith::World& world, const char* heading, const std::vector<kith::Entity>& packages) {
    std::cout << heading;
    for (const kith::Entity package : packages) std::cout << ' ' << world.name(package);
    std::cout << '\n';
}

// One compiled query serves any package. It follows the relation to any depth, and through cycles.
void print_needs(kith::World& world, kith::Entity package) {
    auto needs = *world.query<const Package>("DependsOn($root, $this), $this != $root |> sort Package.kilobytes desc");
    needs.bind("root", package);
    const kith::Graph graph{world, world.id<DependsOn>()};
    std::int64_t total = 0;
    needs.each([&](kith::Entity needed, const Package& details) {
        std::cout << "  " << world.name(needed) << ' ' << details.version << ", " << details.kilobytes << " kB";
        print(world, ", by way of", graph.shortest_path(package, needed));
        total += details.kilobytes;
    });
    std::cout << world.name(package) << " needs " << needs.count() << " packages, " << total << " kB\n";
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 2 || argc > 3) return std::cerr << "usage: example_packages FILE [PACKAGE]\n", 2;
    std::ifstream file{argv[1]};
    if (!file) return std::cerr << "cannot read " << argv[1] << '\n', 1;

    kith::World world;
    const kith::Entity depends_on = world.component<DependsOn>().add(kith::Transitive);
    world.component<Package>();
    const kith::EntityRef archive = world.entity("Archive");
    if (const auto read = read_packages(file, archive); !read) return std::cerr << read.error() << '\n', 1;

    for (const auto& cycle : kith::Graph{world, depends_on}.cycles()) print(world, "Cycle:", cycle);
    std::vector<kith::Entity> missing;
    world.query<>("(ChildOf, Archive), !Package")->each([&](kith::Entity name) { missing.push_back(name); });
    print(world, "Needed, but virtual or absent:", missing);
    if (argc == 2) return 0;

    const kith::Entity package = archive.child(argv[2]);
    if (!package) return std::cerr << "no package is named " << argv[2] << '\n', 1;
    print_needs(world, package);
}
