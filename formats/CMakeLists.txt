dexmill_layer(formats USES support)

pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
target_link_libraries(dexmill_formats PRIVATE PkgConfig::DEFLATE)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(OpenSSL REQUIRED)
target_link_libraries(dexmill_formats PRIVATE Boost::json OpenSSL::Crypto)

# Debian keeps Android's libraries in a folder of their own, which the loader does not search. It is
# not given to the linker as a search path, because it also holds another libcrypto.
find_library(ANDROIDFW androidfw PATH_SUFFIXES android REQUIRED)
find_path(ANDROIDFW_HEADERS androidfw/ResourceTypes.h PATH_SUFFIXES android REQUIRED)
cmake_path(GET ANDROIDFW PARENT_PATH androidfw_folder)
target_include_directories(dexmill_formats SYSTEM PRIVATE ${ANDROIDFW_HEADERS})
target_link_libraries(dexmill_formats PRIVATE ${ANDROIDFW})
target_link_options(dexmill_formats INTERFACE LINKER:-rpath,${androidfw_folder})

find_package(EXPAT REQUIRED)
target_link_libraries(dexmill_formats PRIVATE EXPAT::EXPAT)
