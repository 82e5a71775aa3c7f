# The tests labelled `saves` write files that must be the same on every platform: `tools/dev platforms` compares them.
set(saves ${PROJECT_BINARY_DIR}/saves)
file(MAKE_DIRECTORY ${saves})

add_executable(kith_sample_world sample_world.cpp)
target_link_libraries(kith_sample_world PRIVATE kith::kith)
kith_set_warnings(kith_sample_world)
kith_add_library_test(save_sample kith_sample_world ${saves}/sample.json ${saves}/sample.kith)
set_property(TEST save_sample APPEND PROPERTY LABELS saves)

if(TARGET example_swarm)
    kith_add_library_test(save_swarm example_swarm --ticks 60 --save ${saves}/swarm.json)
    set_property(TEST save_swarm APPEND PROPERTY LABELS saves)
endif()

# Two headers for engine_macros.cpp: one includes every header of the libraries, and one each standard header that they use.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/*.hpp
    ${PROJECT_SOURCE_DIR}/relations/include/*.hpp ${PROJECT_SOURCE_DIR}/query/include/*.hpp
    ${PROJECT_SOURCE_DIR}/serialization/include/*.hpp ${PROJECT_SOURCE_DIR}/changes/include/*.hpp
    ${PROJECT_SOURCE_DIR}/systems/include/*.hpp)
list(FILTER headers EXCLUDE REGEX "/(hide|show)_macros[.]hpp$")
foreach(header IN LISTS headers)
    string(APPEND kith_includes "#include \"${header}\"\n")
    file(STRINGS ${header} lines REGEX "^#include <[a-z_]+>$")
    list(APPEND standard_includes ${lines})
endforeach()
list(REMOVE_DUPLICATES standard_includes)
list(JOIN standard_includes "\n" standard_includes)
file(CONFIGURE OUTPUT kith_headers.hpp CONTENT "${kith_includes}")
file(CONFIGURE OUTPUT standard_headers.hpp CONTENT "${standard_includes}\n")

add_executable(kith_engine_macros engine_macros.cpp)
target_include_directories(kith_engine_macros PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kith_engine_macros PRIVATE kith::kith kith::systems)
kith_set_warnings(kith_engine_macros)
kith_add_library_test(engine_macros kith_engine_macros)
