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
kith_add_driver(kith-bench ${sources})
target_link_libraries(kith-bench PRIVATE kith::kith kith::systems)
kith_link_available(kith-bench PRIVATE kith::tbb)

kith_add_driver(kith-hello hello/kith.cpp)
target_link_libraries(kith-hello PRIVATE kith::kith)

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
    # With g++'s usual limits, EnTT's small calls stay out of line in a program this large, and take half as long again.
    set(limits inline-unit-growth=1000 large-function-growth=1000 max-inline-insns-auto=200 max-inline-insns-single=1000)
    list(TRANSFORM limits PREPEND --param=)
    target_compile_options(kith-bench-entt PRIVATE "$<$<CXX_COMPILER_ID:GNU>:${limits}>")
endif()

find_package(gaia CONFIG QUIET PATHS $ENV{KITH_PEERS})
if(TARGET gaia::gaia)
    kith_add_driver(kith-bench-gaia peers/gaia.cpp)
    target_link_libraries(kith-bench-gaia PRIVATE gaia::gaia)
    target_compile_options(kith-bench-gaia PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds -Wno-stringop-overflow>)
endif()
