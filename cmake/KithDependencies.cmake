# Third-party libraries. The required ones are header-only, and are fetched if they are not installed:
#     taocpp::pegtl, nlohmann_json::nlohmann_json, FastFloat::fast_float, utf8cpp::utf8cpp, kith_xxhash,
#     doctest::doctest, CLI11::CLI11
# The optional ones are targets only if they are installed:
#     TBB::tbb, PkgConfig::libedit, httplib::httplib, kith_enet
include(FetchContent)

# Provides `target` from the installed `package`, or else from the headers of a GitHub repository at a release.
# It is pinned by its commit, as a tag can be moved.
# The repository's own build is not run, so it adds no options, targets or install rules to the user's project.
function(kith_require_headers package version target repository tag commit include_folder)
    if(NOT TARGET ${target})
        find_package(${package} ${version} CONFIG QUIET)
    endif()
    if(TARGET ${target})
        return()
    endif()
    message(STATUS "kith: ${package} ${version} is not installed; using ${repository} ${tag}")
    FetchContent_Declare(${package}
        GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit} GIT_SHALLOW ON
        SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${package})
    FetchContent_GetProperties(${package} SOURCE_DIR source)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${source}/${include_folder})
endfunction()

if(NOT TARGET taocpp::pegtl)
    find_package(pegtl 4 CONFIG QUIET)  # its package accepts only its own major version
endif()
kith_require_headers(pegtl 3.2 taocpp::pegtl
    taocpp/PEGTL 3.2.7 cf639f7f4ee125f68e1ccfba8d99ebc0de57b9fe include)
kith_require_headers(nlohmann_json 3.11 nlohmann_json::nlohmann_json
    nlohmann/json v3.11.3 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03 include)
# These two packages accept only their own major version, and kith works with each, so it asks for none.
kith_require_headers(FastFloat "" FastFloat::fast_float
    fastfloat/fast_float v3.9.0 7a6fe5ee799bc5583b9f8ac62966b15d669bed0f include)
find_package(utf8cpp CONFIG QUIET)
if(TARGET utf8cpp AND NOT TARGET utf8cpp::utf8cpp)
    add_library(utf8cpp::utf8cpp ALIAS utf8cpp)  # its name before version 4
endif()
kith_require_headers(utf8cpp "" utf8cpp::utf8cpp
    nemtrif/utfcpp v3.2.3 79835a5fa57271f07a90ed36123e30ae9741178e source)
# Only xxHash's header is used, so its own package, which links a library, is not asked for.
find_path(KITH_XXHASH_INCLUDE_DIR xxhash.h)
if(KITH_XXHASH_INCLUDE_DIR AND NOT TARGET kith_xxhash)
    add_library(kith_xxhash INTERFACE IMPORTED)
    target_include_directories(kith_xxhash INTERFACE ${KITH_XXHASH_INCLUDE_DIR})
endif()
kith_require_headers(xxHash 0.8 kith_xxhash
    Cyan4973/xxHash v0.8.2 bbb27a5efb85b92a0486cf361a8635715a53f6ba .)
if(KITH_BUILD_TESTS)
    kith_require_headers(doctest 2.4.9 doctest::doctest
        doctest/doctest v2.4.11 ae7a13539fb71f270b87eb2e874fbac80bc8dda2 .)
endif()

find_package(Threads REQUIRED)
find_package(TBB 2021 CONFIG QUIET)

if(KITH_BUILD_TOOLS)
    kith_require_headers(CLI11 2.1 CLI11::CLI11
        CLIUtils/CLI11 v2.4.2 6c7b07a878ad834957b98d0f9ce1dbe0cb204fc9 include)
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(libedit QUIET IMPORTED_TARGET libedit)
    endif()
endif()

if(KITH_BUILD_INSPECTOR)
    include(${CMAKE_CURRENT_LIST_DIR}/KithFindHttplib.cmake)
endif()

# Only the example of replication opens a socket.
if(KITH_BUILD_EXAMPLES AND NOT CMAKE_CROSSCOMPILING)
    find_path(KITH_ENET_INCLUDE_DIR enet/enet.h)
    find_library(KITH_ENET_LIBRARY enet)
    if(KITH_ENET_INCLUDE_DIR AND KITH_ENET_LIBRARY AND NOT TARGET kith_enet)
        add_library(kith_enet INTERFACE IMPORTED)
        target_include_directories(kith_enet INTERFACE ${KITH_ENET_INCLUDE_DIR})
        target_link_libraries(kith_enet INTERFACE ${KITH_ENET_LIBRARY} "$<$<PLATFORM_ID:Windows>:ws2_32;winmm>")
    endif()
endif()
