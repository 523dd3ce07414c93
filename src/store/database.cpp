#include "store/database.h"

namespace laisee::store {

void Database::read(Instant now, const std::function<void(Reader&)>& read) {
  const int interruptions = interruptions_;
  if (auto idle = take_idle()) {
    try {
      return read_on(std::move(idle), now, read);
    } catch (const DatabaseError& error) {
      if (error.kind != DatabaseError::Kind::unavailable || interruptions != interruptions_) throw;
      close_idle();
    }
  }
  read_on(connector_(Role::reader), now, read);
}

void Database::close_idle() {
  const std::lock_guard lock(mutex_);
  idle_.clear();
}

void Database::interrupt_reads() {
  const std::lock_guard lock(mutex_);
  ++interruptions_;
  for (Connection* connection : busy_) connection->interrupt();
  idle_.clear();
}

std::unique_ptr<Connection> Database::take_idle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return nullptr;
  auto connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

// A connection that saw an exception is closed rather than reused.
void Database::read_on(std::unique_ptr<Connection> connection, Instant now, const std::function<void(Reader&)>& read) {
  {
    const auto forget = [this](Connection* done) {
      const std::lock_guard lock(mutex_);
      std::erase(busy_, done);
    };
    const std::unique_ptr<Connection, decltype(forget)> listed(connection.get(), forget);
    {
      const std::lock_guard lock(mutex_);
      busy_.push_back(connection.get());
    }
    connection->begin();
    Reader reader(*connection, now, keys_);
    read(reader);
    connection->rollback();
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

}  // namespace laisee::store
