#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Each throws, naming the file, if it cannot do its job.
namespace laisee {

std::string read_file(const std::filesystem::path& path);
// The file appears whole and durable, or not at all. Only its owner can read it.
void write_private_file(const std::filesystem::path& path, std::string_view content);
// Makes the file durable, and its name in its folder.
void sync_to_disk(const std::filesystem::path& path);

// An open file descriptor.
class File {
 public:
  File(const std::filesystem::path& path, int flags);
  File(const File&) = delete;
  ~File();

  // False if another process holds the lock. It ends with this object, or with the process.
  [[nodiscard]] bool try_lock() const;
  void write(std::string_view content) const;
  void sync() const;
  [[nodiscard]] bool try_sync_data() const;

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace laisee
