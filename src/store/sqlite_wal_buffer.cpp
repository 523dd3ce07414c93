#include "store/sqlite_wal_buffer.h"

#include <sqlite3.h>

#include <new>
#include <string>

namespace laisee::store {
namespace {

// SQLite's Unix VFS takes less than 128 KiB in a write.
constexpr std::size_t kBufferBytesMax = std::size_t{127} * 1024;

// SQLite allocates it, with the real VFS's file right behind.
struct WalFile {
  sqlite3_file base;
  sqlite3_int64 offset = 0;
  std::string buffer{};

  sqlite3_file* real() { return reinterpret_cast<sqlite3_file*>(this + 1); }

  int write_out() {
    if (buffer.empty()) return SQLITE_OK;
    const int code = real()->pMethods->xWrite(real(), buffer.data(), static_cast<int>(buffer.size()), offset);
    buffer.clear();
    return code;
  }
};

WalFile& wal(sqlite3_file* file) { return *reinterpret_cast<WalFile*>(file); }

template <auto Method, class... Args>
int pass_on(sqlite3_file* file, Args... args) {
  return (wal(file).real()->pMethods->*Method)(wal(file).real(), args...);
}

template <auto Method, class... Args>
int write_out_first(sqlite3_file* file, Args... args) {
  const int code = wal(file).write_out();
  return code == SQLITE_OK ? pass_on<Method>(file, args...) : code;
}

int write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  WalFile& self = wal(file);
  if (offset != self.offset + std::ssize(self.buffer) || self.buffer.size() + size > kBufferBytesMax) {
    if (const int code = self.write_out(); code != SQLITE_OK) return code;
    self.offset = offset;
  }
  self.buffer.append(static_cast<const char*>(data), size);
  return SQLITE_OK;
}

thread_local std::function<void()> instead_of_sync;

// A rewound WAL's header must reach the disk before its frames do, so that sync is never left out.
int sync(sqlite3_file* file, int flags) {
  const bool is_header = wal(file).offset == 0;
  if (!instead_of_sync || is_header) return write_out_first<&sqlite3_io_methods::xSync>(file, flags);
  const int code = wal(file).write_out();
  if (code == SQLITE_OK) instead_of_sync();
  return code;
}

// What is still in the buffer was never committed.
int close(sqlite3_file* file) {
  const int code = pass_on<&sqlite3_io_methods::xClose>(file);
  wal(file).buffer.~basic_string();
  return code;
}

sqlite3_io_methods wal_methods() {
  using Methods = sqlite3_io_methods;
  Methods methods{};
  methods.iVersion = 1;
  methods.xClose = close;
  methods.xWrite = write;
  methods.xRead = write_out_first<&Methods::xRead>;
  methods.xTruncate = write_out_first<&Methods::xTruncate>;
  methods.xSync = sync;
  methods.xFileSize = write_out_first<&Methods::xFileSize>;
  methods.xLock = pass_on<&Methods::xLock>;
  methods.xUnlock = pass_on<&Methods::xUnlock>;
  methods.xCheckReservedLock = pass_on<&Methods::xCheckReservedLock>;
  methods.xFileControl = pass_on<&Methods::xFileControl>;
  methods.xSectorSize = pass_on<&Methods::xSectorSize>;
  methods.xDeviceCharacteristics = pass_on<&Methods::xDeviceCharacteristics>;
  return methods;
}

int open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* opened_flags) {
  sqlite3_vfs* real = sqlite3_vfs_find(nullptr);
  if ((flags & SQLITE_OPEN_WAL) == 0) return real->xOpen(real, name, file, flags, opened_flags);
  static const sqlite3_io_methods methods = wal_methods();
  auto* self = new (file) WalFile{.base = {nullptr}};
  const int code = real->xOpen(real, name, self->real(), flags, opened_flags);
  if (code == SQLITE_OK) self->base.pMethods = &methods;
  return code;
}

}  // namespace

const char* wal_buffering_vfs() {
  static sqlite3_vfs vfs = [] {
    sqlite3_vfs made = *sqlite3_vfs_find(nullptr);
    made.zName = "laisee";
    made.szOsFile += sizeof(WalFile);
    made.xOpen = open;
    return made;
  }();
  [[maybe_unused]] static const int registered = sqlite3_vfs_register(&vfs, 0);
  return vfs.zName;
}

SyncLeftToCaller::SyncLeftToCaller(std::function<void()> written) { instead_of_sync = std::move(written); }

SyncLeftToCaller::~SyncLeftToCaller() { instead_of_sync = nullptr; }

}  // namespace laisee::store
