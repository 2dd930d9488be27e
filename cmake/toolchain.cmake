# Compiler settings shared by every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Constant folding must round each operation as the device does, so nothing may be fused.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# GCC 12 reports overlapping copies inside std::string where there are none.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

if(DEXMILL_SANITIZE)
  add_compile_options(-fsanitize=${DEXMILL_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -UNDEBUG
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${DEXMILL_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
set(Boost_USE_STATIC_LIBS ON)  # Each shared library costs every run its start-up time.
