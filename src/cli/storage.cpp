#include "cli/storage.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>

namespace laisee::cli {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<File> open_folder(const Location& location, Storage::Use use) {
  if (!location.is_sqlite()) return nullptr;
  if (use == Storage::Use::read) {
    if (fs::exists(location.database_file())) return nullptr;
    throw std::runtime_error(
        fmt::format("there is no database in {}: run `laisee serve` first, or give --data", location.folder.string()));
  }
  if (fs::create_directories(location.folder)) sync_to_disk(fs::canonical(location.folder));
  auto lock = std::make_unique<File>(location.folder / "lock", O_RDWR | O_CREAT);
  if (!lock->try_lock()) {
    throw std::runtime_error(
        fmt::format("the data folder {} is in use by another laisee: stop that one, or give another --data",
                    location.folder.string()));
  }
  return lock;
}

std::string find_master_key(const Location& location) {
  if (!location.master_key.empty()) return location.master_key;
  if (!location.is_sqlite())
    throw std::runtime_error("--database needs LAISEE_MASTER_KEY: 32 characters or more, the same on every node");
  if (!fs::exists(location.key_file())) {
    if (fs::exists(location.database_file())) {
      throw std::runtime_error(fmt::format("{} is missing: put it back, or give the master key as LAISEE_MASTER_KEY",
                                           location.key_file().string()));
    }
    write_private_file(location.key_file(), new_secret() + "\n");
  }
  return boost::trim_right_copy_if(read_file(location.key_file()), boost::is_any_of("\r\n"));
}

}  // namespace

Storage::Storage(const Location& location, Use use)
    : lock_(open_folder(location, use)),
      master_key_(find_master_key(location)),
      database_(location.is_sqlite() ? store::sqlite_connector(fs::absolute(location.database_file()))
                                     : store::server_connector(location.database_url),
                master_key_) {}

}  // namespace laisee::cli
