# Each source is a program, and a test that it runs to its end. It runs in the build folder, where it may write files.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    kith_link_available(example_${name} PRIVATE kith::kith kith::systems kith::tbb kith::inspector)
    kith_set_warnings(example_${name})
    add_test(NAME example_${name} COMMAND example_${name})
endforeach()
