kith_add_module(core)

# KITH_REFLECT needs __VA_OPT__, which MSVC's traditional preprocessor lacks. clang-cl has it without being asked.
target_compile_options(kith_core PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor>)
