# The adapter is one header, so it is compiled against the user's own oneTBB.
add_library(kith_tbb INTERFACE)
add_library(kith::tbb ALIAS kith_tbb)
target_include_directories(kith_tbb INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(kith_tbb INTERFACE kith::systems TBB::tbb)
kith_install_library(kith_tbb)
