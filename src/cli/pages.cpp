#include "cli/pages.h"

#include <filesystem>

#include "core/embedded.h"

namespace laisee::cli {
namespace {

constexpr std::string_view kSafety =
    "Content-Security-Policy: default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n";

std::string_view media_type(std::string_view path) {
  static const std::map<std::string, std::string_view> types{{".html", "text/html; charset=utf-8"},
                                                             {".js", "text/javascript; charset=utf-8"},
                                                             {".css", "text/css; charset=utf-8"},
                                                             {".svg", "image/svg+xml"},
                                                             {".png", "image/png"}};
  const auto found = types.find(std::filesystem::path(path).extension());
  return found != types.end() ? found->second : "application/octet-stream";
}

}  // namespace

void serve_pages(api::HttpFront& front, const std::string& folder) {
  front.mount("/" + folder, [folder](const api::ExchangePtr& exchange) {
    exchange->respond([folder] {
      return api::HttpResponse{
          .status = 302, .content_type = "text/plain", .headers = "Location: /" + folder + "/\r\n"};
    });
  });
  front.mount("/" + folder + "/*", [&front, folder](const api::ExchangePtr& exchange) {
    // The page routes itself, so every path that is no file gives it. Assets' names change with their content.
    std::string path(exchange->request.path().substr(1));
    const bool asset = path.starts_with(folder + "/assets/");
    if (!asset && !embedded_file(path)) path = folder + "/index.html";
    const auto content = embedded_file(path);
    if (!content) return front.reject(exchange, {kNotFound, "there is no such file; scripts/build builds the console"});
    exchange->respond([asset, path, body = *content] {
      return api::HttpResponse{.content_type = media_type(path),
                               .headers = fmt::format("{}Cache-Control: {}\r\n", kSafety,
                                                      asset ? "max-age=31536000, immutable" : "no-cache"),
                               .body = std::string(body)};
    });
  });
}

}  // namespace laisee::cli
