// Deltas, and the recorders that make them.
#include "handles.hpp"
#include "kith/changes/recorder.hpp"

struct kith_recorder final : kith::detail::c_api::ChildWith<kith::Recorder> {
    using ChildWith::ChildWith;
};

struct kith_delta {
    kith::Delta delta;
};

namespace kith::detail::c_api {
namespace {

// A copy, which is cheap, and lasts even if an observer frees the handle.
Delta to_delta(const kith_delta* handle, const char* argument = "delta") { return required(handle, argument)->delta; }

// The handle is made first, so that a recorder's notes are not lost for lack of memory.
template <class Make>
kith_status make_delta(kith_delta** out, const char* argument, Make make) {
    return guard([&] {
        kith_delta*& made = owned_output(out, argument);
        auto handle = std::make_unique<kith_delta>();
        handle->delta = make();
        made = handle.release();
    });
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_recorder_new(kith_world* world, kith_recorder** recorder) {
    return guard([&] {
        kith_recorder*& made = owned_output(recorder, "recorder");
        Recorder started{to_world(world)};
        made = new kith_recorder{*world, std::move(started)};
    });
}

kith_status kith_recorder_free(kith_recorder* recorder) { return free_listener(recorder); }

kith_status kith_recorder_take(kith_recorder* recorder, kith_delta** delta) {
    return make_delta(delta, "delta", [&] { return must(required(recorder, "recorder")->get().take()); });
}

kith_status kith_diff(const kith_world* before, const kith_world* after, kith_delta** delta) {
    return make_delta(delta, "delta", [&] { return must(diff(to_world(before), to_world(after))); });
}

kith_status kith_delta_free(kith_delta* delta) {
    delete delta;
    return KITH_OK;
}

kith_bool kith_delta_is_empty(const kith_delta* delta) {
    return answer([&] { return to_delta(delta).empty(); });
}

kith_status kith_delta_apply(const kith_delta* delta, kith_world* world) {
    return guard([&] { must(to_delta(delta).apply(to_world(world))); });
}

kith_status kith_delta_inverted(const kith_delta* delta, kith_delta** inverse) {
    return make_delta(inverse, "inverse", [&] { return to_delta(delta).inverted(); });
}

kith_status kith_delta_then(const kith_delta* first, const kith_delta* next, kith_delta** both) {
    return make_delta(both, "both", [&] { return must(to_delta(first, "first").then(to_delta(next, "next"))); });
}

kith_status kith_delta_save(const kith_delta* delta, int32_t format, char** bytes, size_t* size) {
    zero(size);
    return guard([&] {
        char*& text = owned_output(bytes, "bytes");
        const Delta whole = to_delta(delta);
        const std::string saved = must(is_binary(format) ? whole.to_binary() : whole.to_json());
        text = copy_text(saved);
        output(size, saved.size());
    });
}

kith_status kith_delta_load(const void* bytes, size_t size, kith_delta** delta) {
    return make_delta(delta, "delta", [&] { return must(Delta::from_bytes(to_bytes(bytes, size))); });
}
