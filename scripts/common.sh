# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, builds, and starts databases. All output goes to stderr.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

build_packages=(
  g++ cmake ninja-build pkg-config tzdata ca-certificates
  libboost1.81-dev libboost-json1.81-dev libboost-url1.81-dev
  libprotobuf-dev protobuf-compiler libgrpc++-dev libre2-dev libmimalloc-dev
  libsqlite3-dev libpq-dev libmariadb-dev
  libsodium-dev libssl-dev libcpp-jwt-dev nlohmann-json3-dev
  libcurl4-openssl-dev libcctz-dev libutf8proc-dev libcsv-dev libcli11-dev libtomlplusplus-dev
  libspdlog-dev libfmt-dev prometheus-cpp-dev libnats-dev zlib1g-dev
  libgtest-dev librapidcheck-dev
)

# shellcheck disable=SC2034 # For the scripts that test.
test_packages=(curl jq sqlite3 openssl postgresql mariadb-server pgbouncer faketime nats-server)

# Does nothing, and needs no sudo, when every package is there.
install_packages() {
  local package installed missing=() sudo=()
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" "$root/scripts/apt-install" "${missing[@]}"
} >&2

# Takes the folder of a package.json, by default the root.
install_node_modules() {
  local folder=${1:-$root}
  # A Node.js from elsewhere may conflict with Debian's, so keep the one that is there.
  command -v node >/dev/null || install_packages nodejs
  command -v npm >/dev/null || install_packages npm
  [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
    (cd "$folder" && npm ci --no-audit --no-fund)
} >&2

# Builds build/console, which the binary embeds, unless it is newer than its sources.
build_console() {
  local stamp=$root/build/console.stamp changed=yes
  if [[ -e $stamp && -d $root/build/console ]]; then
    changed=$(find "$root/console" -name node_modules -prune -o -type f ! -name schema.d.ts -newer "$stamp" -print)
  fi
  [[ -n $changed ]] || return 0
  install_node_modules "$root/console"
  npm --prefix "$root/console" run build
  touch "$stamp"
} >&2

# Takes a CMake preset, then options for `cmake --build`.
build() (
  install_packages "${build_packages[@]}"
  build_console
  cd "$root" || exit
  cmake --preset "$1" --log-level=WARNING >/dev/null
  # Ninja's default of two more jobs than cores costs memory and gains nothing.
  cmake --build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --preset "$@"
) >&2

stop_databases() {
  "$root/scripts/database" stop "$databases_folder/postgres" || true
  "$root/scripts/database" stop "$databases_folder/mysql" || true
  rm -rf "$databases_folder"
} >&2

# Exports TEST_DATABASES. Unless it is set, it lists SQLite, and a PostgreSQL and a MariaDB that last until exit.
provide_databases() {
  if [[ -z ${TEST_DATABASES:-} ]]; then
    local engine
    databases_folder=$(mktemp -d -t laisee-test.XXXXXX)
    trap stop_databases EXIT
    chmod o+x "$databases_folder"
    TEST_DATABASES=sqlite
    for engine in postgres mysql; do
      TEST_DATABASES+=" $("$root/scripts/database" start "$engine" "$databases_folder/$engine" --max-connections=300)"
    done
  fi
  export TEST_DATABASES
}

# Takes how many files to run side by side, then the files.
run_node_tests() {
  local options=(--test --test-reporter=spec)
  [[ $(node --help) != *--test-concurrency* ]] || options+=(--test-concurrency="$1")
  node "${options[@]}" "${@:2}"
}
