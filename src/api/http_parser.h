#pragma once

#include <boost/beast/http/basic_parser.hpp>

#include "api/http.h"

namespace laisee::api {

// Reads one request into an HttpRequest, whose strings keep their memory from one to the next.
class HttpParser final : public boost::beast::http::basic_parser<true> {
 public:
  static constexpr std::uint32_t kHeaderBytesMax = 16 * 1024;

  explicit HttpParser(HttpRequest& request);

  [[nodiscard]] bool is_http_1_0() const { return version_ == 10; }
  // How much of the request line and headers has been kept.
  [[nodiscard]] std::size_t head_bytes() const { return head_bytes_; }

 private:
  using Text = boost::beast::string_view;
  using Error = boost::system::error_code;

  void on_request_impl(boost::beast::http::verb, Text method, Text target, int version, Error&) override;
  void on_field_impl(boost::beast::http::field, Text name, Text value, Error&) override;
  std::size_t on_body_impl(Text body, Error&) override;
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Error& error) override { return on_body_impl(body, error); }
  void on_response_impl(int, Text, int, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  HttpRequest& request_;
  int version_ = 11;
  std::size_t head_bytes_ = 0;
};

}  // namespace laisee::api
