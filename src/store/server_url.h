#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/connection.h"

namespace laisee::store {

// scheme://user:password@host:port,host:port/database?option=value
struct ServerUrl {
  struct Host {
    std::string name;
    // Empty for the database's usual one.
    std::string port;
  };

  std::string scheme;
  std::string user;
  std::string password;
  std::vector<Host> hosts;
  std::string database;
  // Always has "sslmode": verify-full, unless the URL says otherwise or all is on this machine.
  std::map<std::string, std::string> options;
};

// Throws without quoting the URL, which holds a password.
ServerUrl parse_server_url(std::string_view text);

Connector postgres_connector(const ServerUrl& url);
Connector mysql_connector(const ServerUrl& url);

}  // namespace laisee::store
