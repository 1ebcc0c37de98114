# A project of its own, which tests/cli/test_install.py builds against the installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

find_package(decant 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE decant::subspace)
