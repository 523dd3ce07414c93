#pragma once

#include <atomic>
#include <mutex>

#include "store/reader.h"

namespace laisee::store {

// A database to read from, on connections of its own. Thread-safe.
class Database {
 public:
  Database(Connector connector, std::string_view master_key) : connector_(std::move(connector)), keys_(master_key) {}

  // Runs `read` on this thread, against one snapshot. If an idle connection turns out to be dead,
  // `read` runs again from the start. Throws DatabaseError.
  void read(Instant now, const std::function<void(Reader&)>& read);

  // SQLite folds its WAL into the file only if the writer is the last to close.
  void close_idle();
  // For when the server has stopped answering, or we are stopping. A read may take minutes.
  void interrupt_reads();

  [[nodiscard]] const Connector& connector() const { return connector_; }
  [[nodiscard]] const Keyring& keys() const { return keys_; }

 private:
  std::unique_ptr<Connection> take_idle();
  void read_on(std::unique_ptr<Connection> connection, Instant now, const std::function<void(Reader&)>& read);

  Connector connector_;
  Keyring keys_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::vector<Connection*> busy_;
  std::atomic<int> interruptions_ = 0;
};

}  // namespace laisee::store
