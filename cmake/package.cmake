# What `cmake --install` puts in place, and the Debian package that CPack makes of it.
include(GNUInstallDirs)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH TOP)
set(PACKAGING ${TOP}/packaging)

install(PROGRAMS $<TARGET_FILE:laisee> TYPE BIN)
install(DIRECTORY ${TOP}/proto/laisee TYPE INCLUDE)
install(DIRECTORY ${TOP}/docs TYPE DOC)
install(FILES ${TOP}/README.md ${TOP}/README.zh-CN.md ${TOP}/CHANGELOG.md ${TOP}/LICENSE ${PACKAGING}/debian/copyright
        TYPE DOC)
install(FILES ${PACKAGING}/laisee.toml ${PACKAGING}/alerts.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/laisee)
install(FILES ${PACKAGING}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME laisee)
install(FILES ${PACKAGING}/laisee.service DESTINATION lib/systemd/system)
install(FILES ${PACKAGING}/sysusers.conf DESTINATION lib/sysusers.d RENAME laisee.conf)
# For the package alone: dpkg keeps an administrator's changes to this file, and `cmake --install` would not.
install(FILES ${PACKAGING}/laisee.toml DESTINATION /etc/laisee COMPONENT conffile EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${CMAKE_BINARY_DIR} laisee ALL / ${CMAKE_BINARY_DIR} laisee conffile /)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The laisee maintainers <maintainers@laisee.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "rewards server for live-streaming, social and game apps")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Red packets, gift codes and daily tasks, on a wallet whose books can be
audited. It speaks HTTP, WebSocket and gRPC, has an admin console, and stores
in SQLite, PostgreSQL or MySQL/MariaDB.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The small sysusers comes first, so that a container does not get all of systemd.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata, systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PACKAGING}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
