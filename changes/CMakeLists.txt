kith_add_module(changes DEPENDS serialization)
# A delta is written and read by the code that writes and reads a world file.
target_include_directories(kith_changes PRIVATE ../serialization/src)
