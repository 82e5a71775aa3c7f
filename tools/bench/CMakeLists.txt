# The benchmark drivers. Only those of a release build give figures that mean anything.
add_custom_target(kith_benchmarks)

function(kith_add_driver target)
    add_executable(${target} ${ARGN})
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    kith_set_warnings(${target})
    add_dependencies(kith_benchmarks ${target})
endfunction()

kith_add_driver(kith-bench-plain plain.cpp)

file(GLOB sources CONFIGURE_DEPENDS kith/*.cpp)
if(sources)
    kith_add_driver(kith-bench ${sources})
    kith_link_available(kith-bench PRIVATE kith::kith kith::systems kith::tbb)
endif()

# Peers are never fetched. Install them in the usual places, or under the prefix in the variable KITH_PEERS.
find_package(flecs CONFIG QUIET PATHS $ENV{KITH_PEERS})
if(TARGET flecs::flecs_static)
    kith_add_driver(kith-bench-flecs peers/flecs.cpp)
    target_link_libraries(kith-bench-flecs PRIVATE flecs::flecs_static)
endif()

find_package(EnTT CONFIG QUIET PATHS $ENV{KITH_PEERS})
if(EnTT_FOUND)
    kith_add_driver(kith-bench-entt peers/entt.cpp)
    target_link_libraries(kith-bench-entt PRIVATE EnTT::EnTT)
endif()

# A small run, for its checksums alone.
find_package(Python3 3.10 QUIET)
if(KITH_BUILD_TESTS AND TARGET kith-bench AND Python3_FOUND)
    add_test(NAME benchmark_checksums
        COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --scale 0.01 --runs 1
            "'$<TARGET_FILE:kith-bench>'" "'$<TARGET_FILE:kith-bench-plain>'")
endif()
