// The kith program.
#include "program.hpp"

int main(int argc, char** argv) { return kith::cli::run({argv + 1, argv + argc}, kith::cli::standard_streams()); }
