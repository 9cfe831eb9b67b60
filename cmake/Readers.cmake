# Finds what unpacks, decodes and parses input, as KREIN_READER_LIBRARIES.
find_package(Boost CONFIG REQUIRED COMPONENTS graph iostreams)
find_package(pugixml CONFIG REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

set(KREIN_READER_LIBRARIES Boost::graph Boost::iostreams PkgConfig::isal pugixml::pugixml)
