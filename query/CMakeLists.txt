kith_add_module(query DEPENDS relations USES taocpp::pegtl FastFloat::fast_float utf8cpp::utf8cpp)
