#pragma once

#include "delivery/sender.h"

namespace laisee::delivery {

struct Post {
  std::string url;
  std::vector<std::string> headers;
  std::string body;
};

struct Reply {
  // 0 if none came, and then `error` says why. It never quotes the URL, which may hold a credential.
  long status = 0;
  std::string error;
  // Its start only.
  std::string body;
  std::chrono::seconds retry_after{0};
};

// Posts JSON, keeping connections open. It follows no redirect, uses no proxy, and connects only to
// addresses that the target's guard allows.
class HttpClient {
 public:
  explicit HttpClient(const Target& target);

  std::vector<Reply> post(const std::vector<Post>& posts);

 private:
  const Target& target_;
  std::unique_ptr<void, void (*)(void*)> multi_;
};

}  // namespace laisee::delivery
