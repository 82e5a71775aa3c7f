kith_add_module(serialization DEPENDS query USES nlohmann_json::nlohmann_json utf8cpp::utf8cpp kith_xxhash)
