kith_add_module(query DEPENDS relations USES taocpp::pegtl)
