#include "store/sqlite_checkpoints.h"

#include <utility>

#include "core/clock.h"
#include "core/types.h"
#include "store/connection.h"
#include "store/sqlite_wal_buffer.h"
#include "store/sqlite_wal_sync.h"

namespace laisee::store {
namespace {

constexpr int kStepBytes = 2 << 20;
constexpr Millis kReaderWait{8};
constexpr int kRestPerSync = 12;
constexpr sqlite3_int64 kSmallFileBytes = sqlite3_int64{16} * Checkpoints::kRewindBytes;

// If it cannot be opened, what is asked of it fails, and checkpoints only take longer.
SqliteHandle open_beside(sqlite3* writer) {
  sqlite3* opened = nullptr;
  sqlite3_open_v2(sqlite3_db_filename(writer, "main"), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                  wal_buffering_vfs());
  return {opened, sqlite3_close_v2};
}

void execute(const SqliteHandle& connection, const char* sql) {
  sqlite3_exec(connection.get(), sql, nullptr, nullptr, nullptr);
}

void stop_if_sync_failed(int code) {
  if (code == SQLITE_IOERR_FSYNC) stop_for_failed_sync();
}

int checkpoint(sqlite3* writer, int mode) {
  const int code = sqlite3_wal_checkpoint_v2(writer, nullptr, mode, nullptr, nullptr);
  stop_if_sync_failed(sqlite3_extended_errcode(writer));
  return code;
}

}  // namespace

Checkpoints::Checkpoints(sqlite3* writer, int page_bytes)
    : writer_(writer),
      step_pages_(kStepBytes / page_bytes),
      rewind_pages_(kRewindBytes / page_bytes),
      rewind_at_(rewind_pages_),
      pin_(open_beside(writer)),
      flusher_([this, own = open_beside(writer)](const std::stop_token& stop) { flush(stop, own.get()); }) {
  // This replaces the automatic checkpoint, which would run before the commit returns.
  sqlite3_wal_hook(
      writer,
      [](void* written, sqlite3*, const char*, int pages) {
        *static_cast<int*>(written) = pages;
        return SQLITE_OK;
      },
      &written_);
}

Checkpoints::~Checkpoints() { sqlite3_wal_hook(writer_, nullptr, nullptr); }

void Checkpoints::advance() {
  if (written_ < copied_) {
    copied_ = 0;
    rewind_at_ = rewind_pages_;
  }
  if (pinned_ > 0) {
    if (written_ != pinned_) copy_up_to_pin();
  } else if (written_ >= rewind_at_) {
    rewind();
  } else if (written_ >= copied_ + step_pages_) {
    execute(pin_, "BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1");
    pinned_ = written_;
  }
}

void Checkpoints::copy_up_to_pin() {
  checkpoint(writer_, SQLITE_CHECKPOINT_PASSIVE);
  execute(pin_, "ROLLBACK");
  copied_ = std::exchange(pinned_, 0);
  const std::lock_guard lock(mutex_);
  unflushed_ = true;
  rewind_is_near_ = copied_ + 2 * step_pages_ >= rewind_at_;
  copied_more_.notify_one();
}

// Short reads are waited for, or overlapping ones would let the WAL grow for ever. A long one is not.
void Checkpoints::rewind() {
  sqlite3_busy_timeout(writer_, static_cast<int>(kReaderWait.count()));
  const int code = checkpoint(writer_, SQLITE_CHECKPOINT_RESTART);
  sqlite3_busy_timeout(writer_, static_cast<int>(Millis{kLockWait}.count()));
  if (code == SQLITE_OK) written_ = 0;
  copied_ = written_;
  rewind_at_ = written_ + (code == SQLITE_OK ? rewind_pages_ : rewind_pages_ / 4);
}

// Nothing relies on these syncs. They are on a descriptor of their own, so a failure is still reported to the writer's.
void Checkpoints::flush(const std::stop_token& stop, sqlite3* own) {
  pthread_setname_np(pthread_self(), "flusher");
  sqlite3_file* file = nullptr;
  if (sqlite3_errcode(own) != SQLITE_OK ||
      sqlite3_file_control(own, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)) != SQLITE_OK)
    return;
  std::unique_lock lock(mutex_);
  while (copied_more_.wait(lock, stop, [this] { return std::exchange(unflushed_, false); })) {
    rewind_is_near_ = false;
    lock.unlock();
    const auto started = Steady::now();
    stop_if_sync_failed(file->pMethods->xSync(file, SQLITE_SYNC_NORMAL | SQLITE_SYNC_DATAONLY));
    sqlite3_int64 size = 0;
    file->pMethods->xFileSize(file, &size);
    lock.lock();
    // In a small file a page is often copied again before the next sync, and is then written once.
    // In a large one it is not, and resting would only make the next sync, and the commits behind it, longer.
    if (size > kSmallFileBytes) continue;
    copied_more_.wait_for(lock, stop, kRestPerSync * (Steady::now() - started), [this] { return rewind_is_near_; });
  }
}

}  // namespace laisee::store
