# Each source is a program, and a test that it runs to its end. It runs in the build folder, where it may write files.
set(packages_arguments ${CMAKE_CURRENT_SOURCE_DIR}/data/Packages sketchpad)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE kith::kith kith::systems)
    kith_link_available(example_${name} PRIVATE kith::tbb kith::inspector)
    kith_set_warnings(example_${name})
    add_test(NAME example_${name} COMMAND example_${name} ${${name}_arguments})
endforeach()
# A fused multiply-add rounds once and not twice, so a simulation that allows them differs between processors.
target_compile_options(example_swarm PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)
set_tests_properties(example_packages PROPERTIES PASS_REGULAR_EXPRESSION "sketchpad needs 6 packages, 21290 kB")
