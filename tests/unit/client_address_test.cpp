#include <gtest/gtest.h>

#include "api/http_front.h"

namespace laisee::api {
namespace {

struct Arrival final : HttpExchange {
  void respond(std::move_only_function<HttpResponse()> /*build*/) override {}
  void upgrade(std::shared_ptr<SocketListener> /*listener*/) override {}
};

std::string client_of(const std::string& peer, const std::string& forwarded_for) {
  Arrival arrival;
  arrival.peer = Address::parse(peer);
  arrival.peer_text = peer;
  arrival.request.forwarded_for = forwarded_for;
  return client_address(arrival, Networks({"127.0.0.0/8", "10.0.0.0/8"}));
}

TEST(ClientAddress, IsTheLastHopThatIsNoTrustedProxy) {
  EXPECT_EQ(client_of("127.0.0.1", ""), "127.0.0.1");
  EXPECT_EQ(client_of("127.0.0.1", "198.51.100.1, 203.0.113.7, 10.0.0.2"), "203.0.113.7");
  EXPECT_EQ(client_of("127.0.0.1", "203.0.113.7:4711"), "203.0.113.7");
  EXPECT_EQ(client_of("127.0.0.1", "2001:DB8::1"), "2001:db8::1");
  EXPECT_EQ(client_of("127.0.0.1", "[2001:db8::1]:4711"), "2001:db8::1");
}

TEST(ClientAddress, IsNeverWhatAnUntrustedPeerSays) {
  EXPECT_EQ(client_of("203.0.113.7", "198.51.100.1"), "203.0.113.7");
  EXPECT_EQ(client_of("127.0.0.1", "198.51.100.1, nonsense"), "127.0.0.1");
}

}  // namespace
}  // namespace laisee::api
