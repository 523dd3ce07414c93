#include "core/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace laisee {

File::File(const std::filesystem::path& path, int flags)
    : path_(path), descriptor_(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  check(descriptor_ >= 0);
}

File::~File() { close(descriptor_); }

bool File::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

void File::write(std::string_view content) const {
  check(::write(descriptor_, content.data(), content.size()) == std::ssize(content));
}

void File::sync() const { check(fsync(descriptor_) == 0); }

bool File::try_sync_data() const { return fdatasync(descriptor_) == 0; }

void File::check(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), path_.string());
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void write_private_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft = path.string() + ".new";
  const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(content);
  file.sync();
  std::filesystem::rename(draft, path);
  sync_to_disk(path);
}

void sync_to_disk(const std::filesystem::path& path) {
  File(path, O_RDONLY).sync();
  File(std::filesystem::absolute(path).parent_path(), O_RDONLY).sync();
}

}  // namespace laisee
