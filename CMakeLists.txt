cmake_minimum_required(VERSION 3.25)
project(dexmill VERSION 0.1.0 LANGUAGES CXX)

option(DEXMILL_TESTS "Build the tests and benchmarks" ON)
set(DEXMILL_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(cmake/toolchain.cmake)
include(cmake/layers.cmake)

# In dependency order: a folder may use only those before it.
foreach(folder support formats ir passes storage api scheduler server cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(DEXMILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
