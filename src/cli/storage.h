#pragma once

#include "core/files.h"
#include "store/database.h"

namespace laisee::cli {

// Where an installation is: a data folder, unless it has a database URL.
struct Location {
  std::filesystem::path folder;
  std::string database_url;
  // Empty to use the folder's.
  std::string master_key;

  [[nodiscard]] bool is_sqlite() const { return database_url.empty(); }
  [[nodiscard]] std::filesystem::path database_file() const { return folder / "laisee.db"; }
  [[nodiscard]] std::filesystem::path key_file() const { return folder / "master.key"; }
  // It is in a backup until that is first served.
  [[nodiscard]] std::filesystem::path backup_mark() const { return folder / "unserved-backup"; }
};

// An installation's database, opened with its master key.
class Storage {
 public:
  enum class Use {
    // Beside a running server.
    read,
    // Takes the data folder for this process, making it and its key if need be.
    own,
  };

  Storage(const Location& location, Use use);

  [[nodiscard]] const std::string& master_key() const { return master_key_; }
  store::Database& database() { return database_; }

 private:
  std::unique_ptr<File> lock_;
  std::string master_key_;
  store::Database database_;
};

}  // namespace laisee::cli
