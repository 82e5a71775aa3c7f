# One test program for each module. Tests include shared code as "support/..." and "reference/...".
# A program is compiled as one unit, so a file that has helpers keeps them in a namespace of its own.

set(KITH_TEST_OPTIONS "" CACHE STRING "Compiler options for the tests alone, such as a lower level of optimisation")
add_compile_options(${KITH_TEST_OPTIONS})

# mold links these many programs several times faster. The libraries, the tools and the examples keep the default linker,
# as most users do.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND NOT CMAKE_CROSSCOMPILING)
    include(CheckLinkerFlag)
    check_linker_flag(CXX -fuse-ld=mold KITH_TESTS_USE_MOLD)
    add_link_options($<$<BOOL:${KITH_TESTS_USE_MOLD}>:-fuse-ld=mold>)
endif()

add_library(kith_test_support INTERFACE)
target_include_directories(kith_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(kith_test_support INTERFACE cxx_std_20)
target_compile_definitions(kith_test_support INTERFACE
    KITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    DOCTEST_CONFIG_SUPER_FAST_ASSERTS  # quicker to compile
    DOCTEST_CONFIG_USE_STD_HEADERS)
target_link_libraries(kith_test_support INTERFACE doctest::doctest nlohmann_json::nlohmann_json Threads::Threads)

add_library(kith_test_main OBJECT support/main.cpp)
target_link_libraries(kith_test_main PRIVATE kith_test_support)

# The naive world that the real one is compared with.
file(GLOB_RECURSE reference_sources CONFIGURE_DEPENDS reference/*.cpp)
add_library(kith_reference STATIC ${reference_sources})
target_link_libraries(kith_reference PUBLIC kith_test_support kith::kith)
kith_set_warnings(kith_reference)

# The tests that need only the libraries, and so run on every platform. They have the label `library`.
add_custom_target(kith_library_tests)
# Every test without the label `programs`, which the examples, the manual and the benchmarks have.
add_custom_target(kith_tests)
add_dependencies(kith_tests kith_library_tests)

# Adds one that runs `target` with the arguments that follow.
function(kith_add_library_test name target)
    add_test(NAME ${name} COMMAND ${target} ${ARGN})
    set_property(TEST ${name} PROPERTY LABELS library)
    add_dependencies(kith_library_tests ${target})
endfunction()

# Makes kith_<folder>_tests from the sources in `folder`, linked with the libraries that follow.
function(kith_add_tests folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    set(target kith_${folder}_tests)
    add_executable(${target} ${sources})
    target_link_libraries(${target} PRIVATE kith_test_main kith_test_support ${ARGN})
    kith_set_warnings(${target})
    if(folder MATCHES "^(tools|inspector)$")
        add_test(NAME ${folder} COMMAND ${target})
        add_dependencies(kith_tests ${target})
    else()
        kith_add_library_test(${folder} ${target})
    endif()
    if(folder MATCHES "^(query|out_of_memory)$")
        set_tests_properties(${folder} PROPERTIES COST 100)  # the longest start first
    endif()
endfunction()

kith_add_tests(core kith::core)
kith_add_tests(relations kith::relations kith_reference)
kith_add_tests(query kith::query kith_reference)
kith_add_tests(serialization kith::kith kith_reference)
kith_add_tests(changes kith::kith kith::systems kith_reference)
kith_add_tests(systems kith::kith kith::systems)
kith_add_tests(compatibility kith::kith kith::systems)
set_source_files_properties(compatibility/uncommon_0_1_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# This one replaces operator new, which a library in a DLL would not see.
if(NOT (WIN32 AND BUILD_SHARED_LIBS))
    kith_add_tests(out_of_memory kith::kith kith::systems kith_reference)
endif()

# Builds a program in strict C99. The C++ compiler links it, and so brings the runtime of any sanitizer.
function(kith_use_c_api target)
    target_link_libraries(${target} PRIVATE kith::c)
    set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX UNITY_BUILD OFF)
    kith_set_warnings(${target})
endfunction()
if(TARGET kith::c)
    enable_language(C)
    add_subdirectory(c)
endif()

option(KITH_TEST_DOCS "Compile and run the programs of the manual" ON)
if(KITH_TEST_DOCS)
    add_subdirectory(docs)
endif()
add_subdirectory(platforms)

if(TARGET kith::tbb)
    target_link_libraries(kith_systems_tests PRIVATE kith::tbb)
    target_compile_definitions(kith_systems_tests PRIVATE KITH_TEST_TBB)
endif()
if(TARGET example_swarm)
    add_test(NAME swarm_saves COMMAND ${CMAKE_COMMAND} -DSWARM=$<TARGET_FILE:example_swarm>
        -P ${CMAKE_CURRENT_SOURCE_DIR}/systems/swarm_saves.cmake)
endif()

# A library of hidden visibility that calls the kith in its host, which only ELF allows without more ado.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    add_library(kith_test_plugin SHARED plugin/plugin.cpp)
    set_target_properties(kith_test_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_include_directories(kith_test_plugin PRIVATE $<TARGET_PROPERTY:kith::relations,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(kith_test_plugin PRIVATE kith_test_support)
    target_compile_definitions(kith_test_plugin INTERFACE KITH_TEST_PLUGIN)
    kith_set_warnings(kith_test_plugin)
    target_link_libraries(kith_relations_tests PRIVATE kith_test_plugin)

    # A host that loads and unloads two builds of one plugin.
    add_executable(kith_unload_tests plugin/unload_test.cpp)
    target_link_libraries(kith_unload_tests PRIVATE kith_test_main kith_test_support)
    kith_set_warnings(kith_unload_tests)
    foreach(build IN ITEMS 1 2)
        set(plugin kith_garden_${build})
        kith_add_plugin(${plugin} HOST kith_unload_tests SOURCES plugin/garden.cpp)
        target_include_directories(${plugin} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
        target_compile_definitions(${plugin} PRIVATE GARDEN_BUILD=${build})
        kith_set_warnings(${plugin})
        target_compile_definitions(kith_unload_tests PRIVATE GARDEN_${build}="$<TARGET_FILE:${plugin}>")
        add_dependencies(kith_unload_tests ${plugin})
    endforeach()
    add_test(NAME unload COMMAND kith_unload_tests)
    add_dependencies(kith_tests kith_unload_tests)
endif()

if(TARGET kith::inspector)
    kith_add_tests(inspector kith::inspector httplib::httplib)
    # What `tools/dev browser` looks into.
    add_executable(kith_test_game browser/game.cpp)
    target_link_libraries(kith_test_game PRIVATE kith::inspector)
    kith_set_warnings(kith_test_game)
endif()

if(TARGET kith_cli)
    kith_add_tests(tools kith_commands)
    add_dependencies(kith_tests kith_cli)
    find_package(Python3 QUIET COMPONENTS Interpreter)
    if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
        add_test(NAME schema
            COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tools/schema_test.py $<TARGET_FILE:kith_cli>)
        add_test(NAME sqlite
            COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/sqlite/differential.py $<TARGET_FILE:kith_cli>)
        set_tests_properties(schema sqlite PROPERTIES SKIP_RETURN_CODE 77)
    endif()
    if(Python3_FOUND AND UNIX)
        add_test(NAME program
            COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tools/program_test.py $<TARGET_FILE:kith_cli>)
        add_test(NAME git_merge
            COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tools/git_merge_test.py $<TARGET_FILE:kith_cli>)
        set_tests_properties(git_merge PROPERTIES SKIP_RETURN_CODE 77)
        if(TARGET kith::inspector)
            add_test(NAME serve
                COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tools/serve_test.py $<TARGET_FILE:kith_cli>)
        endif()
    endif()
endif()

# Other builds compile the fuzz targets without linking them, so that they are checked and linted too.
add_custom_target(kith_fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzz_sources)
    cmake_path(GET source STEM name)
    if(KITH_BUILD_FUZZERS)
        add_executable(kith_fuzz_${name} ${source})
        target_link_options(kith_fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(kith_fuzz_${name} OBJECT ${source})
    endif()
    target_link_libraries(kith_fuzz_${name} PRIVATE kith::kith kith_test_support kith_reference)
    kith_set_warnings(kith_fuzz_${name})
    add_dependencies(kith_fuzzers kith_fuzz_${name})
endforeach()

find_package(Python3 3.10 QUIET)
if(KITH_BUILD_BENCHMARKS AND Python3_FOUND)
    set(bench ${PROJECT_SOURCE_DIR}/tools/bench)
    add_test(NAME benchmark_scores COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/bench/scores_test.py)
    set_tests_properties(benchmark_scores PROPERTIES ENVIRONMENT PYTHONPATH=${bench})
    # A small run, for its checksums alone.
    add_test(NAME benchmark_checksums COMMAND Python3::Interpreter ${bench}/compare.py --scale 0.01 --runs 1
        "'$<TARGET_FILE:kith-bench>'" "'$<TARGET_FILE:kith-bench-plain>'")
    set_property(TEST benchmark_checksums PROPERTY LABELS programs)
endif()
