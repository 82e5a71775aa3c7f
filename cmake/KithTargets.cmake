# Warnings for kith's own targets. They are private, so users inherit none.
function(kith_set_warnings target)
    if(MSVC)
        target_compile_options(${target} PRIVATE /W4 /utf-8 $<$<BOOL:${KITH_WERROR}>:/WX>)
    else()
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
            -Wno-missing-field-initializers $<$<BOOL:${KITH_WERROR}>:-Werror>)
    endif()
endfunction()

# Makes kith::<name> from the calling folder's src/ and include/. DEPENDS names the modules that it may include.
function(kith_add_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    add_library(kith_${name} ${sources})
    add_library(kith::${name} ALIAS kith_${name})
    target_compile_features(kith_${name} PUBLIC cxx_std_20)
    target_include_directories(kith_${name}
        PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        PRIVATE src)
    list(TRANSFORM arg_DEPENDS PREPEND kith::)
    target_link_libraries(kith_${name} PUBLIC ${arg_DEPENDS})
    kith_set_warnings(kith_${name})
endfunction()
