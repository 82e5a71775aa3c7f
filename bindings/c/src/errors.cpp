// Each thread's last failure.
#include "errors.hpp"

#include <array>
#include <new>
#include <stdexcept>

#include "arguments.hpp"

namespace kith::detail::c_api {
namespace {

// It has no destructor, so that a thread which has failed does not keep the library from being unloaded.
struct LastFailure {
    kith_status status = KITH_OK;
    TextPosition position;
    std::array<char, 2048> message{};
    bool world_has_broken = false;  // in the call that is now failing
};
thread_local LastFailure last_failure;

kith_status status_of(ErrorCode code) {
    switch (code) {
        case ErrorCode::syntax: return KITH_ERROR_SYNTAX;
        case ErrorCode::unknown_name: return KITH_ERROR_UNKNOWN_NAME;
        case ErrorCode::name_clash: return KITH_ERROR_NAME_CLASH;
        case ErrorCode::dead_entity: return KITH_ERROR_DEAD_ENTITY;
        case ErrorCode::constraint: return KITH_ERROR_CONSTRAINT;
        case ErrorCode::cycle: return KITH_ERROR_CYCLE;
        case ErrorCode::type_mismatch: return KITH_ERROR_TYPE_MISMATCH;
        case ErrorCode::locked: return KITH_ERROR_LOCKED;
        case ErrorCode::limit: return KITH_ERROR_LIMIT;
        case ErrorCode::cancelled: return KITH_ERROR_CANCELLED;
        case ErrorCode::io: return KITH_ERROR_IO;
        case ErrorCode::invalid: break;
    }
    return KITH_ERROR_INVALID;
}

// The start of a text, cut between two characters.
std::string_view at_most(std::size_t bytes, std::string_view text) {
    if (text.size() <= bytes) return text;
    while (bytes != 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80U) --bytes;
    return text.substr(0, bytes);
}

}  // namespace

void refuse(kith_status status, std::string message) { throw Failure{status, std::move(message)}; }

void refuse(const Error& error) { throw Failure{status_of(error.code), error.text(), error.position}; }

void refuse_broken() {
    last_failure.world_has_broken = true;
    throw std::bad_alloc{};
}

void refuse_null(const char* argument) { refuse(KITH_ERROR_ARGUMENT, "'" + std::string{argument} + "' is null"); }

void check_index(std::size_t index, std::size_t count, const char* what) {
    if (index < count) return;
    refuse(KITH_ERROR_ARGUMENT, "the index " + std::to_string(index) + " is not below the number of " + what +
                                    ", which is " + std::to_string(count));
}

kith_status remember(kith_status status, std::string_view message, TextPosition position) noexcept {
    LastFailure& last = last_failure;
    last.status = status;
    last.position = position;
    message = at_most(last.message.size() - 1, message);
    last.message[message.copy(last.message.data(), message.size())] = '\0';
    return status;
}

kith_status remember_exception() noexcept {
    if (std::exchange(last_failure.world_has_broken, false)) {
        return remember(KITH_ERROR_WORLD_BROKEN,
                        "memory ran out in an edit that could not be taken back, so this world can only be freed");
    }
    try {
        throw;
    } catch (const Failure& failure) {
        return remember(failure.status, failure.message, failure.position);
    } catch (const std::bad_alloc&) {
        return remember(KITH_ERROR_OUT_OF_MEMORY, "there is not enough memory");
    } catch (const std::length_error&) {
        return remember(KITH_ERROR_OUT_OF_MEMORY, "a size is beyond any memory");
    } catch (const std::exception& exception) {
        return remember(KITH_ERROR_EXCEPTION, exception.what());
    } catch (...) {
        return remember(KITH_ERROR_EXCEPTION, "a callback threw an exception");
    }
}

}  // namespace kith::detail::c_api

using namespace kith::detail::c_api;

kith_status kith_error_status() { return last_failure.status; }

const char* kith_error_message() { return last_failure.message.data(); }

void kith_error_position(size_t* line, size_t* column) {
    output(line, last_failure.position.line);
    output(column, last_failure.position.column);
}
