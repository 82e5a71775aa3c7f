kith_add_module(query DEPENDS relations USES taocpp::pegtl FastFloat::fast_float utf8cpp::utf8cpp)

# Arm would otherwise fuse the products and sums of a distance, and so round it differently from other platforms.
target_compile_options(kith_query PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)
