#include "api/download.h"

#include "laisee/v1/common.pb.h"

namespace laisee::api {

HttpResponse csv_download(Registry& registry, const Call& call, const pb::Message& first_chunk) {
  const auto& first = static_cast<const v1::CsvChunk&>(first_chunk);
  HttpResponse response{
      .content_type = "text/csv; charset=utf-8",
      .headers = "Content-Disposition: attachment\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n",
      .body = first.data()};
  if (first.next_cursor().empty()) return response;

  const auto next = std::make_shared<Call>(call.operation, call.request_id);
  next->caller = call.caller;
  next->request->CopyFrom(*call.request);
  const auto move_to = [next](const std::string& cursor) {
    next->request->GetReflection()->SetString(
        next->request.get(), next->operation.request_shape->member("cursor")->field->descriptor, cursor);
  };
  move_to(first.next_cursor());
  response.more = [&registry, next, move_to](HttpResponse::Deliver deliver) {
    next->respond = [move_to, send = std::move(deliver)](Result<MessagePtr> outcome) {
      if (!outcome) return send(std::unexpected(outcome.error()), true);
      auto& chunk = static_cast<v1::CsvChunk&>(**outcome);
      move_to(chunk.next_cursor());
      send(std::move(*chunk.mutable_data()), chunk.next_cursor().empty());
    };
    registry.dispatch(next);
  };
  return response;
}

}  // namespace laisee::api
