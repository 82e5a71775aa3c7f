// Loads and saves worlds.
#include "handles.hpp"
#include "kith/changes/loaded_file.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/load.hpp"

struct kith_file final : kith::detail::c_api::ChildWith<kith::LoadedFile> {
    using ChildWith::ChildWith;
};

namespace kith::detail::c_api {
namespace {

LoadOptions to_load_options(const kith_load_options* options) {
    const kith_load_options given = read_struct(options);
    LoadOptions all;
    for (const kith_rename& rename : to_span(given.renames, given.rename_count, "renames")) {
        const char* old_name = required(rename.old_name, "old_name");
        const char* name = required(rename.name, "name");
        if (rename.type) {
            all.field_renames.push_back({rename.type, old_name, name});
        } else {
            all.renames.push_back({old_name, name});
        }
    }
    if (given.max_value_bytes != 0) all.max_value_bytes = given.max_value_bytes;
    return all;
}

SaveOptions to_save_options(const kith_save_options* options) {
    const kith_save_options given = read_struct(options);
    SaveOptions all{.indent = given.indent != 0};
    if (given.version != 0) all.version = given.version;
    if (given.only || given.only_count != 0) all.only = to_entities(given.only, given.only_count, "only");
    return all;
}

// The load has been made, so running out of memory here must not look like its failure.
void output_dropped(const LoadReport& report, char** dropped) {
    if (!dropped || report.dropped.empty()) return;
    if_memory_allows([&] {
        std::string lines;
        for (const std::string& line : report.dropped) lines += line + '\n';
        *dropped = copy_text(lines);
    });
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_load_file(kith_world* world, const char* path, const kith_load_options* options, char** dropped) {
    zero(dropped);
    return guard([&] {
        output_dropped(must(load_file(to_world(world), required(path, "path"), to_load_options(options))), dropped);
    });
}

kith_status kith_load(kith_world* world, const void* bytes, size_t size, const kith_load_options* options,
                      char** dropped) {
    zero(dropped);
    return guard([&] {
        output_dropped(must(from_bytes(to_world(world), to_bytes(bytes, size), to_load_options(options))), dropped);
    });
}

kith_status kith_save_file(const kith_world* world, const char* path, const kith_save_options* options) {
    return guard([&] { must(save_file(to_world(world), required(path, "path"), to_save_options(options))); });
}

kith_status kith_save(const kith_world* world, int32_t format, const kith_save_options* options, char** bytes,
                      size_t* size) {
    zero(size);
    return guard([&] {
        char*& text = owned_output(bytes, "bytes");
        const auto give = [&](std::string_view saved) {
            text = copy_text(saved);
            output(size, saved.size());
        };
        if (is_binary(format)) return give(must(to_binary(to_world(world), to_save_options(options))));
        give(must(to_json(to_world(world), to_save_options(options))));
    });
}

kith_status kith_checksum(const kith_world* world, uint64_t* checksum) {
    zero(checksum);
    return guard([&] { output(checksum, kith::checksum(to_world(world))); });
}

// ---- Files that can be reloaded ----

kith_status kith_file_open(kith_world* world, const char* path, const kith_load_options* options, kith_file** file) {
    return guard([&] {
        kith_file*& made = owned_output(file, "file");
        LoadedFile loaded = must(LoadedFile::open(to_world(world), required(path, "path"), to_load_options(options)));
        made = new kith_file{*world, std::move(loaded)};
    });
}

kith_status kith_file_free(kith_file* file) { return free_child(file); }

kith_status kith_file_reload(kith_file* file) {
    return guard([&] { required(file, "file")->use([](LoadedFile& loaded) { must(loaded.reload()); }); });
}

kith_status kith_file_poll(kith_file* file, kith_bool* reloaded) {
    zero(reloaded);
    return guard(
        [&] { required(file, "file")->use([&](LoadedFile& loaded) { output(reloaded, must(loaded.poll())); }); });
}

kith_status kith_file_unload(kith_file* file) {
    return guard([&] { required(file, "file")->use([](LoadedFile& loaded) { must(loaded.unload()); }); });
}
