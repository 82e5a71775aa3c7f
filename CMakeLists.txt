cmake_minimum_required(VERSION 3.22)
project(kith VERSION 0.0.1 LANGUAGES CXX)

option(KITH_WERROR "Treat warnings in kith's own code as errors" OFF)
include(cmake/KithTargets.cmake)
