# The extension module of the Python package. pyproject.toml builds it, and adds the package's Python files.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp ../common/*.cpp)
nanobind_add_module(kith_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(kith_python PROPERTIES OUTPUT_NAME _core)
target_include_directories(kith_python PRIVATE ../common)
target_compile_definitions(kith_python PRIVATE KITH_VERSION="${kith_VERSION}")
target_link_libraries(kith_python PRIVATE kith::kith Threads::Threads)
# Another module may hold another version of kith, so this one keeps its symbols to itself.
target_link_options(kith_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
kith_set_warnings(kith_python)
# nanobind's own sources are no part of kith's checks.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

install(TARGETS kith_python LIBRARY DESTINATION kith)
