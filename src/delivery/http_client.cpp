#include "delivery/http_client.h"

#include <curl/curl.h>
#include <netdb.h>

#include <deque>

namespace laisee::delivery {
namespace {

constexpr std::size_t kReplyBytesMax = std::size_t{16} * 1024;
constexpr std::chrono::seconds kRetryAfterMax = std::chrono::hours{1};

class Transfer {
 public:
  Transfer(CURLM* multi, const Target& target, const Post& post, Reply& reply)
      : multi_(multi), guard_(target.guard), reply_(reply) {
    for (const char* header : {"Content-Type: application/json", "Expect:"})
      headers_ = curl_slist_append(headers_, header);
    for (const std::string& header : post.headers) headers_ = curl_slist_append(headers_, header.c_str());
    set(CURLOPT_URL, post.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_USERAGENT, "laisee/" LAISEE_VERSION);
    set(CURLOPT_HTTPHEADER, headers_);
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(post.body.size()));
    set(CURLOPT_POSTFIELDS, post.body.data());
    set(CURLOPT_TIMEOUT, static_cast<long>(target.timeout().count()));
    set(CURLOPT_OPENSOCKETFUNCTION, open_socket);
    set(CURLOPT_OPENSOCKETDATA, this);
    set(CURLOPT_WRITEFUNCTION, keep_body);
    set(CURLOPT_WRITEDATA, this);
    curl_multi_add_handle(multi_, easy_);
  }

  Transfer(const Transfer&) = delete;

  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_cleanup(easy_);
    curl_slist_free_all(headers_);
  }

  void finish_if_ours(const CURLMsg& message) {
    if (message.easy_handle != easy_) return;
    const CURLcode code = message.data.result;
    // A write error is ours, for a body that went on too long.
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR) {
      reply_.error = code == CURLE_COULDNT_CONNECT && !refused_.empty() ? refused_ : curl_easy_strerror(code);
      return;
    }
    curl_off_t retry_after = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &reply_.status);
    curl_easy_getinfo(easy_, CURLINFO_RETRY_AFTER, &retry_after);
    reply_.retry_after = std::clamp(std::chrono::seconds{retry_after}, {}, kRetryAfterMax);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_, option, value);
  }

  // The check is of the address being connected to, so a name cannot pass it and then resolve elsewhere.
  static curl_socket_t open_socket(void* transfer, curlsocktype /*purpose*/, curl_sockaddr* peer) {
    auto& self = *static_cast<Transfer*>(transfer);
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(&peer->addr, peer->addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    const auto address = Address::parse(text.data());
    const Status allowed =
        address ? self.guard_.check(*address) : refuse(kInvalidArgument, "the address is not allowed");
    if (allowed) return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
    self.refused_ = allowed.error().message;
    return CURL_SOCKET_BAD;
  }

  static std::size_t keep_body(char* data, std::size_t /*one*/, std::size_t size, void* transfer) {
    std::string& body = static_cast<Transfer*>(transfer)->reply_.body;
    return body.append(data, size).size() > kReplyBytesMax ? 0 : size;
  }

  CURLM* multi_;
  AddressGuard guard_;
  Reply& reply_;
  CURL* easy_ = curl_easy_init();
  curl_slist* headers_ = nullptr;
  std::string refused_;
};

CURLM* new_multi() {
  [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = curl_multi_init();
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 64L);
  return multi;
}

}  // namespace

HttpClient::HttpClient(const Target& target)
    : target_(target), multi_(new_multi(), [](void* multi) { curl_multi_cleanup(multi); }) {}

std::vector<Reply> HttpClient::post(const std::vector<Post>& posts) {
  std::vector<Reply> replies(posts.size(), Reply{.error = "the node stopped before the answer came"});
  std::deque<Transfer> transfers;
  for (std::size_t i = 0; i < posts.size(); ++i) transfers.emplace_back(multi_.get(), target_, posts[i], replies[i]);
  int running = 0;
  while (curl_multi_perform(multi_.get(), &running) == CURLM_OK && running > 0 && !target_.stopping) {
    curl_multi_poll(multi_.get(), nullptr, 0, 100, nullptr);
  }
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
    for (Transfer& transfer : transfers) transfer.finish_if_ours(*message);
  }
  return replies;
}

}  // namespace laisee::delivery
