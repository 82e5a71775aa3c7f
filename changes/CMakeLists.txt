kith_add_module(changes DEPENDS serialization)
# Deltas and reloads use the code that reads and writes a world file, so this module sees the private headers of
# serialization: binary/, json/, load/, save/, disk.hpp and messages.hpp. None of its public headers may include them.
target_include_directories(kith_changes PRIVATE ../serialization/src)
