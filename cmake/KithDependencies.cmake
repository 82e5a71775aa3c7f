# Third-party libraries. The required ones are header-only, and are fetched if they are not installed:
#     taocpp::pegtl, nlohmann_json::nlohmann_json, FastFloat::fast_float, utf8cpp::utf8cpp, doctest::doctest, CLI11::CLI11
# The optional ones are targets only if they are installed:
#     TBB::tbb, PkgConfig::libedit, httplib::httplib
include(FetchContent)

# Provides `target` from the installed `package`, or else from the headers of a GitHub repository at a pinned tag.
# The repository's own build is not run, so it adds no options, targets or install rules to the user's project.
function(kith_require_headers package version target repository tag include_folder)
    if(NOT TARGET ${target})
        find_package(${package} ${version} CONFIG QUIET)
    endif()
    if(TARGET ${target})
        return()
    endif()
    message(STATUS "kith: ${package} ${version} is not installed; using ${repository} ${tag}")
    FetchContent_Declare(${package}
        GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON
        SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${package})
    FetchContent_GetProperties(${package} SOURCE_DIR source)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${source}/${include_folder})
endfunction()

kith_require_headers(pegtl 3.2 taocpp::pegtl taocpp/PEGTL 3.2.7 include)
kith_require_headers(nlohmann_json 3.11 nlohmann_json::nlohmann_json nlohmann/json v3.11.3 include)
# These two packages accept only their own major version, and kith works with each, so it asks for none.
kith_require_headers(FastFloat "" FastFloat::fast_float fastfloat/fast_float v3.9.0 include)
find_package(utf8cpp CONFIG QUIET)
if(TARGET utf8cpp AND NOT TARGET utf8cpp::utf8cpp)
    add_library(utf8cpp::utf8cpp ALIAS utf8cpp)  # its name before version 4
endif()
kith_require_headers(utf8cpp "" utf8cpp::utf8cpp nemtrif/utfcpp v3.2.3 source)
if(KITH_BUILD_TESTS)
    kith_require_headers(doctest 2.4.9 doctest::doctest doctest/doctest v2.4.11 .)
endif()

find_package(Threads REQUIRED)
find_package(TBB 2021 CONFIG QUIET)

if(KITH_BUILD_TOOLS)
    kith_require_headers(CLI11 2.1 CLI11::CLI11 CLIUtils/CLI11 v2.4.2 include)
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(libedit QUIET IMPORTED_TARGET libedit)
    endif()
endif()

if(KITH_BUILD_INSPECTOR)
    include(${CMAKE_CURRENT_LIST_DIR}/KithFindHttplib.cmake)
endif()
