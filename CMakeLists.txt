cmake_minimum_required(VERSION 3.22)
project(kith
    VERSION 0.1.0
    DESCRIPTION "An entity component system with first-class relationships and a query language"
    LANGUAGES CXX)

# As a subproject, kith builds its libraries and nothing else.
option(KITH_BUILD_TOOLS "Build the kith program" ${PROJECT_IS_TOP_LEVEL})
option(KITH_BUILD_INSPECTOR "Build kith::inspector, if cpp-httplib is found" ${PROJECT_IS_TOP_LEVEL})
option(KITH_BUILD_BENCHMARKS "Build the benchmark drivers" ${PROJECT_IS_TOP_LEVEL})
option(KITH_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(KITH_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KITH_BUILD_PYTHON "Build the module of the Python package (pip sets this)" OFF)
option(KITH_BUILD_FUZZERS "Build the libFuzzer targets with the tests (use the fuzz preset)" OFF)
option(KITH_INSTALL "Add kith's install rules" ${PROJECT_IS_TOP_LEVEL})
option(KITH_UNITY_BUILD "Compile each target as one unit: several times quicker from cold, and inlined across files" ON)
option(KITH_WERROR "Treat warnings in kith's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_CXX_EXTENSIONS OFF)
    set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    enable_testing()
endif()

include(GNUInstallDirs)
include(cmake/KithTargets.cmake)
include(cmake/KithPlugins.cmake)
include(cmake/KithDependencies.cmake)

# Each folder may use only those before it.
set(folders core relations query serialization changes systems)
if(KITH_BUILD_TOOLS OR KITH_BUILD_INSPECTOR)
    list(APPEND folders tools/console)
endif()
if(KITH_BUILD_INSPECTOR AND TARGET httplib::httplib)
    list(APPEND folders tools/inspector)
endif()
if(KITH_BUILD_TOOLS)
    list(APPEND folders tools/cli)
endif()
if(KITH_BUILD_PYTHON)
    list(APPEND folders bindings/python)
endif()
if(KITH_BUILD_BENCHMARKS)
    list(APPEND folders tools/bench)
endif()
if(KITH_BUILD_EXAMPLES)
    list(APPEND folders examples)
endif()
if(KITH_BUILD_TESTS)
    list(APPEND folders tests)
endif()

add_library(kith INTERFACE)
add_library(kith::kith ALIAS kith)
kith_install_library(kith)

set(CMAKE_UNITY_BUILD ${KITH_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()

target_link_libraries(kith INTERFACE kith::changes kith::serialization kith::query kith::relations kith::core)

if(KITH_INSTALL)
    include(cmake/KithPackage.cmake)
endif()
