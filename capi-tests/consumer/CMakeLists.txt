cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(libasdf 99 CONFIG QUIET)
if(libasdf_FOUND)
  message(FATAL_ERROR "a request for a later version was accepted")
endif()
find_package(libasdf 0.3 CONFIG REQUIRED)

add_executable(shared main.c)
target_link_libraries(shared PRIVATE libasdf::asdf)

add_executable(static main.c)
target_link_libraries(static PRIVATE libasdf::asdf_static)
