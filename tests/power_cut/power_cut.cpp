// Preloaded into laisee, this keeps in POWER_CUT_DISK what a disk would hold of the SQLite files in
// POWER_CUT_FOLDER if the power went now: each write only once its file has been synced.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace {

namespace fs = std::filesystem;
using Ranges = std::vector<std::pair<off_t, std::size_t>>;

template <class Function>
Function* real(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::mutex mutex;
// It is never destroyed, because other threads may write while the process exits.
auto& unsynced = *new std::map<fs::path, Ranges>;

// Empty for a file that is not watched.
fs::path twin_of(const fs::path& file) {
  const char* folder = std::getenv("POWER_CUT_FOLDER");
  const bool watched = folder != nullptr && file.parent_path() == folder &&
                       (file.filename() == "laisee.db" || file.filename() == "laisee.db-wal");
  return watched ? std::getenv("POWER_CUT_DISK") / file.filename() : fs::path();
}

fs::path twin_of(int descriptor) {
  std::error_code ignored;
  return twin_of(fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored));
}

// A kill in the middle of this leaves a torn write, as a power cut can.
int sync_to_twin(int descriptor) {
  const fs::path twin = twin_of(descriptor);
  if (twin.empty()) return 0;
  const std::lock_guard lock(mutex);
  const int disk = open(twin.c_str(), O_WRONLY | O_CREAT, 0600);
  std::string bytes;
  for (const auto& [offset, size] : std::exchange(unsynced[twin], {})) {
    bytes.resize(size);
    const ssize_t count = pread(descriptor, bytes.data(), size, offset);
    if (count < 0 || lseek(disk, offset, SEEK_SET) < 0 || write(disk, bytes.data(), count) != count) std::abort();
  }
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || ftruncate(disk, status.st_size) != 0) std::abort();
  return close(disk);
}

}  // namespace

extern "C" {

ssize_t pwrite64(int descriptor, const void* data, std::size_t size, off64_t offset) {
  const fs::path twin = twin_of(descriptor);
  const std::lock_guard lock(mutex);
  if (!twin.empty()) unsynced[twin].emplace_back(offset, size);
  return real(pwrite64, "pwrite64")(descriptor, data, size, offset);
}

ssize_t pwrite(int descriptor, const void* data, std::size_t size, off_t offset) {
  return pwrite64(descriptor, data, size, offset);
}

int fsync(int descriptor) { return real(fsync, "fsync")(descriptor) == 0 ? sync_to_twin(descriptor) : -1; }

int fdatasync(int descriptor) { return real(fdatasync, "fdatasync")(descriptor) == 0 ? sync_to_twin(descriptor) : -1; }

int unlink(const char* path) noexcept {
  if (const fs::path twin = twin_of(fs::path(path)); !twin.empty()) real(unlink, "unlink")(twin.c_str());
  return real(unlink, "unlink")(path);
}
}
