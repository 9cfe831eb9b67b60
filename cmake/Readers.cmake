# Finds what unpacks, decodes and parses input, as KREIN_READER_LIBRARIES.
find_package(Boost CONFIG REQUIRED COMPONENTS iostreams)
find_package(Iconv REQUIRED)
find_package(pugixml CONFIG REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

set(KREIN_READER_LIBRARIES Boost::iostreams Iconv::Iconv PkgConfig::archive PkgConfig::isal pugixml::pugixml)
