cmake_minimum_required(VERSION 3.22)
project(custom-client CXX)

find_package(perfstream 1 REQUIRED COMPONENTS scenario)
add_executable(custom-client main.cpp)
target_link_libraries(custom-client PRIVATE perfstream::scenario)
